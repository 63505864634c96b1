#include "commands/table.h"

// clang-format off
#define ROWS(ROW) \
    ROW(summary) \
    ROW(run) \
    ROW(browse) \
    ROW(blame) \
    ROW(annotate) \
    ROW(tree) \
    ROW(bins) \
    ROW(sites) \
    ROW(leaks) \
    ROW(graph) \
    ROW(flame) \
    ROW(timeline) \
    ROW(growth) \
    ROW(rss) \
    ROW(report) \
    ROW(convert) \
    ROW(merge) \
    ROW(diff) \
    ROW(trend) \
    ROW(check)
// clang-format on

#define DECLARE(name) extern const command_info name##_command;
#define POINT_TO(name) &name##_command,
ROWS(DECLARE)
const command_info *const COMMANDS[] = {ROWS(POINT_TO) NULL};

const command_info *find_command(const char *name)
{
    EACH_COMMAND (command)
        if (hpa_same((*command)->name, name))
            return *command;
    return NULL;
}
