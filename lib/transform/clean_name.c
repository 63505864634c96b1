#include "transform/clean_name.h"

#ifdef HPA_WITH_DEMANGLER
#include <demangle.h>
#include <setjmp.h>
#include <stdlib.h>

/* A short mangled name can stand for gigabytes. One that passes either limit is shown mangled.
 * To guard its stack, libiberty itself declines a C++ name of more than 1,024 bytes. */
enum { LONGEST_DEMANGLED = 32 * 1024, LONGEST_MANGLED = 4096 };

typedef struct {
    jmp_buf too_long;
    size_t length;
    char text[LONGEST_DEMANGLED];
} demangled;

static void collect(const char *piece, size_t length, void *argument)
{
    demangled *result = argument;
    if (length > LONGEST_DEMANGLED - result->length)
        longjmp(result->too_long, 1);
    if (length)
        memcpy(result->text + result->length, piece, length);
    result->length += length;
}

/* libiberty cannot be stopped within a name of D, and each back reference, a "Q", can multiply the
 * length. So a name with many of them stays mangled. */
static bool demangle_d(const char *symbol, demangled *result)
{
    enum { LONGEST_D_NAME = 1024, MOST_BACK_REFERENCES = 20 };
    size_t references = 0;
    for (const char *at = symbol; (at = strchr(at, 'Q')); at++)
        references++;
    if (strlen(symbol) > LONGEST_D_NAME || references > MOST_BACK_REFERENCES)
        return false;
    char *text = dlang_demangle(symbol, DMGL_PARAMS);
    bool fits = text && strlen(text) <= LONGEST_DEMANGLED;
    if (fits)
        collect(text, strlen(text), result);
    free(text);
    return fits;
}

static bool run_demanglers(const char *symbol, demangled *result)
{
    if (setjmp(result->too_long))
        return false;
    result->length = 0;
    if (symbol[1] == 'D')
        return demangle_d(symbol, result);
    if (rust_demangle_callback(symbol, DMGL_PARAMS | DMGL_ANSI, collect, result))
        return true;
    result->length = 0;
    return cplus_demangle_v3_callback(symbol, DMGL_PARAMS | DMGL_ANSI, collect, result);
}

static hpa_text demangle(hpa_pool *pool, hpa_text name)
{
    hpa_text symbol =
        hpa_starts(name, "__Z") || hpa_starts(name, "__R") ? hpa_after(name, 1) : name; /* macOS */
    bool is_d = hpa_starts(symbol, "_D") && symbol.length > 2 && hpa_is_digit(symbol.data[2]);
    if ((!hpa_starts(symbol, "_Z") && !hpa_starts(symbol, "_R") && !is_d)
        || symbol.length > LONGEST_MANGLED)
        return name;
    demangled result;
    if (!run_demanglers(hpa_copy(pool, symbol), &result) || !result.length)
        return name;
    return hpa_text_of(hpa_copy(pool, (hpa_text){result.text, result.length}));
}
#else
static hpa_text demangle(hpa_pool *pool, hpa_text name)
{
    (void)pool;
    return name;
}
#endif

static hpa_text without_version(hpa_text name)
{
    const char *at = hpa_end(name);
    while (at > name.data && (hpa_is_word(at[-1]) || at[-1] == '.'))
        at--;
    if (at == name.data || at[-1] != '@')
        return name;
    while (at > name.data && at[-1] == '@')
        at--;
    return at > name.data ? hpa_between(name.data, at) : name;
}

static bool take_clone_suffix(hpa_text *name)
{
    static const char *const NUMBERED[] = {".isra.", ".constprop.", ".part.",
                                           ".cold.", ".lto_priv.",  ".localalias."};
    static const char *const LONG_NUMBERED[] = {".llvm.", ".__uniq."};
    uint64_t number;
    for (size_t i = 0; i < HPA_COUNT(NUMBERED); i++)
        if (hpa_take_last_number(name, NUMBERED[i], &number))
            return true;
    hpa_text head = *name;
    while (head.length && hpa_hex_digits[(uint8_t)head.data[head.length - 1]])
        head.length--;
    for (size_t i = 0; i < HPA_COUNT(LONG_NUMBERED); i++) {
        if (!hpa_ends(head, LONG_NUMBERED[i]))
            continue;
        name->length = head.length - strlen(LONG_NUMBERED[i]);
        return true;
    }
    static const char *const UNNUMBERED[] = {".cold", ".localalias"};
    for (size_t i = 0; i < HPA_COUNT(UNNUMBERED); i++) {
        if (!hpa_ends(*name, UNNUMBERED[i]))
            continue;
        name->length -= strlen(UNNUMBERED[i]);
        return true;
    }
    return false;
}

static bool take_rust_hash(hpa_text *name)
{
    enum { DIGITS = 16, LENGTH = DIGITS + 3 };
    if (name->length <= LENGTH)
        return false;
    hpa_text tail = hpa_after(*name, name->length - LENGTH);
    uint64_t hash;
    if (!hpa_take(&tail, "::h") || !hpa_take_hex(&tail, &hash) || tail.length)
        return false;
    name->length -= LENGTH;
    return true;
}

/* heaptrack leaves Rust's older mangling half decoded, which no demangler recognises. */
static bool take_rust_escape(hpa_text *name, char *decoded)
{
    static const struct {
        const char *escape;
        char decoded;
    } ESCAPES[] = {{"$LT$", '<'}, {"$GT$", '>'}, {"$C$", ','},  {"$RF$", '&'},
                   {"$BP$", '*'}, {"$LP$", '('}, {"$RP$", ')'}, {"$SP$", '@'}};
    for (size_t i = 0; i < HPA_COUNT(ESCAPES); i++) {
        *decoded = ESCAPES[i].decoded;
        if (hpa_take(name, ESCAPES[i].escape))
            return true;
    }
    hpa_text rest = *name;
    uint64_t code;
    if (!hpa_take(&rest, "$u"))
        return false;
    rest.length = HPA_MIN(rest.length, 3);
    if (!hpa_take_hex(&rest, &code) || !hpa_take(&rest, "$") || code < ' ' || code > '~')
        return false;
    *name = hpa_between(rest.data, hpa_end(*name));
    *decoded = (char)code;
    return true;
}

static bool take_tag(hpa_text *name)
{
    if (!hpa_starts(*name, "[abi:") && !hpa_starts(*name, " [clone "))
        return false;
    hpa_text tag;
    return hpa_take_field(name, "]", &tag);
}

const char *hpa_clean_name(hpa_pool *pool, const char *name)
{
    hpa_text rest = without_version(hpa_text_of(name));
    while (take_clone_suffix(&rest))
        continue;
    rest = demangle(pool, rest);
    bool is_rust = take_rust_hash(&rest) || hpa_find(rest, "$LT$") || hpa_find(rest, "$u7b$");
    if (!is_rust && !hpa_find(rest, "["))
        return !rest.length ? name : *hpa_end(rest) ? hpa_copy(pool, rest) : rest.data;

    char *clean = hpa_alloc(pool, rest.length + 1, 1), *end = clean;
    while (rest.length) {
        if (take_tag(&rest))
            continue;
        bool starts_segment = end == clean || end[-1] == ':';
        if (is_rust && starts_segment && hpa_starts(rest, "_$"))
            rest = hpa_after(rest, 1);
        if (is_rust && hpa_take(&rest, "..")) {
            *end++ = ':';
            *end++ = ':';
        } else if (is_rust && rest.data[0] == '$' && take_rust_escape(&rest, end)) {
            end++;
        } else {
            *end++ = rest.data[0];
            rest = hpa_after(rest, 1);
        }
    }
    return end > clean ? clean : name;
}
