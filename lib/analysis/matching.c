/* Finds the same function in two profiles, which may come from different builds and profilers. */
#include "analysis/diff.h"
#include "transform/short_name.h"

/* Each is tried on what the ones before left unmatched. */
typedef enum {
    BY_IDENTITY,
    BY_BARE_NAME_AND_FILE,
    BY_BARE_NAME,
    BY_LAST_COMPONENT_AND_FILE,
    MATCHING_STEPS
} matching_step;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* Whatever moves with a rebuild is left out, so several symbols of one side may share a key. */
static const char *stable_identity(hpa_pool *pool, const hpa_view *view, const hpa_symbol *symbol)
{
    hpa_grouping by = view->selection.by;
    const char *file = or_empty(hpa_base_name(symbol->file));
    if (symbol->kind != HPA_SYMBOL_CODE || by == HPA_BY_TYPE || by == HPA_BY_ADDRESS)
        return symbol->name;
    if (by == HPA_BY_FILE || by == HPA_BY_MODULE)
        return symbol->bare;
    if (by == HPA_BY_LINE)
        return hpa_format(pool, "%s %s:%" PRIu32, symbol->name, file, symbol->line);
    if (symbol->is_unnamed)
        return hpa_format(pool, "??? %s", symbol->module ? hpa_base_name(symbol->module) : file);
    return symbol->line ? hpa_format(pool, "(inlined) %s", file) : symbol->key;
}

/* Compilers number closures and lambdas, and each profiler spells them in its own way. */
static const char *last_component(const hpa_symbol *symbol)
{
    const char *last = hpa_last_component(symbol->bare);
    return hpa_matches_any("{closure*|{{closure}}|closure$*", last) ? "{closure}" : last;
}

static const char *key_of(hpa_pool *pool, const hpa_view *view, const hpa_symbol *symbol,
                          matching_step step)
{
    if (step == BY_IDENTITY)
        return stable_identity(pool, view, symbol);
    if (view->selection.by != HPA_BY_FUNCTION || symbol->kind != HPA_SYMBOL_CODE
        || symbol->is_unnamed || symbol->line)
        return NULL;
    if (step == BY_BARE_NAME)
        return symbol->bare;
    if (!symbol->file)
        return NULL;
    return hpa_format(pool, "%s %s",
                      step == BY_BARE_NAME_AND_FILE ? symbol->bare : last_component(symbol),
                      hpa_base_name(symbol->file));
}

static const hpa_symbol *symbol_of(const hpa_diff *diff, int side,
                                   const hpa_changed_function *function)
{
    return &diff->measures[side]->view->symbols.items[function->symbols[side]];
}

/* Two qualified names are two functions, however they end; so are one name's in two files. */
static bool may_be_one(const hpa_symbol *old, const hpa_symbol *newer, matching_step step)
{
    bool old_is_plain = hpa_last_component(old->bare) == old->bare,
         newer_is_plain = hpa_last_component(newer->bare) == newer->bare;
    if (step == BY_LAST_COMPONENT_AND_FILE)
        return old_is_plain || newer_is_plain;
    return step != BY_BARE_NAME || !old_is_plain || !old->file || !newer->file;
}

/* Joins two functions that are each on one side only, and alone there in having their key. */
static void join_unmatched(hpa_pool *scratch, hpa_diff *diff, uint32_t *joined_to,
                           matching_step step)
{
    typedef struct {
        uint32_t count[HPA_SIDES], function[HPA_SIDES];
    } candidates;
    HPA_VEC(candidates) by_key = {0};
    hpa_interner keys = {0};
    for (uint32_t id = 0; id < diff->functions.count; id++) {
        const hpa_changed_function *function = &diff->functions.items[id];
        if ((function->symbols[HPA_OLD] == HPA_NONE) == (function->symbols[HPA_NEWER] == HPA_NONE))
            continue;
        int side = function->symbols[HPA_OLD] == HPA_NONE ? HPA_NEWER : HPA_OLD;
        const char *key =
            key_of(scratch, diff->measures[side]->view, symbol_of(diff, side, function), step);
        if (!key)
            continue;
        uint32_t index = hpa_intern(scratch, &keys, hpa_text_of(key));
        if (index >= by_key.count)
            HPA_PUSH(scratch, by_key, (candidates){0});
        by_key.items[index].count[side]++;
        by_key.items[index].function[side] = id;
    }
    HPA_EACH (pair, by_key) {
        if (pair->count[HPA_OLD] != 1 || pair->count[HPA_NEWER] != 1)
            continue;
        hpa_changed_function *old = &diff->functions.items[pair->function[HPA_OLD]],
                             *newer = &diff->functions.items[pair->function[HPA_NEWER]];
        if (!may_be_one(symbol_of(diff, HPA_OLD, old), symbol_of(diff, HPA_NEWER, newer), step))
            continue;
        old->symbols[HPA_NEWER] = newer->symbols[HPA_NEWER];
        newer->symbols[HPA_NEWER] = HPA_NONE;
        joined_to[pair->function[HPA_NEWER]] = pair->function[HPA_OLD];
    }
}

void hpa_match_functions(hpa_diff *diff)
{
    hpa_pool *pool = diff->measures[HPA_NEWER]->view->pool, *scratch = hpa_pool_new(pool);
    hpa_interner identities = {0};
    for (int side = 0; side < HPA_SIDES; side++) {
        const hpa_view *view = diff->measures[side]->view;
        diff->function_of_symbol[side] = HPA_NEW(pool, uint32_t, view->symbols.count);
        for (hpa_symbol_id symbol = 0; symbol < view->symbols.count; symbol++) {
            const char *key =
                symbol == HPA_SYMBOL_ROOT
                    ? ""
                    : key_of(scratch, view, &view->symbols.items[symbol], BY_IDENTITY);
            uint32_t id = diff->function_of_symbol[side][symbol] =
                hpa_intern(scratch, &identities, hpa_text_of(key));
            if (id >= diff->functions.count)
                HPA_PUSH(pool, diff->functions,
                         (hpa_changed_function){.symbols = {HPA_NONE, HPA_NONE}});
            if (diff->functions.items[id].symbols[side] == HPA_NONE)
                diff->functions.items[id].symbols[side] = symbol;
        }
    }
    uint32_t *joined_to = HPA_NEW(scratch, uint32_t, diff->functions.count);
    for (uint32_t id = 0; id < diff->functions.count; id++)
        joined_to[id] = id;
    for (matching_step step = BY_IDENTITY + 1; step < MATCHING_STEPS; step++)
        join_unmatched(scratch, diff, joined_to, step);
    for (size_t symbol = 0; symbol < diff->measures[HPA_NEWER]->view->symbols.count; symbol++)
        diff->function_of_symbol[HPA_NEWER][symbol] =
            joined_to[diff->function_of_symbol[HPA_NEWER][symbol]];
    hpa_pool_free(scratch);
}
