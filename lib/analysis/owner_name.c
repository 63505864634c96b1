/*
 * A branch is named by the most telling of the functions that hold nearly all of it. A function is
 * telling if it works for this branch alone, and if a word of its name is common in the branch and
 * rare outside it. Closures and names such as "run" come last. Of equals, the outermost wins.
 */
#include "analysis/owner_name.h"

#include "transform/name_words.h"

#include <math.h>

static const struct {
    double chain_share;   /* a chain goes on while one callee has this share of its head */
    double per_level;     /* a function further down counts this much less */
    double per_repeat;    /* a word counts this much more for each further function that has it */
    double most_repeats;  /* up to this many */
    double shared_word;   /* the score of a word that is used almost only in other branches */
    double without_words; /* the score of a name such as "run", or of a closure */
} SCORE = {.chain_share = 0.88,
           .per_level = 0.85,
           .per_repeat = 0.25,
           .most_repeats = 2,
           .shared_word = 0.4,
           .without_words = 0.1};

/* Words that say how control is passed on or memory is taken, and not what the work is. */
static const char EMPTY_WORDS[] =
    "main|run|runs|start|call|calls|callback*|invoke|apply|dispatch|exec|execute|process|handle|"
    "handler|begin|finish|finali?e|step|loop|next|once|try|impl|internal|inner|helper|wrap|wrapper|"
    "real|func|function|"
    "operator|with|for|and|from|the|get|set|new|ext|std|anonymous|namespace|*alloc|allocate";
static const char CLOSURES[] =
    "*{*|*operator()*|*.func?|*.func??|*.func?.*|*lambda*|<*>|(inlined) *";
enum { SHORTEST_WORD = 3 };

/* For each word, the number of the tree's functions that have it. */
typedef struct {
    size_t in_branch, in_all;
    uint32_t last_function_plus_one;
} word_count;

typedef struct {
    hpa_pool *pool;
    const hpa_owner_tree *tree;
    hpa_interner words;
    HPA_VEC(word_count) counts;
} vocabulary;

/* Returns NULL after the last word of `rest`. */
static word_count *next_word(vocabulary *self, hpa_text *rest)
{
    for (hpa_word word; hpa_take_name_word(rest, &word);) {
        if (word.length < SHORTEST_WORD || hpa_matches_any(EMPTY_WORDS, word.text))
            continue;
        bool is_plural = word.text[word.length - 1] == 's';
        uint32_t id =
            hpa_intern(self->pool, &self->words, (hpa_text){word.text, word.length - is_plural});
        if (id >= self->counts.count)
            HPA_PUSH(self->pool, self->counts, (word_count){0});
        return &self->counts.items[id];
    }
    return NULL;
}

static void count_words(vocabulary *self, uint32_t head)
{
    enum { IN_TREE = 1, IN_BRANCH = 2 };
    const hpa_owner_tree *tree = self->tree;
    bool *is_below = HPA_NEW(self->pool, bool, tree->nodes.count);
    uint8_t *uses = HPA_NEW(self->pool, uint8_t, tree->input.function_count);
    for (uint32_t id = 1; id < tree->nodes.count; id++) {
        const hpa_owner_node *node = &tree->nodes.items[id];
        is_below[id] = id == head || is_below[node->parent];
        uses[node->function] |= is_below[id] ? IN_BRANCH : IN_TREE;
    }
    for (uint32_t function = 0; function < tree->input.function_count; function++) {
        if (!uses[function])
            continue;
        hpa_text rest = hpa_text_of(hpa_owner_symbol(tree, function)->bare);
        for (word_count *count; (count = next_word(self, &rest));) {
            if (count->last_function_plus_one == function + 1)
                continue;
            count->last_function_plus_one = function + 1;
            count->in_all++;
            count->in_branch += (uses[function] & IN_BRANCH) != 0;
        }
    }
}

/* The score of the name's best word. */
static double score_name(vocabulary *self, const char *name)
{
    double best = SCORE.without_words;
    hpa_text rest = hpa_text_of(hpa_matches_any(CLOSURES, name) ? "" : name);
    for (const word_count *count; (count = next_word(self, &rest));) {
        double repeats = fmin((double)count->in_branch - 1, SCORE.most_repeats);
        best = fmax(best, fmax(SCORE.shared_word, hpa_ratio(count->in_branch, count->in_all)
                                                      * (1 + SCORE.per_repeat * repeats)));
    }
    return best;
}

uint32_t hpa_most_telling_node(hpa_pool *pool, const hpa_owner_tree *tree, uint32_t head)
{
    vocabulary words = {.pool = hpa_pool_new(pool), .tree = tree};
    count_words(&words, head);
    uint32_t best = 0;
    double best_score = 0, nearness = 1;
    for (uint32_t node = head;
         node && hpa_node_weight(tree, node) >= SCORE.chain_share * hpa_node_weight(tree, head);
         node = hpa_heaviest_child(tree, node)) {
        uint32_t function = tree->nodes.items[node].function;
        const hpa_symbol *symbol = hpa_owner_symbol(tree, function);
        double weight = hpa_node_weight(tree, node),
               exclusiveness = weight / fmax(weight, tree->functions[function].total),
               name_score = score_name(&words, symbol->bare),
               score = nearness * exclusiveness * exclusiveness * name_score;
        if (!symbol->is_unnamed && score > best_score) {
            best = node;
            best_score = score;
        }
        nearness *= name_score > SCORE.without_words ? SCORE.per_level : 1;
    }
    hpa_pool_free(words.pool);
    return best;
}
