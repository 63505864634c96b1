/* The accounting of pages against a count of every byte, and the log and the checks of surveys. */
#include "support.h"

#include "model/page_accounting.h"
#include "model/survey_log.h"

enum { PAGE = 4096, PAGES = 64, BASE = 1 << 20, RECORDS = 5 };

POOL_TEST(survey, gives_every_resident_byte_to_one_part)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t state = seed, resident = 0, live[RECORDS] = {0}, empty = 0;
        bool is_resident[PAGES], is_near_block[PAGES + 3] = {0};
        hpa_residency residency = {.survey.allocator = (hpa_allocator)(seed % HPA_ALLOCATORS),
                                   .page_bytes = PAGE};
        for (uint64_t page = 0; page < PAGES; page++)
            if ((is_resident[page] = random_below(&state, 4))) {
                resident += PAGE;
                HPA_PUSH(
                    pool, residency.runs,
                    (hpa_page_run){.start = BASE + page * PAGE, .end = BASE + (page + 1) * PAGE});
            }
        hpa_placed_blocks blocks = {0};
        for (uint64_t at = 16, size;
             (size = random_below(&state, seed % 2 ? 300 : 9000)) + at < (uint64_t)PAGES * PAGE;
             at +=
             (size + 16 + random_below(&state, 2) * random_below(&state, 20000)) & ~UINT64_C(7)) {
            hpa_stack_id record = (hpa_stack_id)random_below(&state, RECORDS);
            hpa_place_block(pool, &blocks, (hpa_placed_block){BASE + at, size, record});
            size_t other = random_below(&state, blocks.count);
            hpa_placed_block swapped = blocks.items[other];
            blocks.items[other] = HPA_LAST(blocks);
            HPA_LAST(blocks) = swapped;
            for (uint64_t byte = at; byte < at + size; byte++)
                live[record] += is_resident[byte / PAGE];
            for (uint64_t page = (at - 8) / PAGE; page <= (at + size + 96) / PAGE; page++)
                is_near_block[page] = true;
        }
        for (size_t page = 0; page < PAGES; page++)
            empty += is_resident[page] && !is_near_block[page] ? PAGE : 0;

        hpa_survey survey = hpa_account_for_pages(pool, &residency, &blocks, pool, &(hpa_holes){0});
        cr_assert_eq(hpa_survey_total(&survey), resident, "seed %" PRIu64, seed);
        cr_assert_null(hpa_fault_in_surveys(pool, &(hpa_surveys){&survey, 1, 0}, RECORDS));
        hpa_text rest = survey.rows;
        for (hpa_survey_row row = {0}; hpa_next_survey_row(&rest, &row);)
            cr_assert_eq(row.figures[HPA_SURVEYED_LIVE], live[row.record], "seed %" PRIu64, seed);
        if (residency.survey.allocator <= HPA_ALLOCATOR_GLIBC)
            cr_assert_geq(survey.parts[HPA_RSS_FREE], empty, "seed %" PRIu64, seed);
    }
}

POOL_TEST(survey, a_full_log_keeps_the_extremes_and_covers_the_run)
{
    enum { COUNT = 1000, SPIKE = 333 };
    hpa_survey_log log = {0};
    for (uint64_t time = 0; time < COUNT; time++)
        hpa_log_survey(
            pool, &log,
            &(hpa_survey){.time = time,
                          .parts = {[HPA_RSS_LIVE] = 1000, [HPA_RSS_FREE] = time == SPIKE}});
    cr_assert_eq(log.surveys.count, HPA_MOST_SURVEYS);
    cr_assert_eq(hpa_widest_survey(&log.surveys)->time, SPIKE);
    cr_assert_eq(HPA_LAST(log.surveys).time, COUNT - 1);
    for (size_t i = 1; i < log.surveys.count; i++)
        cr_assert_leq(log.surveys.items[i].time - log.surveys.items[i - 1].time,
                      3 * COUNT / HPA_MOST_SURVEYS);
}

POOL_TEST(survey, figures_that_do_not_fit_together_are_refused)
{
    const hpa_profile *profile = sample_profile(pool, "surveys/pinned.hpz");
    hpa_survey survey = HPA_LAST(profile->surveys);
    hpa_surveys one = {&survey, 1, 0};
    cr_assert_null(hpa_fault_in_surveys(pool, &one, profile->records.count));
    cr_assert_not_null(hpa_fault_in_surveys(pool, &one, 1));
    uint64_t *figures[] = {&survey.parts[HPA_RSS_LIVE],
                           &survey.parts[HPA_RSS_PINNED],
                           &survey.parts[HPA_RSS_FILES],
                           &survey.heap,
                           &survey.untold,
                           &survey.arena_ends};
    for (size_t i = 0; i < HPA_COUNT(figures); i++) {
        *figures[i] += 1 << 20;
        cr_assert_not_null(hpa_fault_in_surveys(pool, &one, profile->records.count), "%zu", i);
        *figures[i] -= 1 << 20;
    }
    survey.rows.length--;
    cr_assert_not_null(hpa_fault_in_surveys(pool, &one, profile->records.count));
}
