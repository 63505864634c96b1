#include "analysis/matching.h"

#include "analysis/renames.h"
#include "transform/short_name.h"

/* Each is tried on what the ones before left unmatched. */
typedef enum {
    BY_IDENTITY,
    BY_BARE_NAME_AND_FILE,
    BY_BARE_NAME,
    BY_LAST_COMPONENT_AND_FILE,
    BY_ALLOCATING_LINE,
    MATCHING_STEPS
} matching_step;

typedef struct {
    hpa_pool *pool;
    hpa_matching *matching;
    const hpa_selection *selections[HPA_SIDES];
    uint32_t *allocating_lines[HPA_SIDES]; /* by symbol; 0 if it allocates nothing itself */
    bool both_have_nameless;               /* inlined frames that Valgrind knows by line alone */
    uint32_t *joined_to;
} matcher;

static const hpa_symbol *symbol_of(const matcher *self, int side, hpa_symbol_id id)
{
    return &self->selections[side]->symbols.items[id];
}

/* Whatever moves with a rebuild is left out, so several symbols of one side may share a key. */
static const char *stable_identity(const matcher *self, hpa_grouping by, const hpa_symbol *symbol)
{
    const char *file = symbol->file ? hpa_base_name(symbol->file) : "";
    if (symbol->kind != HPA_SYMBOL_CODE || by == HPA_BY_TYPE || by == HPA_BY_ADDRESS)
        return symbol->name;
    if (by == HPA_BY_FILE || by == HPA_BY_MODULE)
        return symbol->bare;
    if (by == HPA_BY_LINE)
        return hpa_format(self->pool, "%s %s:%" PRIu32, symbol->name, file, symbol->line);
    if (symbol->is_unnamed)
        return hpa_format(self->pool, "??? %s",
                          symbol->module ? hpa_base_name(symbol->module) : file);
    return symbol->line && self->both_have_nameless ? hpa_format(self->pool, "(inlined) %s", file)
                                                    : symbol->key;
}

/* Compilers number closures, and each profiler spells them in its own way. */
static const char *last_component(const hpa_symbol *symbol)
{
    const char *last = hpa_last_component(symbol->bare);
    return hpa_matches_any("{closure*|{{closure}}|closure$*", last) ? "{closure}" : last;
}

static const char *key_of(const matcher *self, int side, hpa_symbol_id id, matching_step step)
{
    const hpa_symbol *symbol = symbol_of(self, side, id);
    hpa_grouping by = self->selections[side]->options.by;
    if (step == BY_IDENTITY)
        return id == HPA_SYMBOL_ROOT ? "" : stable_identity(self, by, symbol);
    if (by != HPA_BY_FUNCTION || symbol->kind != HPA_SYMBOL_CODE || symbol->is_unnamed)
        return NULL;
    if (step == BY_BARE_NAME)
        return symbol->bare;
    const char *file = hpa_base_name(symbol->file);
    uint32_t line = self->allocating_lines[side][id];
    if (!file)
        return NULL;
    if (step == BY_ALLOCATING_LINE)
        return line ? hpa_format(self->pool, "%s:%" PRIu32, file, line) : NULL;
    return hpa_format(self->pool, "%s %s",
                      step == BY_BARE_NAME_AND_FILE ? symbol->bare : last_component(symbol), file);
}

static bool is_unqualified(const hpa_symbol *symbol)
{
    return hpa_last_component(symbol->bare) == symbol->bare;
}

static bool is_nameless(const hpa_symbol *symbol)
{
    return symbol->line
           || (is_unqualified(symbol) && hpa_same(last_component(symbol), "{closure}"));
}

/* Two qualified names are two functions, however they end; so are one name's in two files. */
static bool may_be_one(const hpa_symbol *old, const hpa_symbol *newer, matching_step step)
{
    if (step == BY_ALLOCATING_LINE)
        return is_nameless(old) || is_nameless(newer);
    if (step == BY_LAST_COMPONENT_AND_FILE)
        return is_unqualified(old) || is_unqualified(newer);
    return step != BY_BARE_NAME || !is_unqualified(old) || !old->file || !newer->file;
}

/* Joins two functions that are each on one side only, and alone there in having their key. */
static void join_unmatched(const matcher *self, matching_step step)
{
    typedef struct {
        uint32_t count[HPA_SIDES], function[HPA_SIDES];
    } candidates;
    hpa_match *functions = self->matching->functions.items;
    HPA_VEC(candidates) by_key = {0};
    hpa_interner keys = {0};
    for (uint32_t id = 0; id < self->matching->functions.count; id++) {
        const hpa_symbol_id *symbols = functions[id].symbols;
        if (!hpa_is_on_one_side(&functions[id]))
            continue;
        int side = symbols[HPA_OLD] == HPA_NONE ? HPA_NEWER : HPA_OLD;
        const char *key = key_of(self, side, symbols[side], step);
        if (!key)
            continue;
        uint32_t index = hpa_intern(self->pool, &keys, hpa_text_of(key));
        if (index >= by_key.count)
            HPA_PUSH(self->pool, by_key, (candidates){0});
        by_key.items[index].count[side]++;
        by_key.items[index].function[side] = id;
    }
    HPA_EACH (pair, by_key) {
        if (pair->count[HPA_OLD] != 1 || pair->count[HPA_NEWER] != 1)
            continue;
        hpa_symbol_id *old = functions[pair->function[HPA_OLD]].symbols,
                      *newer = functions[pair->function[HPA_NEWER]].symbols;
        if (!may_be_one(symbol_of(self, HPA_OLD, old[HPA_OLD]),
                        symbol_of(self, HPA_NEWER, newer[HPA_NEWER]), step))
            continue;
        old[HPA_NEWER] = newer[HPA_NEWER];
        newer[HPA_NEWER] = HPA_NONE;
        self->joined_to[pair->function[HPA_NEWER]] = pair->function[HPA_OLD];
    }
}

static void survey_side(matcher *self, int side)
{
    const hpa_selection *selection = self->selections[side];
    self->allocating_lines[side] = HPA_NEW(self->pool, uint32_t, selection->symbols.count);
    HPA_EACH (row, selection->rows)
        self->allocating_lines[side][hpa_symbol_at(selection, row, 0)] =
            selection->frames.items[row->frames[0]].line;
    bool has_nameless = false;
    HPA_EACH (symbol, selection->symbols)
        has_nameless = has_nameless || symbol->line;
    self->both_have_nameless = self->both_have_nameless && has_nameless;
}

hpa_matching hpa_match_functions(hpa_pool *pool, const hpa_selection *old,
                                 const hpa_selection *newer)
{
    hpa_matching matching = {0};
    matcher self = {.pool = hpa_pool_new(pool),
                    .matching = &matching,
                    .selections = {old, newer},
                    .both_have_nameless = true};
    survey_side(&self, HPA_OLD);
    survey_side(&self, HPA_NEWER);
    hpa_interner identities = {0};
    for (int side = 0; side < HPA_SIDES; side++) {
        matching.function_of_symbol[side] =
            HPA_NEW(pool, uint32_t, self.selections[side]->symbols.count);
        for (hpa_symbol_id symbol = 0; symbol < self.selections[side]->symbols.count; symbol++) {
            uint32_t id = matching.function_of_symbol[side][symbol] = hpa_intern(
                self.pool, &identities, hpa_text_of(key_of(&self, side, symbol, BY_IDENTITY)));
            if (id >= matching.functions.count)
                HPA_PUSH(pool, matching.functions, (hpa_match){.symbols = {HPA_NONE, HPA_NONE}});
            if (matching.functions.items[id].symbols[side] == HPA_NONE)
                matching.functions.items[id].symbols[side] = symbol;
        }
    }
    self.joined_to = HPA_NEW(self.pool, uint32_t, matching.functions.count);
    for (uint32_t id = 0; id < matching.functions.count; id++)
        self.joined_to[id] = id;
    for (matching_step step = BY_IDENTITY + 1; step < MATCHING_STEPS; step++)
        join_unmatched(&self, step);
    for (size_t symbol = 0; symbol < self.selections[HPA_NEWER]->symbols.count; symbol++)
        matching.function_of_symbol[HPA_NEWER][symbol] =
            self.joined_to[matching.function_of_symbol[HPA_NEWER][symbol]];
    hpa_match_renames(pool, self.selections, &matching);
    hpa_pool_free(self.pool);
    return matching;
}

hpa_matching hpa_matching_of(hpa_matchings *known, const hpa_selection *old,
                             const hpa_selection *newer)
{
    const hpa_selection *pair[] = {old, newer};
    hpa_text key = {(const char *)pair, sizeof pair};
    uint32_t index = hpa_interner_find(&known->keys, key);
    if (index != HPA_NONE)
        return known->pairs.items[index];
    hpa_matching matching = hpa_match_functions(known->pool, old, newer);
    HPA_PUSH(known->pool, known->pairs, matching);
    hpa_intern(known->pool, &known->keys, key);
    return matching;
}

hpa_symbol_id *hpa_symbols_in(hpa_pool *pool, hpa_matchings *known, const hpa_selection *reference,
                              const hpa_selection *selection)
{
    hpa_symbol_id *symbols = HPA_NEW(pool, hpa_symbol_id, selection->symbols.count);
    hpa_matching matching = hpa_matching_of(known, selection, reference);
    for (hpa_symbol_id id = 0; id < selection->symbols.count; id++)
        symbols[id] =
            matching.functions.items[matching.function_of_symbol[HPA_OLD][id]].symbols[HPA_NEWER];
    return symbols;
}
