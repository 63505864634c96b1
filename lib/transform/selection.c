#include "transform/selection.h"

#include "base/option_name.h"
#include "model/labels.h"
#include "model/prefetch.h"
#include "transform/frame_pattern.h"
#include "transform/knowledge.h"
#include "transform/label_filter.h"
#include "transform/rules.h"
#include "transform/suppressions.h"
#include "transform/symbols.h"

/* These lie above the flags of folding.h, so that one pass over a stack gathers them all. */
enum {
    FOCUSED = HPA_FIRST_FREE_FLAG,
    IGNORED = FOCUSED << 1,
    SUPPRESSED = FOCUSED << 2,
    NAMELESS_CODE = FOCUSED << 3,
    FOLDS_DIFFERENTLY = FOCUSED << 4 /* the frame's flags differ from those of the kept folding */
};

typedef struct {
    hpa_selection *selection;
    hpa_frame_knowledge *knowledge;
    const hpa_kept_folding *kept; /* NULL where allocators are kept */
    bool filters_pseudo, focuses_on_pseudo;
    hpa_frame_flags *flags;      /* of each frame of the profile */
    hpa_frame_id *pseudo_stacks; /* one frame long, for each kind of pseudo-symbol */
    hpa_frame_flags pseudo_flags[HPA_SYMBOL_CODE]; /* where a filter names a row such as start-up */
    hpa_map frame_of_group;
    const bool *is_wanted;           /* by set of labels */
    const char *const *label_groups; /* likewise; NULL unless rows are grouped so */
    bool has_whole_stack;
} builder;

static hpa_frame_pattern expression(const hpa_select_options *options, const char *text,
                                    const char *option)
{
    return (hpa_frame_pattern){.text = text,
                               .option = option,
                               .sees_full_names = options->full_names,
                               .sees_files =
                                   options->by == HPA_BY_FILE || options->by == HPA_BY_LINE,
                               .sees_modules = options->by == HPA_BY_MODULE};
}

bool *hpa_matching_frames(hpa_pool *pool, const hpa_selection *selection, const char *pattern,
                          const char *option)
{
    return hpa_frames_matching(pool, selection->traits, selection->profile,
                               expression(&selection->options, pattern, option));
}

/* Returns whether the pattern matches any frame. */
static bool flag_matches(hpa_pool *pool, const hpa_folding *folding, hpa_frame_pattern pattern,
                         hpa_frame_flags flag)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    const bool *matches = hpa_frames_matching(scratch, folding->traits, folding->profile, pattern);
    for (size_t id = 0; matches && id < folding->profile->frames.count; id++)
        folding->flags[id] |= matches[id] ? flag : 0;
    hpa_pool_free(scratch);
    return matches != NULL;
}

void hpa_find_wrappers(hpa_wrappers *wrappers, const hpa_profile *profile,
                       const hpa_select_options *options)
{
    if (options->keep_allocators)
        return;
    hpa_pool *scratch = hpa_pool_new(wrappers->pool);
    hpa_frame_knowledge *knowledge = hpa_knowledge_of(scratch, profile);
    hpa_folding folding = hpa_folding_by_rules(scratch, profile, knowledge);
    HPA_EACH (name, options->alloc_fns)
        flag_matches(scratch, &folding, (hpa_frame_pattern){.text = *name, .is_wildcard = true},
                     HPA_IS_NAMED_ALLOCATOR);
    hpa_add_wrappers(wrappers, hpa_kept_folding_for(scratch, knowledge, &folding)->wrappers);
    hpa_pool_free(scratch);
}

/* Returns whether a filter is the name of a row that is no function. */
static bool flag_pseudo(builder *self, const char *pattern, hpa_frame_flags flag)
{
    for (hpa_symbol_kind kind = HPA_SYMBOL_THRESHOLD; kind < HPA_SYMBOL_CODE; kind++) {
        if (!(flag & (FOCUSED | IGNORED))
            || !hpa_same(pattern, self->selection->symbols.items[kind].name))
            continue;
        self->pseudo_flags[kind] |= flag;
        self->filters_pseudo = true;
        self->focuses_on_pseudo = self->focuses_on_pseudo || flag == FOCUSED;
        return true;
    }
    return false;
}

static void flag_option(builder *self, const char *option, const hpa_strings *patterns,
                        hpa_frame_flags flag)
{
    hpa_selection *selection = self->selection;
    hpa_pool *pool = selection->pool;
    HPA_EACH (text, *patterns) {
        hpa_frame_pattern pattern =
            expression(&selection->options, *text, hpa_option_name(pool, option));
        pattern.is_wildcard = flag & (HPA_IS_NAMED_ALLOCATOR | HPA_IS_KEPT);
        if (flag_pseudo(self, *text, flag)
            || flag_matches(pool, &selection->folding, pattern, flag))
            continue;
        const char *nearest = hpa_nearest_names(pool, selection->traits, *text);
        const char *message = hpa_format(pool, "%s '%s' matches no function%s%s", pattern.option,
                                         *text, nearest ? "; " : "", nearest ? nearest : "");
        HPA_PUSH(pool, selection->unmatched, (hpa_unmatched_pattern){option, *text, message});
    }
}

static void flag_wrappers(builder *self)
{
    hpa_selection *selection = self->selection;
    self->kept = hpa_kept_folding_for(selection->pool, self->knowledge, &selection->folding);
    if (selection->options.wrappers) {
        selection->wrappers = selection->options.wrappers;
        hpa_flag_wrappers(selection->wrappers, &selection->folding);
        return;
    }
    selection->wrappers = self->kept->wrappers;
    for (size_t id = 0; id < selection->profile->frames.count; id++)
        self->flags[id] |= self->kept->flags[id];
}

static void flag_frames(builder *self)
{
    hpa_selection *selection = self->selection;
    const hpa_select_options *options = &selection->options;
    self->flags = selection->folding.flags;
    flag_option(self, "focus", &options->focus, FOCUSED);
    flag_option(self, "ignore", &options->ignore, IGNORED);
    flag_option(self, "hide", &options->hide, HPA_IS_HIDDEN);
    flag_option(self, "alloc-fn", &options->alloc_fns, HPA_IS_NAMED_ALLOCATOR);
    flag_option(self, "keep-fn", &options->keep_fns, HPA_IS_KEPT);
    if (!options->keep_allocators)
        flag_wrappers(self);
    const bool *suppressed = hpa_suppressed_frames(selection->pool, selection->profile,
                                                   selection->traits, &options->suppressions);
    for (size_t id = 0; id < selection->profile->frames.count; id++) {
        self->flags[id] |= suppressed[id] ? SUPPRESSED : 0;
        /* A frame without a name still has a file, a module or an address to be grouped by. */
        if (options->by != HPA_BY_FUNCTION && options->by != HPA_BY_LINE)
            self->flags[id] &= (hpa_frame_flags)~HPA_IS_NAMELESS;
        if ((self->flags[id] & HPA_IS_NAMELESS)
            && !(hpa_classifier_of(selection->traits)->frames[id].flags & HPA_TAG_LIBRARY))
            self->flags[id] |= NAMELESS_CODE;
        if (self->kept && (self->flags[id] & (HPA_FIRST_FREE_FLAG - 1)) != self->kept->flags[id])
            self->flags[id] |= FOLDS_DIFFERENTLY;
    }
}

static void flag_labels(builder *self)
{
    hpa_selection *selection = self->selection;
    const hpa_select_options *options = &selection->options;
    hpa_pool *pool = selection->pool;
    self->is_wanted = hpa_labels_meeting(pool, selection->profile, &options->where);
    HPA_EACH (condition, options->where) {
        const char *message = hpa_unmatched_condition(pool, selection->profile, *condition);
        if (message)
            HPA_PUSH(pool, selection->unmatched,
                     (hpa_unmatched_pattern){"where", *condition, message});
    }
    if (options->by == HPA_BY_THREAD || options->by == HPA_BY_LABEL)
        self->label_groups =
            hpa_label_groups(pool, selection->profile,
                             options->by == HPA_BY_THREAD ? HPA_LABEL_THREAD : options->label_key);
}

static void become_pseudo(const builder *self, hpa_row *row, hpa_symbol_kind kind)
{
    row->frames = &self->pseudo_stacks[kind];
    row->depth = 1;
    row->is_cut = false;
}

/* The frames up to main, or up to a thread's function. */
static uint32_t count_own_frames(const builder *self, const hpa_record *stack, uint32_t site)
{
    uint32_t end = site + 1;
    while (end < stack->depth && !(self->flags[stack->frames[end]] & HPA_IS_RUNTIME))
        end++;
    for (uint32_t level = end; level > site; level--)
        if (self->flags[stack->frames[level - 1]] & HPA_IS_CRATE_MAIN)
            return level;
    for (uint32_t level = end; level > site; level--)
        if (self->flags[stack->frames[level - 1]] & HPA_IS_MAIN)
            return level;
    if (end == stack->depth)
        return end;
    while (end > site + 1 && hpa_is_plumbing(self->selection->traits, stack, end - 1))
        end--;
    return end;
}

/* Valgrind gives the source file of a frame that has one, and the module only otherwise. The
 * system's libraries seldom come with their source files. */
static bool is_own_library_code(const builder *self, const hpa_frame *frame)
{
    if (hpa_is_in_runtime_library(self->selection->traits, frame))
        return false;
    return frame->module && frame->module[0] == '/'
               ? !hpa_matches_any(HPA_SYSTEM_LIBRARY_PATHS, frame->module)
               : frame->function && frame->file;
}

/* The constructors of the program's own libraries are sites like any other. */
static bool has_own_library_code(const builder *self, const hpa_record *stack, uint32_t site)
{
    bool has_own = false;
    for (uint32_t level = site; level < stack->depth; level++) {
        const hpa_frame *frame = &self->selection->frames.items[stack->frames[level]];
        if (self->flags[stack->frames[level]] & (HPA_IS_LOADER | HPA_IS_IN_LOADER_MODULE))
            return has_own && !hpa_matches_any(HPA_LOADER_START_NAMES, frame->function);
        has_own = has_own || is_own_library_code(self, frame);
    }
    return false;
}

static bool is_start_up(const builder *self, const hpa_record *stack, hpa_frame_flags flags)
{
    if (flags & (HPA_IS_MAIN | HPA_IS_RUNTIME))
        return false;
    /* Under --pages-as-heap, what was mapped before the first instruction has no real frame. */
    const hpa_frame *first = &self->selection->frames.items[stack->frames[0]];
    if (stack->depth == 1 && first->kind == HPA_FRAME_CODE && !first->function
        && (!first->address || first->address == UINT64_MAX))
        return hpa_same(self->selection->profile->properties[HPA_PROPERTY_UNIT], HPA_UNIT_MAPPED);
    return (flags & HPA_IS_LOADER)
           || (self->flags[stack->frames[stack->depth - 1]] & HPA_IS_IN_LOADER_MODULE);
}

/* Drops hidden frames; by file or module, also those in the same place as their callee. */
static void drop_frames(const builder *self, hpa_row *row)
{
    const hpa_selection *selection = self->selection;
    bool by_place = selection->options.by == HPA_BY_FILE || selection->options.by == HPA_BY_MODULE;
    hpa_frame_id *kept = HPA_NEW(selection->pool, hpa_frame_id, row->depth);
    uint32_t count = 0;
    for (const hpa_frame_id *frame = row->frames; frame < row->frames + row->depth; frame++) {
        const hpa_frame *own = &selection->frames.items[*frame],
                        *callee = count ? &selection->frames.items[kept[count - 1]] : NULL;
        bool repeats = by_place && callee && own->kind == callee->kind
                       && hpa_place_of(selection, own) == hpa_place_of(selection, callee);
        if (!(self->flags[*frame] & HPA_IS_HIDDEN) && !repeats)
            kept[count++] = *frame;
    }
    row->frames = kept;
    row->depth = count;
    if (!count)
        become_pseudo(self, row, HPA_SYMBOL_HIDDEN);
}

static void become_group(builder *self, hpa_row *row, const char *name)
{
    hpa_selection *selection = self->selection;
    hpa_frame_id *frame = HPA_NEW(selection->pool, hpa_frame_id, 1);
    *frame = hpa_map_put(selection->pool, &self->frame_of_group, (uintptr_t)name,
                         (uint32_t)selection->frames.count);
    if (*frame == selection->frames.count)
        HPA_PUSH(selection->pool, selection->frames,
                 (hpa_frame){.function = name ? name : "(no type)"});
    row->frames = frame;
    row->depth = 1;
}

static void shape_stack(builder *self, hpa_row *row, const hpa_record *stack, hpa_frame_flags flags)
{
    const hpa_selection *selection = self->selection;
    const hpa_select_options *options = &selection->options;
    if (options->keep_allocators)
        row->folded = hpa_count_named_allocators(&selection->folding, stack, flags);
    else if (flags & FOLDS_DIFFERENTLY)
        row->folded = hpa_count_folded(&selection->folding, stack, flags);
    else
        row->folded = hpa_kept_depth(self->kept, row->record, &selection->folding, stack, flags);
    bool is_whole = flags & HPA_ENTRY_POINTS;
    if (!options->keep_allocators && is_start_up(self, stack, flags)
        && !has_own_library_code(self, stack, row->folded)) {
        become_pseudo(self, row, HPA_SYMBOL_STARTUP);
        return;
    }
    if (row->folded == stack->depth
        || (row->folded && (self->flags[stack->frames[row->folded]] & HPA_IS_RUNTIME))) {
        become_pseudo(self, row, flags & HPA_IS_HIDDEN ? HPA_SYMBOL_HIDDEN : HPA_SYMBOL_ALLOCATORS);
        return;
    }
    uint32_t end = options->keep_allocators || !is_whole
                       ? stack->depth
                       : count_own_frames(self, stack, row->folded);
    row->frames = stack->frames + row->folded;
    row->depth = end - row->folded;
    row->is_cut = !is_whole && hpa_may_be_cut(selection->profile, stack)
                  && selection->frames.items[row->frames[0]].kind == HPA_FRAME_CODE;
    if ((flags & HPA_IS_HIDDEN) || options->by == HPA_BY_FILE || options->by == HPA_BY_MODULE)
        drop_frames(self, row);
}

/* In a merged profile, the outermost frame names the input. Shape the stack without that frame,
 * and then put it back. */
static void shape_rooted_stack(builder *self, hpa_row *row, const hpa_record *stack,
                               hpa_frame_flags flags)
{
    hpa_frame_id root = stack->frames[stack->depth - 1];
    if (stack->depth > 1)
        shape_stack(self, row, &(hpa_record){.frames = stack->frames, .depth = stack->depth - 1},
                    flags);
    else
        become_pseudo(self, row, HPA_SYMBOL_NO_STACK);
    if (self->flags[root] & HPA_IS_HIDDEN)
        return;
    hpa_frame_id *frames = HPA_NEW(self->selection->pool, hpa_frame_id, row->depth + 1);
    memcpy(frames, row->frames, row->depth * sizeof *frames);
    frames[row->depth++] = root;
    row->frames = frames;
    row->is_cut = false;
}

static hpa_frame_flags pseudo_flags_of(const builder *self, const hpa_row *row)
{
    if (self->selection->frames.items[row->frames[0]].kind == HPA_FRAME_THRESHOLD)
        return self->pseudo_flags[HPA_SYMBOL_THRESHOLD];
    hpa_frame_id kind = row->frames[0] - self->pseudo_stacks[0]; /* wraps around for real frames */
    return kind < HPA_SYMBOL_CODE ? self->pseudo_flags[kind] : 0;
}

static void add_row(builder *self, hpa_stack_id record)
{
    hpa_selection *selection = self->selection;
    const hpa_record *stack = &selection->profile->records.items[record];
    hpa_frame_flags flags = 0;
    for (uint32_t level = 0; level < stack->depth; level++)
        flags |= self->flags[stack->frames[level]];
    selection->row_of_record[record] = HPA_NONE;
    if ((flags & IGNORED) || !self->is_wanted[stack->labels])
        return;
    self->has_whole_stack = self->has_whole_stack || (flags & HPA_ENTRY_POINTS);
    if (selection->options.focus.count && !(flags & FOCUSED) && !self->focuses_on_pseudo)
        return;

    hpa_row row = {.record = record,
                   .is_suppressed = flags & SUPPRESSED,
                   .has_nameless_code = flags & NAMELESS_CODE};
    if (selection->options.by == HPA_BY_TYPE)
        become_group(self, &row, stack->type);
    else if (self->label_groups)
        become_group(self, &row, self->label_groups[stack->labels]);
    else if (!stack->depth)
        become_pseudo(self, &row, HPA_SYMBOL_NO_STACK);
    else if (selection->frames.items[stack->frames[stack->depth - 1]].kind == HPA_FRAME_INPUT)
        shape_rooted_stack(self, &row, stack, flags);
    else
        shape_stack(self, &row, stack, flags);
    flags |= self->filters_pseudo ? pseudo_flags_of(self, &row) : 0;
    if ((flags & IGNORED) || (selection->options.focus.count && !(flags & FOCUSED)))
        return;
    selection->row_of_record[record] = (uint32_t)selection->rows.count;
    HPA_PUSH(selection->pool, selection->rows, row);
}

static void cut_stacks(builder *self)
{
    hpa_selection *selection = self->selection;
    HPA_EACH (row, selection->rows) {
        /* If no stack reaches an entry point, assume that the program has none that we know, and
         * not that every stack was cut. */
        bool ends_in_threshold =
            selection->frames.items[row->frames[row->depth - 1]].kind == HPA_FRAME_THRESHOLD;
        row->is_cut = row->is_cut && (self->has_whole_stack || ends_in_threshold);
        if (!selection->options.depth || row->depth <= selection->options.depth)
            continue;
        row->depth = selection->options.depth;
        row->is_cut = true;
    }
}

static void sum_totals(builder *self)
{
    hpa_selection *selection = self->selection;
    const hpa_profile *profile = selection->profile;
    HPA_EACH_COLUMN (metric, profile) {
        if (!hpa_metric_of(profile, metric)->adds_up)
            continue;
        uint64_t sum = 0, set_aside = 0;
        HPA_EACH (row, selection->rows)
            *(hpa_is_set_aside(row, metric) ? &set_aside : &sum) +=
                profile->columns[metric][row->record];
        selection->unattributed[metric] =
            selection->is_filtered ? 0 : profile->totals[metric] - sum - set_aside;
        selection->totals[metric] = sum + selection->unattributed[metric];
        if (metric == HPA_END_BYTES)
            selection->suppressed_bytes = set_aside;
        if (metric == HPA_END_BLOCKS)
            selection->suppressed_blocks = set_aside;
    }
    if (selection->is_filtered)
        return;
    hpa_row remainder = {.record = HPA_NONE};
    become_pseudo(self, &remainder, HPA_SYMBOL_UNATTRIBUTED);
    HPA_PUSH(selection->pool, selection->rows, remainder);
}

static void require_types(hpa_pool *pool, const hpa_profile *profile)
{
    HPA_EACH (record, profile->records)
        if (record->type)
            return;
    hpa_fail(pool, HPA_UNSUPPORTED,
             "this %s profile records no types; %s type needs a TraceMalloc dump in the block "
             "form, or a report of Memcheck or LeakSanitizer",
             profile->properties[HPA_PROPERTY_PROFILER], hpa_option_name(pool, "by"));
}

hpa_selection *hpa_select(hpa_pool *pool, const hpa_profile *profile,
                          const hpa_select_options *options)
{
    if (options->by == HPA_BY_TYPE)
        require_types(pool, profile);
    hpa_frame_knowledge *knowledge = hpa_knowledge_of(pool, profile);
    hpa_selection *selection = HPA_NEW(pool, hpa_selection, 1);
    *selection = (hpa_selection){.pool = pool,
                                 .profile = profile,
                                 .options = *options,
                                 .folding = hpa_folding_by_rules(pool, profile, knowledge),
                                 .is_filtered = hpa_has_filters(options),
                                 .row_of_record = HPA_NEW(pool, uint32_t, profile->records.count)};
    selection->traits = selection->folding.traits;
    HPA_RESERVE(pool, selection->frames, profile->frames.count + HPA_SYMBOL_CODE);
    HPA_EACH (frame, profile->frames)
        selection->frames.items[selection->frames.count++] = *frame;
    hpa_add_pseudo_frames(selection);

    builder self = {.selection = selection,
                    .knowledge = knowledge,
                    .pseudo_stacks = HPA_NEW(pool, hpa_frame_id, HPA_SYMBOL_CODE)};
    for (hpa_symbol_kind kind = 0; kind < HPA_SYMBOL_CODE; kind++)
        self.pseudo_stacks[kind] = hpa_pseudo_frame(selection, kind);
    flag_frames(&self);
    flag_labels(&self);
    HPA_RESERVE(pool, selection->rows, profile->records.count + 1);
    for (hpa_stack_id record = 0; record < profile->records.count; record++) {
        HPA_PREFETCH_STACK(profile->records, record);
        add_row(&self, record);
    }
    cut_stacks(&self);
    sum_totals(&self);
    hpa_assign_symbols(selection);
    return selection;
}

bool hpa_selection_knows(const hpa_selection *selection, hpa_metric metric)
{
    const hpa_profile *profile = selection->profile;
    if (!hpa_has(profile, metric) || !hpa_metric_of(profile, metric)->adds_up)
        return false;
    if (!selection->is_filtered || metric == HPA_SPACETIME || !profile->totals[metric])
        return true;
    for (size_t record = 0; record < profile->records.count; record++)
        if (profile->columns[metric][record])
            return true;
    return false;
}
