#include "readers/lsan/frame.h"

#include "model/mapping.h"

static const char *find_last(hpa_text text, const char *needle)
{
    const char *last = NULL;
    for (const char *at; (at = hpa_find(text, needle)); text = hpa_between(at + 1, hpa_end(text)))
        last = at;
    return last;
}

static const char *take_build_id(hpa_profile *profile, hpa_text *text)
{
    const char *at = find_last(*text, " (BuildId: ");
    if (!at || !hpa_ends(*text, ")"))
        return NULL;
    hpa_text id = hpa_between(at + strlen(" (BuildId: "), hpa_end(*text) - 1);
    *text = hpa_between(text->data, at);
    return hpa_profile_string(profile, id);
}

/* The space before the place, which ends every frame. Names and paths may both hold spaces, but
 * only a path has one before a root. */
static const char *start_of_place(hpa_text text)
{
    static const char *const ROOTS[] = {" (/", " (<", " /", " ./", " ../"};
    for (size_t i = 0; i < HPA_COUNT(ROOTS); i++) {
        const char *at = hpa_find(text, ROOTS[i]);
        if (at && !hpa_starts(hpa_between(at, hpa_end(text)), " / "))
            return at;
    }
    return find_last(text, hpa_ends(text, ")") ? " (" : " ");
}

/* macOS writes a module as "libfoo.dylib:arm64". */
static hpa_text without_architecture(hpa_text module)
{
    static const char *const SUFFIXES[] = {":arm64", ":arm64e", ":x86_64", ":x86_64h", ":i386"};
    for (size_t i = 0; i < HPA_COUNT(SUFFIXES); i++)
        if (hpa_ends(module, SUFFIXES[i]))
            module.length -= strlen(SUFFIXES[i]);
    return module;
}

/* A name without a source file may end in "+0x28", and addr2line's "??" is no name. */
static hpa_text function_name(hpa_text name)
{
    const char *plus = find_last(name, "+0x");
    hpa_text digits = hpa_between(plus ? plus + strlen("+0x") : hpa_end(name), hpa_end(name));
    uint64_t offset;
    if (plus && hpa_take_hex(&digits, &offset) && !digits.length)
        name = hpa_between(name.data, plus);
    return hpa_equals(name, "??") ? hpa_text_of(NULL) : name;
}

/* Consumes the "(LINE)" or "(LINE,COLUMN)" that follows a file under symbolize_vs_style=1. */
static uint64_t take_bracketed_line(hpa_text *text)
{
    uint64_t line;
    if (!hpa_ends(*text, ")"))
        return 0;
    hpa_text rest = {text->data, text->length - 1};
    hpa_take_last_number(&rest, ",", &line);
    if (!hpa_take_last_number(&rest, "(", &line))
        return 0;
    *text = rest;
    return line;
}

/* "(MODULE+0xOFFSET)". The offset is an address of the ELF file, inside the call instruction. */
static bool parse_module(hpa_profile *profile, hpa_text place, const char *build_id,
                         hpa_frame *frame)
{
    const char *plus = find_last(place, "+0x");
    if (!plus || !hpa_take(&place, "("))
        return false;
    hpa_text digits = hpa_between(plus + strlen("+0x"), hpa_end(place));
    uint64_t offset;
    if (!hpa_take_hex(&digits, &offset) || !hpa_equals(digits, ")"))
        return false;
    hpa_mapping mapping = {
        .path = hpa_profile_string(profile, without_architecture(hpa_between(place.data, plus))),
        .build_id = build_id,
        .has_bias = true};
    *frame = hpa_mapped_frame(profile, hpa_intern_mapping(profile, mapping), offset);
    return true;
}

/* "FILE", "FILE:LINE" or "FILE:LINE:COLUMN". `line` is 0 unless it is already known. */
static void parse_source(hpa_profile *profile, hpa_text place, uint64_t line, hpa_frame *frame)
{
    if (!line && hpa_take_last_number(&place, ":", &line))
        hpa_take_last_number(&place, ":", &line);
    frame->line = line <= UINT32_MAX ? (uint32_t)line : 0;
    if (!hpa_starts(place, "(<") && !hpa_equals(place, "<null>") && !hpa_equals(place, "??"))
        frame->file = hpa_profile_string(profile, place);
}

hpa_frame hpa_parse_sanitizer_frame(hpa_profile *profile, hpa_text text)
{
    hpa_frame frame = {0};
    if (!hpa_take(&text, "0x") || !hpa_take_hex(&text, &frame.address))
        frame.address = 0;
    const char *build_id = take_build_id(profile, &text);
    uint64_t line = take_bracketed_line(&text);
    bool has_name = hpa_starts(text, " in ");
    text = hpa_after(text, has_name ? strlen(" in ") : 0);
    const char *space = has_name ? start_of_place(text) : NULL;
    hpa_text name = space ? hpa_between(text.data, space) : text;
    name.length = has_name ? name.length : 0;
    hpa_text place = hpa_trim(hpa_between(hpa_end(name), hpa_end(text)));
    if (!parse_module(profile, place, build_id, &frame))
        parse_source(profile, place, line, &frame);
    frame.function = hpa_profile_string(profile, function_name(hpa_trim(name)));
    return frame;
}
