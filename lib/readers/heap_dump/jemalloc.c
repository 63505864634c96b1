/* "heap_v2/PERIOD", then for each stack "@ ADDRESSES", its figures as "t*: ...", and each thread's
 * as "t3: ...". The same lines before the first stack are of the whole heap, and name the threads.
 */
#include "base/ratio.h"
#include "model/labels.h"
#include "model/sizes.h"
#include "readers/heap_dump/dump_name.h"
#include "readers/heap_dump/gperftools.h"
#include "readers/heap_dump/memory_map.h"

#include <math.h>

typedef struct {
    hpa_labels_id labels;
    hpa_usage usage;
} thread_share;

typedef struct {
    hpa_dump dump;
    hpa_map labels_by_thread;
    hpa_usage header, listed; /* un-sampled: the whole heap, and the sum of the stacks */
    /* Of the stack that is being read. */
    bool has_stack, has_figures;
    hpa_usage usage;
    HPA_VEC(thread_share) threads;
} jemalloc_reader;

static bool detect(hpa_text head)
{
    return hpa_dump_opens_with(head, "heap_v2/") || hpa_dump_opens_with(head, "--- symbol");
}

/* A thread goes by its name, which those of a pool share, or else by its number. */
static hpa_labels_id thread_labels(jemalloc_reader *self, uint64_t thread, hpa_text name)
{
    hpa_reader *reader = self->dump.reader;
    hpa_labels_id known = hpa_map_get(&self->labels_by_thread, thread);
    if (known != HPA_NONE)
        return known;
    hpa_check_count(reader->profile, self->labels_by_thread.count + 1);
    hpa_label label = {HPA_LABEL_THREAD, name.length
                                             ? hpa_copy(reader->pool, name)
                                             : hpa_format(reader->pool, "t%" PRIu64, thread)};
    return hpa_map_put(reader->pool, &self->labels_by_thread, thread,
                       hpa_intern_labels(reader->profile, &label, 1));
}

static uint64_t portion(uint64_t amount, uint64_t part, uint64_t whole)
{
    double share = round((double)amount * hpa_ratio(part, whole));
    return part == whole || share >= (double)amount ? amount : (uint64_t)share;
}

/* jemalloc rounds each line by itself, so the threads of a stack do not quite add up to it. They
 * share the stack's figures in proportion, which keeps the totals those of jeprof. */
static void charge_threads(jemalloc_reader *self)
{
    hpa_pool *pool = self->dump.reader->pool;
    hpa_usage all = {0}, so_far = {0}, charged = {0}, stack = self->usage;
    HPA_EACH (thread, self->threads)
        hpa_add_usage(pool, &all, thread->usage);
    HPA_EACH (thread, self->threads) {
        hpa_add_usage(pool, &so_far, thread->usage);
        hpa_usage due = {portion(stack.total_bytes, so_far.total_bytes, all.total_bytes),
                         portion(stack.total_blocks, so_far.total_blocks, all.total_blocks),
                         portion(stack.end_bytes, so_far.end_bytes, all.end_bytes),
                         portion(stack.end_blocks, so_far.end_blocks, all.end_blocks)};
        if (memcmp(&due, &charged, sizeof due) != 0)
            hpa_charge_dump(&self->dump, hpa_dump_record(&self->dump, thread->labels),
                            hpa_usage_without(due, charged));
        charged = due;
    }
}

static void end_stack(jemalloc_reader *self)
{
    if (self->has_stack && !self->has_figures)
        hpa_malformed(self->dump.reader, "the stack before this line has no 't*:' line");
    if (!self->has_stack)
        return;
    if (!self->threads.count)
        HPA_PUSH(self->dump.reader->pool, self->threads, (thread_share){0, self->usage});
    charge_threads(self);
    self->dump.stacks++;
    self->has_stack = false;
}

static void start_stack(jemalloc_reader *self, hpa_text addresses)
{
    hpa_dump *dump = &self->dump;
    if (!self->has_figures && !self->has_stack)
        hpa_malformed(dump->reader, "expected the 't*:' line of the whole heap before any stack");
    end_stack(self);
    hpa_read_addresses(dump->reader, &dump->addresses, addresses, &dump->stack);
    self->has_stack = true;
    self->has_figures = false;
    self->threads.count = 0;
}

static void read_sum(jemalloc_reader *self, hpa_text line)
{
    hpa_dump *dump = &self->dump;
    if (self->has_figures)
        hpa_malformed(dump->reader, "a second 't*:' line, where '@' and addresses should be");
    hpa_usage counts = hpa_take_counts(dump, &line);
    self->has_figures = true;
    if (self->has_stack) {
        self->usage = hpa_unsampled(dump, counts, round);
        hpa_add_usage(dump->reader->pool, &self->listed, self->usage);
        return;
    }
    dump->has_totals = counts.total_blocks || counts.total_bytes; /* prof_accum:true */
    self->header = hpa_unsampled(dump, counts, round);
    hpa_start_live_columns(dump);
}

static void read_thread(jemalloc_reader *self, uint64_t thread, hpa_text line)
{
    hpa_dump *dump = &self->dump;
    hpa_usage counts = hpa_take_counts(dump, &line);
    thread_share share = {thread_labels(self, thread, line), hpa_unsampled(dump, counts, round)};
    hpa_check_count(dump->reader->profile, self->threads.count + 1);
    if (self->has_stack)
        HPA_PUSH(dump->reader->pool, self->threads, share);
}

/* Some forks of jemalloc add lines such as "f: ...". */
static bool is_extension(hpa_text line)
{
    return line.length > 1 && line.data[1] == ':' && hpa_is_word(line.data[0])
           && !hpa_is_digit(line.data[0]);
}

/* True if a memory map follows. */
static bool read_stacks(jemalloc_reader *self)
{
    hpa_reader *reader = self->dump.reader;
    for (hpa_text line; hpa_stream_line(reader->stream, &line);) {
        hpa_text rest = line = hpa_trim(line);
        uint64_t thread;
        if (hpa_take(&rest, "@")) {
            start_stack(self, rest);
        } else if (hpa_take_any_case(&rest, "t*:")) {
            read_sum(self, rest);
        } else if (hpa_take_any_case(&rest, "t") && hpa_take_decimal(&rest, &thread)
                   && hpa_take(&rest, ":")) {
            read_thread(self, thread, rest);
        } else if (hpa_is_memory_map_heading(line)) {
            return true;
        } else if (line.length && !is_extension(line)) {
            hpa_refuse_second_dump(reader, line);
            hpa_malformed(reader, "expected '@ ADDRESSES' or a thread's figures, found '%.*s'",
                          HPA_QUOTE(line));
        }
    }
    return false;
}

static void read_file_name(const hpa_reader *reader)
{
    hpa_dump_name name;
    if (!hpa_parse_jemalloc_name(reader->name, &name))
        return;
    reader->profile->coverage.sequence = name.sequence;
    reader->profile->coverage.has_sequence = true;
    reader->profile->coverage.pid = name.pid;
}

/* jemalloc rounds each line by itself, but a stack that is missing weighs at least a period. */
static bool agree(const jemalloc_reader *self, uint64_t a, uint64_t b)
{
    return HPA_MAX(a, b) - HPA_MIN(a, b) <= self->dump.period / 2;
}

/* jemalloc writes no memory map on Windows, on macOS before 5.3.1, and on FreeBSD without procfs.
 * Such a dump is whole if its stacks add up to its header, and the last stack has its threads. */
static bool is_whole_without_map(const jemalloc_reader *self)
{
    return self->has_stack && self->has_figures && self->threads.count
           && agree(self, self->header.end_bytes, self->listed.end_bytes)
           && agree(self, self->header.total_bytes, self->listed.total_bytes)
           && !hpa_stream_ends_early(self->dump.reader->stream);
}

static void read_heap_v2(jemalloc_reader *self, hpa_text period)
{
    hpa_dump *dump = &self->dump;
    hpa_reader *reader = dump->reader;
    hpa_text rest = period;
    if (!hpa_take_decimal(&rest, &dump->period) || rest.length)
        hpa_malformed(reader, "expected the sampling period after 'heap_v2/', found '%.*s'",
                      HPA_QUOTE(period));
    bool has_map = read_stacks(self);
    if (!has_map && !is_whole_without_map(self)) {
        /* Some of the last stack's threads may be missing, so it goes to none of them. */
        self->has_stack = self->has_stack && self->has_figures;
        self->threads.count = 0;
        end_stack(self);
        hpa_report_missing_map(dump);
        return;
    }
    if (!self->has_stack && !self->has_figures)
        hpa_malformed(reader, "expected the 't*:' line of the whole heap before the memory map");
    end_stack(self);
    if (!dump->stacks)
        hpa_reader_omit(reader, HPA_NO_SAMPLES,
                        "the dump has no samples: prof_active was false, or too little was "
                        "allocated");
    if (has_map)
        hpa_read_memory_map(reader);
}

static void read_jemalloc(hpa_reader *reader)
{
    jemalloc_reader self = {.dump = {.reader = reader}};
    hpa_text header = hpa_open_dump(&self.dump);
    if (hpa_take_any_case(&header, "heap_v2/")) {
        read_heap_v2(&self, header);
    } else {
        /* jemalloc 3 wrote this layout, and a symbol table may stand before either. */
        hpa_set_property(reader->profile, HPA_PROPERTY_FORMAT, "gperftools");
        hpa_set_property(reader->profile, HPA_PROPERTY_PROFILER, "gperftools");
        reader->profile->coverage.recorder = "gperftools";
        hpa_read_gperftools_dump(&self.dump, header);
    }
    read_file_name(reader);
}

const hpa_readable hpa_jemalloc_readable = {
    .name = "jemalloc",
    .title = "jemalloc",
    .detect = detect,
    .read = read_jemalloc,
    .shows = HPA_SHOWS_HEAP,
    .sources = {{"jemalloc", HPA_END_METRICS}, {"jemalloc's prof_accum", HPA_TOTAL_METRICS}}};
