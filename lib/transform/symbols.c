#include "transform/symbols.h"

#include "model/frame_label.h"
#include "model/managed.h"
#include "transform/rules.h"
#include "transform/short_name.h"

static const struct {
    const char *kind, *name;
} PSEUDO_SYMBOLS[] = {
    [HPA_SYMBOL_ROOT] = {"root", "(root)"},
    [HPA_SYMBOL_CALLERS_UNKNOWN] = {"callers-unknown", "(callers unknown)"},
    [HPA_SYMBOL_UNATTRIBUTED] = {"unattributed", "(not attributed to a stack)"},
    [HPA_SYMBOL_THRESHOLD] = {"threshold", "(below the profiler's threshold)"},
    [HPA_SYMBOL_ALLOCATORS] = {"allocators", "(allocators, caller not recorded)"},
    [HPA_SYMBOL_NO_STACK] = {"no-stack", "(no stack recorded)"},
    [HPA_SYMBOL_HIDDEN] = {"hidden", "(all frames hidden)"},
    [HPA_SYMBOL_STARTUP] = {"start-up", "(library start-up)"},
    [HPA_SYMBOL_CODE] = {NULL, NULL},
    [HPA_SYMBOL_REMAINDER] = {"unattributed", NULL},
};

const char *hpa_symbol_kind_name(hpa_symbol_kind kind)
{
    return PSEUDO_SYMBOLS[kind].kind;
}

const char *hpa_frame_place(hpa_pool *pool, const hpa_frame *frame)
{
    if (!frame->file)
        return hpa_base_name(frame->module);
    const char *file = hpa_short_file(pool, frame->file);
    return frame->line ? hpa_format(pool, "%s:%" PRIu32, file, frame->line) : file;
}

void hpa_add_pseudo_frames(hpa_selection *selection)
{
    for (hpa_symbol_kind kind = 0; kind < HPA_SYMBOL_CODE; kind++) {
        const char *name = PSEUDO_SYMBOLS[kind].name;
        HPA_PUSH(selection->pool, selection->frames,
                 (hpa_frame){.function = name,
                             .kind = kind == HPA_SYMBOL_THRESHOLD ? HPA_FRAME_THRESHOLD
                                                                  : HPA_FRAME_REMAINDER});
        HPA_PUSH(
            selection->pool, selection->symbols,
            (hpa_symbol){.name = name, .bare = name, .shown = name, .key = name, .kind = kind});
    }
}

const char *hpa_place_of(const hpa_selection *selection, const hpa_frame *frame)
{
    if (frame->kind != HPA_FRAME_CODE)
        return frame->function;
    /* Valgrind names a frame's file or its module, never both. */
    if (selection->options.by == HPA_BY_FILE)
        return frame->file ? frame->file : frame->module;
    return frame->module;
}

static hpa_symbol place_symbol(const hpa_selection *selection, const hpa_frame *frame)
{
    const char *place = hpa_place_of(selection, frame);
    bool by_file = selection->options.by == HPA_BY_FILE;
    const char *name = place ? place : by_file ? "(unknown file)" : "(module not recorded)";
    return (hpa_symbol){.name = name,
                        .bare = hpa_base_name(name),
                        .key = name,
                        .file = by_file ? frame->file : NULL,
                        .module = place == frame->module ? place : NULL,
                        .kind = HPA_SYMBOL_CODE};
}

static hpa_symbol named_symbol(const hpa_frame *frame, hpa_names names)
{
    return (hpa_symbol){.name = names.clean,
                        .bare = names.bare,
                        .key = names.clean,
                        .file = frame->file,
                        .module = frame->module,
                        .kind = HPA_SYMBOL_CODE};
}

static hpa_symbol function_symbol(const hpa_selection *selection, const hpa_frame *frame)
{
    hpa_pool *pool = selection->pool;
    hpa_names names = hpa_frame_names(selection->traits, frame);
    hpa_symbol symbol = named_symbol(frame, names);
    const char *file = frame->file ? hpa_base_name(frame->file) : "";
    if (!names.clean || hpa_same(names.bare, "UNKNOWN")) {
        symbol.name = symbol.bare = hpa_shown_name(pool, selection->traits, frame);
        symbol.key = hpa_format(pool, "%s %s", symbol.name, frame->module ? frame->module : file);
        symbol.is_unnamed = true;
    } else if (hpa_is_managed(frame)) {
        symbol.line = hpa_same(names.clean, HPA_ANONYMOUS) ? frame->line : 0;
        /* A name of Java has its class and its package, and needs no file. */
        if (frame->file && frame->language != HPA_LANGUAGE_JAVA)
            symbol.key = hpa_format(pool, symbol.line ? "%s (%s:%" PRIu32 ")" : "%s (%s)",
                                    names.clean, hpa_file_with_folder(frame->file), symbol.line);
    } else if (hpa_same(names.bare, "UnknownInlinedFun")) {
        symbol.line = frame->line;
        symbol.name = symbol.bare = symbol.key = hpa_shown_name(pool, selection->traits, frame);
    } else if (frame->file && hpa_last_component(names.bare) == names.bare
               && !hpa_matches_any(HPA_MAIN_NAMES, names.bare)
               && (!hpa_ends(hpa_text_of(names.clean), ")")
                   || hpa_same(names.clean, "operator()"))) {
        /* "insert" or "{closure#0}" stands for many functions. */
        symbol.key = hpa_format(pool, "%s %s", names.clean, file);
    }
    if (frame->homonym)
        symbol.key = hpa_format(pool, "%s #%" PRIu32, symbol.key, frame->homonym + 1);
    return symbol;
}

static hpa_symbol line_symbol(const hpa_selection *selection, const hpa_frame *frame)
{
    hpa_symbol symbol = function_symbol(selection, frame);
    if (symbol.line || !frame->file)
        return symbol;
    const char *place = hpa_frame_place(selection->pool, frame);
    symbol.line = frame->line;
    symbol.bare = hpa_format(selection->pool, "%s (%s)", symbol.bare, place);
    symbol.key =
        hpa_format(selection->pool, "%s %s:%" PRIu32, symbol.key, frame->file, frame->line);
    return symbol;
}

static hpa_symbol address_symbol(const hpa_selection *selection, const hpa_frame *frame,
                                 hpa_frame_id id)
{
    hpa_pool *pool = selection->pool;
    hpa_symbol symbol = function_symbol(selection, frame);
    symbol.line = frame->line;
    if (!frame->label && frame->function && (frame->has_offset || !frame->address)
        && !frame->file) {
        const char *offset = !frame->offset ? "" : hpa_format(pool, "+%" PRIu64, frame->offset);
        if (frame->module)
            offset = hpa_format(pool, "[%s +0x%" PRIX64 "]", frame->module, frame->offset);
        symbol.name = hpa_format(pool, "%s%s", frame->function, offset);
        symbol.bare =
            hpa_format(pool, "%s%s", hpa_frame_names(selection->traits, frame).bare, offset);
    } else {
        hpa_frame plain = *frame;
        plain.label = NULL;
        plain.function = frame->function ? hpa_frame_names(selection->traits, frame).bare : NULL;
        plain.file = hpa_base_name(frame->file);
        plain.module = hpa_base_name(frame->module);
        symbol.name = hpa_frame_label(pool, frame);
        symbol.bare = plain.function || plain.module ? hpa_frame_label(pool, &plain) : symbol.name;
    }
    /* DHAT's viewer tells frames apart by their place in the table, even where they read alike. */
    symbol.key = hpa_format(pool, "%s #%" PRIu32, symbol.name, id);
    return symbol;
}

static hpa_symbol symbol_for(const hpa_selection *selection, hpa_frame_id id)
{
    const hpa_frame *frame = &selection->frames.items[id];
    if (frame->kind != HPA_FRAME_CODE || hpa_replaces_stacks(selection->options.by)) {
        const char *name =
            frame->function ? frame->function : hpa_frame_label(selection->pool, frame);
        hpa_symbol_kind kind = frame->kind == HPA_FRAME_REMAINDER   ? HPA_SYMBOL_REMAINDER
                               : frame->kind == HPA_FRAME_THRESHOLD ? HPA_SYMBOL_THRESHOLD
                                                                    : HPA_SYMBOL_CODE;
        return (hpa_symbol){.name = name, .bare = name, .key = name, .kind = kind};
    }
    switch (selection->options.by) {
    case HPA_BY_FUNCTION:
        return function_symbol(selection, frame);
    case HPA_BY_LINE:
        return line_symbol(selection, frame);
    case HPA_BY_ADDRESS:
        return address_symbol(selection, frame, id);
    default:
        return place_symbol(selection, frame);
    }
}

/* The steps by which a name is made longer, until it differs from the others. */
enum { SHOW_ARGUMENTS, SHOW_TEMPLATES, SHOW_PLACE, SHOW_KEY, SHOWING_STEPS };

static const char *longer_name(const hpa_selection *selection, const hpa_symbol *symbol, int step)
{
    hpa_grouping by = selection->options.by;
    if (by != HPA_BY_FUNCTION && by != HPA_BY_LINE)
        return symbol->name;
    if (step == SHOW_KEY)
        return symbol->key;
    const char *place = hpa_frame_place(
        selection->pool,
        &(hpa_frame){.file = symbol->file, .module = symbol->module, .line = symbol->line});
    const char *name =
        selection->options.full_names || symbol->bare == symbol->name
            ? symbol->name
            : hpa_short_name(selection->pool, symbol->name,
                             step == SHOW_ARGUMENTS ? HPA_WITH_ARGUMENTS : HPA_WITH_TEMPLATES);
    return place && (step == SHOW_PLACE || by == HPA_BY_LINE)
               ? hpa_format(selection->pool, "%s (%s)", name, place)
               : name;
}

/* The symbol that a function got last. */
typedef struct {
    const char *file;
    hpa_symbol_id symbol_plus_one;
} named_function;

typedef struct {
    hpa_selection *selection;
    const hpa_classifier *classifier;
    hpa_pool *scratch;
    hpa_digest_map symbol_of_key;
    HPA_VEC(hpa_digest) shown_digests; /* by symbol */
    named_function *named;             /* by function of the classifier */
} namer;

/* The number that `key` already has in the map, or else `fresh`, which it then gets. */
static uint32_t number_of(hpa_pool *pool, hpa_digest_map *map, hpa_digest key, size_t fresh)
{
    uint32_t found = hpa_digest_map_get(map, key);
    if (found != HPA_NONE)
        return found;
    hpa_digest_map_add(pool, map, key, (uint32_t)fresh);
    return (uint32_t)fresh;
}

/* The frame's name if that alone identifies its symbol, as "Cache::insert(int)" does; else NULL. */
static const hpa_name_class *identifying_name(const hpa_selection *selection, hpa_frame_id id)
{
    const hpa_frame *frame = &selection->frames.items[id];
    if (selection->options.by != HPA_BY_FUNCTION || frame->kind != HPA_FRAME_CODE
        || !frame->function || frame->homonym)
        return NULL;
    const hpa_classifier *classifier = hpa_classifier_of(selection->traits);
    const hpa_name_class *name = &classifier->functions.items[classifier->frames[id].function];
    return name->is_qualified ? name : NULL;
}

static hpa_symbol_id intern_symbol(namer *self, hpa_frame_id id)
{
    hpa_selection *selection = self->selection;
    const hpa_frame *frame = &selection->frames.items[id];
    if (frame->kind == HPA_FRAME_THRESHOLD && selection->options.by != HPA_BY_ADDRESS)
        return HPA_SYMBOL_THRESHOLD;
    const hpa_name_class *name = identifying_name(selection, id);
    hpa_symbol symbol = name ? named_symbol(frame, name->names) : symbol_for(selection, id);
    hpa_symbol_id found =
        number_of(self->scratch, &self->symbol_of_key,
                  name ? name->clean_digest : hpa_digest_of(hpa_text_of(symbol.key)),
                  selection->symbols.count);
    if (found < selection->symbols.count)
        return found;
    symbol.shown = selection->options.full_names ? longer_name(selection, &symbol, SHOW_ARGUMENTS)
                                                 : symbol.bare;
    HPA_PUSH(selection->pool, selection->symbols, symbol);
    HPA_PUSH(self->scratch, self->shown_digests,
             name && !selection->options.full_names ? name->bare_digest
                                                    : hpa_digest_of(hpa_text_of(symbol.shown)));
    return found;
}

/* A function has many frames, and those in one file have one symbol. */
static hpa_symbol_id symbol_of_frame(namer *self, hpa_frame_id id)
{
    const hpa_selection *selection = self->selection;
    const hpa_frame *frame = &selection->frames.items[id];
    const hpa_frame_class *classes = self->classifier->frames;
    if (selection->options.by != HPA_BY_FUNCTION || id >= selection->profile->frames.count
        || frame->kind != HPA_FRAME_CODE || hpa_is_managed(frame) || frame->homonym
        || !frame->function || (classes[id].flags & HPA_IS_NAMELESS))
        return intern_symbol(self, id);
    named_function *known = &self->named[classes[id].function];
    if (!known->symbol_plus_one || known->file != frame->file)
        *known = (named_function){frame->file, intern_symbol(self, id) + 1};
    return known->symbol_plus_one - 1;
}

/* Where two symbols would look alike, both get back as much of their names as it takes. */
static void choose_shown_names(namer *self)
{
    hpa_selection *selection = self->selection;
    hpa_pool *scratch = self->scratch;
    hpa_digest *digests = self->shown_digests.items;
    hpa_ids unsettled = {0};
    for (hpa_symbol_id id = HPA_SYMBOL_CODE; id < selection->symbols.count; id++)
        HPA_PUSH(scratch, unsettled, id);
    for (int step = 0; step < SHOWING_STEPS && unsettled.count; step++) {
        hpa_digest_map names = {0};
        uint32_t *uses = HPA_NEW(scratch, uint32_t, unsettled.count),
                 *name_of = HPA_NEW(scratch, uint32_t, unsettled.count);
        for (size_t i = 0; i < unsettled.count; i++)
            uses[name_of[i] = number_of(scratch, &names, digests[unsettled.items[i]], i)]++;
        size_t kept = 0;
        for (size_t i = 0; i < unsettled.count; i++) {
            hpa_symbol *symbol = &selection->symbols.items[unsettled.items[i]];
            if (uses[name_of[i]] == 1)
                continue;
            symbol->shown = longer_name(selection, symbol, step);
            digests[unsettled.items[i]] = hpa_digest_of(hpa_text_of(symbol->shown));
            unsettled.items[kept++] = unsettled.items[i];
        }
        unsettled.count = kept;
    }
}

/* Each frame once, in the order in which the rows have them. Whether a frame is new is as good as
 * random, so the loop has no branch on it. */
static hpa_ids frames_in_rows(hpa_pool *pool, const hpa_selection *selection)
{
    bool *is_listed = HPA_NEW(pool, bool, selection->frames.count);
    hpa_frame_id *list = HPA_NEW(pool, hpa_frame_id, selection->frames.count + 1);
    size_t count = 0;
    HPA_EACH (row, selection->rows)
        for (const hpa_frame_id *at = row->frames, *end = at + row->depth; at < end; at++) {
            hpa_frame_id frame = list[count] = *at;
            count += !is_listed[frame];
            is_listed[frame] = true;
        }
    return (hpa_ids){list, count, 0};
}

/* Frames come in no order. So a later one is fetched now, and so is the name of a sooner one. */
static inline __attribute__((always_inline)) void fetch_ahead(const namer *self,
                                                              const hpa_ids *frames, size_t index)
{
    enum { NAMES_AHEAD = 8, FRAMES_AHEAD = 16 };
    const hpa_selection *selection = self->selection;
    if (index + FRAMES_AHEAD >= frames->count)
        return;
    hpa_frame_id later = frames->items[index + FRAMES_AHEAD],
                 sooner = frames->items[index + NAMES_AHEAD];
    if (HPA_MAX(later, sooner) >= selection->profile->frames.count)
        return;
    __builtin_prefetch(&selection->frames.items[later]);
    __builtin_prefetch(&selection->frames.items[later].kind);
    __builtin_prefetch(&self->classifier->frames[later]);
    uint32_t function = self->classifier->frames[sooner].function;
    if (function == HPA_NONE)
        return;
    __builtin_prefetch(&self->classifier->functions.items[function]);
    __builtin_prefetch(&self->classifier->functions.items[function].bare_digest.high);
    __builtin_prefetch(&self->named[function]);
}

void hpa_assign_symbols(hpa_selection *selection)
{
    hpa_symbol_id *symbols = selection->symbol_of_frame =
        HPA_NEW(selection->pool, hpa_symbol_id, selection->frames.count);
    memset(symbols, 0xff, selection->frames.count * sizeof *symbols);
    /* Folded stacks that we wrote have rows such as "(library start-up)" as function names. Enter
     * those names first, so that they are read as these rows and not as functions. */
    namer self = {.selection = selection,
                  .classifier = hpa_classifier_of(selection->traits),
                  .scratch = hpa_pool_new(selection->pool)};
    self.named = HPA_NEW(self.scratch, named_function, self.classifier->functions.count);
    for (hpa_symbol_kind kind = 0; kind < HPA_SYMBOL_CODE; kind++) {
        symbols[hpa_pseudo_frame(selection, kind)] = kind;
        hpa_digest key =
            hpa_digest_of(hpa_text_of(kind == HPA_SYMBOL_ROOT ? "" : PSEUDO_SYMBOLS[kind].name));
        hpa_digest_map_add(self.scratch, &self.symbol_of_key, key, kind);
        HPA_PUSH(self.scratch, self.shown_digests, key);
    }
    hpa_ids frames = frames_in_rows(self.scratch, selection);
    for (size_t i = 0; i < frames.count; i++) {
        fetch_ahead(&self, &frames, i);
        if (symbols[frames.items[i]] == HPA_NONE)
            symbols[frames.items[i]] = symbol_of_frame(&self, frames.items[i]);
    }
    choose_shown_names(&self);
    hpa_pool_free(self.scratch);
}
