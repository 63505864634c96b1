#include "debuginfo/resolve.h"

#include "base/file_tree.h"
#include "base/option_name.h"
#include "debuginfo/search.h"
#include "model/mapping.h"

#include <sys/stat.h>

#define WRONG_BINARY "wrong-binary"
#define UNCHECKED_BINARY "unchecked-binary"

/* The frames that were appended for the calls inlined at one address, innermost first. */
typedef struct {
    hpa_frame_id first;
    uint32_t count;
} inlined_frames;

typedef struct {
    hpa_pool *pool;
    hpa_profile *profile;
    hpa_places *places;
    inlined_frames *inlined; /* for each frame that was read */
    hpa_buffer path;
    hpa_code_place last_place; /* of the module at hand, and that place's file in the profile */
    const char *last_file;
    hpa_buffer refuted, unchecked; /* the texts of two warnings */
    const char *wanting;           /* a module of the program's own that has no DWARF */
    bool has_named_files, uses_named_file;
} resolver;

/* ---- Frames and stacks ---- */

static const char *file_of(resolver *self, const hpa_code_place *place)
{
    if (!place->directory)
        return hpa_profile_string(self->profile, hpa_text_of(place->file));
    hpa_text file = hpa_text_of(place->file);
    hpa_take(&file, "./");
    self->path.count = 0;
    hpa_append_string(self->pool, &self->path, place->directory);
    hpa_append_string(self->pool, &self->path, "/");
    hpa_append(self->pool, &self->path, file);
    return hpa_profile_string(self->profile, hpa_buffer_text(&self->path));
}

static hpa_frame placed(resolver *self, hpa_frame frame, const hpa_code_place *place)
{
    frame.function = hpa_profile_string(self->profile, hpa_text_of(place->function));
    if (place->file != self->last_place.file || place->directory != self->last_place.directory)
        self->last_file = file_of(self, place);
    self->last_place = *place;
    frame.file = self->last_file;
    frame.line = place->line;
    frame.label = NULL;
    return frame;
}

/* The frame itself becomes the real function. */
static void resolve_frame(resolver *self, const hpa_module_files *files, hpa_frame_id id,
                          uint64_t address)
{
    hpa_frame frame = self->profile->frames.items[id];
    hpa_code_places places =
        files->dwarf ? hpa_dwarf_places(files->dwarf, address) : (hpa_code_places){0};
    hpa_code_place real = places.count ? places.items[0] : (hpa_code_place){0};
    if (!real.function)
        real.function =
            frame.function ? frame.function : hpa_elf_function_at(files->symbol_table, address);
    if (real.file || real.function != frame.function)
        self->profile->frames.items[id] = placed(self, frame, &real);
    self->inlined[id].first = (hpa_frame_id)self->profile->frames.count;
    frame.is_inlined = true;
    for (size_t i = places.count; i > 1; i--, self->inlined[id].count++)
        hpa_append_frame(self->profile, placed(self, frame, &places.items[i - 1]));
}

static void insert_inlined_frames(const resolver *self, hpa_record *record)
{
    hpa_profile *profile = self->profile;
    uint64_t depth = record->depth;
    for (uint32_t i = 0; i < record->depth; i++)
        depth += self->inlined[record->frames[i]].count;
    if (depth == record->depth)
        return;
    profile->frames_in_records += depth - record->depth;
    hpa_check_limit(self->pool, &profile->limits, HPA_LIMIT_DEPTH, depth);
    hpa_check_limit(self->pool, &profile->limits, HPA_LIMIT_FRAMES, profile->frames_in_records);
    hpa_frame_id *frames = HPA_NEW(profile->pool, hpa_frame_id, depth), *next = frames;
    for (uint32_t i = 0; i < record->depth; i++) {
        inlined_frames inlined = self->inlined[record->frames[i]];
        for (uint32_t k = 0; k < inlined.count; k++)
            *next++ = inlined.first + k;
        *next++ = record->frames[i];
    }
    record->frames = frames;
    record->depth = (uint32_t)depth;
}

/* ---- Modules ---- */

/* A warning fails a strict run. That this machine's system libraries are not those of the recording
 * is usual, so it is left to the findings, which tell when it hides a site. */
static void note_mismatches(resolver *self, const hpa_module *module, const hpa_module_files *files)
{
    hpa_pool *pool = self->pool;
    const char *name = hpa_base_name(module->path);
    bool is_expected = hpa_is_system_library(module->path) || !module->mappings.count
                       || !module->has_nameless_frames;
    if (files->refuted_path && (files->was_refuted_offered || !is_expected))
        hpa_append_item(pool, &self->refuted, "; ",
                        hpa_format(pool, "%s does not match the %s that was profiled (%s)",
                                   files->refuted_path, name, files->objection));
    else if (!files->dwarf && !hpa_is_system_library(module->path) && !self->wanting)
        self->wanting = name;
    if (files->symbol_table && files->match.level == HPA_MATCH_UNCHECKED)
        hpa_append_item(pool, &self->unchecked, ", ", files->match.file->path);
    self->uses_named_file = self->uses_named_file || files->uses_named_file;
}

/* Without a build id, a rebuilt binary passes for the old one if its calls are in the same places,
 * as after two functions of one size were swapped. Its date is then the only sign. Whoever names
 * the binaries is trusted, since copying changes dates. */
static void note_if_rebuilt(const resolver *self, const hpa_module *module,
                            const hpa_module_files *files)
{
    hpa_profile *profile = self->profile;
    struct stat binary, recording;
    if (!files->symbol_table || files->match.has_build_id || self->has_named_files
        || hpa_is_system_library(module->path) || !hpa_same(files->match.file->path, module->path)
        || !profile->name || stat(profile->name, &recording) != 0 || !S_ISREG(recording.st_mode)
        || stat(module->path, &binary) != 0 || binary.st_mtime <= recording.st_mtime)
        return;
    profile->coverage.has_unsure_names = true;
    hpa_warn(profile, "newer-binary",
             hpa_format(self->pool,
                        "%s is newer than %s, so its names are wrong if it was rebuilt; if it is "
                        "the build that ran, say so with %s",
                        module->path, profile->name, hpa_option_name(self->pool, "symbols")));
}

static void resolve_module(resolver *self, const hpa_module *module)
{
    hpa_module_files files = hpa_find_module_files(self->pool, self->places, self->profile, module);
    note_mismatches(self, module, &files);
    note_if_rebuilt(self, module, &files);
    HPA_EACH (id, module->mappings)
        self->profile->mappings.items[*id - 1].binary = files.is_complete    ? HPA_BINARY_USED
                                                        : files.symbol_table ? HPA_BINARY_STRIPPED
                                                        : files.refuted_path ? HPA_BINARY_DIFFERS
                                                                             : HPA_BINARY_MISSING;
    uint64_t own;
    HPA_EACH (address, module->addresses)
        if (files.symbol_table && hpa_locate_address(&files.match, address, &own))
            resolve_frame(self, &files, address->frame, own);
    if (files.dwarf && hpa_dwarf_lacks_split_file(files.dwarf))
        hpa_warn(self->profile, "missing-dwo",
                 hpa_format(self->pool,
                            "the .dwo files of %s are not where the compiler left them, and a .dwp "
                            "file is not read; inlined functions count as their callers, which "
                            "then have their lines",
                            hpa_base_name(module->path)));
    hpa_close_files(self->places);
    self->last_place = (hpa_code_place){0};
    self->last_file = NULL;
}

/* ---- Warnings ---- */

/* A stored profile may hold the warnings of an earlier search, on another machine. */
static void forget_warnings(hpa_profile *profile)
{
    size_t kept = 0;
    HPA_EACH (warning, profile->warnings)
        if (!hpa_same(warning->code, WRONG_BINARY))
            profile->warnings.items[kept++] = *warning;
    profile->warnings.count = kept;
}

static void warn(resolver *self, const hpa_debuginfo_options *options)
{
    hpa_pool *pool = self->pool;
    const char *option = hpa_option_name(pool, "symbols");
    /* Two profiles that are compared each need only one of the files, so one in use is enough. */
    if (self->wanting && !self->uses_named_file && !self->refuted.count)
        HPA_EACH (path, options->paths)
            if (hpa_is_regular_file(*path))
                hpa_append_item(
                    pool, &self->refuted, "; ",
                    hpa_format(pool, "%s does not match %s or any other binary that was profiled",
                               *path, self->wanting));
    if (self->refuted.count)
        hpa_warn(self->profile, WRONG_BINARY,
                 hpa_format(pool, "%s, so its names are not used; give the build that ran with %s",
                            hpa_buffer_string(pool, &self->refuted), option));
    if (self->unchecked.count)
        hpa_warn(self->profile, UNCHECKED_BINARY,
                 hpa_format(pool,
                            "the names from %s are right only if it is the build that ran; that "
                            "takes a build id in the profile, or the x86 or Arm64 binary, to check",
                            hpa_buffer_string(pool, &self->unchecked)));
}

void hpa_resolve_addresses(hpa_pool *parent, hpa_profile *profile,
                           const hpa_debuginfo_options *options)
{
    bool is_asked = options->paths.count || options->sysroot || options->uses_debuginfod;
    if (!is_asked && !profile->mappings.count)
        return;
    hpa_pool *pool = hpa_pool_new(parent);
    size_t frames_read = profile->frames.count;
    resolver self = {.pool = pool,
                     .profile = profile,
                     .has_named_files = options->paths.count,
                     .places = hpa_places_new(pool, options),
                     .inlined = HPA_NEW(pool, inlined_frames, frames_read)};
    forget_warnings(profile);
    hpa_modules modules = hpa_modules_of(pool, profile, is_asked);
    HPA_EACH (module, modules)
        if (module->addresses.count && !module->has_debug_info
            && (module->has_nameless_frames || is_asked))
            resolve_module(&self, module);
    if (profile->frames.count > frames_read)
        HPA_EACH (record, profile->records)
            insert_inlined_frames(&self, record);
    warn(&self, options);
    hpa_pool_free(pool);
}
