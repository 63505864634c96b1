#include "job/published.h"

#include "transform/redact.h"

/* The end of a path that has this many names; all of it if it has no more. */
static const char *last_names(const char *path, size_t count)
{
    const char *at = path + strlen(path);
    for (; count && at > path; count--) {
        while (at > path && at[-1] == '/')
            at--;
        while (at > path && at[-1] != '/')
            at--;
    }
    return at;
}

static size_t file_count(publication self)
{
    return self.inputs.count + self.other_files.count;
}

static const char *file_at(publication self, size_t i)
{
    return i < self.inputs.count ? self.inputs.items[i]
                                 : self.other_files.items[i - self.inputs.count];
}

static const char *redacted(publication self, const char *text)
{
    return self.redacts ? hpa_without_homes(self.pool, text) : text;
}

const char *published_path(publication self, const char *path)
{
    if (!path || (!self.hides_folders && redacted(self, path) == path))
        return path;
    size_t names = 1;
    for (size_t i = 0; i < file_count(self); i++) {
        const char *other = file_at(self, i);
        if (!hpa_same(other, path))
            while (last_names(path, names) > path
                   && hpa_same(last_names(path, names), last_names(other, names)))
                names++;
    }
    return last_names(redacted(self, path), names);
}

/* The index of the longest of the paths that the text starts with, or SIZE_MAX. */
static size_t path_at(const hpa_strings *paths, const char *text)
{
    size_t found = SIZE_MAX, longest = 0;
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        size_t length = strlen(path);
        if (length > longest && strncmp(text, path, length) == 0
            && (path[length - 1] == '/' || !hpa_is_word(text[length]))) {
            found = i;
            longest = length;
        }
    }
    return found;
}

const char *published_text(publication self, const char *text)
{
    if (!text || (!self.hides_folders && !self.redacts))
        return text;
    /* The library has redacted its messages already, so paths are compared in that form. */
    text = redacted(self, text);
    hpa_strings paths = {0};
    for (size_t i = 0; i < file_count(self); i++)
        HPA_PUSH(self.pool, paths, redacted(self, file_at(self, i)));
    hpa_buffer result = {0};
    for (const char *at = text; *at;) {
        size_t i = at == text || strchr(" '(", at[-1]) ? path_at(&paths, at) : SIZE_MAX;
        hpa_append(self.pool, &result,
                   i == SIZE_MAX ? (hpa_text){at, 1}
                                 : hpa_text_of(published_path(self, file_at(self, i))));
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `i` is one of the paths. */
        at += i == SIZE_MAX ? 1 : strlen(paths.items[i]);
    }
    hpa_release(paths.items);
    return hpa_buffer_string(self.pool, &result);
}

hpa_notes published_notes(publication self, const hpa_notes *notes)
{
    hpa_notes result = {0};
    HPA_EACH (note, *notes)
        HPA_PUSH(self.pool, result, (hpa_note){note->code, published_text(self, note->message)});
    return result;
}
