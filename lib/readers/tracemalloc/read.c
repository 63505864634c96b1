/* Every block that is live at one instant, on one line each or as a paragraph each. */
#include "model/page_accounting.h"
#include "readers/reader.h"

#include "base/platform.h"

typedef struct {
    uint64_t address, size;
    bool is_paragraph;
    hpa_text detail; /* the type of a paragraph; the frames of a line */
} block_head;

/* A block on one line, parsed ahead. */
typedef struct {
    hpa_stretch stretch;
    block_head head;
    hpa_digest digest; /* of its frames */
} block_line;

typedef struct {
    hpa_reader *reader;
    hpa_replay *replay;
    uint64_t blocks, first_address;
    hpa_frame_cache line_frames, paragraph_frames;
    hpa_ids stack;

    /* Dumps run to gigabytes of repeated stacks. Only a stack with a new digest is split. */
    hpa_digest_map records;

    bool in_paragraph, paragraph_is_closed;
    block_head paragraph;
    const char *type;
    hpa_placed_blocks placed; /* only if the pages are to be surveyed */
} dump_reader;

/* "0x0810a008  16  f+16; main+201", or "0x0810A008 <nsString> (16)", on Windows without "0x". */
static bool parse_head(hpa_text line, block_head *head)
{
    bool has_prefix = hpa_take(&line, "0x") || hpa_take(&line, "0X");
    size_t before = line.length;
    if (!hpa_take_hex(&line, &head->address) || !line.length || !hpa_is_blank(line.data[0]))
        return false;
    size_t digits = before - line.length;
    line = hpa_trim(line);
    head->is_paragraph = hpa_take(&line, "<");
    if (!head->is_paragraph) {
        bool parsed = has_prefix && hpa_take_decimal(&line, &head->size)
                      && (!line.length || hpa_is_blank(line.data[0]));
        head->detail = hpa_trim(line);
        return parsed;
    }
    if ((!has_prefix && digits < 8) || !hpa_ends(line, ")"))
        return false;
    line.length--;
    bool parsed = hpa_take_last_number(&line, "> (", &head->size);
    head->detail = line;
    return parsed;
}

static bool detect(hpa_text head)
{
    block_head block;
    for (hpa_text line; hpa_take_field(&head, "\n", &line);)
        if (parse_head(line, &block))
            return true;
    return false;
}

static hpa_frame parse_line_frame(hpa_profile *profile, hpa_text text)
{
    hpa_frame frame = {0};
    frame.has_offset = hpa_take_last_number(&text, "+", &frame.offset);
    frame.function = hpa_profile_string(profile, text);
    return frame;
}

/* "name[library +0xOFFSET]". The name may hold brackets of its own. */
static bool split_paragraph_frame(hpa_text text, hpa_text *name, hpa_text *library,
                                  uint64_t *offset)
{
    const char *open = hpa_find_last(text, '['), *plus = hpa_find_last(text, '+');
    if (!open || !plus || plus < open)
        return false;
    *name = hpa_trim(hpa_between(text.data, open));
    *library = hpa_trim(hpa_between(open + 1, plus));
    hpa_text rest = hpa_between(plus, hpa_end(text));
    return hpa_take_any_case(&rest, "+0x") && hpa_take_hex(&rest, offset) && hpa_equals(rest, "]");
}

static hpa_frame parse_paragraph_frame(hpa_profile *profile, hpa_text text)
{
    hpa_frame frame = {.has_offset = true};
    hpa_text name = {0}, library = {0};
    split_paragraph_frame(text, &name, &library, &frame.offset);
    frame.function = hpa_profile_string(profile, name);
    frame.module = hpa_profile_string(profile, library);
    return frame;
}

/* Frames are separated by "; ", which Rust also writes inside a name: "[u8; 16]". */
static bool take_frame(hpa_text *frames, hpa_text *frame)
{
    if (!hpa_take_field(frames, "; ", frame))
        return false;
    for (hpa_text more = *frames; more.length && hpa_is_word(more.data[0]); more = *frames) {
        while (more.length && hpa_is_word(more.data[0]))
            more = hpa_after(more, 1);
        if (!hpa_starts(more, "]"))
            break;
        hpa_take_field(frames, "; ", &more);
        *frame = hpa_between(frame->data, hpa_end(more));
    }
    frame->length -= hpa_ends(*frame, ";");
    *frame = hpa_trim(*frame);
    return true;
}

static hpa_stack_id record_of_line(dump_reader *self, hpa_text frames, hpa_digest digest)
{
    hpa_reader *reader = self->reader;
    hpa_stack_id record = hpa_digest_map_get(&self->records, digest);
    if (record != HPA_NONE)
        return record;
    self->stack.count = 0;
    for (hpa_text frame; take_frame(&frames, &frame);)
        if (frame.length)
            hpa_extend_stack(reader->pool, reader->profile, &self->stack,
                             hpa_cached_frame(reader, &self->line_frames, frame));
    hpa_check_count(reader->profile, self->records.count + 1);
    record = hpa_intern_record(reader->profile, hpa_record_of(&self->stack));
    hpa_digest_map_add(reader->pool, &self->records, digest, record);
    return record;
}

static void add_block(dump_reader *self, const block_head *head, hpa_stack_id record)
{
    /* A second dump lists the oldest blocks again. Only the first address is remembered, since
     * keeping them all would cost more memory than the profile. */
    if (!self->blocks++)
        self->first_address = head->address;
    else if (head->address == self->first_address)
        hpa_reader_warn(
            self->reader, "repeated-address",
            "the first block's address comes again; if the log holds two dumps, both are counted");
    if (self->replay->surveys_pages)
        hpa_place_block(self->reader->pool, &self->placed,
                        (hpa_placed_block){head->address, head->size, record});
    hpa_replay_see_live(self->replay, hpa_intern_kind(self->replay, record, head->size));
}

static void end_paragraph(dump_reader *self)
{
    if (!self->in_paragraph)
        return;
    hpa_record record = hpa_record_of(&self->stack);
    record.type = self->type;
    add_block(self, &self->paragraph, hpa_intern_record(self->reader->profile, record));
    self->in_paragraph = false;
}

/* A paragraph lasts until the next block, so that stray blank lines do not cost it its frames. */
static bool continues_paragraph(dump_reader *self, hpa_text line)
{
    hpa_reader *reader = self->reader;
    hpa_text content = hpa_trim(line), name, library;
    uint64_t offset;
    if (!content.length) {
        self->paragraph_is_closed = true;
        return true;
    }
    if (!hpa_ends(content, "]") || !split_paragraph_frame(content, &name, &library, &offset))
        return hpa_is_blank(line.data[0]);
    hpa_extend_stack(reader->pool, reader->profile, &self->stack,
                     hpa_cached_frame(reader, &self->paragraph_frames, content));
    self->paragraph_is_closed = false;
    return true;
}

static void read_line(dump_reader *self, hpa_text line)
{
    block_head head;
    if (self->in_paragraph && continues_paragraph(self, line))
        return;
    if (!self->in_paragraph)
        line = hpa_trim(line);
    if (!parse_head(line, &head)) {
        if (hpa_starts(line, "0x"))
            hpa_malformed(self->reader,
                          "expected a block, as in '0x0810a008 16 f+16; main+201', found '%.*s'",
                          HPA_QUOTE(line));
        return;
    }
    end_paragraph(self);
    if (!head.is_paragraph) {
        add_block(self, &head, record_of_line(self, head.detail, hpa_digest_of(head.detail)));
        return;
    }
    self->in_paragraph = true;
    self->paragraph_is_closed = false;
    self->paragraph = head;
    self->type = hpa_profile_string(self->reader->profile, head.detail);
    self->stack.count = 0;
}

static bool is_well_formed(hpa_text line)
{
    block_head head;
    hpa_text name, library;
    uint64_t offset;
    return parse_head(line, &head) || split_paragraph_frame(line, &name, &library, &offset);
}

static void parse_block_lines(hpa_text lines, hpa_stretches *results)
{
    for (hpa_text line; hpa_take_whole_line(&lines, &line);) {
        block_line *block = hpa_reserve_stretch(results, sizeof *block);
        if (!parse_head(hpa_trim((hpa_text){line.data, line.length - 1}), &block->head)
            || block->head.is_paragraph)
            continue;
        block->digest = hpa_digest_of(block->head.detail);
        hpa_keep_stretch(results, line, 1, sizeof *block);
    }
}

static void read_block_lines(dump_reader *self, hpa_parse_ahead *ahead)
{
    for (const block_line *block; !self->in_paragraph && (block = hpa_stretch_here(ahead));) {
        hpa_pass_stretch(ahead->stream, &block->stretch);
        add_block(self, &block->head, record_of_line(self, block->head.detail, block->digest));
    }
}

static void read_tracemalloc(hpa_reader *reader)
{
    dump_reader self = {.reader = reader,
                        .replay = hpa_reader_replay(reader),
                        .line_frames = {.parse = parse_line_frame},
                        .paragraph_frames = {.parse = parse_paragraph_frame}};
    hpa_parse_ahead *ahead = NULL;
    for (hpa_text line; hpa_reader_line(reader, is_well_formed, &line);) {
        read_line(&self, line);
        if (!ahead && self.blocks && !self.in_paragraph)
            ahead = hpa_reader_parse_ahead(reader, parse_block_lines);
        if (ahead)
            read_block_lines(&self, ahead);
    }
    bool is_cut = hpa_stream_ends_early(reader->stream);
    if (self.in_paragraph && !self.paragraph_is_closed && !is_cut)
        hpa_reader_warn(reader, HPA_MAY_BE_CUT,
                        "no blank line ends the last block; it counts, but the file may have been "
                        "cut here");
    /* Even in a cut paragraph the first line, which has the size, is whole. */
    end_paragraph(&self);
    if (is_cut)
        hpa_report_cut(reader, self.blocks, "block");
    if (!self.blocks)
        hpa_malformed(reader, "the file holds no block");
    if (self.replay->surveys_pages)
        HPA_PUSH(reader->profile->pool, reader->profile->surveys,
                 hpa_survey_of_dump(reader->profile->pool, &self.placed));
    hpa_replay_finish_dump(self.replay);
}

const hpa_readable hpa_tracemalloc_readable = {.name = "tracemalloc",
                                               .title = "TraceMalloc",
                                               .detect = detect,
                                               .read = read_tracemalloc,
                                               .shows =
                                                   HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_WHOLE_STACKS),
                                               .may_follow_other_output = true};
