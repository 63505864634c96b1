#include "readers/managed_frames.h"

#include "base/platform.h"
#include "model/labels.h"
#include "model/managed.h"

/* ---- Source files ---- */

static hpa_language language_of_file(const char *file)
{
    if (hpa_matches_any("*.py|<frozen *>|<string>", file))
        return HPA_LANGUAGE_PYTHON;
    if (hpa_matches_any("*.js|*.mjs|*.cjs|*.jsx|*.ts|*.mts|*.tsx|node:*", file))
        return HPA_LANGUAGE_JAVASCRIPT;
    return hpa_matches_any("*.java|*.kt|*.scala|*.groovy", file) ? HPA_LANGUAGE_JAVA
                                                                 : HPA_LANGUAGE_UNKNOWN;
}

void hpa_mark_managed_files(hpa_profile *profile)
{
    hpa_pool *scratch = hpa_pool_new(profile->pool);
    hpa_map by_file = {0};
    HPA_EACH (frame, profile->frames) {
        if (frame->language || frame->kind != HPA_FRAME_CODE)
            continue;
        uint32_t language = hpa_map_get(&by_file, (uintptr_t)frame->file);
        if (language == HPA_NONE)
            language = hpa_map_put(scratch, &by_file, (uintptr_t)frame->file,
                                   language_of_file(frame->file));
        frame->language = !frame->file && hpa_same(frame->module, HPA_BUILT_IN_MODULE)
                              ? HPA_LANGUAGE_JAVASCRIPT
                              : (uint8_t)language;
    }
    hpa_pool_free(scratch);
}

const char *hpa_script_path(hpa_profile *profile, const char *url)
{
    hpa_text rest = hpa_text_of(url);
    if (!hpa_take(&rest, "file://"))
        return url;
    hpa_buffer path = {0};
    while (rest.length) {
        hpa_text digits = {rest.data + 1, HPA_MIN(rest.length - 1, 2)};
        uint64_t code;
        bool is_escape = rest.data[0] == '%' && digits.length == 2 && hpa_take_hex(&digits, &code)
                         && !digits.length;
        HPA_PUSH(profile->pool, path, is_escape ? (char)code : rest.data[0]);
        rest = hpa_after(rest, is_escape ? 3 : 1);
    }
    const char *interned = hpa_profile_string(profile, hpa_buffer_text(&path));
    hpa_release(path.items);
    return interned;
}

/* ---- A frame's text ---- */

static bool drop_suffix(hpa_text *text, const char *suffix)
{
    if (!hpa_ends(*text, suffix))
        return false;
    text->length -= strlen(suffix);
    return true;
}

/* Profilers mark how a method was compiled. Left in, the marks would make several of one. */
static bool drop_tier(hpa_text *name)
{
    return hpa_ends(*name, "]")
           && (drop_suffix(name, "_[j]") || drop_suffix(name, "_[i]") || drop_suffix(name, "_[0]")
               || drop_suffix(name, "_[1]") || drop_suffix(name, "_[k]"));
}

static uint32_t as_line(uint64_t number)
{
    return number <= UINT32_MAX ? (uint32_t)number : 0;
}

/* Gives the frame its name and "FILE", "FILE:LINE" or "FILE:LINE:COLUMN". Unless `language` is
 * given, the file must show one. */
static bool set_place(hpa_reader *reader, hpa_frame *frame, hpa_text name, hpa_text place,
                      hpa_language language)
{
    uint64_t line = 0, before;
    if (hpa_take_last_number(&place, ":", &line) && hpa_take_last_number(&place, ":", &before))
        line = before;
    language = language ? language : language_of_file(hpa_copy(reader->pool, place));
    if (!language)
        return false;
    hpa_profile *profile = reader->profile;
    frame->function = hpa_profile_string(profile, name.length ? name : hpa_text_of(HPA_ANONYMOUS));
    frame->file = hpa_script_path(profile, hpa_profile_string(profile, place));
    frame->line = as_line(line);
    frame->language = (uint8_t)language;
    return true;
}

/* "main (app.py:9)" from py-spy, "JS:~load /app/shop.js:9:21" from perf's map of Node, and
 * "py::main:/app/app.py" from its map of Python. */
static bool parse_placed_name(hpa_reader *reader, hpa_frame *frame)
{
    hpa_text rest = hpa_text_of(frame->function), name;
    drop_tier(&rest);
    if (hpa_take(&rest, "JS:") || hpa_take(&rest, "LazyCompile:") || hpa_take(&rest, "Function:")) {
        if (rest.length && strchr("~*^+", rest.data[0]))
            rest = hpa_after(rest, 1);
        const char *space = hpa_find(rest, " /") ? hpa_find(rest, " /") : hpa_find_last(rest, ' ');
        return space
               && set_place(reader, frame, hpa_between(rest.data, space),
                            hpa_between(space + 1, hpa_end(rest)), HPA_LANGUAGE_JAVASCRIPT);
    }
    if (hpa_take(&rest, "py::"))
        return hpa_take_field(&rest, ":", &name)
               && set_place(reader, frame, name, rest, HPA_LANGUAGE_UNKNOWN);
    return drop_suffix(&rest, ")") && hpa_take_field(&rest, " (", &name)
           && set_place(reader, frame, name, rest, HPA_LANGUAGE_UNKNOWN);
}

/* ---- Java ---- */

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* What follows the last dot or slash. */
static hpa_text last_part(hpa_text name)
{
    const char *start = hpa_end(name);
    while (start > name.data && start[-1] != '.' && start[-1] != '/')
        start--;
    return hpa_between(start, hpa_end(name));
}

typedef struct {
    hpa_text class, method; /* the method may have its signature */
    uint64_t line;
    bool has_tier;
} java_method;

/* "java/util/Arrays.copyOf:3537_[j]", or the same with dots, "@BYTECODE" or a signature. */
static bool split_java_method(const char *text, java_method *parts)
{
    hpa_text name = hpa_text_of(text);
    uint64_t bytecode;
    *parts = (java_method){.has_tier = drop_tier(&name)};
    hpa_take_last_number(&name, "@", &bytecode);
    hpa_take_last_number(&name, ":", &parts->line);
    hpa_text plain = {name.data, HPA_MIN(name.length, strcspn(text, "("))};
    const char *dot = hpa_find_last(plain, '.');
    if (!dot || dot + 1 == hpa_end(plain) || hpa_find(plain, " ") || hpa_find(plain, ":")
        || hpa_find(plain, "[") || hpa_find(plain, ".so"))
        return false;
    parts->class = hpa_between(name.data, dot);
    parts->method = hpa_between(dot + 1, hpa_end(name));
    /* The class of a lambda has a number and an address, which change from run to run. */
    const char *lambda = hpa_find(parts->class, "$$Lambda");
    if (lambda)
        parts->class = hpa_between(name.data, lambda + strlen("$$Lambda"));
    hpa_text simple = last_part(parts->class);
    return simple.length && (is_upper(simple.data[0]) || simple.data[0] == '$');
}

/* Go's "main.Server.Run" looks like a method of Java, so the profile must show a surer sign. */
static bool has_sign_of_java(const hpa_profile *profile)
{
    java_method parts;
    HPA_EACH (frame, profile->frames)
        if (frame->language == HPA_LANGUAGE_JAVA
            || (frame->function && !frame->language
                && (hpa_matches_any("java/*|java.*|jdk/*|jdk.*|*_[j]|*_[0]|*_[1]", frame->function)
                        ? split_java_method(frame->function, &parts)
                        : hpa_matches_any("*[]_[i]|*[]_[k]|byte[]", frame->function))))
            return true;
    return false;
}

static char *with_separator(hpa_pool *pool, hpa_text name, char separator)
{
    char *copy = hpa_copy(pool, name);
    for (char *at = copy; (at = strpbrk(at, "./")); at++)
        *at = separator;
    return copy;
}

static void parse_java_method(hpa_reader *reader, hpa_frame *frame)
{
    java_method parts;
    if (!split_java_method(frame->function, &parts))
        return;
    hpa_pool *pool = reader->pool;
    hpa_profile *profile = reader->profile;
    frame->function = hpa_profile_string(
        profile, hpa_text_of(hpa_format(pool, "%s.%s", with_separator(pool, parts.class, '.'),
                                        hpa_copy(pool, parts.method))));
    frame->line = parts.line ? as_line(parts.line) : frame->line;
    frame->language = HPA_LANGUAGE_JAVA;
    if (frame->file)
        return;
    /* A class is nearly always in the file that is named after its outermost class. */
    char *path = with_separator(pool, parts.class, '/');
    path[strcspn(path, "$")] = '\0';
    if (*hpa_base_name(path))
        frame->file = hpa_profile_string(profile, hpa_text_of(hpa_format(pool, "%s.java", path)));
}

/* The class that async-profiler puts at the inner end of an allocation's stack, or NULL. */
static const char *allocated_class(hpa_reader *reader, const hpa_frame *frame)
{
    hpa_text name = hpa_text_of(frame->function);
    bool is_marked = drop_tier(&name);
    hpa_text simple = last_part(name);
    bool is_class = hpa_ends(name, "[]")
                    || (simple.length && is_upper(simple.data[0])
                        && (is_marked || simple.length < name.length));
    if (!is_class || frame->language || hpa_find(name, "::") || hpa_find(name, " "))
        return NULL;
    const char *lambda = hpa_find(name, "$$Lambda");
    if (lambda)
        name = hpa_between(name.data, lambda + strlen("$$Lambda"));
    return hpa_profile_string(reader->profile,
                              hpa_text_of(with_separator(reader->pool, name, '.')));
}

/* ---- Stacks ---- */

/* "[NAME tid=7]" from async-profiler; "thread (ID): NAME" and "process PID:COMMAND" from py-spy.
 * The label has no key for any other frame. */
static hpa_label root_label(hpa_pool *pool, const hpa_frame *frame)
{
    hpa_text rest = hpa_text_of(frame->language ? NULL : frame->function), id;
    uint64_t number;
    if (hpa_take(&rest, "thread (") && hpa_take_field(&rest, ")", &id))
        return (hpa_label){HPA_LABEL_THREAD, hpa_copy(pool, hpa_take(&rest, ": ") ? rest : id)};
    if (hpa_take(&rest, "process ") && hpa_take_decimal(&rest, &number))
        return (hpa_label){HPA_LABEL_PROCESS, hpa_format(pool, "%" PRIu64, number)};
    if (hpa_take(&rest, "[") && drop_suffix(&rest, "]")
        && hpa_take_last_number(&rest, "tid=", &number))
        return (hpa_label){HPA_LABEL_THREAD, rest.length ? hpa_copy(pool, hpa_trim(rest))
                                                         : hpa_format(pool, "%" PRIu64, number)};
    return (hpa_label){0};
}

static void trim_stacks(hpa_reader *reader)
{
    hpa_profile *profile = reader->profile;
    const hpa_frame *frames = profile->frames.items;
    hpa_labels labels = {0};
    HPA_EACH (record, profile->records) {
        if (record->depth > 1 && frames[record->frames[1]].language == HPA_LANGUAGE_JAVA
            && !record->type
            && (record->type = allocated_class(reader, &frames[record->frames[0]]))) {
            record->frames++;
            record->depth--;
        }
        labels.count = 0;
        for (hpa_label label;
             record->depth
             && (label = root_label(reader->pool, &frames[record->frames[record->depth - 1]])).key;
             record->depth--)
            HPA_PUSH(reader->pool, labels, label);
        if (!labels.count)
            continue;
        hpa_label_set own = hpa_labels_of(profile, record->labels);
        for (size_t i = 0; i < own.count; i++)
            HPA_PUSH(reader->pool, labels, own.items[i]);
        record->labels = hpa_intern_labels(profile, labels.items, labels.count);
    }
}

void hpa_parse_managed_frames(hpa_reader *reader)
{
    /* These runtimes walk their stacks exactly, and no profiler of theirs keeps fewer frames. */
    enum { SHORTEST_CUT_STACK = 64 };
    hpa_profile *profile = reader->profile;
    HPA_EACH (frame, profile->frames)
        if (frame->function && !frame->file)
            parse_placed_name(reader, frame);
    hpa_mark_managed_files(profile);
    bool has_java = has_sign_of_java(profile), has_managed = false, has_native = false;
    HPA_EACH (frame, profile->frames) {
        if (has_java && frame->function
            && (frame->language == HPA_LANGUAGE_JAVA || (!frame->language && !frame->file)))
            parse_java_method(reader, frame);
        if (frame->language == HPA_LANGUAGE_JAVASCRIPT)
            frame->file = hpa_script_path(profile, frame->file);
        has_managed = has_managed || hpa_is_managed(frame);
        has_native = has_native || (!hpa_is_managed(frame) && frame->address);
    }
    if (!has_managed)
        return;
    trim_stacks(reader);
    if (!has_native)
        profile->coverage.whole_below = SHORTEST_CUT_STACK;
}
