/* "heap profile: ...", then "BLOCKS: BYTES [BLOCKS: BYTES] @ ADDRESSES" for each stack. Go writes
 * the same, with a line of names for each frame in place of the memory map. */
#include "readers/heap_dump/gperftools.h"

#include "model/sizes.h"
#include "readers/heap_dump/dump_name.h"
#include "readers/heap_dump/memory_map.h"

#include <math.h>

typedef enum { EXACT, SAMPLED, GO, GROWTH } dialect;

typedef struct {
    hpa_dump *dump;
    dialect dialect;
    hpa_usage header, counts; /* `counts` is of the stack that is being read */
    bool has_stack;
    hpa_size_rows rows; /* as written, by record and mean size */
    bool has_mixed_sizes;
    /* Go only. The addresses stand in where a stack has no names. */
    hpa_buffer addresses;
    hpa_frame_cache named_frames;
    bool has_names, has_statistics;
} gperftools_reader;

/* A CPU profile is binary, and starts with the words 0, 3 and 0. */
static bool is_cpu_profile(hpa_text head)
{
    static const uintptr_t START[] = {0, 3, 0};
    return head.length >= sizeof START && memcmp(head.data, START, sizeof START) == 0;
}

static bool detect(hpa_text head)
{
    return hpa_dump_opens_with(head, "heap profile:") || is_cpu_profile(head);
}

static void read_header(gperftools_reader *self, hpa_text line)
{
    hpa_dump *dump = self->dump;
    hpa_take_any_case(&line, "heap profile:");
    dump->has_signed_blocks = hpa_ends(line, "heapprofile");
    hpa_usage sum = self->header = hpa_take_counts(dump, &line);
    hpa_take(&line, "@");
    hpa_text word = line = hpa_trim(line);
    bool is_known = true;
    if (hpa_take_any_case(&line, "heap_v2/") || hpa_take_any_case(&line, "heapz_v2/")) {
        self->dialect = SAMPLED;
        is_known = hpa_take_decimal(&line, &dump->period);
        /* tcmalloc repeats the live figures in the brackets; jemalloc 3 had totals or zeros. */
        dump->has_totals = sum.total_bytes > sum.end_bytes;
    } else if (hpa_take_any_case(&line, "heap/")) {
        self->dialect = GO;
        is_known = hpa_take_decimal(&line, &dump->period);
        /* Go writes twice its period, and does not scale at a period of 1. */
        dump->period = dump->period / 2 > 1 ? dump->period / 2 : 0;
        dump->has_totals = true;
    } else if (hpa_take_any_case(&line, "growth")) {
        self->dialect = GROWTH;
        hpa_take_any_case(&line, "z");
    } else {
        is_known = hpa_take_any_case(&line, "heapprofile");
        dump->has_totals = sum.total_bytes >= sum.end_bytes;
    }
    if (!is_known || line.length)
        hpa_malformed(dump->reader,
                      "this is a gperftools profile of the kind '%.*s'; only heapprofile, "
                      "heap_v2/N, heap/N and growth can be read",
                      HPA_QUOTE(word));
}

static void start_columns(const gperftools_reader *self)
{
    hpa_reader *reader = self->dump->reader;
    if (self->dialect == GO) {
        hpa_set_property(reader->profile, HPA_PROPERTY_PROFILER, "Go");
        hpa_note_go_recorder(reader->profile);
    }
    if (self->dump->profiler_remark && self->header.end_blocks)
        hpa_reader_warn(reader, "profiler-warning", "%s", self->dump->profiler_remark);
    else if (self->dump->profiler_remark)
        hpa_reader_omit(reader, HPA_NO_SAMPLES, "%s", self->dump->profiler_remark);
    if (self->dialect != GROWTH) {
        hpa_start_live_columns(self->dump);
        return;
    }
    hpa_enable_metrics(reader->profile, HPA_BIT(HPA_TOTAL_BYTES) | HPA_BIT(HPA_TOTAL_BLOCKS));
    hpa_reader_omit(reader, HPA_HEAP_GROWTH,
                    "these are the stacks that made tcmalloc take more memory from the system, a "
                    "MiB or more at a time; they are not all allocations");
}

/* "0x4b485d<TAB>main.attachment+0x5d<TABS>/src/inbox.go:26", or the address alone. */
static hpa_frame parse_named_frame(hpa_profile *profile, hpa_text text)
{
    hpa_frame frame = {0};
    hpa_text name;
    uint64_t line;
    hpa_take_any_case(&text, "0x");
    hpa_take_hex(&text, &frame.address);
    text = hpa_trim(text);
    if (!hpa_take_field(&text, "+0x", &name))
        return frame;
    frame.function = hpa_profile_string(profile, name);
    hpa_take_hex(&text, &line);
    if (hpa_take_last_number(&text, ":", &line) && line <= UINT32_MAX)
        frame.line = (uint32_t)line;
    frame.file = hpa_profile_string(profile, hpa_trim(text));
    return frame;
}

static void end_stack(gperftools_reader *self)
{
    hpa_dump *dump = self->dump;
    if (!self->has_stack)
        return;
    if (!dump->stack.count)
        hpa_read_addresses(dump->reader, &dump->addresses, hpa_buffer_text(&self->addresses),
                           &dump->stack);
    self->has_stack = false;
    dump->stacks++;
    hpa_usage counts = self->counts;
    if (!counts.end_bytes && !counts.end_blocks && !counts.total_bytes && !counts.total_blocks)
        return;
    /* tcmalloc writes a line for each sample, and Go one for each size. */
    self->has_mixed_sizes |=
        self->dialect != GO && HPA_MAX(counts.end_blocks, counts.total_blocks) != 1;
    uint64_t size = hpa_mean_size(counts);
    hpa_check_count(dump->reader->profile, self->rows.count + 1);
    HPA_PUSH(dump->reader->pool, self->rows,
             (hpa_size_row){size, size, counts, hpa_dump_record(dump, 0)});
}

static void start_stack(gperftools_reader *self, hpa_text line)
{
    hpa_dump *dump = self->dump;
    hpa_refuse_second_dump(dump->reader, line);
    end_stack(self);
    self->counts = hpa_take_counts(dump, &line);
    if (!hpa_take(&line, "@"))
        hpa_malformed(dump->reader, "expected '@' and addresses, found '%.*s'", HPA_QUOTE(line));
    self->has_stack = true;
    dump->stack.count = self->addresses.count = 0;
    if (self->dialect == GO) {
        hpa_append(dump->reader->pool, &self->addresses, line);
        return;
    }
    hpa_read_addresses(dump->reader, &dump->addresses, line, &dump->stack);
}

static void read_go_comment(gperftools_reader *self, hpa_text line)
{
    hpa_reader *reader = self->dump->reader;
    uint64_t time;
    if (self->has_stack && (hpa_starts(line, "0x") || hpa_starts(line, "0X"))) {
        self->has_names = true;
        hpa_extend_stack(reader->pool, reader->profile, &self->dump->stack,
                         hpa_cached_frame(reader, &self->named_frames, line));
    } else if (hpa_take_any_case(&line, "runtime.MemStats")) {
        self->has_statistics = true;
    } else if (hpa_take_any_case(&line, "LastGC = ") && hpa_take_decimal(&line, &time) && time) {
        /* The figures are as of the last garbage collection. */
        reader->profile->coverage.unix_time = time;
    }
}

/* True if a memory map follows. */
static bool read_stacks(gperftools_reader *self)
{
    for (hpa_text line; hpa_stream_line(self->dump->reader->stream, &line);) {
        line = hpa_trim(line);
        if (hpa_is_memory_map_heading(line))
            return true;
        if (hpa_take(&line, "#")) {
            if (self->dialect == GO)
                read_go_comment(self, hpa_trim(line));
        } else if (line.length) {
            start_stack(self, line);
        }
    }
    return false;
}

static void charge_rows(gperftools_reader *self)
{
    const hpa_dump *dump = self->dump;
    hpa_profile *profile = dump->reader->profile;
    bool has_sizes = !self->has_mixed_sizes && (self->dialect == SAMPLED || self->dialect == GO);
    /* Rounding each sample would count 1.4 blocks as 1 every time. Go truncates each line. */
    if (self->dialect != GO)
        hpa_combine_sizes(dump->reader->pool, &self->rows);
    HPA_EACH (row, self->rows) {
        if (self->dialect == GROWTH) {
            hpa_charge(profile, row->record, HPA_TOTAL_BYTES, row->usage.end_bytes);
            hpa_charge(profile, row->record, HPA_TOTAL_BLOCKS, row->usage.end_blocks);
            continue;
        }
        row->usage = hpa_unsampled(dump, row->usage, self->dialect == GO ? trunc : round);
        hpa_charge_dump(dump, row->record, row->usage);
        if (has_sizes)
            HPA_PUSH(profile->pool, profile->sizes, *row);
    }
    if (has_sizes)
        hpa_set_fact(profile, HPA_FACT_EXACT_SIZES, 1);
}

/* Before 2.16 the heap profiler writes into a buffer of 1 MiB, largest stack first, and leaves out
 * what does not fit. Its header still counts everything. */
static void charge_omitted_stacks(const gperftools_reader *self)
{
    hpa_reader *reader = self->dump->reader;
    hpa_usage all = self->header, listed = hpa_record_usage(reader->profile, HPA_NONE);
    if (all.end_bytes < listed.end_bytes || all.end_blocks < listed.end_blocks
        || all.total_bytes < listed.total_bytes || all.total_blocks < listed.total_blocks
        || (all.end_bytes == listed.end_bytes && all.total_bytes == listed.total_bytes))
        return;
    hpa_charge_dump(self->dump, HPA_NONE, hpa_usage_without(all, listed));
    hpa_reader_warn(reader, "stacks-omitted",
                    "the header counts more than the stacks, since gperftools lists only the "
                    "largest that fit in 1 MiB; the rest is not attributed");
}

/* Since Go has written names it has also ended with statistics. A file of one stack may have been
 * cut before the first name. */
static bool is_cut_go_text(const gperftools_reader *self)
{
    hpa_stream *stream = self->dump->reader->stream;
    if (self->has_statistics)
        return stream->cut;
    return hpa_stream_ends_early(stream) || self->has_names || self->dump->stacks < 2;
}

void hpa_read_gperftools_dump(hpa_dump *dump, hpa_text header)
{
    hpa_reader *reader = dump->reader;
    gperftools_reader self = {.dump = dump, .named_frames = {.parse = parse_named_frame}};
    read_header(&self, header);
    start_columns(&self);
    bool has_map = read_stacks(&self);
    end_stack(&self);
    charge_rows(&self);
    if (has_map && self.dialect == EXACT)
        charge_omitted_stacks(&self);
    if (dump->lacks_live_blocks)
        hpa_drop_metrics(reader->profile, HPA_BIT(HPA_END_BLOCKS));
    if (has_map)
        hpa_read_memory_map(reader);
    else if (self.dialect != GO)
        hpa_report_missing_map(dump);
    else if (is_cut_go_text(&self))
        hpa_report_cut(reader, dump->stacks, "stack");
    if (!self.rows.count && self.dialect != EXACT)
        hpa_reader_omit(reader, HPA_NO_SAMPLES,
                        "the dump has no samples: sampling was off, or too little was allocated");

    hpa_dump_name name;
    if (hpa_parse_gperftools_name(reader->name, &name)) {
        reader->profile->coverage.sequence = name.sequence;
        reader->profile->coverage.has_sequence = true;
    }
}

static void read_gperftools(hpa_reader *reader)
{
    if (is_cpu_profile(reader->stream->unread))
        hpa_malformed(reader, "this is a CPU profile of gperftools, not a heap profile; record "
                              "with HEAPPROFILE in place of CPUPROFILE");
    hpa_dump dump = {.reader = reader};
    hpa_text header = hpa_open_dump(&dump);
    if (hpa_take_any_case(&header, "heap_v2/"))
        hpa_malformed(reader, "this is a dump of jemalloc, not of gperftools");
    hpa_read_gperftools_dump(&dump, header);
    hpa_mark_language(reader->profile, ".go", HPA_LANGUAGE_GO);
}

const hpa_readable hpa_gperftools_readable = {
    .name = "gperftools",
    .title = "gperftools",
    .detect = detect,
    .read = read_gperftools,
    .shows = HPA_SHOWS_HEAP,
    .sources = {{"gperftools", HPA_END_METRICS | HPA_TOTAL_METRICS}}};
