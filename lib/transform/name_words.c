#include "transform/name_words.h"

#include "transform/rules.h"

/* A first word is a project's prefix if this many of the profile's functions start with it. */
enum { FEWEST_WITH_PREFIX = 8, PERCENT_WITH_PREFIX = 5 };
enum { LONGEST_ABBREVIATION = 2 };

typedef enum { FILLER, MANAGER, STORAGE, ARRAY, TYPE, CONSTRUCTING, TESTING, WORD_KINDS } word_kind;

struct hpa_word_reader {
    hpa_interner known_words, first_words;
    hpa_ids kind_of_word, uses_of_first_word;
    size_t functions;
};

/* What the words of one name add up to. A noun is any word that no list has. */
typedef struct {
    bool has[WORD_KINDS];
    bool has_malloc, has_alloc, has_realloc, has_prefix, has_noun_after_alloc;
    unsigned nouns;
    hpa_word first_noun;
} reading;

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

bool hpa_take_name_word(hpa_text *text, hpa_word *taken)
{
    const char *at = text->data, *end = hpa_end(*text);
    while (at < end && !is_lower(*at) && !is_upper(*at))
        at++;
    const char *start = at;
    while (at < end && is_upper(*at) && (at == start || at + 1 == end || !is_lower(at[1])))
        at++;
    for (bool is_acronym = at - start > 1; !is_acronym && at < end && is_lower(*at);)
        at++;
    taken->length = HPA_MIN((size_t)(at - start), HPA_LONGEST_WORD);
    for (size_t i = 0; i < taken->length; i++)
        taken->text[i] = (char)(start[i] | 0x20);
    taken->text[taken->length] = '\0';
    *text = hpa_between(at, end);
    return taken->length > 0;
}

static hpa_text text_of(const hpa_word *whole)
{
    return (hpa_text){whole->text, whole->length};
}

hpa_word_reader *hpa_word_reader_new(hpa_pool *pool, hpa_traits *traits)
{
    static const char *const LISTS[WORD_KINDS] = {
        [FILLER] = HPA_FILLER_WORDS,   [MANAGER] = HPA_MANAGER_WORDS,
        [STORAGE] = HPA_STORAGE_WORDS, [CONSTRUCTING] = HPA_CONSTRUCTING_WORDS,
        [ARRAY] = HPA_ARRAY_WORDS,     [TYPE] = HPA_TYPE_WORDS,
        [TESTING] = HPA_TESTING_WORDS};
    hpa_word_reader *reader = HPA_NEW(pool, hpa_word_reader, 1);
    for (word_kind kind = 0; kind < WORD_KINDS; kind++)
        for (hpa_text rest = hpa_text_of(LISTS[kind]), one; hpa_take_field(&rest, "|", &one);)
            if (hpa_intern(pool, &reader->known_words, one) == reader->kind_of_word.count)
                HPA_PUSH(pool, reader->kind_of_word, kind);
    const hpa_classifier *classifier = hpa_classifier_of(traits);
    reader->functions = classifier->code_functions;
    for (size_t i = 0; i < reader->functions; i++) {
        hpa_text name = hpa_text_of(classifier->functions.items[i].names.bare);
        hpa_word first;
        hpa_take_name_word(&name, &first);
        uint32_t id = hpa_intern(pool, &reader->first_words, text_of(&first));
        if (id == reader->uses_of_first_word.count)
            HPA_PUSH(pool, reader->uses_of_first_word, 0);
        reader->uses_of_first_word.items[id]++;
    }
    return reader;
}

static bool is_prefix(const hpa_word_reader *reader, hpa_text text)
{
    uint32_t id = hpa_interner_find(&reader->first_words, text);
    size_t uses = id == HPA_NONE ? 0 : reader->uses_of_first_word.items[id];
    return uses >= FEWEST_WITH_PREFIX && uses * 100 >= reader->functions * PERCENT_WITH_PREFIX;
}

/* WORD_KINDS if no list has it, or its singular. */
static word_kind kind_of(const hpa_word_reader *reader, hpa_text text)
{
    uint32_t id = hpa_interner_find(&reader->known_words, text);
    if (id == HPA_NONE && hpa_ends(text, "s"))
        id = hpa_interner_find(&reader->known_words, (hpa_text){text.data, text.length - 1});
    return id == HPA_NONE ? WORD_KINDS : (word_kind)reader->kind_of_word.items[id];
}

/* A known word, or two that are run together, as in "newobj" and "getmem". Returns false for a
 * noun. */
static bool read_known_word(const hpa_word_reader *reader, hpa_text text, reading *sum)
{
    enum { SHORTEST_PART = 3 };
    word_kind kind = kind_of(reader, text), head = WORD_KINDS;
    for (size_t cut = SHORTEST_PART; kind == WORD_KINDS && cut + SHORTEST_PART <= text.length;
         cut++) {
        head = kind_of(reader, (hpa_text){text.data, cut});
        if (head != WORD_KINDS && (kind = kind_of(reader, hpa_after(text, cut))) != WORD_KINDS)
            sum->has[head] = true;
    }
    if (kind != WORD_KINDS)
        sum->has[kind] = true;
    return kind != WORD_KINDS && kind != TYPE && head != TYPE;
}

static void read_plain_word(const hpa_word_reader *reader, hpa_text text, reading *sum)
{
    if (!text.length || read_known_word(reader, text, sum))
        return;
    bool follows_alloc = sum->has_alloc || sum->has_malloc;
    if (text.length <= LONGEST_ABBREVIATION || (!follows_alloc && is_prefix(reader, text))) {
        sum->has_prefix = sum->has_prefix || !follows_alloc;
        return;
    }
    if (!sum->nouns++) {
        sum->first_noun.length = text.length;
        memcpy(sum->first_noun.text, text.data, text.length);
        sum->first_noun.text[text.length] = '\0';
    }
    sum->has_noun_after_alloc = sum->has_noun_after_alloc || follows_alloc;
}

/* An allocator's word is often run together with others: "ztrymalloc", "allocset", "pstrdup". */
static void read_word(const hpa_word_reader *reader, const hpa_word *whole, reading *sum)
{
    static const struct {
        const char *word;
        bool is_malloc; /* as opposed to "alloc", which is also said of objects */
    } ALLOCATING[] = {{"memalign", true}, {"strdup", true},      {"strndup", true},
                      {"memdup", true},   {"reallocate", false}, {"allocate", false},
                      {"malloc", true},   {"calloc", true},      {"realloc", false},
                      {"alloc", false}};
    bool may_allocate = (strstr(whole->text, "al") || strstr(whole->text, "dup"))
                        && !hpa_matches_any("dealloc*|prealloc*|allocat*o*|allocated", whole->text);
    for (size_t i = 0; may_allocate && i < HPA_COUNT(ALLOCATING); i++) {
        const char *found = strstr(whole->text, ALLOCATING[i].word);
        if (!found)
            continue;
        hpa_text before = hpa_between(whole->text, found);
        bool is_initialled = before.length && before.length <= LONGEST_ABBREVIATION; /* palloc */
        if (!is_initialled)
            read_plain_word(reader, before, sum);
        *(ALLOCATING[i].is_malloc || is_initialled ? &sum->has_malloc : &sum->has_alloc) = true;
        sum->has_realloc = sum->has_realloc || hpa_starts(hpa_text_of(found), "realloc");
        read_plain_word(reader, hpa_text_of(found + strlen(ALLOCATING[i].word)), sum);
        return;
    }
    read_plain_word(reader, text_of(whole), sum);
}

/* Takes the last component off a name, where "::" or, in Go and Zig, "." separates them. */
static hpa_text take_last_component(hpa_text *name)
{
    const char *at = hpa_end(*name);
    while (at > name->data && at[-1] != ':' && at[-1] != '.')
        at--;
    hpa_text last = hpa_between(at, hpa_end(*name));
    while (at > name->data && (at[-1] == ':' || at[-1] == '.'))
        at--;
    *name = hpa_between(name->data, at);
    return last;
}

/* A class that ends in "Pool" or "Allocator" manages memory, whatever else it is called. */
static void read_class(const hpa_word_reader *reader, hpa_text class, reading *sum)
{
    word_kind last = WORD_KINDS;
    for (hpa_word one; hpa_take_name_word(&class, &one);) {
        read_plain_word(reader, text_of(&one), sum);
        word_kind kind = kind_of(reader, text_of(&one));
        last = kind == FILLER ? last : kind;
    }
    if (last == MANAGER)
        sum->nouns = 0;
}

/* The file's name without directory and extension, in lower case and letters alone. */
static hpa_word stem_of(const char *file)
{
    hpa_word stem = {0};
    for (const char *at = hpa_base_name(file); at && *at && *at != '.'; at++)
        if ((is_lower(*at) || is_upper(*at)) && stem.length < HPA_LONGEST_WORD)
            stem.text[stem.length++] = (char)(*at | 0x20);
    return stem;
}

static hpa_name_meaning meaning_with_alloc(const reading *sum)
{
    if (sum->has_malloc)
        return !sum->nouns       ? HPA_NAMES_AN_ALLOCATOR
               : sum->nouns == 1 ? HPA_NAMES_A_LIKELY_ALLOCATOR
                                 : HPA_NAMES_A_POSSIBLE_ALLOCATOR;
    /* After a project's prefix, "alloc" may make that project's object, but "realloc" does not. */
    bool may_be_object = sum->has_prefix && (!sum->has_realloc || sum->has[TYPE]);
    if (!sum->nouns)
        return sum->has[MANAGER] || !(may_be_object || sum->has[STORAGE] || sum->has[ARRAY])
                   ? HPA_NAMES_AN_ALLOCATOR
                   : HPA_NAMES_A_LIKELY_ALLOCATOR;
    if (sum->has[MANAGER])
        return sum->nouns == 1 && !sum->has_noun_after_alloc ? HPA_NAMES_A_LIKELY_ALLOCATOR
                                                             : HPA_NAMES_A_POSSIBLE_ALLOCATOR;
    if (sum->has_noun_after_alloc)
        return HPA_NAMES_A_CONSTRUCTOR;
    return sum->has[STORAGE] && !sum->has[TYPE] ? HPA_NAMES_MEMORY : HPA_NAMES_A_POSSIBLE_ALLOCATOR;
}

/* Whether a name only says that some buffer or array grows, as a library's container does. A word
 * for what it holds, as in "grow_token_buffer", makes it a site. */
static bool names_growing_buffer(const hpa_word_reader *reader, hpa_text name)
{
    bool grows = false, has_buffer = false, is_first = true;
    for (hpa_word one; hpa_take_name_word(&name, &one); is_first = false) {
        if (hpa_matches_any("grow|extend|expand|enlarge|resize|reserve", one.text))
            grows = true;
        else if (hpa_matches_any("buf|?buf|strbuf|buffer|?buffer|array|vec|vector|stack|queue",
                                 one.text))
            has_buffer = true;
        else if (one.length > LONGEST_ABBREVIATION
                 && !(is_first && is_prefix(reader, text_of(&one))))
            return false;
    }
    return grows && has_buffer;
}

hpa_name_meaning hpa_meaning_of_name(const hpa_word_reader *reader, const char *bare_name,
                                     const char *file)
{
    hpa_text rest = hpa_text_of(bare_name), function = take_last_component(&rest),
             class = take_last_component(&rest);
    if (class.length == function.length && memcmp(class.data, function.data, class.length) == 0)
        return HPA_NAMES_A_CONSTRUCTOR;
    if (!class.length && names_growing_buffer(reader, function))
        return HPA_NAMES_A_GROWING_BUFFER;
    reading sum = {0};
    read_class(reader, class, &sum);
    bool has_class = sum.nouns > 0;
    hpa_word one, last = {0};
    bool says_new = false;
    for (; hpa_take_name_word(&function, &one); last = one) {
        read_word(reader, &one, &sum);
        says_new = says_new || hpa_starts(text_of(&one), "new") || hpa_ends(text_of(&one), "new");
    }
    if (sum.has[TESTING] || sum.has[CONSTRUCTING])
        return HPA_NAMES_A_CONSTRUCTOR;
    if (sum.has_malloc || sum.has_alloc)
        return meaning_with_alloc(&sum);
    /* "pool_new" makes a pool, and "new_block" takes memory. */
    bool is_about_memory = !sum.nouns && !sum.has[ARRAY] && (sum.has[MANAGER] || sum.has[STORAGE]);
    if (says_new && (!is_about_memory || hpa_equals(text_of(&last), "new")))
        return sum.has[MANAGER] && sum.has[STORAGE] && is_about_memory ? HPA_NAMES_MEMORY
                                                                       : HPA_NAMES_A_CONSTRUCTOR;
    if (is_about_memory)
        return HPA_NAMES_MEMORY;
    hpa_word stem = stem_of(file);
    return has_class || sum.has[TYPE] || sum.has[ARRAY]
                   || (sum.nouns && strstr(stem.text, sum.first_noun.text))
               ? HPA_NAMES_A_METHOD
               : HPA_NAMES_NOTHING;
}

bool hpa_is_of_allocator_class(const char *bare_name, bool may_be_constructor)
{
    hpa_text rest = hpa_text_of(bare_name), function = take_last_component(&rest),
             class = take_last_component(&rest);
    if (!class.length && may_be_constructor)
        class = function;
    /* A name in lower case is that of a namespace or a package. */
    hpa_take(&class, "(*");
    if (!class.length || !is_upper(class.data[0]))
        return false;
    hpa_word last = {0};
    for (hpa_word one; hpa_take_name_word(&class, &one); last = one)
        if (hpa_matches_any("reg|register", one.text)) /* a compiler's, which hands out no memory */
            return false;
    return hpa_matches_any("allocator|arena", last.text);
}

hpa_text hpa_words_before_alloc(const char *bare_name)
{
    hpa_text name = hpa_text_of(bare_name), rest = take_last_component(&name);
    for (hpa_word one; hpa_take_name_word(&rest, &one);)
        if (hpa_matches_any("alloc|malloc|calloc|realloc|allocate|reallocate", one.text))
            return hpa_between(bare_name, rest.data - one.length);
    return hpa_between(bare_name, bare_name);
}

bool hpa_is_memory_file(const char *file)
{
    hpa_word stem = stem_of(file);
    return hpa_matches_any(HPA_MEMORY_FILES, stem.text)
           && !hpa_matches_any(HPA_NOT_MEMORY_FILES, stem.text);
}
