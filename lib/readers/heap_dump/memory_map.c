#include "readers/heap_dump/memory_map.h"

#include "model/mapping.h"

typedef struct {
    uint64_t start, end;
    hpa_mapping_id id;
} address_range;

typedef struct {
    hpa_reader *reader;
    HPA_VEC(address_range) ranges;
    hpa_interner variables; /* "build=/opt/app" defines $build for later paths */
    hpa_strings values;
    const char *latest_file; /* in FreeBSD's map */
    uint64_t latest_file_start;
} map_reader;

bool hpa_is_memory_map_heading(hpa_text line)
{
    return hpa_take_any_case(&line, "MAPPED_LIBRARIES:")
           || hpa_take_any_case(&line, "--- Memory map: ---");
}

void hpa_refuse_second_dump(hpa_reader *reader, hpa_text line)
{
    if (hpa_take_any_case(&line, "heap_v2/") || hpa_take_any_case(&line, "heap profile:"))
        hpa_malformed(reader, "a second dump begins here; give each as a file of its own");
}

static hpa_text take_word(hpa_text *text)
{
    hpa_text word = {text->data, 0};
    while (word.length < text->length && !hpa_is_blank(word.data[word.length]))
        word.length++;
    *text = hpa_trim(hpa_after(*text, word.length));
    return word;
}

static bool take_address(hpa_text *text, uint64_t *address)
{
    hpa_take_any_case(text, "0x");
    return hpa_take_hex(text, address);
}

/* "r-xp 00002000 fe:01 1295522 /opt/my app (deleted)" */
static hpa_text linux_path(hpa_text rest, hpa_mapping *mapping)
{
    hpa_text permissions = take_word(&rest), offset = take_word(&rest);
    take_word(&rest);
    take_word(&rest);
    if (hpa_ends(rest, " (deleted)"))
        rest.length -= strlen(" (deleted)");
    bool is_code = permissions.length > 2 && (permissions.data[2] | 0x20) == 'x';
    return is_code && hpa_take_hex(&offset, &mapping->file_offset) ? rest : hpa_text_of(NULL);
}

/* "75 0 0xfffff800 r-x 1 0 0x1000 COW NC vnode /bin/cat NCH -1". It has no file offset, but a
 * binary's mappings follow one another, and the first shows where it was loaded. */
static hpa_text freebsd_path(map_reader *self, hpa_text rest, hpa_mapping *mapping)
{
    hpa_text figures, path;
    if (!hpa_find(rest, " vnode ") || !hpa_take_field(&rest, " vnode ", &figures))
        return hpa_text_of(NULL);
    path = take_word(&rest);
    if (!self->latest_file || !hpa_equals(path, self->latest_file)) {
        self->latest_file = hpa_copy(self->reader->pool, path);
        self->latest_file_start = mapping->start;
    }
    mapping->has_bias = true;
    mapping->bias = self->latest_file_start;
    return hpa_find(figures, " r-x ") ? path : hpa_text_of(NULL);
}

/* "/lib/libc.so (@26000) 155a1ecb", where the offset and the build id may each be absent. */
static hpa_text short_form_path(hpa_pool *pool, hpa_text rest, hpa_mapping *mapping)
{
    enum { SHORTEST_BUILD_ID = 8 };
    const char *end = hpa_end(rest), *digits = end;
    while (digits > rest.data && hpa_hex_digits[(uint8_t)digits[-1]])
        digits--;
    if (end - digits >= SHORTEST_BUILD_ID && digits > rest.data && hpa_is_blank(digits[-1])) {
        mapping->build_id = hpa_copy(pool, hpa_between(digits, end));
        rest = hpa_trim(hpa_between(rest.data, digits));
    }
    const char *offset = hpa_find(rest, " (@");
    if (!offset)
        return rest;
    take_address(
        &(hpa_text){offset + strlen(" (@"), (size_t)(hpa_end(rest) - offset) - strlen(" (@")},
        &mapping->file_offset);
    return hpa_trim(hpa_between(rest.data, offset));
}

static hpa_text take_identifier(hpa_text *text)
{
    hpa_text name = {text->data, 0};
    while (name.length < text->length && hpa_is_word(name.data[name.length]))
        name.length++;
    *text = hpa_after(*text, name.length);
    return name;
}

static void define_variable(map_reader *self, hpa_text line)
{
    hpa_pool *pool = self->reader->pool;
    hpa_text name = take_identifier(&line);
    if (!name.length || !hpa_take(&line, "="))
        return;
    uint32_t id = hpa_intern(pool, &self->variables, name);
    hpa_check_count(self->reader->profile, id + 1);
    if (id == self->values.count)
        HPA_PUSH(pool, self->values, NULL);
    self->values.items[id] = hpa_copy(pool, line);
}

static const char *expanded(const map_reader *self, hpa_text path)
{
    hpa_pool *pool = self->reader->pool;
    hpa_text rest = path;
    uint32_t id = hpa_take(&rest, "$") ? hpa_interner_find(&self->variables, take_identifier(&rest))
                                       : HPA_NONE;
    return id >= self->values.count
               ? hpa_copy(pool, path)
               : hpa_format(pool, "%s%s", self->values.items[id], hpa_copy(pool, rest));
}

/* True if the line is the code of a file. Lines of other shapes are passed over. */
static bool read_line(map_reader *self, hpa_text line)
{
    hpa_reader *reader = self->reader;
    hpa_mapping mapping = {.has_return_addresses = true};
    hpa_text rest = line = hpa_trim(line);
    hpa_refuse_second_dump(reader, line);
    bool has_start = take_address(&rest, &mapping.start), is_freebsd = hpa_take(&rest, " ");
    if (!has_start || !(is_freebsd || hpa_take(&rest, "-")) || !take_address(&rest, &mapping.end)) {
        define_variable(self, line);
        return false;
    }
    /* The kernel puts the stack at a random place, and its top never moves. */
    if (hpa_ends(rest, "[stack]"))
        reader->profile->coverage.address_space = mapping.end;
    hpa_text path = is_freebsd             ? freebsd_path(self, rest, &mapping)
                    : hpa_take(&rest, ":") ? short_form_path(reader->pool, hpa_trim(rest), &mapping)
                                           : linux_path(hpa_trim(rest), &mapping);
    if (!path.length || path.data[0] == '[' || mapping.start >= mapping.end)
        return false;
    mapping.path = expanded(self, path);
    hpa_check_count(reader->profile, self->ranges.count + 1);
    HPA_PUSH(
        reader->pool, self->ranges,
        (address_range){mapping.start, mapping.end, hpa_intern_mapping(reader->profile, mapping)});
    if (!reader->profile->properties[HPA_PROPERTY_COMMAND]
        && !hpa_matches_any("*.so|*.so.*|*.dylib", mapping.path))
        hpa_set_property(reader->profile, HPA_PROPERTY_COMMAND, mapping.path);
    return true;
}

static int by_start(const void *left, const void *right)
{
    const address_range *a = left, *b = right;
    return a->start != b->start ? HPA_ORDER(a->start, b->start) : HPA_ORDER(a->id, b->id);
}

static hpa_mapping_id mapping_at(const map_reader *self, uint64_t address)
{
    size_t low = 0;
    for (size_t high = self->ranges.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (self->ranges.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < self->ranges.items[low - 1].end ? self->ranges.items[low - 1].id : 0;
}

void hpa_read_memory_map(hpa_reader *reader)
{
    map_reader self = {.reader = reader};
    hpa_stream *stream = reader->stream;
    for (hpa_text line; hpa_stream_line(stream, &line);)
        read_line(&self, line);
    /* A whole map ends in the kernel's regions, such as [stack]. */
    static const char ENDS_EARLY[] = "the file ends inside its memory map; the figures are whole, "
                                     "but some addresses may have no module";
    bool ends_in_code = read_line(&self, stream->unread);
    if (stream->cut)
        hpa_reader_omit(reader, HPA_CUT_OFF, "%s", ENDS_EARLY);
    else if (ends_in_code)
        hpa_reader_warn(reader, HPA_MAY_BE_CUT, "%s", ENDS_EARLY);

    HPA_SORT(self.ranges, by_start);
    HPA_EACH (frame, reader->profile->frames) {
        hpa_frame mapped =
            hpa_mapped_frame(reader->profile, mapping_at(&self, frame->address), frame->address);
        frame->mapping = mapped.mapping;
        frame->module = mapped.module;
        frame->offset = mapped.offset;
        frame->has_offset = mapped.has_offset;
    }
}
