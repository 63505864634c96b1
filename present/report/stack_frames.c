#include "report/stack_frames.h"

#include "base/unicode.h"
#include "measure/callers.h"
#include "transform/folding.h"

enum { LONGEST_SUBJECT = 1024, BYTES_OF_A_FRAME = 12, BYTES_OF_A_FUNCTION = 16 };

static uint32_t hold_text(hpa_held_frames *self, hpa_interner *texts, const char *text)
{
    size_t known = texts->keys.count;
    uint32_t id = hpa_intern(self->page->pool, texts, hpa_text_of(text ? text : ""));
    self->bytes += id == known ? texts->keys.items[id].length + sizeof "\"\"" : 0;
    return id;
}

/* Under other groupings a row of a table is no function, and patterns match in other ways. */
static bool has_subjects(const hpa_selection *selection)
{
    hpa_grouping by = selection->options.by;
    return by == HPA_BY_FUNCTION || by == HPA_BY_LINE || by == HPA_BY_ADDRESS;
}

/* A name that the page would have to change cannot stand in a command. */
static uint32_t hold_subject(hpa_held_frames *self, const char *name)
{
    bool is_usable =
        name && strlen(name) <= LONGEST_SUBJECT && hpa_printable(self->page->pool, name) == name;
    return is_usable ? hold_text(self, &self->subjects, name) : 0;
}

static const hpa_frame *frame_at(const hpa_selection *selection, hpa_frame_id id)
{
    const hpa_profile *profile = selection->profile;
    return id < profile->frames.count ? &profile->frames.items[id] : &selection->frames.items[id];
}

static const char *name_in_patterns(hpa_pool *pool, const hpa_selection *selection,
                                    const hpa_frame *frame)
{
    if (frame->kind != HPA_FRAME_CODE || !has_subjects(selection))
        return NULL;
    if (hpa_is_nameless(selection->traits, frame))
        return hpa_shown_name(pool, selection->traits, frame);
    hpa_names names = hpa_frame_names(selection->traits, frame);
    return selection->options.full_names ? names.clean : names.bare;
}

static uint32_t hold_library(hpa_held_frames *self, const hpa_frame *frame)
{
    const char *file = hpa_base_name(frame->module);
    if (!file || !has_subjects(self->page->input->selection)
        || !hpa_matches_any("*.so|*.so.*|*.dylib|*.dll", file))
        return 0;
    size_t known = self->subjects.keys.count;
    uint32_t subject = hold_subject(self, file);
    if (subject == known)
        HPA_PUSH(self->page->pool, self->libraries, subject);
    return subject;
}

static uint32_t hold_function(hpa_held_frames *self, hpa_symbol_id symbol, const hpa_frame *frame)
{
    const hpa_page *page = self->page;
    const hpa_selection *selection = page->input->selection;
    uint32_t id =
        hpa_map_put(page->pool, &self->function_of_symbol, symbol, (uint32_t)self->functions.count);
    if (id < self->functions.count)
        return id;
    const char *name = name_in_patterns(page->pool, selection, frame),
               *shown = selection->symbols.items[symbol].shown;
    bool is_code = selection->symbols.items[symbol].kind == HPA_SYMBOL_CODE;
    HPA_PUSH(page->pool, self->functions,
             (hpa_held_function){symbol, is_code ? hold_subject(self, name) : 0});
    self->bytes += BYTES_OF_A_FUNCTION + (page->links[symbol] ? strlen(page->links[symbol]) : 0)
                   + (hpa_same(name, shown) ? 0 : strlen(hpa_short_text(page, shown)));
    return id;
}

/* The lines of one file then share one text. */
static const char *without_line(hpa_pool *pool, const char *link, uint32_t line)
{
    const char *digits = hpa_format(pool, "%" PRIu32, line);
    return link && hpa_ends(hpa_text_of(link), digits)
               ? hpa_format(pool, "%.*s ", (int)(strlen(link) - strlen(digits)), link)
               : link;
}

static uint32_t flags_of(const hpa_selection *selection, hpa_frame_id id)
{
    hpa_frame_flags flags =
        id < selection->profile->frames.count ? selection->folding.flags[id] : 0;
    uint32_t kept = flags & HPA_IS_KEPT ? HPA_HELD_KEPT : 0;
    if (selection->options.keep_allocators)
        return kept;
    return kept | (flags & HPA_IS_WRAPPER ? HPA_HELD_WRAPPER : 0)
           | (flags & HPA_IS_WRAPPER_WITH_HELPERS ? HPA_HELD_WRAPPER_WITH_HELPERS : 0)
           | (flags & HPA_IS_NAMELESS ? HPA_HELD_NAMELESS : 0);
}

/* Whether a frame is plumbing can depend on its stack, so it may be held in both ways. */
static uint32_t hold(hpa_held_frames *self, hpa_frame_id id, bool is_plumbing)
{
    const hpa_page *page = self->page;
    const hpa_selection *selection = page->input->selection;
    uint32_t number = hpa_map_get(&self->frame_of_use, hpa_pair(id, is_plumbing));
    if (number != HPA_NONE)
        return number;
    const hpa_frame *frame = frame_at(selection, id);
    hpa_held_frame held = {.function = hold_function(self, selection->symbol_of_frame[id], frame),
                           .line = frame->file ? frame->line : 0,
                           .flags =
                               flags_of(selection, id) | (is_plumbing ? HPA_HELD_PLUMBING : 0)};
    const char *place =
        hpa_frame_place(page->pool, &(hpa_frame){.file = frame->file, .module = frame->module});
    const char *link = hpa_place_link(page->sources, frame->file, frame->line);
    held.place = hold_text(self, &self->texts, hpa_short_text(page, place));
    held.link = hold_text(self, &self->texts, without_line(page->pool, link, frame->line));
    held.library = hold_library(self, frame);
    size_t known = self->frames.keys.count;
    number = hpa_intern(page->pool, &self->frames, HPA_BYTES_OF(&held, 1));
    self->bytes += number == known ? BYTES_OF_A_FRAME : 0;
    return hpa_map_put(page->pool, &self->frame_of_use, hpa_pair(id, is_plumbing), number);
}

uint32_t hpa_hold_frame(hpa_held_frames *self, const hpa_row *row, uint32_t level)
{
    const hpa_selection *selection = self->page->input->selection;
    hpa_symbol_id symbol = hpa_symbol_at(selection, row, level);
    return hold(self, row->frames[level],
                level && selection->symbols.items[symbol].kind == HPA_SYMBOL_CODE
                    && !hpa_is_telling_caller(selection, row, level));
}

uint32_t hpa_hold_pseudo_frame(hpa_held_frames *self, hpa_symbol_kind kind)
{
    return hold(self, hpa_pseudo_frame(self->page->input->selection, kind), false);
}

hpa_held_frames *hpa_held_frames_new(const hpa_page *page)
{
    const hpa_selection *selection = page->input->selection;
    hpa_held_frames *self = HPA_NEW(page->pool, hpa_held_frames, 1);
    self->page = page;
    self->is_shown = HPA_NEW(page->pool, uint8_t, selection->profile->frames.count);
    hold_text(self, &self->texts, NULL);
    hold_text(self, &self->subjects, NULL);
    for (hpa_symbol_kind kind = 0; kind < HPA_SYMBOL_CODE; kind++)
        hpa_hold_pseudo_frame(self, kind);
    bool *is_named = HPA_NEW(page->pool, bool, selection->symbols.count);
    for (hpa_frame_id id = 0; id < selection->profile->frames.count; id++) {
        hpa_symbol_id symbol = selection->symbol_of_frame[id];
        if (symbol == HPA_NONE || is_named[symbol])
            continue;
        is_named[symbol] = true;
        /* Whatever the page links to must be there to be shown, even if its stacks are cut. */
        if (page->links[symbol])
            hold_function(self, symbol, frame_at(selection, id));
        const char *name = name_in_patterns(page->pool, selection, frame_at(selection, id));
        if (name)
            hpa_intern(page->pool, &self->shown_names, hpa_text_of(name));
    }
    return self;
}

static void add_subject(hpa_pool *pool, hpa_ids *subjects, uint32_t subject)
{
    HPA_EACH (known, *subjects)
        if (*known == subject)
            return;
    if (subject)
        HPA_PUSH(pool, *subjects, subject);
}

/* A function that no row shows cannot be chosen in the page, so it needs no subject. */
static uint32_t unseen_subject(hpa_held_frames *self, hpa_frame_id id)
{
    enum { UNKNOWN, SHOWN, NEVER_SHOWN };
    const hpa_selection *selection = self->page->input->selection;
    if (self->is_shown[id] == NEVER_SHOWN)
        return 0;
    const char *name = name_in_patterns(self->page->pool, selection, frame_at(selection, id));
    if (self->is_shown[id] == UNKNOWN)
        self->is_shown[id] =
            name && hpa_interner_find(&self->shown_names, hpa_text_of(name)) != HPA_NONE
                ? SHOWN
                : NEVER_SHOWN;
    return self->is_shown[id] == SHOWN ? hold_subject(self, name) : 0;
}

void hpa_hold_unseen_subjects(hpa_held_frames *self, const hpa_row *row, hpa_ids *subjects)
{
    const hpa_selection *selection = self->page->input->selection;
    subjects->count = 0;
    if (row->record == HPA_NONE)
        return;
    const hpa_record *record = &selection->profile->records.items[row->record];
    const char *last_module = NULL;
    /* The row's frames are among the record's, in the same order. */
    for (uint32_t level = 0, shown = 0; level < record->depth; level++) {
        hpa_frame_id id = record->frames[level];
        if (level >= row->folded && shown < row->depth && row->frames[shown] == id) {
            shown++;
            continue;
        }
        const hpa_frame *frame = frame_at(selection, id);
        add_subject(self->page->pool, subjects, unseen_subject(self, id));
        if (frame->module != last_module)
            add_subject(self->page->pool, subjects, hold_library(self, frame));
        last_module = frame->module;
    }
}

bool hpa_folds_nameless(const hpa_selection *selection, const hpa_row *row)
{
    if (row->record == HPA_NONE)
        return false;
    const hpa_record *record = &selection->profile->records.items[row->record];
    for (uint32_t level = 0; level < HPA_MIN(row->folded, record->depth); level++)
        if ((flags_of(selection, record->frames[level]) & HPA_HELD_NAMELESS)
            && !hpa_is_plumbing(selection->traits, record, level))
            return true;
    return false;
}
