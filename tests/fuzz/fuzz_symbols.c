/* Takes the input as a binary, and names the addresses of a profile that claims to come from it. */
#include "debuginfo/match.h"
#include "debuginfo/resolve.h"
#include "model/invariants.h"
#include "model/mapping.h"
#include "transform/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LOADED_AT = 0x7000000, PAGE = 4096, MOST_CODE = 2048 };

/* The ways in which profiles say where a binary was. */
typedef enum { BY_BUILD_ID, BY_BIAS, BY_RANGE, NOT_AT_ALL, PLACINGS } placing;

static hpa_mapping_id map_file(hpa_profile *profile, const hpa_elf_file *file, placing how)
{
    const hpa_segment *code = file->segments.items;
    hpa_mapping mapping = {.path = file->path,
                           .build_id = how == BY_BUILD_ID ? file->build_id : NULL};
    if (how == BY_RANGE) {
        mapping.start = LOADED_AT + code->address / PAGE * PAGE;
        mapping.end = LOADED_AT + (code->address + code->size + PAGE - 1) / PAGE * PAGE;
        mapping.file_offset = code->file_offset / PAGE * PAGE;
    } else {
        mapping.bias = LOADED_AT;
        mapping.has_bias = true;
    }
    return how == NOT_AT_ALL ? 0 : hpa_intern_mapping(profile, mapping);
}

/* One record for each call in the file's code, so that the file is believed. */
static hpa_profile *profile_of_calls(hpa_pool *pool, const hpa_elf_file *file, placing how)
{
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    hpa_set_property(profile, HPA_PROPERTY_FORMAT, "calls");
    hpa_set_property(profile, HPA_PROPERTY_PROFILER, "calls");
    hpa_enable_metrics(profile, HPA_BIT(HPA_END_BYTES));
    hpa_mapping_id mapping = map_file(profile, file, how);
    const hpa_segment *code = file->segments.items;
    for (uint64_t offset = 0; offset < code->size && offset < MOST_CODE; offset++) {
        uint64_t address = code->address + offset, own;
        if (!hpa_locate_address(&(hpa_match){.file = file},
                                &(hpa_module_address){.address = address}, &own))
            continue;
        hpa_frame frame = hpa_mapped_frame(profile, mapping, LOADED_AT + address);
        frame.module = hpa_profile_string(profile, hpa_text_of(file->path));
        hpa_frame_id id = hpa_intern_frame(profile, frame);
        hpa_charge(profile, hpa_intern_record(profile, (hpa_record){.frames = &id, .depth = 1}),
                   HPA_END_BYTES, 1);
    }
    hpa_profile_finish(profile);
    return profile;
}

static void name_calls(hpa_pool *pool, void *argument)
{
    static int descriptor = -1;
    const hpa_text *content = argument;
    if (descriptor < 0 && (descriptor = memfd_create("input", 0)) < 0)
        abort();
    if (ftruncate(descriptor, 0) != 0
        || pwrite(descriptor, content->data, content->length, 0) != (ssize_t)content->length)
        abort();
    const char *path = hpa_format(pool, "/proc/self/fd/%d", descriptor);
    const hpa_elf_file *file = hpa_open_elf(pool, path);
    if (!file || !file->segments.count)
        return;
    hpa_profile *profile =
        profile_of_calls(pool, file, hpa_hash(content->data, content->length) % PLACINGS);
    size_t calls = profile->records.count;
    hpa_resolve_addresses(pool, profile, &(hpa_debuginfo_options){.paths = {&path, 1, 0}});
    if (hpa_select(pool, profile, &(hpa_select_options){0})->totals[HPA_END_BYTES] != calls)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A damaged binary may cost names, but never the profile. */
    hpa_error error;
    if (hpa_run(name_calls, &(hpa_text){(const char *)data, size}, &error))
        return 0;
    (void)fprintf(stderr, "%s\n", error.message);
    abort();
}
