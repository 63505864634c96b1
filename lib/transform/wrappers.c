/*
 * All the evidence that a function is an allocator wrapper is weighed here, as points. A function
 * with 4 points is folded. With 3 it stays a site, and the finding "possible-wrapper" offers
 * --alloc-fn.
 *
 *     +4  an allocator's name: zmalloc, sqlite3MemMalloc, av_realloc, Arena::Allocate
 *     +3  a name like one: json_malloc, ngx_alloc, alloc_buffer
 *     +3  a name that only says that a buffer grows: stack_extend, strbuf_grow
 *     +2  a name about memory, with no kind of object: pool_get, luaC_newobj
 *     +1  another name that says "alloc": tuple_alloc
 *     -1  a method, or a name with a type in it: State::GetNode, list_resize
 *     -2  a constructor or a test: luaH_new, make_node, alloc_node
 *     +3  a name with points that begins like a wrapper's: TclpRealloc beside TclpAlloc
 *     +1  a file that is named for memory: lmem.c, arena.h
 *
 * weigh_class and weigh_shape add the points for its class, callers, lines and sizes. A function
 * whose name has points is also folded if a wrapper calls it, because a tail call drops that
 * wrapper from some stacks.
 *
 * A wrapper must sit directly on folded frames, or on up to four helpers if its name `has_helpers`.
 * Massif counts no blocks, so its sizes are judged by the common divisor of the stacks' bytes.
 * Folded stacks have no lines, so there the shape alone gives only the finding.
 */
#include "transform/wrappers.h"

#include "model/managed.h"
#include "transform/call_shape.h"
#include "transform/name_words.h"

enum { POINTS_TO_FOLD = 4, POINTS_TO_SUGGEST = 3, POINTS_FOR_A_RELATIVE = 3 };

static const struct {
    int points;
    bool has_helpers; /* the name is enough to believe that what it calls works for it */
    const char *reason;
} NAME_EVIDENCE[HPA_NAME_MEANINGS] = {
    [HPA_NAMES_AN_ALLOCATOR] = {4, true, "its name is an allocator's"},
    [HPA_NAMES_A_LIKELY_ALLOCATOR] = {3, true, "its name is like an allocator's"},
    [HPA_NAMES_A_POSSIBLE_ALLOCATOR] = {1, false, "its name says that it allocates"},
    [HPA_NAMES_A_GROWING_BUFFER] = {3, false, "its name only says that a buffer grows"},
    [HPA_NAMES_MEMORY] = {2, true, "its name speaks of memory and of no kind of object"},
    [HPA_NAMES_A_METHOD] = {-1, false, NULL},
    [HPA_NAMES_A_CONSTRUCTOR] = {-2, false, NULL},
};

typedef struct {
    hpa_pool *pool; /* for the reasons; NULL where only the points are wanted */
    int points;
    hpa_strings reasons;
} scale;

HPA_PRINTF(3) static void weigh(scale *self, int points, const char *reason, ...)
{
    self->points += points;
    if (!self->pool)
        return;
    va_list arguments;
    va_start(arguments, reason);
    const char *text = hpa_format_list(self->pool, reason, arguments);
    va_end(arguments);
    HPA_PUSH(self->pool, self->reasons, text);
}

/* A wrapper allocates from a line or two, for many callers, in whatever size they ask for. */
static void weigh_shape(scale *self, const hpa_call_shape *shape, int name_points)
{
    unsigned lines = shape->line_count ? shape->line_count : shape->callee_count,
             callers = hpa_count_callers(shape);
    hpa_size_spread sizes = hpa_size_spread_of(shape);
    if (lines >= HPA_MANY_LINES)
        self->points -= 2;
    if (callers == 1 && !shape->has_caller_besides_main)
        self->points -= 1;
    if (sizes == HPA_SIZES_OF_ONE_OBJECT && name_points < POINTS_TO_FOLD)
        self->points -= 2;
    /* A function that fills a container, such as a string or a vector, is probably no wrapper. */
    if (shape->uses_library && name_points < POINTS_TO_SUGGEST)
        self->points -= 2;
    if (callers < 2 || (lines > 2 && name_points < POINTS_TO_SUGGEST))
        return;
    if (shape->line_count && lines <= 2)
        weigh(self, 0, "it allocates from %s", lines == 1 ? "one line" : "two lines");
    weigh(self, (int)callers / 2, "it has %u%s callers", callers,
          callers == HPA_MANY_CALLERS || shape->unlisted_callers ? " or more" : "");
    if (sizes == HPA_SIZES_VARIED && shape->line_count)
        weigh(self, 1, "its sizes vary");
    if (sizes == HPA_SIZES_OF_CHUNKS && name_points > 0)
        weigh(self, 1, "it takes large blocks of one size, as a pool does");
}

/* A folded wrapper that vouches for another function. */
typedef struct {
    const hpa_call_shape *wrapper; /* NULL if there is none */
    bool is_caller;                /* otherwise their names begin alike */
} relative;

typedef struct {
    const hpa_folding *folding;
    const hpa_word_reader *words;
    hpa_call_shapes shapes;
    relative *relatives; /* by shape */
} judge;

static const hpa_frame *frame_of(const judge *self, const hpa_call_shape *shape)
{
    return &self->folding->profile->frames.items[shape->frame];
}

static const char *bare_name_of(const judge *self, const hpa_call_shape *shape)
{
    const char *name = hpa_frame_names(self->folding->traits, frame_of(self, shape)).bare;
    return name ? name : "";
}

static hpa_name_meaning meaning_of(const judge *self, const hpa_frame *frame)
{
    hpa_traits *traits = self->folding->traits;
    if (!hpa_is_nameless(traits, frame))
        return hpa_meaning_of_name(self->words, hpa_frame_names(traits, frame).bare, frame->file);
    /* Without a name, a function is taken to be about what its file is about. */
    return !frame->file                      ? HPA_NAMES_NOTHING
           : hpa_is_memory_file(frame->file) ? HPA_NAMES_A_POSSIBLE_ALLOCATOR
                                             : HPA_NAMES_A_METHOD;
}

/* Every method of an allocator works for it, so the class makes up what the name lacks. Valgrind
 * prints an inlined constructor as the bare name of its class. */
static int weigh_class(const judge *self, const hpa_call_shape *shape, int name_points, scale *sum)
{
    hpa_names names = hpa_frame_names(self->folding->traits, frame_of(self, shape));
    bool is_cxx =
        hpa_classifier_of(self->folding->traits)->inferred_languages & HPA_BIT(HPA_LANGUAGE_CXX);
    if (name_points >= POINTS_TO_FOLD || !names.bare || shape->uses_library
        || !hpa_is_of_allocator_class(names.bare, is_cxx && hpa_same(names.clean, names.bare)))
        return 0;
    weigh(sum, POINTS_TO_FOLD - name_points, "its class is an allocator");
    return POINTS_TO_FOLD - name_points;
}

/* Returns whether the function is folded anyway in the stacks that have its relative's frame. */
static bool weigh_relative(const judge *self, const hpa_call_shape *shape, scale *sum)
{
    relative own = self->relatives[shape - self->shapes.items];
    if (own.wrapper && own.is_caller)
        weigh(sum, HPA_MAX(POINTS_TO_FOLD - sum->points, 0), "the wrapper %s allocates through it",
              bare_name_of(self, own.wrapper));
    else if (own.wrapper)
        weigh(sum, POINTS_FOR_A_RELATIVE, "its name begins like that of the wrapper %s",
              bare_name_of(self, own.wrapper));
    return own.is_caller;
}

/* The verdict, provided that a plain wrapper turns out to sit directly on folded frames. */
static hpa_wrapper_verdict weigh_function(const judge *self, const hpa_call_shape *shape,
                                          scale *sum)
{
    const hpa_frame *frame = frame_of(self, shape);
    if (hpa_is_managed(frame) || !hpa_count_callers(shape)
        || (self->folding->flags[shape->frame] & HPA_IS_MAIN))
        return HPA_NO_WRAPPER;
    hpa_name_meaning name = meaning_of(self, frame);
    if (NAME_EVIDENCE[name].reason && !hpa_is_nameless(self->folding->traits, frame))
        weigh(sum, NAME_EVIDENCE[name].points, "%s", NAME_EVIDENCE[name].reason);
    else
        sum->points += NAME_EVIDENCE[name].points;
    int name_points = NAME_EVIDENCE[name].points;
    name_points += weigh_class(self, shape, name_points, sum);
    weigh_shape(sum, shape, name_points);
    bool is_helper = weigh_relative(self, shape, sum);
    if (sum->points >= POINTS_TO_SUGGEST - 1 && hpa_is_memory_file(frame->file))
        weigh(sum, 1, "its file, %s, is named for memory", hpa_base_name(frame->file));
    if (sum->points < POINTS_TO_FOLD)
        return sum->points < POINTS_TO_SUGGEST ? HPA_NO_WRAPPER : HPA_POSSIBLE_WRAPPER;
    bool has_few_helpers = shape->callee_count < HPA_MANY_CALLEES || name == HPA_NAMES_AN_ALLOCATOR;
    return (NAME_EVIDENCE[name].has_helpers || is_helper) && has_few_helpers
               ? HPA_WRAPPER_WITH_HELPERS
               : HPA_WRAPPER;
}

static bool sits_on_folded(const hpa_call_shape *shape, const bool *is_folded)
{
    for (size_t i = 0; i < shape->callee_count; i++)
        if (!is_folded[shape->callees[i]])
            return false;
    return shape->callee_count < HPA_MANY_CALLEES;
}

/* Follows the chains outward: each round folds the wrappers that sit on those of the last. */
static bool *fold_chains(hpa_pool *pool, const hpa_call_shapes *shapes, const hpa_ranking *verdicts)
{
    enum { MOST_ROUNDS = 16 };
    bool *is_folded = HPA_NEW(pool, bool, shapes->count), has_changed = true;
    for (int round = 0; has_changed && round < MOST_ROUNDS; round++) {
        has_changed = false;
        HPA_EACH (verdict, *verdicts) {
            bool folds = verdict->value == HPA_WRAPPER_WITH_HELPERS
                         || (verdict->value == HPA_WRAPPER
                             && sits_on_folded(&shapes->items[verdict->id], is_folded));
            has_changed = has_changed || folds != is_folded[verdict->id];
            is_folded[verdict->id] = folds;
        }
    }
    return is_folded;
}

static bool may_have_relative(const judge *self, const bool *is_folded, uint32_t index)
{
    return !is_folded[index] && !self->relatives[index].wrapper
           && NAME_EVIDENCE[meaning_of(self, frame_of(self, &self->shapes.items[index]))].points
                  > 0;
}

/* Allocators come in layers and families. A function whose name speaks of memory is one of them if
 * a wrapper calls it, or has the same words before "alloc". The first case matters because a tail
 * call drops the wrapper's frame from some stacks. Returns whether any function got a relative. */
static bool find_relatives(hpa_pool *pool, const judge *self, const bool *is_folded)
{
    const hpa_call_shape *shapes = self->shapes.items;
    hpa_interner beginnings = {0};
    hpa_ids wrapper_of_beginning = {0};
    bool has_found = false;
    for (uint32_t index = 0; index < self->shapes.count; index++) {
        if (!is_folded[index] || !*bare_name_of(self, &shapes[index]))
            continue;
        hpa_text beginning = hpa_words_before_alloc(bare_name_of(self, &shapes[index]));
        if (beginning.length
            && hpa_intern(pool, &beginnings, beginning) == wrapper_of_beginning.count)
            HPA_PUSH(pool, wrapper_of_beginning, index);
        for (size_t i = 0; i < shapes[index].callee_count; i++) {
            if (!may_have_relative(self, is_folded, shapes[index].callees[i]))
                continue;
            self->relatives[shapes[index].callees[i]] = (relative){&shapes[index], true};
            has_found = true;
        }
    }
    for (uint32_t index = 0; wrapper_of_beginning.count && index < self->shapes.count; index++) {
        uint32_t id = hpa_interner_find(&beginnings,
                                        hpa_words_before_alloc(bare_name_of(self, &shapes[index])));
        if (id == HPA_NONE || !may_have_relative(self, is_folded, index))
            continue;
        self->relatives[index] = (relative){&shapes[wrapper_of_beginning.items[id]], false};
        has_found = true;
    }
    return has_found;
}

static void keep_verdict(hpa_wrappers *wrappers, const judge *self, const hpa_call_shape *shape,
                         hpa_wrapper_verdict verdict)
{
    hpa_pool *pool = wrappers->pool;
    scale sum = {.pool = pool};
    weigh_function(self, shape, &sum);
    const char *name = hpa_shown_name(pool, self->folding->traits, frame_of(self, shape));
    hpa_map_put(pool, &wrappers->index_of_function, shape->key, (uint32_t)wrappers->all.count);
    HPA_PUSH(pool, wrappers->all, (hpa_wrapper){shape->key, name, verdict, sum.reasons});
}

hpa_wrappers *hpa_wrappers_new(hpa_pool *pool)
{
    hpa_wrappers *wrappers = HPA_NEW(pool, hpa_wrappers, 1);
    wrappers->pool = pool;
    return wrappers;
}

void hpa_add_wrappers(hpa_wrappers *wrappers, const hpa_wrappers *others)
{
    hpa_pool *pool = wrappers->pool;
    HPA_EACH (other, others->all) {
        uint32_t index = hpa_map_get(&wrappers->index_of_function, other->key);
        if (index != HPA_NONE && other->verdict <= wrappers->all.items[index].verdict)
            continue;
        hpa_wrapper copy = {.key = other->key,
                            .name = hpa_copy(pool, hpa_text_of(other->name)),
                            .verdict = other->verdict};
        HPA_EACH (reason, other->reasons)
            HPA_PUSH(pool, copy.reasons, hpa_copy(pool, hpa_text_of(*reason)));
        HPA_RESERVE(pool, wrappers->all, wrappers->all.count + 1);
        if (index == HPA_NONE) {
            index = hpa_map_put(pool, &wrappers->index_of_function, other->key,
                                (uint32_t)wrappers->all.count);
            wrappers->all.count++;
        }
        wrappers->all.items[index] = copy;
    }
}

hpa_wrappers *hpa_copy_wrappers(hpa_pool *pool, const hpa_wrappers *wrappers)
{
    hpa_wrappers *copy = hpa_wrappers_new(pool);
    hpa_add_wrappers(copy, wrappers);
    return copy;
}

/* Only the functions that have a relative can get another verdict. */
static hpa_ranking weigh_again(hpa_pool *pool, const judge *self, const hpa_ranking *earlier)
{
    hpa_ranking verdicts = {0};
    HPA_EACH (verdict, *earlier)
        if (!self->relatives[verdict->id].wrapper)
            HPA_PUSH(pool, verdicts, *verdict);
    for (uint32_t index = 0; index < self->shapes.count; index++) {
        if (!self->relatives[index].wrapper)
            continue;
        hpa_wrapper_verdict verdict = weigh_function(self, &self->shapes.items[index], &(scale){0});
        if (verdict != HPA_NO_WRAPPER)
            HPA_PUSH(pool, verdicts, (hpa_ranked){verdict, index});
    }
    return verdicts;
}

/* Goes by the order of the frames, in which they and their names lie in memory. */
static hpa_ranking weigh_all(hpa_pool *pool, const judge *self)
{
    size_t frames = self->folding->profile->frames.count;
    uint32_t *index_plus_one = HPA_NEW(pool, uint32_t, frames);
    hpa_wrapper_verdict *of_shape = HPA_NEW(pool, hpa_wrapper_verdict, self->shapes.count);
    for (uint32_t index = 0; index < self->shapes.count; index++)
        index_plus_one[self->shapes.items[index].frame] = index + 1;
    for (const uint32_t *at = index_plus_one; at < index_plus_one + frames; at++)
        if (*at)
            of_shape[*at - 1] = weigh_function(self, &self->shapes.items[*at - 1], &(scale){0});
    hpa_ranking verdicts = {0};
    for (uint32_t index = 0; index < self->shapes.count; index++)
        if (of_shape[index] != HPA_NO_WRAPPER)
            HPA_PUSH(pool, verdicts, (hpa_ranked){of_shape[index], index});
    return verdicts;
}

const hpa_wrappers *hpa_weigh_wrappers(hpa_pool *pool, const hpa_folding *folding)
{
    enum { MOST_LAYERS = 4 };
    hpa_wrappers *wrappers = hpa_wrappers_new(pool);
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_call_shapes shapes = hpa_call_shapes_of(scratch, folding);
    judge self = {folding, hpa_word_reader_new(scratch, folding->traits), shapes,
                  HPA_NEW(scratch, relative, shapes.count)};
    hpa_ranking verdicts = weigh_all(scratch, &self);
    const bool *is_folded = fold_chains(scratch, &shapes, &verdicts);
    for (int layer = 0; layer < MOST_LAYERS && find_relatives(scratch, &self, is_folded); layer++) {
        verdicts = weigh_again(scratch, &self, &verdicts);
        is_folded = fold_chains(scratch, &shapes, &verdicts);
    }
    HPA_EACH (verdict, verdicts) {
        const hpa_call_shape *shape = &shapes.items[verdict->id];
        if (is_folded[verdict->id] || sits_on_folded(shape, is_folded))
            keep_verdict(wrappers, &self, shape, (hpa_wrapper_verdict)verdict->value);
    }
    hpa_pool_free(scratch);
    return wrappers;
}

void hpa_flag_wrappers(const hpa_wrappers *wrappers, const hpa_folding *folding)
{
    for (size_t id = 0; id < folding->profile->frames.count; id++) {
        const hpa_wrapper *wrapper =
            hpa_wrapper_of(wrappers, folding->traits, &folding->profile->frames.items[id]);
        if (wrapper && wrapper->verdict >= HPA_WRAPPER)
            folding->flags[id] |=
                HPA_IS_WRAPPER | (wrapper->verdict > HPA_WRAPPER ? HPA_IS_WRAPPER_WITH_HELPERS : 0);
    }
}

const hpa_wrapper *hpa_wrapper_of(const hpa_wrappers *wrappers, hpa_traits *traits,
                                  const hpa_frame *frame)
{
    if (!wrappers || !wrappers->all.count || frame->kind != HPA_FRAME_CODE)
        return NULL;
    uint32_t index = hpa_map_get(&wrappers->index_of_function, hpa_function_key(traits, frame));
    return index == HPA_NONE ? NULL : &wrappers->all.items[index];
}
