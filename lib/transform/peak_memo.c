/* The coverage's `own_peaks` is a list of "DIGEST BYTES BLOCKS;", in decimal. */
#include "transform/peak_memo.h"

static uint64_t *digests_of(hpa_pool *pool, const hpa_profile *profile, const uint32_t *groups,
                            size_t count)
{
    uint64_t *digests = HPA_NEW(pool, uint64_t, count);
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        if (groups[record] == HPA_NONE)
            continue;
        /* As text, so that the digest is the same on every machine. */
        char *key = hpa_format(pool, "%" PRIu32 " %" PRIu64 " %" PRIu64, record,
                               hpa_record_value(profile, record, HPA_TOTAL_BYTES),
                               hpa_record_value(profile, record, HPA_TOTAL_BLOCKS));
        digests[groups[record]] += hpa_digest_of(hpa_text_of(key)).low;
    }
    return digests;
}

void hpa_memorise_peaks(hpa_profile *profile, const uint32_t *group_of_record, size_t group_count)
{
    hpa_pool *scratch = hpa_pool_new(profile->pool);
    const uint64_t *digests = digests_of(scratch, profile, group_of_record, group_count);
    const hpa_high_point *peaks =
        hpa_high_points(scratch, profile->event_log, group_of_record, group_count);
    const hpa_high_point *known = hpa_recall_peaks(scratch, profile, group_of_record, group_count);
    hpa_buffer memo = {0};
    hpa_append_string(scratch, &memo, profile->coverage.own_peaks);
    for (size_t group = 0; group < group_count; group++)
        if (peaks[group].bytes && !(known && known[group].bytes))
            hpa_append_format(scratch, &memo, "%" PRIu64 " %" PRIu64 " %" PRIu64 ";",
                              digests[group], peaks[group].bytes, peaks[group].blocks);
    profile->coverage.own_peaks = hpa_profile_string(profile, hpa_buffer_text(&memo));
    hpa_pool_free(scratch);
}

hpa_high_point *hpa_recall_peaks(hpa_pool *pool, const hpa_profile *profile,
                                 const uint32_t *group_of_record, size_t group_count)
{
    hpa_text rest = hpa_text_of(profile->coverage.own_peaks);
    if (!rest.length)
        return NULL;
    hpa_high_point *peaks = HPA_NEW(pool, hpa_high_point, group_count), peak = {0};
    hpa_pool *scratch = hpa_pool_new(pool);
    const uint64_t *digests = digests_of(scratch, profile, group_of_record, group_count);
    hpa_map groups = {0};
    for (uint32_t group = 0; group < group_count; group++)
        hpa_map_put(scratch, &groups, digests[group], group);
    for (uint64_t digest; hpa_take_decimal(&rest, &digest) && hpa_take(&rest, " ")
                          && hpa_take_decimal(&rest, &peak.bytes) && hpa_take(&rest, " ")
                          && hpa_take_decimal(&rest, &peak.blocks) && hpa_take(&rest, ";");)
        if (hpa_map_get(&groups, digest) != HPA_NONE)
            peaks[hpa_map_get(&groups, digest)] = peak;
    hpa_pool_free(scratch);
    return peaks;
}
