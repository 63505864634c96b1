/*
 * A dump of the blocks that were live at the end: a line each, or a paragraph if it has a type. The
 * addresses are made up. Without exact sizes, a stack's bytes are spread evenly over its blocks.
 * Bytes that have no count of blocks become one block, which raises end-blocks.
 */
#include "base/option_name.h"
#include "model/sizes.h"
#include "writers/writer.h"

enum { FIRST_ADDRESS = 0x10000000, ALIGNMENT = 16 };

/* `count` blocks of one row, which share `bytes` as evenly as they can. */
typedef struct {
    uint32_t row;
    uint64_t count, bytes;
} block_run;

typedef struct {
    hpa_writer *writer;
    const hpa_selection *selection;
    HPA_VEC(block_run) runs;
    uint64_t blocks, address;
    bool has_mean_sizes, has_extra_blocks;
    const char **line_frames, **paragraph_frames; /* by frame, spelt when first needed */
    hpa_buffer stack;
} dump_writer;

static void add_run(dump_writer *self, uint32_t row, uint64_t count, uint64_t bytes, bool is_exact)
{
    if (!count && !bytes)
        return;
    self->has_mean_sizes = self->has_mean_sizes || (!is_exact && count > 1);
    self->has_extra_blocks = self->has_extra_blocks || !count;
    self->blocks = hpa_add(self->writer->pool, self->blocks, HPA_MAX(count, 1));
    HPA_PUSH(self->writer->pool, self->runs, (block_run){row, HPA_MAX(count, 1), bytes});
}

static void add_row(dump_writer *self, uint32_t index)
{
    const hpa_row *row = &self->selection->rows.items[index];
    uint64_t count = hpa_row_value(self->selection, row, HPA_END_BLOCKS),
             bytes = hpa_row_value(self->selection, row, HPA_END_BYTES);
    hpa_size_rows sizes = hpa_record_sizes(self->selection->profile, row->record);
    HPA_EACH (size, sizes) {
        add_run(self, index, size->usage.end_blocks, size->usage.end_bytes, size->min == size->max);
        count -= size->usage.end_blocks;
        bytes -= size->usage.end_bytes;
    }
    add_run(self, index, count, bytes, false);
}

/* Rust's "[u8; 16]" is the one place where readers do not take "; " for the end of a frame. */
static bool is_array_length(const char *text)
{
    const char *end = text;
    while (hpa_is_word(*end))
        end++;
    return end > text && *end == ']';
}

static const char *spell_line_frame(dump_writer *self, hpa_frame_id id)
{
    const hpa_frame *frame = &self->selection->frames.items[id];
    bool has_offset = frame->has_offset && !frame->module;
    const char *name = has_offset && !frame->function ? "" : hpa_written_name(self->selection, id);
    name = hpa_one_line(self->writer, name, "", 0);
    for (const char *at = name; (at = strchr(at, ';')); at++) {
        if ((!at[1] && !has_offset) || (at[1] == ' ' && !is_array_length(at + 2))) {
            name = hpa_one_line(self->writer, name, ";", ',');
            break;
        }
    }
    /* Without an offset of its own, a name that ends like one would lose that end. */
    uint64_t number;
    hpa_text text = hpa_trim(hpa_text_of(name));
    if (has_offset || hpa_take_last_number(&text, "+", &number))
        return hpa_format(self->writer->pool, "%s+%" PRIu64, name, has_offset ? frame->offset : 0);
    return name;
}

static const char *spell_paragraph_frame(dump_writer *self, hpa_frame_id id)
{
    const hpa_frame *frame = &self->selection->frames.items[id];
    const char *name =
        frame->has_offset && !frame->function ? "" : hpa_written_name(self->selection, id);
    name = hpa_one_line(self->writer, name, "", 0);
    return hpa_format(self->writer->pool, "%s[%s +0x%" PRIX64 "]\n", name,
                      frame->module ? hpa_one_line(self->writer, frame->module, "[", '(') : "",
                      frame->has_offset ? frame->offset : frame->address);
}

static const char *type_of(const dump_writer *self, const block_run *run)
{
    hpa_stack_id record = self->selection->rows.items[run->row].record;
    return record == HPA_NONE ? NULL : self->selection->profile->records.items[record].type;
}

static void spell_stack(dump_writer *self, const hpa_row *row, bool as_paragraph)
{
    hpa_pool *pool = self->writer->pool;
    const char **spelt = as_paragraph ? self->paragraph_frames : self->line_frames;
    uint32_t depth = row->record == HPA_NONE
                         ? row->depth
                         : self->selection->profile->records.items[row->record].depth;
    self->stack.count = 0;
    for (uint32_t level = 0; level < depth; level++) {
        hpa_frame_id id = row->frames[level];
        if (!spelt[id])
            spelt[id] = as_paragraph ? spell_paragraph_frame(self, id) : spell_line_frame(self, id);
        if (!as_paragraph)
            hpa_append_string(pool, &self->stack,
                              !level                       ? "  "
                              : is_array_length(spelt[id]) ? ";  "
                                                           : "; ");
        hpa_append_string(pool, &self->stack, spelt[id]);
    }
    hpa_append_string(pool, &self->stack, "\n");
}

static void write_run(dump_writer *self, const block_run *run, const char *type)
{
    hpa_output *output = self->writer->output;
    for (uint64_t block = 0; block < run->count; block++) {
        uint64_t size = run->bytes / run->count + (block < run->bytes % run->count);
        if (type)
            hpa_print(output, "0x%08" PRIX64 " <%s> (%" PRIu64 ")\n", self->address, type, size);
        else
            hpa_print(output, "0x%08" PRIx64 " %6" PRIu64, self->address, size);
        hpa_write(output, hpa_buffer_text(&self->stack));
        self->address += (size / ALIGNMENT + 1) * ALIGNMENT;
    }
}

static void write_runs(dump_writer *self, bool as_paragraphs)
{
    uint32_t spelt_row = HPA_NONE;
    HPA_EACH (run, self->runs) {
        const char *type = type_of(self, run);
        if ((type != NULL) != as_paragraphs)
            continue;
        if (run->row != spelt_row)
            spell_stack(self, &self->selection->rows.items[run->row], as_paragraphs);
        spelt_row = run->row;
        write_run(self, run, type ? hpa_one_line(self->writer, type, "", 0) : NULL);
    }
}

static void check_block_count(const dump_writer *self)
{
    uint64_t most = hpa_limit_value(&self->selection->profile->limits, HPA_LIMIT_COUNT);
    if (!self->blocks)
        hpa_refuse(self->writer, "nothing was live at the end, and a dump without a block could "
                                 "not be told from an empty file");
    if (self->blocks > most)
        hpa_refuse(self->writer,
                   "its %" PRIu64 " blocks would each be written out; %s count=N allows more "
                   "than %" PRIu64,
                   self->blocks, hpa_option_name(self->writer->pool, "limit"), most);
}

static void write_tracemalloc(hpa_writer *writer)
{
    hpa_require_heap(writer);
    hpa_require_unfreed_blocks(writer);
    const hpa_selection *selection = hpa_writer_selection(writer);
    dump_writer self = {.writer = writer,
                        .selection = selection,
                        .address = FIRST_ADDRESS,
                        .line_frames = HPA_NEW(writer->pool, const char *, selection->frames.count),
                        .paragraph_frames =
                            HPA_NEW(writer->pool, const char *, selection->frames.count)};
    for (uint32_t row = 0; row < selection->rows.count; row++)
        add_row(&self, row);
    check_block_count(&self);

    writer->kept = HPA_BIT(HPA_END_BYTES) | HPA_BIT(HPA_END_BLOCKS);
    writer->kept_parts = HPA_PART_TYPES | (self.has_mean_sizes ? 0U : HPA_PART_SIZES);
    hpa_remark(writer, "block addresses are made up");
    if (self.has_mean_sizes)
        hpa_remark(writer, "blocks have the mean size of their stack or size class");
    if (self.has_extra_blocks)
        hpa_remark(writer,
                   "bytes without a count of blocks are one block, which adds to end-blocks");
    /* Lines come first: after a paragraph, one could pass for a frame of it. */
    write_runs(&self, false);
    write_runs(&self, true);
}

const hpa_writable hpa_tracemalloc_writable = {
    .name = "tracemalloc", .file_names = "*.tracemalloc", .write = write_tracemalloc};
