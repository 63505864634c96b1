/*
 * The reports of LeakSanitizer, alone or within AddressSanitizer, anywhere in a log:
 *
 *     ==836==ERROR: LeakSanitizer: detected memory leaks
 *     Direct leak of 14352 byte(s) in 299 object(s) allocated from:
 *         #0 0x7f8d8eab94c8 in malloc asan_malloc_linux.cpp:69
 *     SUMMARY: AddressSanitizer: 14352 byte(s) leaked in 299 allocation(s).
 *
 * Only the first line has the PID. The lines of tests that run at once are told apart by what the
 * test runner puts before them, such as "3: " or "web-1 | ": their prefix.
 */
#include "readers/lsan/read.h"

#include "base/platform.h"
#include "readers/crash_signs.h"
#include "readers/leak_list.h"
#include "readers/log.h"
#include "readers/lsan/frame.h"

typedef struct {
    uint64_t pid; /* 0 is unknown */
    uint32_t prefix;
    uint32_t interrupted; /* the report that was open behind the same prefix, or HPA_NONE */
    hpa_leak_list leaks;
    hpa_numbers stack_hashes; /* of each leak, over the PID and the addresses as printed */
    hpa_held listed, summary, suppressed;
    bool is_open, has_summary, is_replaced;
    bool in_stack, in_suppressions, omits_leaks;
    bool has_unsteady_prefix; /* such as a line number, which tells nothing apart */
} report;

typedef struct {
    hpa_reader *reader;
    hpa_log log;
    hpa_frame_cache frames;
    HPA_VEC(report) reports;
    hpa_ids unfinished; /* the reports that may still be open, oldest first */

    hpa_buffer key;
    hpa_interner prefixes;
    hpa_ids open_by_prefix;
    hpa_map report_by_stack, reported_pids, seen_summaries;
    const char *advice;   /* what the log is, should it hold no report */
    uint64_t advice_line; /* the line that shows it, or 0 */
    const hpa_crash_finder *crashes;
} lsan_reader;

/* ---- Which report a line belongs to ---- */

/* Whether a word of a prefix is a date, a time or a duration, which changes from line to line. */
static bool is_clock(hpa_text word)
{
    enum { LONGEST_TEST_NUMBER = 7 };
    size_t digits = 0;
    for (size_t i = 0; i < word.length; i++) {
        bool is_digit = hpa_is_digit(word.data[i]);
        if (is_digit && i > 1 && hpa_is_digit(word.data[i - 2])
            && (word.data[i - 1] == ':' || word.data[i - 1] == '.'))
            return true;
        digits += is_digit;
    }
    return digits > LONGEST_TEST_NUMBER;
}

static hpa_text prefix_key(lsan_reader *self, hpa_text before)
{
    /* A progress line is written over. */
    const char *carriage_return = hpa_find_last(before, '\r');
    before = hpa_between(carriage_return ? carriage_return + 1 : before.data, hpa_end(before));
    self->key.count = 0;
    for (hpa_text word; hpa_take_field(&before, " ", &word);)
        if (!is_clock(word))
            hpa_append(self->reader->pool, &self->key, hpa_trim(word));
    return hpa_buffer_text(&self->key);
}

static report *open_report(lsan_reader *self, hpa_text before, uint64_t pid)
{
    hpa_pool *pool = self->reader->pool;
    uint32_t prefix = hpa_intern(pool, &self->prefixes, prefix_key(self, before));
    if (prefix == self->open_by_prefix.count)
        HPA_PUSH(pool, self->open_by_prefix, HPA_NONE);
    uint32_t id = (uint32_t)self->reports.count;
    hpa_check_count(self->reader->profile, id + 1);
    HPA_PUSH(pool, self->reports,
             (report){.pid = pid,
                      .prefix = prefix,
                      .interrupted = self->open_by_prefix.items[prefix],
                      .is_open = true});
    HPA_PUSH(pool, self->unfinished, id);
    self->open_by_prefix.items[prefix] = id;
    return &self->reports.items[id];
}

static void close_report(lsan_reader *self, report *open)
{
    open->is_open = false;
    self->open_by_prefix.items[open->prefix] = open->interrupted;
    while (self->unfinished.count && !self->reports.items[HPA_LAST(self->unfinished)].is_open)
        self->unfinished.count--;
}

static report *report_behind(lsan_reader *self, hpa_text before)
{
    uint32_t prefix = hpa_interner_find(&self->prefixes, prefix_key(self, before));
    uint32_t id = prefix == HPA_NONE ? HPA_NONE : self->open_by_prefix.items[prefix];
    return id == HPA_NONE ? NULL : &self->reports.items[id];
}

static report *latest_report(const lsan_reader *self)
{
    return self->unfinished.count ? &self->reports.items[HPA_LAST(self->unfinished)] : NULL;
}

/* For a line that only a leak report has. NULL if none is open. */
static report *owner_of(lsan_reader *self, hpa_text before)
{
    report *owner = report_behind(self, before);
    if (!owner && (owner = latest_report(self)))
        owner->has_unsteady_prefix = true;
    return owner;
}

/* ---- The lines of a report. Each function returns false for a line of another kind. ---- */

/* "==836==ERROR: ...", or "==relay==836==ERROR: ..." under log_exe_name=1. */
static bool read_header(lsan_reader *self, hpa_text line)
{
    hpa_text before;
    uint64_t pid = 0;
    if (!hpa_split_at(line, "==ERROR: LeakSanitizer: detected memory leaks", &before, NULL))
        return false;
    hpa_take_last_number(&before, "==", &pid);
    hpa_split_at(before, "==", &before, NULL);
    open_report(self, before, pid);
    return true;
}

static bool read_heading(lsan_reader *self, hpa_text line)
{
    hpa_text before, rest;
    hpa_held held;
    bool is_direct = hpa_split_at(line, "Direct leak of ", &before, &rest);
    if ((!is_direct && !hpa_split_at(line, "Indirect leak of ", &before, &rest))
        || !hpa_find(rest, " object(s) allocated from:"))
        return false;
    if (!hpa_take_decimal(&rest, &held.bytes) || !hpa_take(&rest, " byte(s) in ")
        || !hpa_take_decimal(&rest, &held.blocks))
        hpa_malformed(self->reader, "expected 'leak of N byte(s) in N object(s)', below 2^64");
    report *owner = owner_of(self, before);
    owner = owner ? owner : open_report(self, before, 0);
    hpa_list_leak(self->reader, &owner->leaks, is_direct ? "direct leak" : "indirect leak", held);
    hpa_add_held(self->reader->pool, &owner->listed, held);
    HPA_PUSH(self->reader->pool, owner->stack_hashes, owner->pid);
    owner->in_stack = true;
    return true;
}

/* Splits "PREFIX    #3 0x..." around the number. A prefix may hold a "#" of its own. */
static bool split_frame(hpa_text line, hpa_text *before, uint64_t *number, hpa_text *frame)
{
    for (*frame = line; hpa_split_at(*frame, "#", before, frame);) {
        *before = hpa_between(line.data, hpa_end(*before));
        if (hpa_take_decimal(frame, number) && hpa_starts(*frame, " 0x"))
            return hpa_take(frame, " ");
    }
    return false;
}

static bool read_frame(lsan_reader *self, hpa_text line)
{
    hpa_text before, text, digits;
    uint64_t number, key[2];
    if (!self->unfinished.count || !split_frame(line, &before, &number, &text))
        return false;
    /* Other errors have such stacks too, so a stranger's frame is not taken on trust. */
    report *owner = report_behind(self, before);
    if (!owner && latest_report(self)->has_unsteady_prefix)
        owner = latest_report(self);
    if (!owner || !owner->in_stack || self->log.is_unended)
        return true;
    uint32_t depth = HPA_LAST(owner->leaks.list).depth;
    owner->in_stack = number >= depth;
    if (!owner->in_stack)
        return true;
    hpa_add_leak_frame(self->reader, &owner->leaks,
                       hpa_cached_frame(self->reader, &self->frames, text));
    digits = hpa_after(text, strlen("0x"));
    key[0] = HPA_LAST(owner->stack_hashes);
    if (hpa_take_hex(&digits, &key[1]))
        HPA_LAST(owner->stack_hashes) = hpa_hash(key, sizeof key);
    return true;
}

/* A process that checks several times lists its earlier leaks again. The PID alone does not show
 * that, since containers share PIDs; a stack at the same addresses does. */
static void replace_earlier_reports(lsan_reader *self, const report *later)
{
    uint32_t id = (uint32_t)(later - self->reports.items);
    HPA_EACH (hash, later->stack_hashes) {
        uint32_t earlier = hpa_map_remove(&self->report_by_stack, *hash);
        if (earlier != HPA_NONE && earlier != id)
            self->reports.items[earlier].is_replaced = true;
        hpa_map_put(self->reader->pool, &self->report_by_stack, *hash, id);
    }
    hpa_map_put(self->reader->pool, &self->reported_pids, later->pid, id);
}

static bool read_summary(lsan_reader *self, hpa_text line)
{
    hpa_text before, rest;
    hpa_held held;
    if (!hpa_split_at(line, "SUMMARY: ", &before, &rest)
        || !hpa_split_at(rest, "Sanitizer: ", NULL, &rest) || !hpa_take_decimal(&rest, &held.bytes)
        || !hpa_take(&rest, " byte(s) leaked in ") || !hpa_take_decimal(&rest, &held.blocks)
        || !hpa_starts(rest, " allocation"))
        return false;
    report *owner = owner_of(self, before);
    uint64_t figures = hpa_hash(&held, sizeof held);
    /* Test runners quote the summary again in their list of failures. */
    if (!owner && hpa_map_get(&self->seen_summaries, figures) != HPA_NONE)
        return true;
    hpa_map_put(self->reader->pool, &self->seen_summaries, figures, 0);
    owner = owner ? owner : open_report(self, before, 0);
    owner->summary = held;
    owner->has_summary = true;
    close_report(self, owner);
    if (owner->pid)
        replace_earlier_reports(self, owner);
    return true;
}

/* A row is "COUNT BYTES TEMPLATE", after a prefix that may end in a number too. */
static bool parse_suppression(hpa_text line, hpa_held *held)
{
    enum { BYTES_COLUMNS = 10 };
    for (const char *at = line.data; at < hpa_end(line); at++) {
        hpa_text rest = hpa_between(at, hpa_end(line));
        if ((at > line.data && at[-1] != ' ') || !hpa_take_decimal(&rest, &held->blocks))
            continue;
        const char *count_end = rest.data;
        rest = hpa_trim(rest);
        if (hpa_take_decimal(&rest, &held->bytes) && rest.data - count_end > BYTES_COLUMNS
            && hpa_starts(rest, " "))
            return true;
    }
    return false;
}

/* The table of suppressions stands before the summary, or alone if they match every leak. */
static bool read_suppressions(lsan_reader *self, hpa_text line)
{
    hpa_text before;
    hpa_held held;
    if (hpa_split_at(line, "count      bytes template", &before, NULL)) {
        report *owner = report_behind(self, before), *latest = latest_report(self);
        if (!owner)
            owner = latest && latest->has_unsteady_prefix ? latest : open_report(self, before, 0);
        owner->in_suppressions = true;
        return true;
    }
    report *owner = latest_report(self);
    if (!owner || !owner->in_suppressions)
        return false;
    if (hpa_ends(line, "----------")) {
        owner->in_suppressions = false;
        if (!owner->pid && !owner->leaks.list.count)
            close_report(self, owner);
    } else if (parse_suppression(line, &held)) {
        hpa_add_held(self->reader->pool, &owner->suppressed, held);
    }
    return true;
}

static void read_other_line(lsan_reader *self, hpa_text line)
{
    hpa_reader *reader = self->reader;
    hpa_text before;
    const char *failure = hpa_failure_in_line(self->crashes, line);
    if (self->unfinished.count && hpa_ends(line, " more leak(s).")
        && hpa_split_at(line, "Omitting ", &before, NULL)) {
        owner_of(self, before)->omits_leaks = true;
    } else if (failure) {
        if (!self->advice) {
            self->advice = failure;
            self->advice_line = reader->stream->line;
        }
        /* The leaks of the other processes still count, so a budget that they break still fails. */
        hpa_reader_omit(reader, HPA_LEAKS_NOT_RECORDED, "%s", failure);
    } else if (hpa_mentions_memcheck(line)) {
        self->advice = "this is a log of Memcheck, without a report of LeakSanitizer";
        hpa_warn_of_other_reports(reader, "memcheck-text");
    } else if (!self->advice && !self->reports.count) {
        self->advice = memchr(line.data, '\0', line.length)
                           ? "this file has NUL bytes, so it is binary or damaged, and not a log"
                       : hpa_find(line, "ERROR: LeakSanitizer: detected memory leaks")
                           ? "the log mentions LeakSanitizer, but holds no whole leak report"
                           : hpa_log_advice(line);
    }
}

/* ---- The sum of the reports ---- */

/* The cut report of a process that has a whole one before it adds nothing. */
static size_t drop_repetitions(lsan_reader *self)
{
    size_t kept = 0;
    HPA_EACH (each, self->reports) {
        if (each->is_open && hpa_map_get(&self->reported_pids, each->pid) != HPA_NONE)
            each->is_replaced = true;
        kept += !each->is_replaced;
    }
    return kept;
}

static void charge_reports(lsan_reader *self)
{
    hpa_reader *reader = self->reader;
    size_t processes = drop_repetitions(self);
    hpa_held listed = {0}, summarised = {0};
    HPA_EACH (each, self->reports) {
        if (each->is_replaced)
            continue;
        hpa_charge_leaks(reader->profile, &each->leaks,
                         hpa_count_process(reader, each->pid, processes));
        hpa_count_suppressed(reader->profile, each->suppressed);
        hpa_add_held(reader->pool, &listed, each->listed);
        hpa_add_held(reader->pool, &summarised, each->has_summary ? each->summary : each->listed);
        if (each->has_summary && each->leaks.list.count && !each->leaks.frames.count)
            hpa_warn_of_missing_stacks(
                reader, "a report has no frames of the form '#N 0xADDRESS'; record without "
                        "stack_trace_format and malloc_context_size");
        if (each->omits_leaks)
            hpa_warn_of_missing_stacks(
                reader,
                "a report leaves out its smaller leaks, which are counted without stacks; record "
                "with max_leaks=0");
        else if (each->has_summary && memcmp(&each->listed, &each->summary, sizeof(hpa_held)) != 0)
            hpa_omit_from_report(
                reader, HPA_SUMS_DISAGREE,
                "the leaks of a report do not add up to its summary: lines are missing, or "
                "processes wrote at once; give each a file with log_path=NAME, and merge them");
    }
    /* Taken over all reports, since a leak may have been put into the wrong one. */
    hpa_charge_unlisted(reader->profile, "(leaked, stacks not recorded)", "leak",
                        hpa_held_beyond(summarised, listed), 0);
}

/* A clean run prints nothing, so silence counts as no leak, but only with a warning. */
static void account_for_silence(const lsan_reader *self)
{
    hpa_reader *reader = self->reader;
    uint64_t lines = reader->stream->line;
    reader->stream->line = self->advice_line;
    if (self->advice)
        hpa_malformed(reader, "%s", self->advice);
    if (!reader->options->format || reader->stream->cut)
        hpa_malformed(reader, "the log mentions LeakSanitizer, but holds no whole leak report");
    hpa_charge_leaks(reader->profile, &(hpa_leak_list){0}, 0);
    hpa_omit_from_report(reader, HPA_NO_REPORT,
                         hpa_format(reader->pool,
                                    "no leak report in %" PRIu64
                                    " line%s, which counts as no leak; a run without "
                                    "the sanitizer, or one that died silently, looks the same",
                                    lines, lines == 1 ? "" : "s"));
}

void hpa_read_lsan(hpa_reader *reader, const char *other_kind)
{
    lsan_reader self = {.crashes = hpa_crash_finder_new(reader->pool),
                        .reader = reader,
                        .log.reader = reader,
                        .frames.parse = hpa_parse_sanitizer_frame};
    self.advice = other_kind;
    for (hpa_text line; hpa_log_line(&self.log, &line);)
        if (!read_frame(&self, line) && !read_header(&self, line) && !read_heading(&self, line)
            && !read_summary(&self, line) && !read_suppressions(&self, line))
            read_other_line(&self, line);
    if (!self.reports.count) {
        account_for_silence(&self);
        return;
    }
    if (self.unfinished.count || reader->stream->cut)
        hpa_reader_omit(reader, HPA_CUT_OFF,
                        "the log is cut off, or a leak report lacks its SUMMARY line; using the "
                        "leaks that are listed");
    charge_reports(&self);
}
