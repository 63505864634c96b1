#include "views/junit.h"

#include "render/markup.h"
#include "render/text_table.h"

static void write_failure(hpa_markup *markup, hpa_pool *pool, const hpa_outcome *outcome)
{
    /* GitLab shows only the text, so the figures go there too. */
    hpa_terminal terminal = {.output = hpa_output_to_memory(pool), .columns = HPA_USUAL_COLUMNS};
    if (outcome->causes)
        hpa_render_text_table(&terminal, outcome->causes);
    bool is_exceeded = outcome->entry->is_exceeded;
    hpa_open_element(markup, is_exceeded ? "failure" : "error");
    hpa_attribute(markup, "type", is_exceeded ? "MemoryBudgetExceeded" : "MemoryBudgetUndecided");
    hpa_attribute(markup, "message", outcome->sentence);
    hpa_markup_text(markup, outcome->sentence);
    for (hpa_text rest = hpa_buffer_text(&terminal.output->pending), line;
         hpa_take_field(&rest, "\n", &line);) {
        hpa_markup_raw(markup, hpa_text_of("\n"));
        hpa_markup_text(markup, hpa_copy(pool, line));
    }
    hpa_close_element(markup);
}

/* A host shows this among the details of a test that passed. */
static void write_output(hpa_markup *markup, hpa_pool *pool, const hpa_outcome *outcome)
{
    hpa_open_element(markup, "system-out");
    hpa_markup_text(markup, outcome->slack
                                ? hpa_format(pool, "%s %s", outcome->sentence, outcome->slack)
                                : outcome->sentence);
    hpa_close_element(markup);
}

void hpa_write_junit(hpa_output *output, const hpa_input *input, const hpa_outcomes *outcomes)
{
    static const char *const SUITES[] = {"testsuites", "testsuite"};
    hpa_pool *pool = input->pool;
    hpa_markup *markup = hpa_markup_new(output);
    hpa_markup_raw(markup, hpa_text_of("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"));
    for (size_t i = 0; i < HPA_COUNT(SUITES); i++) {
        hpa_open_element(markup, SUITES[i]);
        hpa_attribute(markup, "name", i ? hpa_input_title(input) : "hpanalyze");
        hpa_attribute(markup, "tests", hpa_format(pool, "%zu", outcomes->count));
        hpa_attribute(markup, "failures", hpa_format(pool, "%zu", hpa_count_exceeded(outcomes)));
        hpa_attribute(markup, "errors", hpa_format(pool, "%zu", hpa_count_undecided(outcomes)));
    }
    HPA_EACH (outcome, *outcomes) {
        hpa_markup_raw(markup, hpa_text_of("\n"));
        hpa_open_element(markup, "testcase");
        hpa_attribute(markup, "classname", "hpanalyze");
        hpa_attribute(markup, "name", outcome->entry->budget);
        if (!outcome->entry->is_kept)
            write_failure(markup, pool, outcome);
        else
            write_output(markup, pool, outcome);
        hpa_close_empty_element(markup);
    }
    for (size_t i = 0; i < HPA_COUNT(SUITES); i++)
        hpa_close_element(markup);
    hpa_markup_flush(markup);
    hpa_put(output, "\n");
}
