#include "model/frame_label.h"

static const char *known(hpa_profile *profile, hpa_text text)
{
    return hpa_equals(text, "???") ? NULL : hpa_profile_string(profile, text);
}

/* The last balanced "(...)", if a space precedes it. */
static bool split_location(hpa_text text, hpa_text *name, hpa_text *location)
{
    if (!hpa_ends(text, ")"))
        return false;
    size_t open = text.length, depth = 0;
    while (open-- > 0) {
        depth += text.data[open] == ')';
        depth -= text.data[open] == '(';
        if (!depth)
            break;
    }
    if (depth || (open && text.data[open - 1] != ' '))
        return false;
    *name = (hpa_text){text.data, open ? open - 1 : 0};
    *location = hpa_between(text.data + open + 1, hpa_end(text) - 1);
    return true;
}

static bool parse_location(hpa_profile *profile, hpa_text location, hpa_frame *frame)
{
    uint64_t line;
    bool says_module = hpa_take(&location, "in ") || hpa_take(&location, "within ");
    if (!says_module && hpa_take_last_number(&location, ":", &line)) {
        hpa_take_last_number(&location, ":", &line); /* dhat-rs: the first was a column */
        frame->file = known(profile, location);
        frame->line = line <= UINT32_MAX ? (uint32_t)line : 0;
        return true;
    }
    /* heaptrack gives a module without "in". */
    if (!says_module && !hpa_starts(location, "/") && !hpa_starts(location, "./")
        && !hpa_equals(location, "???"))
        return false;
    frame->module = known(profile, location);
    return true;
}

static bool parse_threshold(hpa_text label, uint64_t *places)
{
    return hpa_take_any_case(&label, "in ") && hpa_take_decimal(&label, places)
           && hpa_take_any_case(&label, " place");
}

uint64_t hpa_threshold_places(const hpa_frame *frame)
{
    uint64_t places;
    return parse_threshold(hpa_text_of(frame->label), &places) ? places : 0;
}

hpa_frame hpa_parse_frame_label(hpa_profile *profile, hpa_text label)
{
    hpa_frame frame = {.label = hpa_profile_string(profile, label)};
    uint64_t places;
    if (parse_threshold(label, &places)) {
        frame.kind = HPA_FRAME_THRESHOLD;
        return frame;
    }
    hpa_text rest = label, name, location;
    uint64_t address;
    if (hpa_take_any_case(&rest, "0x") && hpa_take_hex(&rest, &address)
        && (hpa_take(&rest, ": ") || hpa_equals(rest, ":")))
        frame.address = address;
    else
        rest = label;
    if (!split_location(rest, &name, &location) || !parse_location(profile, location, &frame))
        name = rest;
    frame.has_offset = hpa_take_last_number(&name, "+", &frame.offset);
    frame.function = hpa_equals(name, ":") ? NULL : known(profile, name);
    return frame;
}

const char *hpa_frame_label(hpa_pool *pool, const hpa_frame *frame)
{
    if (frame->label)
        return frame->label;
    hpa_buffer label = {0};
    hpa_append_format(pool, &label, "0x%" PRIX64 ": %s", frame->address,
                      frame->function ? frame->function : "???");
    if (frame->has_offset && frame->function && !frame->mapping)
        hpa_append_format(pool, &label, "+%" PRIu64, frame->offset);
    if (frame->file && (frame->line || !frame->module))
        hpa_append_format(pool, &label, " (%s:%" PRIu32 ")", frame->file, frame->line);
    else if (frame->module)
        hpa_append_format(pool, &label, " (in %s)", frame->module);
    return hpa_buffer_string(pool, &label);
}
