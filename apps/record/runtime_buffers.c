#include "record/runtime_buffers.h"

#include "model/column.h"
#include "model/in_use.h"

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

void suppress_runtime_buffers(hpa_pool *pool, hpa_profile *profile)
{
    /* While the program runs, they are in use like any other block. */
    if (hpa_is_dump(profile))
        return;
    hpa_pool *scratch = hpa_pool_new(pool);
    bool *is_seen = HPA_NEW(scratch, bool, profile->frames.count);
    hpa_interner names = {0};
    for (hpa_stack_id id = 0; id < profile->records.count; id++) {
        const hpa_record *record = &profile->records.items[id];
        for (uint32_t level = 0;
             level < record->depth && hpa_record_value(profile, id, HPA_END_BLOCKS); level++) {
            const hpa_frame *frame = &profile->frames.items[record->frames[level]];
            if (!is_seen[record->frames[level]] && is_keeper(frame))
                hpa_intern(scratch, &names, hpa_text_of(frame->function));
            is_seen[record->frames[level]] = true;
        }
    }
    HPA_EACH (name, names.keys)
        HPA_PUSH(profile->pool, profile->suppressions,
                 hpa_profile_string(profile, hpa_text_of(hpa_format(scratch, "^%s$", name->data))));
    hpa_pool_free(scratch);
}
