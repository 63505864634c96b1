/* Memcheck's ordinary log. Each line has "==PID==", by which the processes are told apart. */
#include "model/frame_label.h"
#include "readers/crash_signs.h"
#include "readers/log.h"
#include "readers/memcheck/search.h"

typedef struct {
    uint64_t pid;
    const char *command;
    hpa_leak_search search;
    bool has_banner, in_stack;
    bool has_ended; /* its search at the exit is whole */
} process;

typedef struct {
    hpa_reader *reader;
    hpa_log log;
    hpa_frame_cache frames;
    HPA_VEC(process) processes;
    hpa_map process_by_pid;
    const char *advice; /* what the log is, should it hold no report */
} text_reader;

/* Consumes all up to "==PID==", which is "==00:00:00:00.565 PID==" under --time-stamp=yes. */
static bool take_pid(hpa_text *line, uint64_t *pid)
{
    for (hpa_text rest = *line; hpa_split_at(rest, "==", NULL, &rest);) {
        while (hpa_take(&rest, "="))
            continue;
        hpa_text inside = rest;
        while (hpa_take_decimal(&inside, pid)) {
            if (hpa_take(&inside, "==")) {
                *line = hpa_trim(inside);
                return true;
            }
            if (!hpa_take(&inside, ":") && !hpa_take(&inside, ".") && !hpa_take(&inside, " "))
                break;
        }
    }
    return false;
}

static process *new_process(text_reader *self, uint64_t pid)
{
    hpa_pool *pool = self->reader->pool;
    hpa_check_count(self->reader->profile, self->processes.count + 1);
    hpa_map_remove(&self->process_by_pid, pid);
    hpa_map_put(pool, &self->process_by_pid, pid, (uint32_t)self->processes.count);
    HPA_PUSH(pool, self->processes, (process){.pid = pid});
    return &HPA_LAST(self->processes);
}

static process *process_of(text_reader *self, uint64_t pid)
{
    uint32_t id = hpa_map_get(&self->process_by_pid, pid);
    return id == HPA_NONE ? new_process(self, pid) : &self->processes.items[id];
}

/* Consumes "1,024", or "1,024 (+24)" from a search for changes, and the words after it. */
static bool take_figure(hpa_text *text, uint64_t *number, const char *words)
{
    hpa_text rest = *text;
    if (!hpa_take_grouped(&rest, number))
        return false;
    if (hpa_take(&rest, " (+") || hpa_take(&rest, " (-"))
        hpa_split_at(rest, ")", NULL, &rest);
    if (!hpa_take(&rest, words))
        return false;
    *text = rest;
    return true;
}

/* "NAME: 5,712 bytes in 119 blocks" */
static bool parse_row(hpa_text line, const char *name, hpa_held *held)
{
    return hpa_take(&line, name) && hpa_take(&line, ": ")
           && take_figure(&line, &held->bytes, " bytes in ")
           && take_figure(&line, &held->blocks, " blocks");
}

/* "6,000 (1,000 direct, 5,000 indirect) bytes in 1 blocks are definitely lost in loss record 3 of
 * 3", where the brackets may be absent. */
static bool parse_record(hpa_text line, hpa_loss_record *record)
{
    uint64_t direct;
    *record = (hpa_loss_record){0};
    if (!take_figure(&line, &record->held.bytes, " "))
        return false;
    if (hpa_take(&line, "(")
        && !(take_figure(&line, &direct, " direct, ")
             && take_figure(&line, &record->indirect_bytes, " indirect) ")))
        return false;
    if (!hpa_take(&line, "bytes in ") || !take_figure(&line, &record->held.blocks, " blocks are "))
        return false;
    while (record->kind < HPA_LEAK_KINDS && !hpa_take(&line, hpa_leak_kind_words[record->kind]))
        record->kind++;
    return record->kind < HPA_LEAK_KINDS && hpa_split_at(line, " loss record ", NULL, &line)
           && take_figure(&line, &record->number, " of ") && hpa_take_grouped(&line, &record->of);
}

static bool is_frame(hpa_text line)
{
    return hpa_starts(line, "at 0x") || hpa_starts(line, "by 0x");
}

/* A PID comes again after an exec, which replaces the process, and when the system reuses it. */
static void start_program(text_reader *self, process *writer)
{
    if (writer->search.has_in_use)
        writer = new_process(self, writer->pid);
    *writer = (process){.pid = writer->pid, .has_banner = true};
}

static void read_summary_line(text_reader *self, process *writer, hpa_text line)
{
    hpa_held held;
    if (parse_row(line, "in use at exit", &held)) {
        if (writer->search.has_in_use)
            writer = new_process(self, writer->pid);
        hpa_search_in_use(&writer->search, held);
    }
    for (hpa_leak_kind row = 0; row <= HPA_SUPPRESSED; row++)
        if (parse_row(line, hpa_leak_kind_words[row], &held))
            hpa_search_summary(&writer->search, row, held);
    /* Without a leak summary, one of these follows the heap summary. */
    if (writer->search.has_in_use
        && (writer->search.has_summary || hpa_starts(line, "All heap blocks were freed")
            || hpa_starts(line, "For a detailed leak analysis")
            || hpa_starts(line, "ERROR SUMMARY:")))
        writer->has_ended = true;
}

static void read_line(text_reader *self, process *writer, hpa_text line)
{
    hpa_reader *reader = self->reader;
    hpa_loss_record record;
    if (is_frame(line)) {
        if (writer->in_stack)
            hpa_add_leak_frame(
                reader, &writer->search.leaks,
                hpa_cached_frame(reader, &self->frames, hpa_after(line, strlen("at "))));
        return;
    }
    writer->in_stack = parse_record(line, &record);
    if (writer->in_stack)
        hpa_search_record(reader, &writer->search, record);
    else if (hpa_find(line, " in loss record ") && hpa_is_digit(line.data[0]))
        hpa_malformed(reader, "expected 'N bytes in N blocks are KIND in loss record N of N'");
    else if (hpa_starts(line, "Memcheck, a memory error detector"))
        start_program(self, writer);
    else if (hpa_take(&line, "Process terminating with default action of signal "))
        hpa_note_fatal_signal(reader, writer->pid, line);
    else if (hpa_take(&line, "Command: "))
        writer->command = hpa_profile_string(reader->profile, line);
    else
        read_summary_line(self, writer, line);
}

static bool has_report(const process *each)
{
    return each->search.leaks.list.count || each->search.has_summary || each->search.has_in_use;
}

/* Under -q there is neither a banner nor a summary, and only a stack that goes on shows a cut. */
static bool is_cut(const process *each)
{
    return each->in_stack || (!each->has_ended && (each->has_banner || each->search.has_in_use));
}

static noreturn void refuse_without_report(const text_reader *self)
{
    self->reader->stream = NULL; /* no position is to blame */
    HPA_EACH (each, self->processes)
        if (each->has_banner)
            hpa_malformed(self->reader,
                          "this Memcheck log ends before any leak search: the program was killed, "
                          "stopped at an error, or called exec, as a wrapper script does; follow "
                          "that with --trace-children=yes");
    hpa_malformed(self->reader, "%s",
                  self->advice ? self->advice
                               : "the log has no leak report of Memcheck; record without -q, so "
                                 "that a clean run says so too");
}

static uint64_t hash_of_report(const process *each)
{
    const hpa_leak_search *search = &each->search;
    const hpa_ids *frames = &search->leaks.frames;
    uint64_t key[] = {each->pid,
                      (uintptr_t)each->command,
                      hpa_hash(&search->in_use, sizeof search->in_use),
                      hpa_hash(search->listed, sizeof search->listed),
                      hpa_hash(search->summary, sizeof search->summary),
                      frames->count ? hpa_hash(frames->items, frames->count * sizeof *frames->items)
                                    : 0};
    return hpa_hash(key, sizeof key);
}

/* A test runner may print a failed test's output twice. The PID alone does not show that, since
 * the system reuses PIDs; the same command, figures and stacks with it do. */
static void drop_repetitions(text_reader *self)
{
    hpa_map seen = {0};
    uint32_t kept = 0;
    HPA_EACH (each, self->processes)
        if (!each->has_ended
            || hpa_map_put(self->reader->pool, &seen, hash_of_report(each), kept) == kept)
            self->processes.items[kept++] = *each;
    self->processes.count = kept;
}

static void charge_processes(const text_reader *self)
{
    hpa_reader *reader = self->reader;
    size_t reports = 0;
    HPA_EACH (each, self->processes)
        reports += has_report(each);
    if (!reports)
        refuse_without_report(self);
    HPA_EACH (each, self->processes) {
        if (is_cut(each) || reader->stream->cut)
            hpa_reader_omit(reader, HPA_CUT_OFF,
                            "the log ends before process %" PRIu64
                            " has finished its leak report; it is cut off, or that was killed",
                            each->pid);
        if (!reader->profile->properties[HPA_PROPERTY_COMMAND])
            reader->profile->properties[HPA_PROPERTY_COMMAND] = each->command;
        if (has_report(each))
            hpa_charge_search(reader, &each->search, 0,
                              hpa_count_process(reader, each->pid, reports));
    }
}

static void read_memcheck_text(hpa_reader *reader)
{
    text_reader self = {
        .reader = reader, .log.reader = reader, .frames.parse = hpa_parse_frame_label};
    const hpa_crash_finder *crashes = hpa_crash_finder_new(reader->pool);
    uint64_t pid;
    for (hpa_text line; hpa_log_line(&self.log, &line);) {
        hpa_text message = line;
        if (!self.advice)
            self.advice = hpa_log_advice(line);
        /* Half of a line could pass for a whole one, except of the blank that ends a stack. */
        bool is_valgrinds = take_pid(&message, &pid);
        if (is_valgrinds && !(self.log.is_unended && message.length))
            read_line(&self, process_of(&self, pid), message);
        /* Under -q, only the shell or the test runner may tell that a process was killed. */
        const char *crash = is_valgrinds ? NULL : hpa_reported_crash(crashes, line);
        if (crash && !hpa_omits(&reader->profile->coverage, HPA_CUT_OFF))
            hpa_reader_omit(reader, HPA_LEAKS_NOT_RECORDED, "%s", crash);
        if (hpa_find(line, "LeakSanitizer") && hpa_mentions_lsan(line))
            hpa_warn_of_other_reports(reader, "lsan");
    }
    drop_repetitions(&self);
    charge_processes(&self);
}

const hpa_readable hpa_memcheck_text_readable = {
    .name = "memcheck-text",
    .title = "Memcheck",
    .detect = hpa_mentions_memcheck,
    .read = read_memcheck_text,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_UNWINDING),
    .may_follow_other_output = true,
    .traits = {.run_with = "memcheck",
               .deeper_stacks_advice = "record deeper stacks with Valgrind's --num-callers"}};
