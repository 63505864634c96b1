#include "analysis/findings_leaks.h"

#include "analysis/row_groups.h"
#include "model/in_use.h"
#include "model/units.h"

static bool is_lost_directly(const hpa_selection *selection, const hpa_row *row)
{
    return hpa_matches_any("definitely lost|direct leak|leak",
                           selection->profile->records.items[row->record].type);
}

static bool is_lost_indirectly(const hpa_selection *selection, const hpa_row *row)
{
    return hpa_matches_any("indirectly lost|indirect leak",
                           selection->profile->records.items[row->record].type);
}

static bool is_outside_start_up(const hpa_selection *selection, const hpa_row *row)
{
    return hpa_symbol_at(selection, row, 0) != HPA_SYMBOL_STARTUP;
}

static uint64_t sum_of(hpa_row_groups sites, hpa_metric metric)
{
    uint64_t sum = 0;
    HPA_EACH (site, sites)
        sum += site->sums[metric];
    return sum;
}

/* NULL if none has unfreed memory. */
static const hpa_row_group *most_unfreed(hpa_row_groups sites)
{
    const hpa_row_group *most = NULL;
    HPA_EACH (site, sites)
        if (site->sums[HPA_END_BYTES] > (most ? most->sums[HPA_END_BYTES] : 0))
            most = site;
    return most;
}

static hpa_finding leak_at(const hpa_finder *finder, const hpa_row_group *site, const char *title,
                           const bool *rows)
{
    hpa_finding finding = hpa_finding_about(
        finder, "leak", site->site, hpa_gain_in(finder, HPA_END_BYTES, site->sums[HPA_END_BYTES]),
        HPA_END_BYTES, title, rows);
    finding.command = "leaks";
    finding.option = finding.option_value = NULL;
    return finding;
}

/* A leak checker has followed the pointers, so this is certain however small it is. The place to
 * fix is a direct leak, since an indirect one is only held by that. Returns whether there is one.
 */
static bool find_lost_memory(hpa_finder *finder)
{
    const bool *rows = hpa_rows_where(finder, is_lost_directly);
    hpa_row_groups direct = hpa_group_by_site(finder, rows);
    uint64_t held = sum_of(hpa_group_by_site(finder, hpa_rows_where(finder, is_lost_indirectly)),
                           HPA_END_BYTES);
    /* Blocks that only point to each other have no direct leak. */
    if (!most_unfreed(direct)) {
        rows = hpa_rows_where(finder, is_lost_indirectly);
        direct = hpa_group_by_site(finder, rows);
        held = 0;
    }
    const hpa_row_group *site = most_unfreed(direct);
    if (!site)
        return false;
    uint64_t own = site->sums[HPA_END_BYTES], all = sum_of(direct, HPA_END_BYTES) + held;
    hpa_finding finding = leak_at(finder, site, "Lost", rows);
    finding.is_urgent = true;
    hpa_add_finding(
        finder, finding,
        "%s loses %s: nothing points to it at the exit. Free it before its last "
        "pointer goes.%s",
        hpa_group_text(finder, site, HPA_END_BYTES), hpa_bytes_text(finder, own),
        all > own ? hpa_format(finder->pool, " In all, %s is lost.", hpa_bytes_text(finder, all))
                  : "");
    return true;
}

/* When unfreed memory stands out in a profile that cannot tell whether it is still reachable. */
static const struct {
    uint64_t fewest_blocks; /* a runtime's or stdio's buffer is one block, or a few */
    double least_others;    /* the other sites have this percentage of the peak */
    double most_kept;       /* and leave at most this percentage of that unfreed */
} LEFT_BEHIND = {
    .fewest_blocks = 10,
    .least_others = 10,
    .most_kept = 1,
};

/* Many programs exit without freeing. It means something only if the rest of the heap is freed. */
static void find_memory_left_behind(hpa_finder *finder)
{
    const bool *rows = hpa_rows_where(finder, is_outside_start_up);
    hpa_row_groups sites = hpa_group_by_site(finder, rows);
    const hpa_row_group *site = most_unfreed(sites);
    if (!site || !hpa_is_named_code(finder->selection, site->site)
        || site->sums[HPA_END_BLOCKS] < LEFT_BEHIND.fewest_blocks)
        return;
    hpa_metric whole = hpa_has(finder->profile, HPA_PEAK_BYTES) ? HPA_PEAK_BYTES : HPA_TOTAL_BYTES;
    uint64_t unfreed = site->sums[HPA_END_BYTES], all = sum_of(sites, whole),
             others = all - site->sums[whole];
    hpa_finding finding = leak_at(finder, site, "Never freed", rows);
    finding.gain.share = hpa_ratio(unfreed, all);
    if (hpa_is_worthwhile(finding.gain) && hpa_reaches(others, all, LEFT_BEHIND.least_others)
        && !hpa_reaches(sum_of(sites, HPA_END_BYTES) - unfreed, others, LEFT_BEHIND.most_kept))
        hpa_add_finding(finder, finding,
                        "%s never frees %s in %s, although the program frees nearly everything "
                        "else. Free them once they are no longer needed.",
                        hpa_group_text(finder, site, HPA_END_BYTES),
                        hpa_bytes_text(finder, unfreed),
                        hpa_counted(finder->pool, site->sums[HPA_END_BLOCKS], "block"));
}

void hpa_find_leaks(hpa_finder *finder)
{
    const hpa_profile *profile = finder->profile;
    if (!hpa_has(profile, HPA_END_BYTES) || find_lost_memory(finder))
        return;
    /* A dump, or a recording that was cut off, does not show what the program would have freed. */
    if (hpa_has(profile, HPA_TOTAL_BYTES) && !hpa_is_dump(profile)
        && !hpa_omits(&profile->coverage, HPA_CUT_OFF))
        find_memory_left_behind(finder);
}
