#include "transform/redact.h"

#include "model/labels.h"

#include <stdlib.h>

/* Homes may be mounted lower down, as in /export/home/NAME or /mnt/c/Users/NAME. */
enum { MOST_PARENTS = 4 };

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

/* A path in running text ends at a blank or at punctuation. */
static bool is_in_name(char c)
{
    return (uint8_t)c > ' ' && !is_separator(c) && !strchr("\"'`:;,=()<>[]{}|^", c);
}

static const char *after_name(const char *at)
{
    while (is_in_name(*at))
        at++;
    return at;
}

/* "Ann Lee" is a name on macOS and Windows, if the path goes on after it. */
static const char *after_user(const char *at, bool may_have_blank)
{
    const char *end = after_name(at);
    const char *longer =
        may_have_blank && *end == ' ' && is_in_name(end[1]) ? after_name(end + 1) : end;
    return is_separator(*longer) ? longer : end;
}

/* Where the home directory ends that the absolute path starts with, or NULL. */
static const char *after_home(const char *path, hpa_text own_home)
{
    if (own_home.length && strncmp(path, own_home.data, own_home.length) == 0
        && !is_in_name(path[own_home.length]))
        return path + own_home.length;
    const char *at = path;
    for (int depth = 0; depth <= MOST_PARENTS && is_separator(*at); depth++) {
        at += strspn(at, "/\\");
        hpa_text name = hpa_between(at, after_name(at));
        at = hpa_end(name);
        if (!depth && hpa_equals(name, "root"))
            return at;
        bool is_users = hpa_equals(name, "Users");
        if ((is_users || hpa_equals(name, "home")) && is_separator(*at) && is_in_name(at[1]))
            return after_user(at + 1, is_users);
    }
    return NULL;
}

static hpa_text own_home(void)
{
    hpa_text home = hpa_text_of(getenv("HOME"));
    while (hpa_ends(home, "/"))
        home.length--;
    return hpa_starts(home, "/") ? home : (hpa_text){0};
}

/* Whether an absolute path starts here: also after an option's letter, or after "../". */
static bool starts_path(const char *text, const char *at)
{
    if (!is_separator(*at))
        return false;
    if (at == text || (!is_in_name(at[-1]) && !is_separator(at[-1])))
        return true;
    return at - text >= 2 && (at[-2] == '-' || (at[-2] == '.' && at[-1] == '.'));
}

/* The home also takes the place of "../.." or a drive's letter before it. */
static const char *before_prefix(const char *limit, const char *at)
{
    if (at - limit >= 2 && *at == '\\' && at[-1] == ':' && is_in_name(at[-2]))
        return at - 2;
    while (at > limit && strchr("./", at[-1]))
        at--;
    return at;
}

const char *hpa_without_homes(hpa_pool *pool, const char *text)
{
    if (!text || !strpbrk(text, "/\\"))
        return text;
    hpa_text home = own_home();
    hpa_buffer result = {0};
    const char *copied = text;
    for (const char *at = text; *at; at++) {
        const char *end = starts_path(text, at) ? after_home(at, home) : NULL;
        if (!end)
            continue;
        hpa_append(pool, &result, hpa_between(copied, before_prefix(copied, at)));
        hpa_append_string(pool, &result, "~");
        copied = end;
        at = end - 1;
    }
    if (copied == text)
        return text;
    hpa_append_string(pool, &result, copied);
    return hpa_buffer_string(pool, &result);
}

typedef struct {
    hpa_pool *scratch;
    hpa_profile *profile;
    hpa_text command; /* with its arguments; empty if it has none */
    hpa_text program; /* the start of `command` that may be shown */
} redactor;

/* A warning or a label may quote the whole command. */
static const char *without_arguments(const redactor *self, const char *text)
{
    if (!text || !self->command.length || !strstr(text, self->command.data))
        return text;
    hpa_buffer result = {0};
    for (const char *quote; (quote = strstr(text, self->command.data));
         text = quote + self->command.length) {
        hpa_append(self->scratch, &result, hpa_between(text, quote));
        hpa_append(self->scratch, &result, self->program);
    }
    hpa_append_string(self->scratch, &result, text);
    return hpa_buffer_string(self->scratch, &result);
}

static void redact(const redactor *self, const char **string)
{
    const char *result = without_arguments(self, hpa_without_homes(self->scratch, *string));
    if (result != *string)
        *string = hpa_profile_string(self->profile, hpa_text_of(result));
}

/* Sets that become equal get one id, and the old ones must not stay behind to be stored. */
static void redact_labels(const redactor *self)
{
    hpa_profile *profile = self->profile;
    const hpa_profile before = *profile;
    size_t count = before.label_sets.keys.count;
    hpa_labels_id *new_ids = HPA_NEW(self->scratch, hpa_labels_id, count + 1);
    profile->label_sets = (hpa_interner){0};
    for (hpa_labels_id id = 1; id <= count; id++) {
        hpa_label_set set = hpa_labels_of(&before, id);
        hpa_label *labels = HPA_NEW(self->scratch, hpa_label, set.count);
        for (size_t i = 0; i < set.count; i++) {
            labels[i] = set.items[i];
            redact(self, &labels[i].value);
        }
        new_ids[id] = hpa_intern_labels(profile, labels, set.count);
    }
    HPA_EACH (record, profile->records)
        record->labels = new_ids[record->labels];
    for (size_t column = 0; column < HPA_COLUMNS; column++)
        profile->headers[column].labels = new_ids[profile->headers[column].labels];
}

/* Profilers join a command's words with blanks, so a blank counts as part of the program's path
 * only if the profile has a binary with that path. A first word such as TOKEN=x is no program. */
static hpa_text program_of(const redactor *self, const char *command)
{
    hpa_text program = {command, strcspn(command, " \t\r\n")};
    if (command[strcspn(command, "=/ \t\r\n")] == '=')
        return (hpa_text){command, 0};
    HPA_EACH (mapping, self->profile->mappings) {
        hpa_text path = hpa_text_of(hpa_without_homes(self->scratch, mapping->path));
        if (path.length > program.length && strncmp(command, path.data, path.length) == 0
            && (uint8_t)command[path.length] <= ' ')
            program.length = path.length;
    }
    return program;
}

static void find_arguments(redactor *self)
{
    hpa_profile *profile = self->profile;
    const char *command = profile->properties[HPA_PROPERTY_COMMAND];
    if (!command)
        return;
    /* A command that had lost its arguments before it was stored is not the whole one. */
    if (!profile->whole_command && !profile->coverage.lacks_arguments)
        profile->whole_command = command;
    command = hpa_without_homes(self->scratch, command + strspn(command, " \t"));
    self->program = program_of(self, command);
    if (hpa_trim(hpa_text_of(hpa_end(self->program))).length) {
        self->command = hpa_text_of(command);
        profile->coverage.lacks_arguments = true;
    }
}

/* The description is Massif's `desc:` line, which may hold any argument that Valgrind was given.
 * Only the options that shape the figures stay. */
static void keep_profiler_options(const redactor *self)
{
    static const char KEPT[] = "alignment=*|alloc-fn=*|depth=*|detailed-freq=*|heap=*|heap-admin=*|"
                               "ignore-fn=*|max-snapshots=*|pages-as-heap=*|peak-inaccuracy=*|"
                               "stacks=*|threshold=*|time-unit=*";
    const char **description = &self->profile->properties[HPA_PROPERTY_DESCRIPTION];
    hpa_buffer kept = {0};
    for (const char *at = *description; at && *at; at += strspn(at, " \t\r\n")) {
        const char *word = hpa_copy(self->scratch, (hpa_text){at, strcspn(at, " \t\r\n")});
        if (hpa_same(word, "(none)") || hpa_matches_any(KEPT, word + strspn(word, "-")))
            hpa_append_item(self->scratch, &kept, " ", word);
        at += strlen(word);
    }
    *description = hpa_profile_string(self->profile, hpa_buffer_text(&kept));
}

void hpa_redact(hpa_pool *pool, hpa_profile *profile)
{
    redactor self = {.scratch = hpa_pool_new(pool), .profile = profile};
    find_arguments(&self);
    keep_profiler_options(&self);
    for (hpa_property property = 0; property < HPA_PROPERTIES; property++)
        redact(&self, &profile->properties[property]);
    for (const hpa_coverage_field *field = hpa_coverage_fields; field->name; field++)
        if (field->type == HPA_STRING_FIELD)
            redact(&self, &HPA_COVERAGE_FIELD(const char *, &profile->coverage, field));
    redact(&self, &profile->name);
    redact(&self, &profile->remark);
    HPA_EACH (frame, profile->frames) {
        redact(&self, &frame->function);
        redact(&self, &frame->file);
        redact(&self, &frame->module);
        redact(&self, &frame->label);
    }
    HPA_EACH (mapping, profile->mappings)
        redact(&self, &mapping->path);
    HPA_EACH (record, profile->records)
        redact(&self, &record->type);
    HPA_EACH (entry, profile->metadata)
        redact(&self, &entry->value);
    HPA_EACH (pattern, profile->suppressions)
        redact(&self, pattern);
    HPA_EACH (warning, profile->warnings)
        redact(&self, &warning->message);
    redact_labels(&self);
    hpa_pool_free(self.scratch);
}
