#include "record/runtime_buffers.h"

#include "model/column.h"
#include "model/in_use.h"
#include "model/process_peaks.h"

/* Under these functions the library allocates only what it keeps for itself, and calls no code of
 * the program's. Nearly all are exported, so they have names without debug information. Each
 * may also go by an internal alias, such as __GI_setlocale. */
static const char *const KEEPERS =
    /* The buffers of streams. A stream that was never closed still shows, as its FILE. */
    "*_IO_file_doallocate|*_IO_wdoallocbuf|"
    /* Locales, message catalogues and character sets. */
    "*setlocale|*gettext|*textdomain|*bind_textdomain_codeset|"
    "*mbrtowc|*wcrtomb|*mbsrtowcs|*wcsrtombs|__wcsmbs_load_conv|"
    /* Time zones. */
    "*tzset|*localtime|*localtime_r|*gmtime|*gmtime_r|*mktime|*__tz_convert|"
    /* The name service, and the results of its calls that are not reentrant. */
    "*__nss_*|getpwuid|getpwnam|getgrgid|getgrnam|*getpwuid_r*|*getpwnam_r*|*getgrgid_r*|*getgrnam_"
    "r*|"
    /* The environment, and the tables of threads whose stacks are kept for reuse. */
    "*setenv|*putenv|__add_to_environ|*_dl_allocate_tls";

static bool is_keeper(const hpa_frame *frame)
{
    return frame->function && frame->module
           && hpa_matches_any("libc.so*|libc-*.so|ld-*.so*", hpa_base_name(frame->module))
           && hpa_matches_any(KEEPERS, frame->function);
}

/* For one keeper in one process. More than this is no cache, but a leak of the program's, as from
 * calling setenv with ever new values. */
enum { MOST_KEPT_BYTES = 128 * 1024 };

typedef struct {
    hpa_pool *pool;
    hpa_interner names;
    HPA_VEC(uint64_t) most_kept; /* for each name */
    hpa_map sum_by_process_and_name;
    HPA_VEC(uint64_t) sums;
} keepers;

static void add_kept_bytes(keepers *self, const char *function, uint64_t process, uint64_t bytes)
{
    uint32_t name = hpa_intern(self->pool, &self->names, hpa_text_of(function));
    if (name == self->most_kept.count)
        HPA_PUSH(self->pool, self->most_kept, 0);
    uint32_t sum = hpa_map_put(self->pool, &self->sum_by_process_and_name, process + name,
                               (uint32_t)self->sums.count);
    if (sum == self->sums.count)
        HPA_PUSH(self->pool, self->sums, 0);
    // NOLINTBEGIN(clang-analyzer-core.NullDereference): a known index is an earlier item's.
    self->sums.items[sum] += bytes;
    self->most_kept.items[name] = HPA_MAX(self->most_kept.items[name], self->sums.items[sum]);
    // NOLINTEND(clang-analyzer-core.NullDereference)
}

void suppress_runtime_buffers(hpa_pool *pool, hpa_profile *profile)
{
    /* While the program runs, they are in use like any other block. */
    if (hpa_is_dump(profile))
        return;
    hpa_pool *scratch = hpa_pool_new(pool);
    bool *keeps = HPA_NEW(scratch, bool, profile->frames.count);
    for (size_t frame = 0; frame < profile->frames.count; frame++)
        keeps[frame] = is_keeper(&profile->frames.items[frame]);
    keepers found = {.pool = scratch};
    for (hpa_stack_id id = 0; id < profile->records.count; id++) {
        const hpa_record *record = &profile->records.items[id];
        for (uint32_t level = 0;
             level < record->depth && hpa_record_value(profile, id, HPA_END_BLOCKS); level++)
            if (keeps[record->frames[level]])
                add_kept_bytes(&found, profile->frames.items[record->frames[level]].function,
                               hpa_process_key(scratch, profile, id),
                               hpa_record_value(profile, id, HPA_END_BYTES));
    }
    for (size_t name = 0; name < found.most_kept.count; name++)
        if (found.most_kept.items[name] <= MOST_KEPT_BYTES)
            HPA_PUSH(profile->pool, profile->suppressions,
                     hpa_profile_string(
                         profile, hpa_text_of(hpa_format(scratch, "^%s$",
                                                         found.names.keys.items[name].data))));
    hpa_pool_free(scratch);
}
