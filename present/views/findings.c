#include "views/findings.h"

static bool is_saving(const hpa_finding *finding)
{
    return finding->gain.metric && !finding->is_urgent && !hpa_same(finding->code, "growing-site");
}

static void add_row(hpa_table *table, const hpa_finding *finding, const char *command)
{
    hpa_pool *pool = table->pool;
    const hpa_gain *gain = &finding->gain;
    hpa_begin_row(table);
    hpa_add_cell(table, "code", NULL, 0, hpa_text_cell(finding->code));
    hpa_add_cell(table, "message", NULL, 0, hpa_text_cell(finding->message));
    hpa_add_cell(table, "command", NULL, 0, hpa_text_cell(command));
    hpa_add_cell(table, "site", NULL, 0,
                 hpa_cell_if(finding->symbol, hpa_integer_cell(pool, finding->symbol)));
    hpa_add_cell(table, "urgent", NULL, 0, hpa_flag_cell(finding->is_urgent, NULL));
    hpa_add_cell(table, "gain", NULL, 0,
                 hpa_cell_if(gain->metric, hpa_integer_cell(pool, gain->amount)));
    hpa_add_cell(table, "gain-metric", NULL, 0, hpa_text_cell(gain->metric));
    hpa_add_cell(table, "gain-share", NULL, 0,
                 hpa_cell_if(gain->metric, hpa_real_cell(pool, gain->share, NULL)));
}

const char *hpa_command_of_finding(const hpa_input *input, const hpa_finding *finding)
{
    const char *line =
        finding->command ? hpa_command_line(input, finding->command, hpa_option_of_finding(finding))
                         : NULL;
    hpa_pool *pool = input->pool;
    if (line && hpa_same(finding->command, "timeline"))
        return hpa_format(pool, "%s %s 20", line, hpa_option_name(pool, "top"));
    /* At 10% a tree has at most ten branches. DHAT's figures take further lines at each node. */
    if (line && hpa_same(finding->command, "tree"))
        return hpa_format(pool, "%s %s 4 %s %d", line, hpa_option_name(pool, "depth"),
                          hpa_option_name(pool, "threshold"),
                          input->profile->properties[HPA_PROPERTY_MILLION_TICKS] ? 20 : 10);
    return line;
}

hpa_table *hpa_add_findings(hpa_document *document, const hpa_input *input, hpa_findings findings,
                            size_t most)
{
    hpa_table *table = hpa_table_new(input->pool);
    HPA_EACH (finding, findings) {
        const char *command = hpa_command_of_finding(input, finding);
        /* A saving already names the line and the change, so the screen needs no next step. */
        bool is_complete = is_saving(finding);
        if (table->row_count < most)
            hpa_add_block(document, (hpa_block){.kind = HPA_BLOCK_FINDING,
                                                .tone = finding->is_urgent ? HPA_BAD : HPA_PLAIN,
                                                .text = finding->message,
                                                .detail = is_complete ? NULL : command});
        add_row(table, finding, command);
    }
    if (findings.count > most)
        hpa_add_block(document,
                      (hpa_block){.kind = HPA_BLOCK_FINDING,
                                  .text = hpa_format(input->pool, "%s; %s 20 shows all.",
                                                     hpa_counted(input->pool, findings.count - most,
                                                                 "more finding"),
                                                     hpa_option_name(input->pool, "top"))});
    return table;
}
