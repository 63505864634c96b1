#include "transform/short_name.h"

/* Parts of C++ names that the short form drops or replaces. No replacement is longer than the
 * text that it replaces. */
static const struct {
    const char *noise, *plain;
} NOISE[] = {
    {"(anonymous namespace)::", ""},
    {"`anonymous namespace'::", ""},
    {"__cxx11::", ""},
    {"__1::", ""},
    {"__ndk1::", ""},
    {"basic_string<char, std::char_traits<char>, std::allocator<char> >", "string"},
    {"basic_string<char, std::__1::char_traits<char>, std::__1::allocator<char> >", "string"},
};

typedef struct {
    hpa_text rest;
    char *start, *end;
    hpa_name_detail detail;
    bool is_signature;  /* has an argument list, so a word before a space is a return type */
    bool is_rust;       /* has "<T>::f" or "f::<T>" */
    size_t open_selves; /* Rust's "<T as Trait>" whose ">" is still to come */
} shortener;

static void copy_bytes(shortener *self, size_t count)
{
    memcpy(self->end, self->rest.data, count);
    self->end += count;
    self->rest = hpa_after(self->rest, count);
}

/* Or one character, if no word comes next. */
static void copy_word(shortener *self)
{
    size_t count = 0;
    while (count < self->rest.length && hpa_is_word(self->rest.data[count]))
        count++;
    copy_bytes(self, HPA_MAX(count, 1));
}

static bool take_noise(shortener *self)
{
    bool starts_word = self->end == self->start || !hpa_is_word(self->end[-1]);
    for (size_t i = 0; starts_word && i < HPA_COUNT(NOISE); i++) {
        if (self->rest.data[0] != NOISE[i].noise[0] || !hpa_take(&self->rest, NOISE[i].noise))
            continue;
        self->end = stpcpy(self->end, NOISE[i].plain);
        return true;
    }
    return false;
}

/* The length of the text up to where `depth` open brackets have closed. An angle bracket in
 * parentheses may be a comparison, so only the outermost kind is counted. */
static size_t group_length(hpa_text text, size_t depth, bool angled)
{
    size_t parentheses = angled ? 0 : depth, angles = angled ? depth : 0, at = 0;
    while (at < text.length) {
        char c = text.data[at++];
        if (c > '>' && (parentheses || angles))
            continue; /* a letter, as most are */
        bool counts_angles = angled && !parentheses;
        if (c == '(')
            parentheses++;
        else if (c == ')' && parentheses)
            parentheses--;
        else if (c == '<' && counts_angles)
            angles++;
        else if (c == '>' && counts_angles && angles && (at < 2 || text.data[at - 2] != '-'))
            angles--;
        if (!parentheses && !angles)
            break;
    }
    return at;
}

static void skip_group(shortener *self, size_t depth, bool angled)
{
    self->rest = hpa_after(self->rest, group_length(self->rest, depth, angled));
}

/* Rust spells out the path of every type, which would push the function's name off the screen.
 * Drops the module just copied, if a name follows it. */
static bool take_module(shortener *self)
{
    hpa_text after = self->rest;
    if (!self->is_rust || !hpa_take(&after, "::") || !after.length || !hpa_is_word(after.data[0])
        || !hpa_is_word(self->end[-1]))
        return false;
    while (self->end > self->start && hpa_is_word(self->end[-1]))
        self->end--;
    self->rest = after;
    return true;
}

static void copy_group(shortener *self, bool angled)
{
    hpa_text whole = self->rest;
    self->rest.length = group_length(whole, 0, angled);
    while (self->rest.length) {
        if (take_noise(self) || (angled && take_module(self)))
            continue;
        if (self->rest.data[0] == '<' && self->detail != HPA_WITH_TEMPLATES)
            skip_group(self, 0, true);
        else
            copy_word(self);
    }
    self->rest = hpa_between(self->rest.data, hpa_end(whole));
}

static bool at_segment_start(const shortener *self)
{
    return self->end == self->start || self->end[-1] == ':';
}

/* Its symbol may be any bracket, and "operator new" holds a space. */
static bool take_operator(shortener *self)
{
    static const char *const SYMBOLS[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
                                          ">>", "<=", ">=",  "->",  "<",   ">"};
    hpa_text after = self->rest;
    if ((self->end > self->start && hpa_is_word(self->end[-1])) || !hpa_take(&after, "operator")
        || (after.length && hpa_is_word(after.data[0])))
        return false;
    copy_bytes(self, strlen("operator"));
    if (hpa_starts(self->rest, " ")) {
        while (self->rest.length && self->rest.data[0] != '(' && self->rest.data[0] != '<')
            if (!take_noise(self))
                copy_bytes(self, 1);
        return true;
    }
    for (size_t i = 0; i < HPA_COUNT(SYMBOLS); i++) {
        if (!hpa_starts(self->rest, SYMBOLS[i]))
            continue;
        copy_bytes(self, strlen(SYMBOLS[i]));
        break;
    }
    return true;
}

static void take_angle(shortener *self)
{
    static const char *const REFERENCES[] = {"&", "mut ", "*const ", "*mut ", "dyn "};
    if (self->detail == HPA_WITH_TEMPLATES) {
        copy_group(self, true);
    } else if (self->end == self->start && !hpa_starts(self->rest, "<impl ")) {
        self->rest = hpa_after(self->rest, 1);
        self->open_selves++;
        for (size_t i = 0; i < HPA_COUNT(REFERENCES); i++)
            hpa_take(&self->rest, REFERENCES[i]);
        if (hpa_starts(self->rest, "("))
            copy_group(self, false); /* a tuple */
    } else {
        /* As a segment of its own, "::<u8>" or "::<impl Trait for T>", it takes its "::" along. */
        bool is_segment = at_segment_start(self);
        skip_group(self, 0, true);
        if (is_segment && !hpa_take(&self->rest, "::") && self->end - self->start >= 2)
            self->end -= 2;
    }
}

static void take_arguments(shortener *self)
{
    static const char *const QUALIFIERS[] = {" const", " volatile", " &&", " &", " noexcept"};
    bool is_go_receiver = self->end > self->start && self->end[-1] == '.';
    if (is_go_receiver || (self->detail != HPA_BARE && self->end > self->start))
        copy_group(self, false);
    else
        skip_group(self, 0, false);
    for (size_t i = 0; i < HPA_COUNT(QUALIFIERS); i++) {
        if (!hpa_starts(self->rest, QUALIFIERS[i]))
            continue;
        if (self->detail == HPA_BARE)
            hpa_take(&self->rest, QUALIFIERS[i]);
        else
            copy_bytes(self, strlen(QUALIFIERS[i]));
    }
    /* What follows is a remark, such as "(file.c)", and no return type came before it. */
    if (self->end > self->start && hpa_starts(self->rest, " "))
        self->is_signature =
            self->is_signature && hpa_starts(hpa_between(self->start, self->end), "decltype");
}

static void take_space(shortener *self, size_t braces)
{
    if (self->open_selves && hpa_starts(self->rest, " as ")) {
        skip_group(self, 1, true);
        self->open_selves--;
    } else if (hpa_starts(self->rest, " <")) {
        self->rest = hpa_after(self->rest, 1); /* as in "operator<< <char>" */
    } else if (self->is_signature && !braces && !self->open_selves) {
        self->rest = hpa_after(self->rest, 1);
        self->end = self->start;
    } else if (hpa_starts(self->rest, " (")) {
        copy_bytes(self, 1 + group_length(hpa_after(self->rest, 1), 0, false));
    } else {
        copy_bytes(self, 1);
    }
}

/* A "(" right after a name, outside all template arguments. */
static bool has_argument_list(hpa_text name)
{
    if (hpa_find(name, "operator"))
        return hpa_find(name, "(") != NULL;
    for (size_t at = 0; at < name.length; at++) {
        if (name.data[at] == '<')
            at += group_length(hpa_after(name, at), 0, true) - 1;
        else if (name.data[at] == '(' && at && name.data[at - 1] != ' ')
            return true;
    }
    return false;
}

/* In Python's "<module>" and Java's "Order.<init>", the brackets hold no template arguments. */
static bool has_bracketed_word(const char *name)
{
    const char *open = strchr(name, '<');
    if (!open || (open > name && open[-1] != '.'))
        return false;
    const char *end = open + 1 + strspn(open + 1, "abcdefghijklmnopqrstuvwxyz");
    return end[0] == '>' && end[1] != ':';
}

const char *hpa_short_name(hpa_pool *pool, const char *name, hpa_name_detail detail)
{
    if ((!strpbrk(name, "<( ") && !strstr(name, "::__")) || has_bracketed_word(name))
        return name;
    shortener self = {.rest = hpa_text_of(name), .detail = detail};
    self.start = self.end = hpa_alloc(pool, self.rest.length + 1, 1);
    self.is_rust = *name == '<' || strstr(name, "::<");
    self.is_signature = has_argument_list(self.rest);
    for (size_t braces = 0; self.rest.length;) {
        char c = self.rest.data[0];
        if (take_noise(&self) || (c == 'o' && take_operator(&self)))
            continue;
        if (c == '<') {
            take_angle(&self);
        } else if (c == '(') {
            take_arguments(&self);
        } else if (c == ' ') {
            take_space(&self, braces);
        } else if (c == '>' && self.open_selves) {
            self.rest = hpa_after(self.rest, 1);
            self.open_selves--;
        } else {
            braces += c == '{' || c == '[';
            braces -= braces && (c == '}' || c == ']');
            copy_word(&self);
        }
    }
    *self.end = '\0';
    return self.end > self.start ? self.start : name;
}

const char *hpa_last_component(const char *bare_name)
{
    const char *last = bare_name;
    for (const char *at;
         strncmp(last, "operator ", strlen("operator ")) != 0 && (at = strstr(last, "::"));)
        last = at + 2;
    return last;
}

const char *hpa_path_below(const char *path, const char *directory)
{
    const char *last = NULL;
    for (const char *at = path; at && (at = strstr(at, directory)); at++) {
        const char *end = at + strlen(directory);
        if (*end == '/' || *end == '\\')
            last = end + 1;
    }
    return last;
}

const char *hpa_file_with_folder(const char *path)
{
    static const char *const PACKAGE_FOLDERS[] = {"node_modules", "site-packages", "dist-packages"};
    for (size_t i = 0; i < HPA_COUNT(PACKAGE_FOLDERS); i++)
        if (hpa_path_below(path, PACKAGE_FOLDERS[i]))
            return hpa_path_below(path, PACKAGE_FOLDERS[i]);
    const char *start = hpa_base_name(path);
    if (start > path)
        start--;
    while (start > path && start[-1] != '/' && start[-1] != '\\')
        start--;
    return start;
}

const char *hpa_short_file(hpa_pool *pool, const char *path)
{
    hpa_text rest = hpa_text_of(path);
    if (hpa_take(&rest, "node:"))
        return hpa_take(&rest, "internal/") ? hpa_format(pool, "node:%s", rest.data) : path;
    const char *name = hpa_base_name(path);
    return (*name == '_' || *name == 'i')
                   && hpa_matches_any("__init__.py|__main__.py|index.*js|index.ts", name)
               ? hpa_file_with_folder(path)
               : name;
}
