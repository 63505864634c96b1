#include "config.h"

#include "base/platform.h"
#include "base/text_file.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONFIG_NAME ".hpanalyze.conf"

/* A checkout may be a stranger's, so the file found in it sets nothing that writes, runs or embeds
 * a file, that changes how input is read, or that turns redaction off. */
static const char SAFE_OPTIONS[] =
    "focus|ignore|where|hide|alloc-fn|keep-fn|keep-allocators|by|addresses|depth|stack-depth|"
    "full-names|suppressions|baseline|history|max|max-*|redact";

typedef struct {
    invocation *call;
    const char *path;
    bool was_found; /* and not named by the user */
    hpa_text line;
} config_line;

/* What is in quotes, or else what precedes a comment. */
static hpa_text bare_value(hpa_text text)
{
    const char *closing = text.length > 1 && strchr("\"'", text.data[0])
                              ? hpa_find_last(hpa_after(text, 1), text.data[0])
                              : NULL;
    if (closing) {
        hpa_text after = hpa_trim(hpa_between(closing + 1, hpa_end(text)));
        if (!after.length || hpa_starts(after, "#"))
            return hpa_between(text.data + 1, closing);
    }
    size_t length = 0;
    while (length < text.length
           && (text.data[length] != '#' || (length && !hpa_is_blank(text.data[length - 1]))))
        length++;
    return hpa_trim((hpa_text){text.data, length});
}

/* `convert` and `merge` apply the selection to the profile that they write. `run` applies it only
 * to its screen and its budgets. */
static bool stores_selection(const command_info *command)
{
    return command_option(command, "to") && !command->takes_program;
}

static bool is_passed_over(const config_line *self, const hpa_option_info *option)
{
    if (self->was_found && stores_selection(self->call->command))
        return !hpa_same(option->name, "redact");
    /* No report is to embed a recording that a stranger's file chose. */
    if (hpa_same(option->name, "history"))
        return self->was_found && !command_option(self->call->command, "max");
    if (!hpa_same(option->name, "baseline"))
        return option->flags & HPA_OPTION_NOT_IN_CONFIG;
    /* Baselines of two origins would be taken for runs of one build. And one from a file that was
     * found is for the budgets: no report is to embed it. */
    return (option->flags & HPA_OPTION_NOT_IN_CONFIG) || self->call->names_baseline
           || (self->was_found && !command_option(self->call->command, "max"));
}

static void apply_line(hpa_pool *pool, void *argument)
{
    const config_line *self = argument;
    hpa_text rest = self->line;
    if (memchr(rest.data, '\0', rest.length))
        hpa_fail(pool, HPA_UNSUPPORTED, "this is not text");
    hpa_take(&rest, "--");
    char *name = hpa_copy(pool, rest);
    name[strcspn(name, "= \t")] = '\0';
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    rest = hpa_trim(hpa_after(rest, strlen(name)));
    hpa_take(&rest, "=");
    const char *value = hpa_copy(pool, bare_value(hpa_trim(rest)));

    const hpa_option_info *option = known_option(pool, "", hpa_text_of(name));
    if (option->flags & HPA_OPTION_NOT_IN_CONFIG)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s belongs on the command line", name);
    if (self->was_found && !hpa_matches_any(SAFE_OPTIONS, name))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "%s is not allowed in a file that was found, which may only select sites, set "
                 "budgets and redact; name the file with --config, or give --no-config",
                 name);
    if (!option->argument && *value && !hpa_matches_any("true|false", value))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s takes true or false, not '%s'", name, value);
    option = command_option(self->call->command, name);
    if (!option || is_passed_over(self, option) || (!option->argument && hpa_same(value, "false")))
        return;
    if ((option->flags & HPA_OPTION_IS_PATH) && *value && *value != '/')
        value = hpa_format(pool, "%.*s%s", (int)(hpa_base_name(self->path) - self->path),
                           self->path, value);
    apply_option(self->call, option, option->argument ? value : NULL);
}

static void apply_file(invocation *self, const char *path, bool was_found)
{
    hpa_text rest = hpa_read_text_file(self->job.pool, path);
    config_line entry = {.call = self, .path = path, .was_found = was_found};
    for (size_t number = 1; hpa_take_field(&rest, "\n", &entry.line); number++) {
        entry.line = hpa_trim(entry.line);
        if (entry.line.length && !hpa_starts(entry.line, "#")
            && !hpa_attempt(self->job.pool, apply_line, &entry))
            hpa_fail(self->job.pool, hpa_failure(self->job.pool)->status, "%s:%zu: %s", path,
                     number, hpa_failure(self->job.pool)->message);
    }
}

void apply_config(invocation *self, const char *path)
{
    apply_file(self, path, false);
}

static bool is_root_directory(hpa_pool *pool, const char *directory)
{
    struct stat own, parent;
    return stat(hpa_format(pool, "%s.", directory), &own) != 0
           || stat(hpa_format(pool, "%s..", directory), &parent) != 0
           || (own.st_dev == parent.st_dev && own.st_ino == parent.st_ino);
}

static bool is_repository_root(hpa_pool *pool, const char *directory)
{
    static const char *const MARKS[] = {".git", ".hg", ".svn", ".jj"};
    for (size_t i = 0; i < HPA_COUNT(MARKS); i++)
        if (access(hpa_format(pool, "%s%s", directory, MARKS[i]), F_OK) == 0)
            return true;
    return false;
}

/* The nearest. Outside a repository the way leads through folders such as /tmp, where anyone may
 * have left a file, so there it must be the user's own. */
static const char *find_config(hpa_pool *pool)
{
    const char *nearest = NULL;
    bool is_own = false;
    for (const char *directory = "";; directory = hpa_format(pool, "../%s", directory)) {
        const char *path = hpa_format(pool, "%s" CONFIG_NAME, directory);
        struct stat status;
        if (!nearest && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            nearest = path;
            is_own = status.st_uid == geteuid();
        }
        if (is_own || is_repository_root(pool, directory))
            return nearest;
        if (is_root_directory(pool, directory))
            return NULL;
    }
}

const char *apply_found_config(invocation *self)
{
    const char *path = find_config(self->job.pool);
    if (path) {
        HPA_PUSH(self->job.pool, self->job.other_files, path);
        apply_file(self, path, true);
    }
    return stores_selection(self->command) && !self->job.options->redacts ? NULL : path;
}
