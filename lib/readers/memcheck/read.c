/* The loss records and summaries of Memcheck's XML. Its other errors are not about memory use. */
#include "readers/memcheck/search.h"
#include "readers/memcheck/xml.h"

enum { OLDEST_PROTOCOL = 4 };

/* A kind of leak in an <error>, in <leak_summary>, and in --show-leak-kinds. */
static const struct {
    const char *error, *row, *option;
} KINDS[HPA_LEAK_KINDS + 1] = {
    {"Leak_DefinitelyLost", "definitely_lost", "definite"},
    {"Leak_IndirectlyLost", "indirectly_lost", "indirect"},
    {"Leak_PossiblyLost", "possibly_lost", "possible"},
    {"Leak_StillReachable", "still_reachable", "reachable"},
    {NULL, "suppressed", NULL},
};

typedef struct {
    hpa_loss_record record;
    bool is_leak, has_bytes, has_blocks, has_stack;
} error_element;

typedef struct {
    hpa_reader *reader;
    hpa_buffer command, directory, file;
    hpa_frame frame;
    hpa_ids stack;
    error_element error;
    hpa_held figures; /* the last <bytes> and <blocks> of a summary */

    hpa_leak_search search;
    uint32_t shown_kinds;
    bool writes_xtree, is_running;
} memcheck_reader;

static bool detect(hpa_text head)
{
    return hpa_opens_with(head, "<") && hpa_find(head, "<valgrindoutput");
}

static uint64_t content_number(memcheck_reader *self, hpa_text content)
{
    uint64_t number;
    hpa_text rest = content;
    bool parsed = hpa_take_any_case(&rest, "0x") ? hpa_take_hex(&rest, &number)
                                                 : hpa_take_grouped(&rest, &number);
    if (!parsed || rest.length)
        hpa_malformed(self->reader, "expected a whole number below 2^64, found '%.*s'",
                      HPA_QUOTE(content));
    return number;
}

/* The number that follows `marker`. 0 if there is none. */
static uint64_t number_after(hpa_text text, const char *marker)
{
    const char *at = hpa_find(text, marker);
    hpa_text rest = hpa_between(at ? at + strlen(marker) : hpa_end(text), hpa_end(text));
    uint64_t number;
    return hpa_take_grouped(&rest, &number) ? number : 0;
}

static void end_frame(memcheck_reader *self)
{
    hpa_reader *reader = self->reader;
    if (self->file.count) {
        if (self->directory.count)
            hpa_append_string(reader->pool, &self->directory, "/");
        hpa_append(reader->pool, &self->directory, hpa_buffer_text(&self->file));
        self->frame.file = hpa_profile_string(reader->profile, hpa_buffer_text(&self->directory));
    }
    hpa_extend_stack(reader->pool, reader->profile, &self->stack,
                     hpa_intern_frame(reader->profile, self->frame));
    self->frame = (hpa_frame){0};
    self->directory.count = self->file.count = 0;
}

static void read_frame_part(memcheck_reader *self, hpa_text part, hpa_text content)
{
    hpa_profile *profile = self->reader->profile;
    if (!part.length)
        end_frame(self);
    else if (hpa_equals(part, "/ip"))
        self->frame.address = content_number(self, content);
    else if (hpa_equals(part, "/obj"))
        self->frame.module = hpa_profile_string(profile, content);
    else if (hpa_equals(part, "/fn"))
        self->frame.function = hpa_profile_string(profile, content);
    else if (hpa_equals(part, "/line"))
        self->frame.line = (uint32_t)content_number(self, content);
    else if (hpa_equals(part, "/dir"))
        hpa_append(self->reader->pool, &self->directory, content);
    else if (hpa_equals(part, "/file"))
        hpa_append(self->reader->pool, &self->file, content);
}

static void end_error(memcheck_reader *self)
{
    if (self->error.is_leak) {
        if (!self->error.has_bytes || !self->error.has_blocks)
            hpa_malformed(self->reader, "a loss record lacks <leakedbytes> or <leakedblocks>");
        hpa_search_record(self->reader, &self->search, self->error.record);
        HPA_EACH (frame, self->stack)
            hpa_add_leak_frame(self->reader, &self->search.leaks, *frame);
    }
    self->error = (error_element){0};
    self->stack.count = 0;
}

static void read_error_part(memcheck_reader *self, hpa_text part, hpa_text content)
{
    error_element *error = &self->error;
    if (!part.length) {
        end_error(self);
    } else if (hpa_equals(part, "/kind")) {
        hpa_leak_kind kind = 0;
        while (kind < HPA_LEAK_KINDS && !hpa_equals(content, KINDS[kind].error))
            kind++;
        error->record.kind = kind;
        error->is_leak = kind < HPA_LEAK_KINDS;
    } else if (hpa_equals(part, "/xwhat/text")) {
        error->record.indirect_bytes = number_after(content, " direct, ");
        error->record.number = number_after(content, "loss record ");
        error->record.of = number_after(content, " of ");
    } else if (hpa_equals(part, "/xwhat/leakedbytes")) {
        error->record.held.bytes = content_number(self, content);
        error->has_bytes = true;
    } else if (hpa_equals(part, "/xwhat/leakedblocks")) {
        error->record.held.blocks = content_number(self, content);
        error->has_blocks = true;
    } else if (hpa_equals(part, "/stack")) {
        error->has_stack = true;
    } else if (error->is_leak && !error->has_stack && hpa_take(&part, "/stack/frame")) {
        read_frame_part(self, part, content);
    }
}

/* Valgrind 3.26 and later write these. A figure may be followed by its change: "2,000 (+1,000)". */
static void read_summary_part(memcheck_reader *self, hpa_text part, hpa_text content)
{
    hpa_text figure = content;
    hpa_take_field(&content, " ", &figure);
    if (hpa_ends(part, "/bytes"))
        self->figures.bytes = content_number(self, figure);
    else if (hpa_ends(part, "/blocks"))
        self->figures.blocks = content_number(self, figure);
    else if (hpa_equals(part, "memory_in_use_at_exit"))
        hpa_search_in_use(&self->search, self->figures);
    for (hpa_leak_kind row = 0; row < HPA_COUNT(KINDS); row++)
        if (hpa_equals(part, KINDS[row].row))
            hpa_search_summary(&self->search, row, self->figures);
}

/* Valgrind's own options tell which loss records it lists. A later one overrides an earlier. */
static void read_option(memcheck_reader *self, hpa_text option)
{
    if (hpa_take(&option, "--show-leak-kinds=")) {
        self->shown_kinds = 0;
        for (hpa_leak_kind kind = 0; kind < HPA_LEAK_KINDS; kind++)
            if (hpa_equals(option, "all") || hpa_find(option, KINDS[kind].option))
                self->shown_kinds |= HPA_BIT(kind);
    } else if (hpa_equals(option, "--show-reachable=yes")) {
        self->shown_kinds = HPA_ALL_LEAK_KINDS;
    } else if (hpa_equals(option, "--show-reachable=no")) {
        self->shown_kinds &= ~HPA_BIT(HPA_STILL_REACHABLE);
    } else if (hpa_equals(option, "--show-possibly-lost=yes")) {
        self->shown_kinds |= HPA_BIT(HPA_POSSIBLY_LOST);
    } else if (hpa_equals(option, "--show-possibly-lost=no")) {
        self->shown_kinds &= ~HPA_BIT(HPA_POSSIBLY_LOST);
    } else if (hpa_take(&option, "--xtree-leak=")) {
        self->writes_xtree = hpa_equals(option, "yes");
    }
}

static void read_element(void *context, hpa_text path, hpa_text content)
{
    memcheck_reader *self = context;
    hpa_reader *reader = self->reader;
    if (hpa_equals(path, "/error") || hpa_starts(path, "/error/")) {
        read_error_part(self, hpa_after(path, strlen("/error")), content);
    } else if (hpa_take(&path, "/heap_summary/") || hpa_take(&path, "/leak_summary/")) {
        read_summary_part(self, path, content);
    } else if (hpa_equals(path, "/protocolversion")) {
        if (content_number(self, content) < OLDEST_PROTOCOL)
            hpa_malformed(reader, "XML protocol %.*s is too old; Valgrind 3.5 and later write %d",
                          HPA_QUOTE(content), OLDEST_PROTOCOL);
    } else if (hpa_equals(path, "/protocoltool")) {
        if (!hpa_equals(content, "memcheck"))
            hpa_malformed(reader, "this XML is from Valgrind's %.*s; only Memcheck's lists memory",
                          HPA_QUOTE(content));
    } else if (hpa_equals(path, "/pid")) {
        reader->profile->coverage.pid = content_number(self, content);
    } else if (hpa_equals(path, "/ppid")) {
        reader->profile->coverage.parent_pid = content_number(self, content);
    } else if (hpa_starts(path, "/args/argv/")) {
        if (self->command.count)
            hpa_append_string(reader->pool, &self->command, " ");
        hpa_append(reader->pool, &self->command, content);
    } else if (hpa_equals(path, "/args/vargv/arg")) {
        read_option(self, content);
    } else if (hpa_equals(path, "/fatal_signal/signo")) {
        hpa_note_fatal_signal(reader, reader->profile->coverage.pid, content);
    } else if (hpa_equals(path, "/status/state")) {
        self->is_running = !hpa_equals(content, "FINISHED");
        self->search.is_over = true;
    }
}

static void read_memcheck(hpa_reader *reader)
{
    memcheck_reader self = {
        .reader = reader, .shown_kinds = HPA_BIT(HPA_DEFINITELY_LOST) | HPA_BIT(HPA_POSSIBLY_LOST)};
    bool is_closed = hpa_read_valgrind_xml(reader, read_element, &self);
    uint64_t leaks = self.search.leaks.list.count;
    if (!is_closed && !leaks)
        hpa_malformed(reader,
                      "the file is cut off before any loss record: the program was killed, or it "
                      "called exec, as a wrapper script does; follow that with "
                      "--trace-children=yes --xml-file=NAME.%%p");
    if (!is_closed)
        hpa_report_cut(reader, leaks, "loss record");
    else if (self.is_running)
        hpa_reader_omit(reader, HPA_CUT_OFF,
                        "Memcheck stopped before its leak search at the program's exit, as it does "
                        "under --exit-on-first-error=yes");
    /* A reachable record shows that all kinds were asked for, if the options do not. */
    if (self.search.listed[HPA_STILL_REACHABLE].blocks
        && !(self.shown_kinds & HPA_BIT(HPA_STILL_REACHABLE)))
        self.shown_kinds = HPA_ALL_LEAK_KINDS;
    hpa_charge_search(reader, &self.search, self.writes_xtree ? 0 : self.shown_kinds, 0);
    reader->profile->properties[HPA_PROPERTY_COMMAND] =
        hpa_profile_string(reader->profile, hpa_buffer_text(&self.command));
}

const hpa_readable hpa_memcheck_readable = {
    .name = "memcheck",
    .title = "Memcheck",
    .detect = detect,
    .read = read_memcheck,
    .shows = HPA_SHOWS_HEAP | HPA_BIT(HPA_SHOWS_UNWINDING),
    .sources = {{"Memcheck", HPA_END_METRICS}},
    .traits = {.run_with = "memcheck",
               .deeper_stacks_advice = "record deeper stacks with Valgrind's --num-callers"}};
