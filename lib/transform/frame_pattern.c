#include "transform/frame_pattern.h"

#include "base/edit_distance.h"
#include "base/pattern.h"
#include "model/frame_label.h"
#include "transform/short_name.h"

#include <limits.h>

typedef struct {
    hpa_pool *pool;
    hpa_traits *traits;
    hpa_frame_pattern pattern;
    const hpa_patterns *expression;
    uint8_t *verdicts; /* by function, so that its name is tested once for all its frames */
} matcher;

static void compile(hpa_pool *pool, void *argument)
{
    matcher *self = argument;
    self->expression = hpa_patterns_new(pool, &self->pattern.text, 1, self->pattern.option);
}

/* ---- Libraries ---- */

/* Whether the first `length` letters of a library's file name are a name for that library. The rest
 * must be a suffix, a version or a component: libz|.so.1, libLLVM|-14.so, libpython|3.11.so,
 * libQt5|Core.so. A plugin such as cache.so needs its suffix, since "cache" may be a function. */
static bool is_library_name(const char *file, size_t length)
{
    hpa_text name = {file, length}, rest = hpa_text_of(file + length);
    uint64_t version;
    if (!hpa_starts(name, "lib") || hpa_equals(name, "lib"))
        return !rest.length || (hpa_find(name, ".so") && rest.data[0] == '.');
    if (!rest.length || strchr(".-_", rest.data[0]))
        return true;
    if (hpa_is_digit(file[length - 1]))
        return rest.data[0] >= 'A' && rest.data[0] <= 'Z';
    return hpa_take_decimal(&rest, &version) && hpa_take(&rest, ".")
           && hpa_take_decimal(&rest, &version);
}

static bool names_library(hpa_pool *pool, const char *pattern, const hpa_patterns *whole_name,
                          const char *path)
{
    const char *file = hpa_base_name(path);
    size_t length = strlen(file);
    if (length > NAME_MAX || !hpa_matches_any("*.so|*.so.*|*.dylib|*.dll", file))
        return false;
    if (hpa_same(pattern, path) || (strchr(pattern, '/') && hpa_patterns_match(whole_name, path)))
        return true;
    for (; length; length--) {
        if (!is_library_name(file, length))
            continue;
        /* A name such as libstdc++ does not match itself as an expression. */
        const char *name = hpa_copy(pool, (hpa_text){file, length});
        if (hpa_same(pattern, name) || hpa_patterns_match(whole_name, name))
            return true;
    }
    return false;
}

/* Flags the frames of the libraries that `pattern` names, and returns whether there are any. */
static bool flag_libraries(hpa_pool *pool, const hpa_profile *profile, const char *pattern,
                           bool *matches)
{
    /* An expression such as ".*cache.*" is about functions, even if there is a libcache.so. */
    if (!hpa_matches_any("*lib*|*.so*|*.dll*", pattern))
        return false;
    hpa_pool *scratch = hpa_pool_new(pool);
    matcher whole_name = {
        .pattern = {.text = hpa_format(scratch, "^(%s)$", pattern), .option = "the pattern"}};
    if (!hpa_attempt(scratch, compile, &whole_name)
        && hpa_failure(scratch)->status != HPA_UNSUPPORTED)
        hpa_fail_again(scratch);
    hpa_map is_named = {0}; /* by module */
    bool any = false;
    for (hpa_frame_id id = 0; id < profile->frames.count; id++) {
        const char *module = profile->frames.items[id].module;
        if (!module)
            continue;
        if (hpa_map_get(&is_named, (uintptr_t)module) == HPA_NONE)
            hpa_map_put(scratch, &is_named, (uintptr_t)module,
                        names_library(scratch, pattern, whole_name.expression, module));
        if (hpa_map_get(&is_named, (uintptr_t)module))
            any = matches[id] = true;
    }
    hpa_pool_free(scratch);
    return any;
}

bool hpa_pattern_names_library(hpa_pool *pool, const hpa_profile *profile, const char *pattern)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    bool any =
        flag_libraries(scratch, profile, pattern, HPA_NEW(scratch, bool, profile->frames.count));
    hpa_pool_free(scratch);
    return any;
}

/* ---- Functions ---- */

/* A nameless frame goes by its module's file name. The folder counts only if the pattern has one.
 */
static const char *module_seen_by(const hpa_frame_pattern *pattern, const hpa_frame *frame)
{
    if (pattern->sees_modules)
        return frame->module;
    if (frame->function)
        return NULL;
    return strchr(pattern->text, '/') ? frame->module : hpa_base_name(frame->module);
}

static bool matches_name(const matcher *self, const hpa_frame *frame)
{
    const hpa_frame_pattern *pattern = &self->pattern;
    hpa_names names = hpa_frame_names(self->traits, frame);
    if (pattern->is_wildcard)
        return hpa_wildcard_match(pattern->text, names.bare)
               || hpa_wildcard_match(pattern->text, names.clean)
               || hpa_wildcard_match(pattern->text, frame->function);
    return hpa_patterns_match(self->expression, pattern->sees_full_names ? names.clean : names.bare)
           || (names.has_package_path && hpa_patterns_match(self->expression, names.clean));
}

static bool matches_pattern(const matcher *self, hpa_frame_id id, const hpa_frame *frame)
{
    enum { UNTESTED, MATCHES, DIFFERS };
    const hpa_frame_pattern *pattern = &self->pattern;
    if (frame->function) {
        uint8_t *verdict = &self->verdicts[hpa_classifier_of(self->traits)->frames[id].function];
        if (*verdict == UNTESTED)
            *verdict = matches_name(self, frame) ? MATCHES : DIFFERS;
        if (*verdict == MATCHES)
            return true;
    }
    if (pattern->is_wildcard)
        return !frame->function && frame->module
               && hpa_wildcard_match(pattern->text, hpa_base_name(frame->module));
    return (pattern->sees_files && hpa_patterns_match(self->expression, frame->file))
           || hpa_patterns_match(self->expression, module_seen_by(pattern, frame));
}

/* The text without what tables add to tell two functions apart: " (list.c:12)", " (libz.so)". */
static hpa_text without_place(hpa_text text, const hpa_frame *frame)
{
    hpa_text head = text;
    uint64_t line = frame->line;
    const char *place = hpa_base_name(frame->file ? frame->file : frame->module);
    if (!place || !hpa_ends(head, ")"))
        return text;
    head.length--;
    hpa_take_last_number(&head, ":", &line);
    if (line != frame->line || !hpa_ends(head, place))
        return text;
    head.length -= strlen(place);
    return hpa_ends(head, " (") ? (hpa_text){head.data, head.length - 2} : text;
}

/* Whether the pattern is a clipped form of one of the names that a table may give the frame. */
static bool is_clipped_to(const matcher *self, const hpa_frame *frame, hpa_names names)
{
    hpa_pool *scratch = hpa_pool_new(self->pool);
    hpa_text text = hpa_text_of(self->pattern.text);
    const char *place = hpa_base_name(frame->file ? frame->file : frame->module);
    bool has_name = !hpa_is_nameless(self->traits, frame),
         is_long = has_name && strpbrk(text.data, "()<>");
    const char *forms[] = {
        has_name ? names.bare : hpa_shown_name(scratch, self->traits, frame),
        has_name ? names.clean : NULL,
        is_long ? hpa_short_name(scratch, names.clean, HPA_WITH_ARGUMENTS) : NULL,
        is_long ? hpa_short_name(scratch, names.clean, HPA_WITH_TEMPLATES) : NULL};
    bool matches = false;
    for (size_t i = 0; i < HPA_COUNT(forms) && !matches; i++) {
        if (!forms[i])
            continue;
        matches = hpa_is_clipped_name(text, forms[i]);
        if (!matches && place && hpa_ends(text, ")"))
            matches = hpa_is_clipped_name(text, hpa_format(scratch, "%s (%s)", forms[i], place))
                      || hpa_is_clipped_name(text, hpa_format(scratch, "%s (%s:%" PRIu32 ")",
                                                              forms[i], place, frame->line));
    }
    hpa_pool_free(scratch);
    return matches;
}

static bool is_shown_as(const matcher *self, hpa_frame_id id, const hpa_frame *frame)
{
    hpa_text whole = hpa_text_of(self->pattern.text), name = without_place(whole, frame);
    if (frame->kind != HPA_FRAME_CODE)
        return hpa_same(frame->function, whole.data);
    /* Grouped by address, a frame is shown with that in front. */
    uint64_t address;
    hpa_text rest = name;
    if (hpa_take(&rest, "0x") && hpa_take_hex(&rest, &address) && address == frame->address
        && hpa_take(&rest, ": "))
        return true;
    hpa_names names = hpa_frame_names(self->traits, frame);
    if (strstr(whole.data, "…"))
        return is_clipped_to(self, frame, names);
    hpa_library_role role = hpa_role_in_library(self->traits, id);
    if (hpa_same(frame->label, whole.data)
        || (role.is_container && hpa_same(role.name, whole.data)))
        return true;
    if (hpa_is_nameless(self->traits, frame))
        return hpa_equals(name, "???")
               || hpa_equals(name, hpa_shown_name(self->pool, self->traits, frame));
    return hpa_equals(name, names.bare) || hpa_equals(name, names.clean)
           || (strpbrk(whole.data, "(<") && strstr(whole.data, hpa_last_component(names.bare))
               && (hpa_equals(name, hpa_short_name(self->pool, names.clean, HPA_WITH_ARGUMENTS))
                   || hpa_equals(name,
                                 hpa_short_name(self->pool, names.clean, HPA_WITH_TEMPLATES))));
}

/* Such text is a function's name even though it is no valid regular expression. It is not an
 * error, because another input of the command may have that function. */
static bool looks_like_a_name(const char *text)
{
    return hpa_matches_any("???*|*…*|*operator*|*{lambda*|*{closure*", text) || strstr(text, ".(*");
}

bool *hpa_frames_matching(hpa_pool *pool, hpa_traits *traits, const hpa_profile *profile,
                          hpa_frame_pattern pattern)
{
    bool *matches = HPA_NEW(pool, bool, profile->frames.count), any = false;
    matcher self = {.pool = hpa_pool_new(pool), .traits = traits, .pattern = pattern};
    self.verdicts = HPA_NEW(self.pool, uint8_t, hpa_classifier_of(traits)->functions.count);
    bool is_valid = pattern.is_wildcard || hpa_attempt(self.pool, compile, &self);
    if (!is_valid && hpa_failure(self.pool)->status != HPA_UNSUPPORTED)
        hpa_fail_again(self.pool);
    for (hpa_frame_id id = 0; is_valid && id < profile->frames.count; id++)
        any |= matches[id] = matches_pattern(&self, id, &profile->frames.items[id]);
    if (!pattern.is_wildcard)
        any |= flag_libraries(self.pool, profile, pattern.text, matches);
    for (hpa_frame_id id = any ? HPA_NONE : 0; id < profile->frames.count; id++)
        any |= matches[id] = is_shown_as(&self, id, &profile->frames.items[id]);
    if (!is_valid && !any && !looks_like_a_name(pattern.text))
        hpa_fail_again(self.pool);
    hpa_pool_free(self.pool);
    return any ? matches : NULL;
}

/* ---- Suggestions ---- */

enum { LONGEST_SUGGESTED = 200, MOST_SUGGESTED = 3 };

const char *hpa_nearest_names(hpa_pool *pool, hpa_traits *traits, const char *pattern)
{
    char letters[HPA_LONGEST_COMPARED];
    hpa_text wanted = {letters, 0};
    for (const char *at = pattern; *at && wanted.length < sizeof letters; at++)
        if (hpa_is_word(*at) || *at == ':')
            letters[wanted.length++] = *at;
    if (!wanted.length)
        return NULL;
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_ranking near = {0};
    size_t count = hpa_classifier_of(traits)->functions.count;
    const hpa_name_class *functions = hpa_classifier_of(traits)->functions.items;
    size_t fewest = wanted.length / 2;
    for (uint32_t id = 0; id < count; id++) {
        size_t length = strnlen(functions[id].names.bare, LONGEST_SUGGESTED);
        size_t edits = length < LONGEST_SUGGESTED
                           ? hpa_edits_to_find(wanted, functions[id].names.bare)
                           : SIZE_MAX;
        if (edits > fewest)
            continue;
        near.count = edits < fewest ? 0 : near.count;
        fewest = edits;
        HPA_PUSH(scratch, near, (hpa_ranked){LONGEST_SUGGESTED - length, id}); /* shortest first */
    }
    HPA_SORT(near, hpa_by_rank);
    hpa_interner listed = {0};
    for (size_t i = 0; i < near.count && listed.keys.count < MOST_SUGGESTED; i++)
        hpa_intern(scratch, &listed, hpa_text_of(functions[near.items[i].id].names.bare));
    hpa_buffer list = {0};
    HPA_EACH (name, listed.keys)
        hpa_append_item(scratch, &list, name == &HPA_LAST(listed.keys) ? " and " : ", ",
                        name->data);
    const char *text =
        !list.count ? NULL
                    : hpa_format(pool, "the nearest %s %s", listed.keys.count == 1 ? "is" : "are",
                                 hpa_buffer_string(scratch, &list));
    hpa_pool_free(scratch);
    return text;
}
