#include "commands.h"

#include "commands/commands.h"

#define VIEW                                                                                       \
    (HPA_BIT(HPA_AS_TEXT) | HPA_BIT(HPA_AS_JSON) | HPA_BIT(HPA_AS_CSV) | HPA_BIT(HPA_AS_MARKDOWN)  \
     | HPA_BIT(HPA_AS_HTML))
#define PICTURE (HPA_BIT(HPA_AS_SVG) | HPA_BIT(HPA_AS_PNG))

const command_info COMMANDS[COMMAND_COUNT] = {
    [COMMAND_SUMMARY] = {"summary", "FILE", "How much, when, and who, on one screen (the default)",
                         "massif.out.123\nsummary dhat.out.123 --metric "
                         "total-bytes\nmassif.out.123 --alloc-fn 'pool_*' --format json",
                         hpa_run_summary, 1, VIEW},
    [COMMAND_BLAME] = {"blame", "FILE", "Each function's memory, with its callers and callees",
                       "blame massif.out.123\nblame massif.out.123 --metric spacetime --sort "
                       "name\nblame heaptrack.app.123.zst --by file --top 10",
                       hpa_run_blame, 1, VIEW},
    [COMMAND_TREE] = {"tree", "FILE", "The radix tree of stacks, from the allocation site outward",
                      "tree massif.out.123 --top-down --threshold 5\ntree dhat.out.123 --only "
                      "short-lived\ntree massif.out.123 --keep-allocators --by address",
                      hpa_run_tree, 1, VIEW},
    [COMMAND_BINS] = {"bins", "FILE", "The histogram of block sizes, allocated and unfreed",
                      "bins heaptrack.app.123.zst\nbins mpatrol.out --sizes powers --open-bin 512",
                      hpa_run_bins, 1, VIEW},
    [COMMAND_SITES] = {"sites", "FILE", "Direct allocations of each function, by size class",
                       "sites heaptrack.app.123.zst\nsites mpatrol.out --counts", hpa_run_sites, 1,
                       VIEW},
    [COMMAND_LEAKS] =
        {"leaks", "FILE", "What was still live at the end, by stack",
         "leaks dhat.out.123 --depth 3\nleaks heaptrack.app.123.zst --suppressions lsan.supp",
         hpa_run_leaks, 1, VIEW},
    [COMMAND_GRAPH] = {"graph", "FILE", "The call graph, with cycles marked",
                       "graph mpatrol.out\ngraph heaptrack.app.123.zst --leaks -o leaks.dot",
                       hpa_run_graph, 1, VIEW | HPA_BIT(HPA_AS_DOT)},
    [COMMAND_FLAME] = {"flame", "FILE", "A flame graph",
                       "flame massif.out.123 -o flame.svg\nflame dhat.out.123 --metric "
                       "total-blocks -o blocks.svg",
                       hpa_run_flame, 1, PICTURE | HPA_BIT(HPA_AS_HTML)},
    [COMMAND_TIMELINE] = {"timeline", "FILE", "Memory over time, as a table or a chart",
                          "timeline massif.out.123\ntimeline massif.out.123 --detailed --size "
                          "1200x500 -o memory.svg",
                          hpa_run_timeline, 1, VIEW | PICTURE},
    [COMMAND_REPORT] = {"report", "FILE...", "A static HTML report",
                        "report massif.out.123 -o report.html\nreport --baseline base.hpz "
                        "massif.out.123 -o report/",
                        hpa_run_report, SIZE_MAX, HPA_BIT(HPA_AS_HTML)},
    [COMMAND_CONVERT] =
        {"convert", "FILE", "The profile in another format",
         "convert massif.out.123 -o base.hpz\nconvert heaptrack.app.123.zst --to pprof -o "
         "heap.pb.gz\nconvert dhat.out.123 --to folded --metric total-bytes",
         hpa_run_convert, 1, 0},
    [COMMAND_MERGE] =
        {"merge", "FILE...", "Many profiles as one",
         "merge massif.out.* -o all.hpz\nmerge massif.out.* --root-per-input -o all.hpz",
         hpa_run_merge, SIZE_MAX, 0},
    [COMMAND_DIFF] = {"diff", "OLD [NEW]",
                      "What grew and what shrank, between two runs or two moments",
                      "diff base.hpz massif.out.123\ndiff heaptrack.app.123.zst --at 10ms --at 2s",
                      hpa_run_diff, 2, VIEW},
    [COMMAND_CHECK] =
        {"check", "FILE", "Whether budgets hold; exits with 1 if one does not",
         "check massif.out.123 --max peak-bytes=64MiB --max 'peak-bytes:Cache::=8MiB'\ncheck "
         "massif.out.123 --baseline base.hpz --max-growth peak-bytes=5% -o junit.xml",
         hpa_run_check, 1, VIEW | HPA_BIT(HPA_AS_JUNIT)},
};

const format_name FORMAT_NAMES[HPA_OUTPUT_FORMATS] = {
    [HPA_AS_TEXT] = {"text", "txt"},      [HPA_AS_JSON] = {"json", "json"},
    [HPA_AS_CSV] = {"csv", "csv"},        [HPA_AS_MARKDOWN] = {"markdown", "md|markdown"},
    [HPA_AS_HTML] = {"html", "html|htm"}, [HPA_AS_DOT] = {"dot", "dot|gv"},
    [HPA_AS_SVG] = {"svg", "svg"},        [HPA_AS_PNG] = {"png", "png"},
    [HPA_AS_JUNIT] = {"junit", "xml"},
};

command_id find_command(const char *name)
{
    command_id id = 0;
    while (id < COMMAND_COUNT && !hpa_same(COMMANDS[id].name, name))
        id++;
    return id;
}

const char *format_choices(hpa_pool *pool, unsigned formats)
{
    hpa_buffer choices = {0};
    for (hpa_output_format format = HPA_AS_TEXT; format < HPA_OUTPUT_FORMATS; format++)
        if (formats & HPA_BIT(format))
            hpa_append_item(pool, &choices, "|", FORMAT_NAMES[format].name);
    return hpa_buffer_string(pool, &choices);
}
