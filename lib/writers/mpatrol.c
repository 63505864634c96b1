/*
 * mpatrol.out, as release 1.5.1 writes it on a little-endian machine. Words have 8 bytes, or 4 if
 * the source's unnamed frames show that size. Exact sizes fill 1,024 bins, with blocks of 0 bytes
 * in the last. Without sizes there is one bin, and each stack's size class is that of its mean.
 */
#include "model/sizes.h"
#include "readers/mpatrol/words.h"
#include "writers/writer.h"

enum { VERSION = 10501, STOCK_BINS = 1024, MOST_BINS = 1 << 20 };

/* Made-up addresses give each function a range of its own, since mprof merges only neighbours. */
enum { RANGE_BITS = 32 };

typedef struct {
    hpa_usage classes[HPA_SIZE_CLASSES];
} counts;

typedef struct {
    uint64_t address;
    uint32_t id, caller, counts;
    hpa_frame_id frame;
} call_node;

typedef struct {
    const char *name;
    uint64_t start;
    uint32_t frames;
    uint64_t id, name_offset; /* in the file; 0 until a node uses it */
} symbol;

typedef struct {
    uint64_t address;
    uint32_t symbol; /* HPA_NONE without one */
    bool is_placed;
} placed_frame;

typedef struct {
    hpa_writer *writer;
    const hpa_profile *profile;
    bool has_real_addresses, lost_unfreed;
    placed_frame *frames;
    hpa_interner symbol_keys;
    HPA_VEC(symbol) symbols;
    HPA_VEC(call_node) nodes;
    hpa_map callee_by_frame;
    HPA_VEC(counts) counts;
    hpa_numbers words;
    hpa_buffer names;
} profile_writer;

static void add_word(profile_writer *self, uint64_t word)
{
    HPA_PUSH(self->writer->pool, self->words, word);
}

/* ---- Figures ---- */

/* Of a dump, only the blocks that are still there are known to have been allocated. */
static hpa_usage with_totals(const profile_writer *self, hpa_usage usage)
{
    if (!hpa_has(self->profile, HPA_TOTAL_BYTES))
        usage.total_bytes = usage.end_bytes;
    if (!hpa_has(self->profile, HPA_TOTAL_BLOCKS))
        usage.total_blocks = usage.end_blocks;
    return usage;
}

static uint64_t less(const profile_writer *self, uint64_t whole, uint64_t part)
{
    if (part > whole)
        hpa_refuse(self->writer, "it has more memory unfreed than allocated");
    return whole - part;
}

/* One bin, which holds all, keeps the totals of a profile that knows no sizes. */
static uint64_t count_bins(const hpa_profile *profile)
{
    uint64_t own = profile->facts[HPA_FACT_OPEN_BIN];
    if (own)
        return HPA_MIN(own, MOST_BINS);
    return hpa_knows(profile, HPA_FACT_EXACT_SIZES) ? STOCK_BINS : 1;
}

static void add_bins(profile_writer *self)
{
    hpa_pool *pool = self->writer->pool;
    const hpa_profile *profile = self->profile;
    uint64_t count = count_bins(profile);
    hpa_usage *bins = HPA_NEW(pool, hpa_usage, (size_t)count + 1), *open = &bins[count];
    *open = with_totals(self, hpa_record_usage(profile, HPA_NONE));
    bool has_empty_blocks = false;
    HPA_EACH (row, *(profile->bins.count ? &profile->bins : &profile->sizes)) {
        has_empty_blocks = has_empty_blocks || !row->max;
        if (row->min != row->max || !row->min || row->min >= count)
            continue;
        hpa_usage usage = with_totals(self, row->usage);
        hpa_add_usage(pool, &bins[row->min], usage);
        *open = (hpa_usage){
            less(self, open->total_bytes, hpa_multiply(pool, usage.total_blocks, row->min)),
            less(self, open->total_blocks, usage.total_blocks),
            less(self, open->end_bytes, hpa_multiply(pool, usage.end_blocks, row->min)),
            less(self, open->end_blocks, usage.end_blocks)};
    }
    if (has_empty_blocks)
        hpa_remark(self->writer, "blocks of 0 bytes count in the last bin");

    add_word(self, count);
    for (uint64_t size = 1; size <= count; size++)
        add_word(self, bins[size].total_blocks);
    add_word(self, open->total_bytes);
    for (uint64_t size = 1; size <= count; size++)
        add_word(self, less(self, bins[size].total_blocks, bins[size].end_blocks));
    add_word(self, less(self, open->total_bytes, open->end_bytes));
}

/* A profiler's threshold can leave a stack in the table of unfreed memory, and out of that of all
 * memory. The excess then stays in the bins alone. */
static uint64_t freed(profile_writer *self, uint64_t allocated, uint64_t unfreed)
{
    self->lost_unfreed = self->lost_unfreed || unfreed > allocated;
    return allocated - HPA_MIN(unfreed, allocated);
}

static void add_counts(profile_writer *self)
{
    add_word(self, self->counts.count);
    HPA_EACH (entry, self->counts) {
        uint64_t words[4][HPA_SIZE_CLASSES];
        for (int c = 0; c < HPA_SIZE_CLASSES; c++) {
            hpa_usage usage = with_totals(self, entry->classes[c]);
            words[0][c] = usage.total_blocks;
            words[1][c] = usage.total_bytes;
            words[2][c] = freed(self, usage.total_blocks, usage.end_blocks);
            words[3][c] = freed(self, usage.total_bytes, usage.end_bytes);
        }
        add_word(self, (uint64_t)(entry - self->counts.items) + 1);
        for (size_t i = 0; i < HPA_COUNT(words); i++)
            for (int c = 0; c < HPA_SIZE_CLASSES; c++)
                add_word(self, words[i][c]);
    }
}

/* ---- Frames ---- */

/* Whether each frame is no more than mpatrol's: an address, perhaps within a symbol. */
static bool has_real_addresses(const hpa_profile *profile)
{
    HPA_EACH (frame, profile->frames)
        if (frame->kind != HPA_FRAME_CODE || frame->file || frame->module
            || (frame->function ? !frame->has_offset || !frame->address
                                : !frame->label || strchr(frame->label, ' ')))
            return false;
    return true;
}

static const placed_frame *place_frame(profile_writer *self, hpa_frame_id id)
{
    hpa_pool *pool = self->writer->pool;
    const hpa_selection *selection = hpa_writer_selection(self->writer);
    const hpa_frame *frame = &selection->frames.items[id];
    placed_frame *placed = &self->frames[id];
    if (placed->is_placed)
        return placed;
    *placed = (placed_frame){frame->address, HPA_NONE, true};
    if (self->has_real_addresses && !frame->function)
        return placed;

    symbol fresh = {.name = hpa_written_name(selection, id),
                    .start = self->has_real_addresses
                                 ? frame->address - frame->offset
                                 : (uint64_t)(self->symbols.count + 1) << RANGE_BITS};
    uint64_t key[] = {(uintptr_t)fresh.name, selection->symbol_of_frame[id],
                      self->has_real_addresses ? fresh.start : 0};
    placed->symbol = hpa_intern(pool, &self->symbol_keys, HPA_BYTES_OF(key, HPA_COUNT(key)));
    if (placed->symbol == self->symbols.count)
        HPA_PUSH(pool, self->symbols, fresh);
    symbol *own = &self->symbols.items[placed->symbol];
    bool keeps_offset = frame->has_offset && !(frame->offset >> RANGE_BITS);
    if (!self->has_real_addresses)
        placed->address = own->start + (keeps_offset ? frame->offset : own->frames++);
    return placed;
}

/* The id of a stack's innermost node; 0 for a stack without frames. */
static uint32_t node_of(profile_writer *self, const hpa_record *stack)
{
    hpa_pool *pool = self->writer->pool;
    uint32_t id = 0;
    for (uint32_t level = stack->depth; level-- > 0;) {
        hpa_frame_id frame = stack->frames[level];
        call_node fresh = {.id = (uint32_t)self->nodes.count + 1, .caller = id, .frame = frame};
        id = hpa_map_put(pool, &self->callee_by_frame, hpa_pair(id, frame), fresh.id);
        if (id != fresh.id)
            continue;
        fresh.address = place_frame(self, frame)->address;
        HPA_PUSH(pool, self->nodes, fresh);
    }
    return id;
}

static void gather_records(profile_writer *self)
{
    hpa_pool *pool = self->writer->pool;
    uint32_t without_stack = 0;
    for (hpa_stack_id record = 0; record < self->profile->records.count; record++) {
        uint32_t node = node_of(self, &self->profile->records.items[record]);
        uint32_t *id = node ? &self->nodes.items[node - 1].counts : &without_stack;
        if (!*id) {
            HPA_PUSH(pool, self->counts, (counts){0});
            *id = (uint32_t)self->counts.count;
        }
        hpa_add_to_classes(pool, self->profile, record, self->counts.items[*id - 1].classes);
    }
}

static int by_address(const void *left, const void *right)
{
    const call_node *a = left, *b = right;
    if (a->address != b->address)
        return HPA_ORDER(a->address, b->address);
    return a->counts != b->counts ? HPA_ORDER(a->counts, b->counts) : HPA_ORDER(a->id, b->id);
}

/* Symbols are numbered, and their names stored, in the order in which the nodes use them. */
static void add_nodes_and_symbols(profile_writer *self)
{
    hpa_pool *pool = self->writer->pool;
    hpa_numbers starts = {0};
    HPA_SORT(self->nodes, by_address);
    HPA_PUSH(pool, self->names, '\0');
    add_word(self, self->nodes.count);
    HPA_EACH (node, self->nodes) {
        uint32_t index = self->frames[node->frame].symbol;
        symbol none = {0}, *own = index == HPA_NONE ? &none : &self->symbols.items[index];
        if (own->name && !own->id) {
            HPA_PUSH(pool, starts, own->start);
            own->id = starts.count;
            own->name_offset = self->names.count;
            hpa_append(pool, &self->names, (hpa_text){own->name, strlen(own->name) + 1});
        }
        uint64_t words[] = {node->id, node->caller,     node->address,
                            own->id,  own->name_offset, node->counts};
        for (size_t i = 0; i < HPA_COUNT(words); i++)
            add_word(self, words[i]);
    }
    add_word(self, starts.count);
    HPA_EACH (start, starts)
        add_word(self, *start);
    add_word(self, self->names.count);
}

/* ---- The whole file ---- */

/* A frame without a symbol is known by its address in a word's width, so that width is kept. */
static size_t word_bytes(const profile_writer *self)
{
    bool is_narrow = false;
    HPA_EACH (frame, self->profile->frames)
        is_narrow = is_narrow || (!frame->function && hpa_text_of(frame->label).length == 2 + 8);
    HPA_EACH (word, self->words)
        is_narrow = is_narrow && *word <= UINT32_MAX;
    return is_narrow && self->has_real_addresses ? 4 : 8;
}

static void write_file(const profile_writer *self)
{
    hpa_output *output = self->writer->output;
    size_t width = word_bytes(self);
    hpa_put(output, HPA_MPATROL_PROFILE_MAGIC);
    HPA_EACH (word, self->words) {
        char bytes[sizeof *word];
        for (size_t i = 0; i < width; i++)
            bytes[i] = (char)(*word >> (8 * i));
        hpa_write(output, (hpa_text){bytes, width});
    }
    hpa_write(output, hpa_buffer_text(&self->names));
    hpa_put(output, HPA_MPATROL_PROFILE_MAGIC);
}

static void remark_on_changes(const profile_writer *self)
{
    hpa_writer *writer = self->writer;
    const hpa_profile *profile = self->profile;
    writer->kept = HPA_USAGE_METRICS;
    writer->kept_parts = HPA_PART_SIZES;
    if (HPA_USAGE_METRICS & ~profile->metrics)
        hpa_remark(writer, "only the unfreed blocks count as allocated");
    if (hpa_knows(profile, HPA_FACT_EXACT_SIZES))
        hpa_remark(writer, "sizes are exact only below %d bytes, and by stack only in four classes",
                   STOCK_BINS);
    else if (!profile->sizes.count && profile->records.count)
        hpa_remark(writer, "one bin holds all blocks, and each stack's size class is by its mean");
    if (self->lost_unfreed)
        hpa_remark(writer, "unfreed memory beyond what its stack allocated has no stack");
    if (!self->has_real_addresses)
        hpa_remark(writer, "code addresses are made up");
}

static void write_mpatrol(hpa_writer *writer)
{
    hpa_require_heap(writer);
    hpa_require_unfreed_blocks(writer);
    const hpa_profile *profile = writer->profile;
    profile_writer self = {.writer = writer,
                           .profile = profile,
                           .has_real_addresses = has_real_addresses(profile),
                           .frames = HPA_NEW(writer->pool, placed_frame, profile->frames.count)};
    gather_records(&self);
    add_word(&self, 1);
    add_word(&self, VERSION);
    for (int size_class = 0; size_class < HPA_SIZE_CLASSES - 1; size_class++)
        add_word(&self, hpa_class_bound(profile, size_class));
    add_bins(&self);
    add_counts(&self);
    add_nodes_and_symbols(&self);
    remark_on_changes(&self);
    write_file(&self);
}

const hpa_writable hpa_mpatrol_writable = {.name = "mpatrol",
                                           .file_names = "*.mpatrol|mpatrol.out",
                                           .write = write_mpatrol,
                                           .is_binary = true};
