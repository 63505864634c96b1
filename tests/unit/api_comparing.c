/* Diff, check and trend, through the public header alone. */
#include "leak_check.h"

#include <hpanalyze/hpanalyze.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RUNS = 8 };

typedef struct {
    hpa_options *options;
    hpa_profile *profiles[MOST_RUNS];
    const hpa_selection *runs[MOST_RUNS];
    size_t count;
} inputs;

/* Takes names and values in turn, up to a NULL name. */
static inputs start(const char *const *settings)
{
    hpa_error error;
    inputs self = {.options = hpa_options_new(&error)};
    for (; *settings; settings += 2)
        cr_assert(hpa_options_set(self.options, settings[0], settings[1], &error), "%s",
                  error.message);
    return self;
}
#define START(...) start((const char *[]){__VA_ARGS__, NULL})

static void add(inputs *self, const char *name, const char *text)
{
    int ends[2];
    hpa_error error;
    cr_assert(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0 && close(ends[1]) == 0);
    hpa_profile *profile = hpa_profile_read_descriptor(ends[0], name, self->options, &error);
    close(ends[0]);
    cr_assert(profile, "%s", error.message);
    self->profiles[self->count] = profile;
    self->runs[self->count++] = hpa_selection_new(profile, self->options, NULL);
}

static void finish(inputs *self)
{
    for (size_t i = 0; i < self->count; i++) {
        hpa_selection_free((hpa_selection *)self->runs[i]);
        hpa_profile_free(self->profiles[i]);
    }
    hpa_options_free(self->options);
}

static hpa_check_result *check_of(const inputs *self, size_t old_count)
{
    hpa_error error;
    hpa_check_result *check = hpa_check_new(self->runs, old_count, self->runs + old_count,
                                            self->count - old_count, self->options, &error);
    cr_assert(check, "%s", error.message);
    return check;
}

static const char BEFORE[] = "main;load;parse 60\nmain;load 30\nmain;save 10\n",
                  AFTER[] = "main;load;parse 70\nmain;load 530\nmain;save 10\n";

CHECKED_TEST(comparing, a_diff_has_own_and_total_values)
{
    inputs all = START("input-metric", "end-bytes");
    add(&all, "old", BEFORE);
    add(&all, "new", AFTER);
    hpa_diff_result *diff = hpa_diff_new(all.runs, 1, all.runs + 1, 1, all.options, NULL);
    const hpa_diff_entry *load = hpa_diff_at(diff, 1);
    cr_assert_eq(hpa_diff_at(diff, 0)->main_change, load);
    cr_assert_str_eq(load->new_function->name, "load");
    cr_assert(load->old_self == 30 && load->new_self == 530 && load->change == HPA_GREW);
    cr_assert(load->old_total == 90 && load->new_total == 600);
    const hpa_diff_total *total = hpa_diff_total_at(diff, 0);
    cr_assert_str_eq(total->metric, "end-bytes");
    cr_assert(total->old_count == 100 && total->new_count == 610);
    const hpa_diff_stack *stack = hpa_diff_stack_at(diff, 0);
    cr_assert(stack->old_value == 30 && stack->new_value == 530 && stack->depth == 2);
    cr_assert_eq(hpa_diff_stack_function(diff, 0, 0), load->id);
    cr_assert_eq(hpa_diff_stack_function(diff, 0, 2), UINT32_MAX);
    cr_assert_null(hpa_diff_stack_at(diff, 2));
    hpa_diff_free(diff);
    finish(&all);
}

CHECKED_TEST(comparing, a_check_has_bounds_and_a_cause)
{
    inputs all = START("input-metric", "end-bytes", "max-growth", "end-bytes=10%");
    add(&all, "old", BEFORE);
    add(&all, "new", AFTER);
    hpa_check_result *check = check_of(&all, 1);
    const hpa_check_entry *entry = hpa_check_at(check, 0);
    cr_assert(entry->is_exceeded && entry->is_growth && entry->percent == 10);
    cr_assert(entry->value == 610 && entry->baseline == 100 && entry->limit == 110);
    cr_assert(entry->lower_bound == 610 && entry->upper_bound == 610);
    cr_assert_str_eq(entry->function->name, "load");
    cr_assert_str_eq(entry->cause->called_from, "main");
    cr_assert_eq(hpa_diff_at(entry->changes, 1)->old_self, 30);
    hpa_check_free(check);
    finish(&all);
}

/* A gperftools dump with one block in use. `kind` is "heapprofile", or says how it was sampled. */
static void add_dump(inputs *self, int in_use, int allocated, const char *kind)
{
    char name[32], text[256];
    (void)snprintf(name, sizeof name, "app.%04zu.heap", self->count + 1);
    (void)snprintf(text, sizeof text,
                   "heap profile: 1: %d [%zu: %d] @ %s\n1: %d [%zu: %d] @ 0x401000 "
                   "0x402000\n\nMAPPED_LIBRARIES:\n"
                   "00400000-00500000 r-xp 00000000 00:00 0 /app\n",
                   in_use, self->count + 1, allocated, kind, in_use, self->count + 1, allocated);
    add(self, name, text);
}

CHECKED_TEST(comparing, dumps_of_one_process_end_with_the_last)
{
    inputs all = START("max", "end-bytes=500");
    add_dump(&all, 100, 100, "heapprofile");
    add_dump(&all, 400, 500, "heapprofile");
    add_dump(&all, 900, 1400, "heapprofile");
    hpa_check_result *check = check_of(&all, 0);
    const hpa_check_entry *entry = hpa_check_at(check, 0);
    cr_assert(entry->is_exceeded && entry->value == 900);
    cr_assert_eq(entry->new_values.runs, 1);
    cr_assert(entry->site_count == 1 && entry->sites->value == 900);
    hpa_check_free(check);
    finish(&all);
}

/* A block this large is always sampled, so its estimate has no variance. Small blocks worth three
 * periods of 1,000 bytes may still have gone without a sample. */
CHECKED_TEST(comparing, a_sampled_value_allows_for_unsampled_blocks)
{
    inputs all = START("max", "end-bytes=1002000", "max", "end-bytes=1004000");
    add_dump(&all, 1000000, 1000000, "heap_v2/1000");
    hpa_check_result *check = check_of(&all, 0);
    const hpa_check_entry *tight = hpa_check_at(check, 0);
    cr_assert_eq(tight->value, 1000000);
    cr_assert_float_eq(tight->upper_bound, 1003000, 1);
    cr_assert(!tight->is_kept && !tight->is_exceeded && tight->why_undecided);
    cr_assert(hpa_check_at(check, 1)->is_kept);
    hpa_check_free(check);
    finish(&all);
}

CHECKED_TEST(comparing, a_trend_names_the_build_and_the_site)
{
    inputs all = START("input-metric", "end-bytes");
    hpa_trend_result *trend = hpa_trend_new(all.options, NULL);
    for (size_t i = 0; i < MOST_RUNS; i++) {
        add(&all, "build",
            i < 5 ? "main;load 30000\nmain;save 10000\n" : "main;load 80000\nmain;save 10000\n");
        cr_assert(hpa_trend_add(trend, "build", i ? all.runs[i - 1] : NULL, all.runs[i], NULL));
    }
    cr_assert(hpa_trend_finish(trend, NULL));
    cr_assert(hpa_trend_explain(trend, 0, all.runs[4], all.runs[5], NULL));
    const hpa_trend_change *change = hpa_trend_at(trend, 0);
    cr_assert(change->shift.first == 5 && change->shift.last == 5);
    cr_assert_float_eq(change->shift.size, 50000, 0.01);
    cr_assert_str_eq(change->name, "load");
    cr_assert_str_eq(change->cause->called_from, "main");
    cr_assert_eq(hpa_trend_metric_at(trend, change->metric)->totals[7], 90000);
    cr_assert_eq(hpa_trend_site_at(trend, change->site)->highest[change->metric], 80000);
    double values[MOST_RUNS];
    cr_assert(hpa_trend_site_values(trend, change->site, change->metric, values));
    cr_assert(values[4] == 30000 && values[5] == 80000);
    cr_assert_str_eq(hpa_trend_build_at(trend, 7)->name, "build");
    cr_assert(!hpa_trend_at(trend, 1) && !hpa_trend_rename_at(trend, 0));
    cr_assert(!hpa_trend_add(trend, "late", all.runs[7], all.runs[7], NULL));
    hpa_trend_free(trend);
    finish(&all);
}
