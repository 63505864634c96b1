/* mpatrol.out. Lists grow as their entries arrive, so a false count costs no memory. */
#include "model/sizes.h"
#include "readers/mpatrol/words.h"
#include "readers/reader.h"

#include <stdio.h>

enum { FIRST_VERSION_WORD = 10300 };

typedef struct {
    hpa_usage classes[HPA_SIZE_CLASSES];
    bool claimed;
} counts;

typedef struct {
    uint64_t id, caller, address, symbol, name_offset, counts;
    hpa_frame_id frame;
} call_node;

typedef struct {
    hpa_reader *reader;
    hpa_words words;
    HPA_VEC(counts) counts;
    HPA_VEC(call_node) nodes;
    hpa_numbers symbol_starts;
    hpa_buffer names;
} profile_reader;

static bool detect(hpa_text head)
{
    return hpa_starts(head, HPA_MPATROL_PROFILE_MAGIC);
}

static uint64_t read_count(profile_reader *self, const char *what)
{
    uint64_t count = hpa_read_word(&self->words, what);
    hpa_check_count(self->reader->profile, count);
    return count;
}

static uint64_t unfreed(profile_reader *self, uint64_t allocated, uint64_t freed)
{
    if (freed > allocated)
        hpa_malformed(self->reader, "more is freed (%" PRIu64 ") than was allocated (%" PRIu64 ")",
                      freed, allocated);
    return allocated - freed;
}

static void read_bounds(profile_reader *self)
{
    uint64_t bound = hpa_read_word(&self->words, "the header");
    /* Release 1.2 wrote no version, so its second word is the first bound. */
    if (bound >= FIRST_VERSION_WORD) {
        hpa_check_mpatrol_version(self->reader, bound);
        bound = hpa_read_word(&self->words, "the header");
    }
    hpa_set_fact(self->reader->profile, HPA_FACT_SMALL_BOUND, bound);
    for (hpa_fact fact = HPA_FACT_MEDIUM_BOUND; fact <= HPA_FACT_LARGE_BOUND; fact++) {
        uint64_t next = hpa_read_word(&self->words, "the header");
        if (next <= bound || next == HPA_OPEN_ENDED)
            hpa_malformed(self->reader, "the bounds of the size classes do not rise");
        hpa_set_fact(self->reader->profile, fact, bound = next);
    }
}

/* Bin i counts the blocks of i bytes; the last counts all larger ones too, and has their bytes. */
static void read_bins(profile_reader *self)
{
    hpa_profile *profile = self->reader->profile;
    uint64_t count = read_count(self, "the bins");
    if (!count)
        return;
    hpa_set_fact(profile, HPA_FACT_OPEN_BIN, count);
    hpa_numbers allocated = {0};
    for (uint64_t i = 0; i <= count; i++)
        HPA_PUSH(self->reader->pool, allocated, hpa_read_word(&self->words, "the bins"));
    for (uint64_t size = 1; size <= count; size++) {
        hpa_size_row bin = {size, size, {.total_blocks = allocated.items[size - 1]}, HPA_NONE};
        bin.usage.end_blocks =
            unfreed(self, bin.usage.total_blocks, hpa_read_word(&self->words, "the bins"));
        if (size < count) {
            bin.usage.total_bytes = hpa_multiply(profile->pool, bin.usage.total_blocks, size);
            bin.usage.end_bytes = bin.usage.end_blocks * size;
        } else {
            bin.max = HPA_OPEN_ENDED;
            bin.usage.total_bytes = allocated.items[count];
            bin.usage.end_bytes =
                unfreed(self, bin.usage.total_bytes, hpa_read_word(&self->words, "the bins"));
        }
        if (bin.usage.total_blocks || bin.usage.total_bytes)
            HPA_PUSH(profile->pool, profile->bins, bin);
    }
}

static void read_counts(profile_reader *self)
{
    for (uint64_t id = 1, count = read_count(self, "the records"); id <= count; id++) {
        if (hpa_read_word(&self->words, "the records") != id)
            hpa_malformed(self->reader, "expected record %" PRIu64, id);
        uint64_t words[4][HPA_SIZE_CLASSES]; /* blocks and bytes allocated, then freed */
        for (size_t i = 0; i < HPA_COUNT(words); i++)
            for (int c = 0; c < HPA_SIZE_CLASSES; c++)
                words[i][c] = hpa_read_word(&self->words, "the records");
        counts entry = {0};
        for (int c = 0; c < HPA_SIZE_CLASSES; c++)
            entry.classes[c] =
                (hpa_usage){words[1][c], words[0][c], unfreed(self, words[1][c], words[3][c]),
                            unfreed(self, words[0][c], words[2][c])};
        HPA_PUSH(self->reader->pool, self->counts, entry);
    }
}

static void read_nodes(profile_reader *self)
{
    for (uint64_t i = 0, count = read_count(self, "the call nodes"); i < count; i++) {
        call_node node = {0};
        uint64_t *fields[] = {&node.id,     &node.caller,      &node.address,
                              &node.symbol, &node.name_offset, &node.counts};
        for (size_t field = 0; field < HPA_COUNT(fields); field++)
            *fields[field] = hpa_read_word(&self->words, "the call nodes");
        if (!node.id || node.id > count || node.caller > count || node.counts > self->counts.count)
            hpa_malformed(self->reader, "a call node has an id, a caller or a record out of range");
        HPA_PUSH(self->reader->pool, self->nodes, node);
    }
}

static void read_symbols(profile_reader *self)
{
    hpa_reader *reader = self->reader;
    for (uint64_t i = 0, count = read_count(self, "the symbols"); i < count; i++)
        HPA_PUSH(reader->pool, self->symbol_starts, hpa_read_word(&self->words, "the symbols"));
    for (uint64_t left = hpa_read_word(&self->words, "the names"); left;) {
        hpa_text chunk = hpa_stream_peek(reader->stream, 1);
        if (!chunk.length)
            hpa_malformed(reader,
                          "the file ends inside the names: it is cut off, or a count is wrong");
        chunk.length = (size_t)HPA_MIN(chunk.length, left);
        hpa_append(reader->pool, &self->names, chunk);
        hpa_stream_skip(reader->stream, chunk.length);
        left -= chunk.length;
    }
    if (self->names.count && HPA_LAST(self->names))
        hpa_malformed(reader, "the last name has no end");
}

/* Functions are told apart by their symbol index, so two static ones of one name stay two. */
static void make_frames(profile_reader *self)
{
    hpa_pool *pool = self->reader->pool;
    hpa_profile *profile = self->reader->profile;
    hpa_frame *symbols = HPA_NEW(pool, hpa_frame, self->symbol_starts.count + 1);
    hpa_map twins_by_name = {0};
    hpa_ids twins = {0};
    HPA_EACH (node, self->nodes) {
        if (node->symbol > self->symbol_starts.count
            || (node->name_offset && node->name_offset >= self->names.count))
            hpa_malformed(self->reader, "call node %" PRIu64 " has a symbol or a name out of range",
                          node->id);
        hpa_frame *symbol = &symbols[node->symbol];
        if (node->symbol && node->name_offset && !symbol->has_offset) {
            hpa_text name = hpa_text_of(self->names.items + node->name_offset);
            hpa_check_limit(pool, &profile->limits, HPA_LIMIT_LINE, name.length);
            *symbol =
                (hpa_frame){.function = hpa_profile_string(profile, name), .has_offset = true};
            uint32_t slot = hpa_map_put(pool, &twins_by_name, (uintptr_t)symbol->function,
                                        (uint32_t)twins.count);
            if (slot >= twins.count)
                HPA_PUSH(pool, twins, 0);
            symbol->homonym = twins.items[slot]++;
        }
        hpa_frame frame = *symbol;
        frame.address = node->address;
        if (frame.function) {
            frame.offset = node->address - self->symbol_starts.items[node->symbol - 1];
        } else {
            char label[24];
            (void)snprintf(label, sizeof label, "0x%0*" PRIX64, self->words.bytes == 4 ? 8 : 16,
                           node->address);
            frame = (hpa_frame){.address = node->address,
                                .label = hpa_profile_string(profile, hpa_text_of(label))};
        }
        node->frame = hpa_intern_frame(profile, frame);
    }
}

static void add_record(profile_reader *self, const hpa_ids *stack, const counts *entry)
{
    hpa_profile *profile = self->reader->profile;
    hpa_stack_id record = hpa_append_record(profile, hpa_record_of(stack));
    for (int c = 0; c < HPA_SIZE_CLASSES; c++) {
        hpa_usage usage = entry->classes[c];
        if (!usage.total_blocks && !usage.total_bytes)
            continue;
        hpa_charge_usage(profile, record, usage);
        hpa_size_row row = {c ? hpa_class_bound(profile, c - 1) + 1 : 0,
                            hpa_class_bound(profile, c), usage, record};
        HPA_PUSH(profile->pool, profile->sizes, row);
    }
}

/* Nodes are sorted by address, so stacks are built only once all callers have been read. */
static void make_records(profile_reader *self)
{
    hpa_reader *reader = self->reader;
    const call_node **by_id = HPA_NEW(reader->pool, const call_node *, self->nodes.count + 1);
    HPA_EACH (node, self->nodes) {
        if (by_id[node->id])
            hpa_malformed(reader, "two call nodes have the id %" PRIu64, node->id);
        by_id[node->id] = node;
    }
    hpa_ids stack = {0};
    HPA_EACH (node, self->nodes) {
        if (!node->counts)
            continue;
        counts *entry = &self->counts.items[node->counts - 1];
        if (entry->claimed)
            hpa_malformed(reader, "two call nodes have the record %" PRIu64, node->counts);
        entry->claimed = true;
        stack.count = 0;
        for (const call_node *at = node; at; at = by_id[at->caller]) {
            if (stack.count == self->nodes.count)
                hpa_malformed(reader, "the callers of node %" PRIu64 " form a loop", node->id);
            hpa_extend_stack(reader->pool, reader->profile, &stack, at->frame);
        }
        add_record(self, &stack, entry);
    }
    stack.count = 0;
    HPA_EACH (entry, self->counts)
        if (!entry->claimed)
            add_record(self, &stack, entry);
}

/* A block whose stack could not be read is in the bins only, so they give the totals. */
static void take_totals_from_bins(hpa_profile *profile)
{
    hpa_usage sum = {0};
    HPA_EACH (bin, profile->bins)
        hpa_add_usage(profile->pool, &sum, bin->usage);
    memset(profile->totals, 0, sizeof profile->totals);
    hpa_charge_usage(profile, HPA_NONE, sum);
}

static void read_mpatrol(hpa_reader *reader)
{
    profile_reader self = {.reader = reader,
                           .words = hpa_open_words(reader, HPA_MPATROL_PROFILE_MAGIC)};
    read_bounds(&self);
    read_bins(&self);
    read_counts(&self);
    read_nodes(&self);
    read_symbols(&self);
    hpa_close_words(reader, HPA_MPATROL_PROFILE_MAGIC);

    hpa_enable_metrics(reader->profile, HPA_USAGE_METRICS);
    make_frames(&self);
    make_records(&self);
    if (hpa_knows(reader->profile, HPA_FACT_OPEN_BIN))
        take_totals_from_bins(reader->profile);
}

const hpa_readable hpa_mpatrol_readable = {
    .name = "mpatrol",
    .title = "mpatrol",
    .detect = detect,
    .read = read_mpatrol,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_UNWINDING),
    .sources = {{"mpatrol", HPA_END_METRICS | HPA_TOTAL_METRICS}}};
