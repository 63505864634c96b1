#include "config.h"

#include "base/text_file.h"

#include <ctype.h>

typedef struct {
    invocation *call;
    const char *path;
    hpa_text line;
} config_line;

/* What is in quotes, or else what precedes a comment. */
static hpa_text bare_value(hpa_text text)
{
    const char *closing = text.length > 1 && strchr("\"'", text.data[0])
                              ? memrchr(text.data + 1, text.data[0], text.length - 1)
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

    const option_info *option = known_option(pool, "", hpa_text_of(name));
    if (option->flags & OPTION_NOT_IN_CONFIG)
        hpa_fail(pool, HPA_UNSUPPORTED, "%s belongs on the command line", name);
    if (!option->argument && *value && !hpa_matches_any("true|false", value))
        hpa_fail(pool, HPA_UNSUPPORTED, "%s takes true or false, not '%s'", name, value);
    option = command_option(self->call->command, name);
    if (!option || (!option->argument && hpa_same(value, "false")))
        return;
    if ((option->flags & OPTION_IS_PATH) && *value && *value != '/')
        value = hpa_format(pool, "%.*s%s", (int)(hpa_base_name(self->path) - self->path),
                           self->path, value);
    apply_option(self->call, option, option->argument ? value : NULL);
}

void apply_config(invocation *self, const char *path)
{
    hpa_text rest = hpa_read_text_file(self->job.pool, path);
    config_line entry = {.call = self, .path = path};
    for (size_t number = 1; hpa_take_field(&rest, "\n", &entry.line); number++) {
        entry.line = hpa_trim(entry.line);
        if (entry.line.length && !hpa_starts(entry.line, "#")
            && !hpa_attempt(self->job.pool, apply_line, &entry))
            hpa_fail(self->job.pool, hpa_failure(self->job.pool)->status, "%s:%zu: %s", path,
                     number, hpa_failure(self->job.pool)->message);
    }
}
