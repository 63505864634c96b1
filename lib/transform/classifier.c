#include "transform/classifier.h"

#include "model/managed.h"
#include "transform/clean_name.h"
#include "transform/managed_languages.h"
#include "transform/rules.h"
#include "transform/short_name.h"

/* ---- Languages ---- */

const hpa_language_table *const hpa_language_tables[HPA_LANGUAGES] = {
    [HPA_LANGUAGE_CXX] = &hpa_cxx_table,
    [HPA_LANGUAGE_RUST] = &hpa_rust_table,
    [HPA_LANGUAGE_GO] = &hpa_go_table,
    [HPA_LANGUAGE_PYTHON] = &hpa_python_table,
    [HPA_LANGUAGE_JAVASCRIPT] = &hpa_javascript_table,
    [HPA_LANGUAGE_JAVA] = &hpa_java_table,
};

static bool is_library_file(const char *file)
{
    return hpa_matches_any(HPA_LIBRARY_PATHS, file)
           || hpa_matches_any(HPA_LIBRARY_FILES, hpa_base_name(file));
}

static uint32_t language_of_name(const char *function)
{
    for (hpa_language language = 0; language < HPA_LANGUAGES; language++) {
        const hpa_language_table *table = hpa_language_tables[language];
        if (table && table->is_typical_name && table->is_typical_name(function))
            return HPA_BIT(language);
    }
    return 0;
}

/* Returns `languages` together with those that the file is a sign of. */
static uint32_t add_languages_of_file(uint32_t languages, const char *file)
{
    for (hpa_language language = 0; language < HPA_LANGUAGES; language++) {
        const hpa_language_table *table = hpa_language_tables[language];
        if (table && table->source_files && !(languages & HPA_BIT(language))
            && hpa_matches_any(table->source_files, hpa_base_name(file))
            && !(table->ignores_library_files && is_library_file(file)))
            languages |= HPA_BIT(language);
    }
    return languages;
}

static uint32_t infer_languages(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    hpa_map first_frame_of_file = {0};
    uint32_t languages = 0;
    for (hpa_frame_id id = 0; id < profile->frames.count; id++) {
        const hpa_frame *frame = &profile->frames.items[id];
        if (frame->function)
            languages |= language_of_name(frame->function);
        if (frame->file
            && hpa_map_put(scratch, &first_frame_of_file, (uintptr_t)frame->file, id) == id)
            languages = add_languages_of_file(languages, frame->file);
    }
    hpa_pool_free(scratch);
    return languages;
}

/* The table of a language, or NULL unless it applies to the rulebook's frames. */
static const hpa_language_table *table_in(const hpa_rulebook *book, hpa_language language)
{
    return book->languages & HPA_BIT(language) ? hpa_language_tables[language] : NULL;
}

/* In a wildcard's tags, the flags of a language's rules lie above those of the common rules. */
enum { LANGUAGE_SHIFT = 32 };

static void add_rules(hpa_pool *pool, hpa_rulebook *book, const hpa_rule *rule, unsigned shift)
{
    for (; rule && rule->patterns; rule++)
        hpa_add_wildcards(pool, &book->rules[rule->subject], rule->patterns,
                          (uint64_t)rule->flags << shift);
}

static hpa_rulebook *rulebook_for(hpa_classifier *self, const hpa_frame *frame)
{
    hpa_rulebook *book = &self->rulebooks[frame->language];
    if (book->is_ready)
        return book;
    /* An earlier call may have run out of memory halfway, so the book starts empty. */
    *book = (hpa_rulebook){.languages = frame->language ? HPA_BIT(frame->language)
                                                        : self->inferred_languages};
    if (hpa_is_managed(frame))
        book->managed = hpa_language_tables[frame->language];
    else
        add_rules(self->pool, book, hpa_common_rules, 0);
    for (hpa_language language = 0; language < HPA_LANGUAGES; language++)
        if (table_in(book, language))
            add_rules(self->pool, book, table_in(book, language)->rules, LANGUAGE_SHIFT);
    book->is_ready = true;
    return book;
}

/* Of the common rules' flags, only those in `common` count. */
static hpa_frame_flags matching_flags(hpa_rulebook *book, hpa_rule_subject subject,
                                      const char *string, hpa_frame_flags common)
{
    uint64_t tags = hpa_matching_tags(&book->rules[subject], string);
    return ((hpa_frame_flags)tags & common) | (hpa_frame_flags)(tags >> LANGUAGE_SHIFT);
}

/* ---- Names ---- */

const char *hpa_without_alias_prefix(const char *name)
{
    hpa_text rest = hpa_text_of(name);
    hpa_take(&rest, "__GI_");
    if (!hpa_take(&rest, "__libc_") && hpa_take(&rest, "__"))
        hpa_take(&rest, "_");
    return rest.data;
}

static const char *start_of_component(const char *name, const char *end)
{
    while (end > name && end[-1] != ':')
        end--;
    return end;
}

const char *hpa_generic_container_of(hpa_pool *pool, hpa_names names)
{
    if (!hpa_is_qualified(names) || !strchr(names.clean, '<'))
        return NULL;
    const char *end = hpa_last_component(names.bare) - strlen("::"),
               *start = start_of_component(names.bare, end),
               *class = hpa_copy(pool, hpa_between(start, end));
    if (!hpa_matches_any(HPA_CONTAINER_CLASSES, class)
        || !strstr(names.clean, hpa_format(pool, "%s<", class)))
        return NULL;
    if (start - names.bare > (ptrdiff_t)strlen("::"))
        start = start_of_component(names.bare, start - strlen("::"));
    return hpa_copy(pool, hpa_between(start, end));
}

/* "<u8 as alloc::slice::ConvertVec>::to_vec" is the library's; "<shop::Order as ...>" is not. */
static bool is_library_trait_on_builtin(hpa_names names)
{
    const char *trait = names.clean && names.clean[0] == '<' ? strstr(names.clean, " as ") : NULL;
    return trait && !memchr(names.clean, ':', (size_t)(trait - names.clean))
           && hpa_matches_any(HPA_RUST_LIBRARY_NAMES, trait + strlen(" as "));
}

/* A Rust type that implements Extend or FromIterator is a collection, so those methods are
 * plumbing. A closure inside them is not. */
static bool collects(hpa_names names)
{
    return names.clean != names.bare && strchr(names.clean, '<') && strstr(names.clean, "::")
           && hpa_matches_any("*extend*|*from_iter|*from_par_iter|*alloc*",
                              hpa_last_component(names.bare))
           && hpa_matches_any(HPA_RUST_COLLECTING_IMPLS, names.clean);
}

static hpa_name_class classify_managed_name(hpa_pool *pool, hpa_rulebook *book,
                                            const char *function)
{
    bool has_package = book->managed->shorten != NULL;
    return (hpa_name_class){
        .names = {function, has_package ? book->managed->shorten(pool, function) : function,
                  has_package},
        .flags = matching_flags(book, HPA_ON_NAME, function, 0)};
}

static hpa_name_class classify_name(hpa_pool *pool, hpa_rulebook *book, const char *function)
{
    if (book->managed)
        return classify_managed_name(pool, book, function);
    hpa_names names = {.clean = hpa_clean_name(pool, function)};
    for (hpa_language language = 0; language < HPA_LANGUAGES && !names.bare; language++)
        if (table_in(book, language) && table_in(book, language)->shorten)
            names.bare = table_in(book, language)->shorten(pool, names.clean);
    names.has_package_path = names.bare != NULL;
    /* The common lists of libraries are for native code: "g_str*" does not mean g_store.Add. */
    if (names.has_package_path)
        return (hpa_name_class){
            .names = names,
            .flags = matching_flags(book, HPA_ON_NAME, names.clean,
                                    HPA_IS_MAIN | HPA_IS_RUNTIME | HPA_TAG_PLAIN_ALLOCATOR)};

    names.bare = hpa_short_name(pool, names.clean, HPA_BARE);
    hpa_frame_flags flags = matching_flags(book, HPA_ON_NAME, names.bare, UINT32_MAX);
    if (names.bare[0] == '_')
        flags |= matching_flags(book, HPA_ON_NAME, hpa_without_alias_prefix(names.bare),
                                HPA_IS_ALLOCATOR | HPA_TAG_LIBRARY | HPA_TAG_PLAIN_ALLOCATOR
                                    | HPA_TAG_REGROWER);
    if (is_library_trait_on_builtin(names))
        flags |= HPA_TAG_RUST_LIBRARY;
    if (!(flags & HPA_TAG_LIBRARY) && (hpa_generic_container_of(pool, names) || collects(names)))
        flags |= HPA_TAG_LIBRARY;
    hpa_name_class class = {
        .names = names, .flags = flags, .is_qualified = hpa_is_qualified(names)};
    if (class.is_qualified) {
        class.clean_digest = hpa_digest_of(hpa_text_of(names.clean));
        class.bare_digest = hpa_digest_of(hpa_text_of(names.bare));
    }
    return class;
}

static uint32_t function_index(hpa_classifier *self, hpa_rulebook *book, const char *function)
{
    uint32_t index = hpa_map_get(&book->index_of_function, (uintptr_t)function);
    if (index != HPA_NONE)
        return index;
    HPA_PUSH(self->pool, self->functions, classify_name(self->pool, book, function));
    return hpa_map_put(self->pool, &book->index_of_function, (uintptr_t)function,
                       (uint32_t)self->functions.count - 1);
}

/* Every file has a "<module>", so its short name says which: "<module> app.py". An anonymous
 * function also gets the line, which for V8 is where it begins. HPA_NONE for any other frame. */
static uint32_t placed_name_index(hpa_classifier *self, hpa_rulebook *book, const hpa_frame *frame)
{
    if (!book->managed || !frame->file
        || !hpa_matches_any("<module>|" HPA_TOP_LEVEL "|" HPA_ANONYMOUS, frame->function))
        return HPA_NONE;
    uint32_t line = hpa_same(frame->function, HPA_ANONYMOUS) ? frame->line : 0;
    uint64_t parts[] = {(uintptr_t)frame->function, (uintptr_t)frame->file, line};
    uint64_t key = hpa_hash(parts, sizeof parts);
    uint32_t index = hpa_map_get(&book->index_of_placed_name, key);
    if (index != HPA_NONE)
        return index;
    const char *bare = hpa_format(self->pool, line ? "%s %s:%" PRIu32 : "%s %s", frame->function,
                                  hpa_short_file(self->pool, frame->file), line);
    HPA_PUSH(self->pool, self->functions, (hpa_name_class){.names = {frame->function, bare, true}});
    return hpa_map_put(self->pool, &book->index_of_placed_name, key,
                       (uint32_t)self->functions.count - 1);
}

/* ---- Frames ---- */

static hpa_frame_flags file_flags(hpa_pool *pool, hpa_rulebook *book, const char *file)
{
    uint32_t flags = file ? hpa_map_get(&book->flags_of_file, (uintptr_t)file) : 0;
    if (flags != HPA_NONE)
        return flags;
    return hpa_map_put(
        pool, &book->flags_of_file, (uintptr_t)file,
        matching_flags(book, HPA_ON_PATH, file, UINT32_MAX)
            | matching_flags(book, HPA_ON_FILE_NAME, hpa_base_name(file), UINT32_MAX));
}

static hpa_frame_flags module_flags(hpa_pool *pool, hpa_rulebook *book, const char *module)
{
    uint32_t flags = module ? hpa_map_get(&book->flags_of_module, (uintptr_t)module) : 0;
    if (flags != HPA_NONE)
        return flags;
    return hpa_map_put(pool, &book->flags_of_module, (uintptr_t)module,
                       matching_flags(book, HPA_ON_MODULE_NAME, hpa_base_name(module), UINT32_MAX));
}

hpa_frame_class hpa_classify_frame(hpa_classifier *classifier, const hpa_frame *frame)
{
    hpa_rulebook *book = rulebook_for(classifier, frame);
    uint32_t index = placed_name_index(classifier, book, frame);
    if (index == HPA_NONE && frame->function)
        index = function_index(classifier, book, frame->function);
    if (frame->kind != HPA_FRAME_CODE)
        return (hpa_frame_class){index, 0};
    hpa_name_class function = index == HPA_NONE ? (hpa_name_class){.flags = HPA_IS_NAMELESS}
                                                : classifier->functions.items[index];
    hpa_frame_flags flags = function.flags | file_flags(classifier->pool, book, frame->file)
                            | module_flags(classifier->pool, book, frame->module);
    for (hpa_language language = 0; book->languages >> language; language++)
        if (table_in(book, language) && table_in(book, language)->refine)
            flags = table_in(book, language)->refine(frame, function.names, flags);
    if (book->managed)
        return (hpa_frame_class){index, flags};
    /* A program may have a function "clone" of its own. The one in clone.S starts threads. */
    if (hpa_same(function.names.bare, "clone")
        && (!frame->file || hpa_same(hpa_base_name(frame->file), "clone.S")))
        flags |= HPA_IS_RUNTIME;
    if ((flags & HPA_TAG_HASHBROWN_FACADE) && hpa_is_qualified(function.names))
        flags &= ~(hpa_frame_flags)HPA_TAG_HASHBROWN_FACADE;
    if (flags & (HPA_TAG_RUST_LIBRARY | HPA_TAG_HASHBROWN))
        flags |= HPA_TAG_LIBRARY;
    /* main is the program's own, whichever file its line is in. */
    if (flags & HPA_IS_MAIN)
        flags &= HPA_LANDMARKS | HPA_TAG_RUNTIME_LIBRARY | HPA_TAG_PLAIN_ALLOCATOR | HPA_TAG_RUST;
    return (hpa_frame_class){index, flags};
}

/* A sanitizer's stack starts in its own malloc, which Clang links into the program. */
static void tag_interceptors(hpa_classifier *self, const hpa_profile *profile)
{
    if (!profile->format_traits.starts_in_interceptor)
        return;
    HPA_EACH (record, profile->records) {
        const hpa_frame *first =
            record->depth > 1 ? &profile->frames.items[record->frames[0]] : NULL;
        if (first && first->kind == HPA_FRAME_CODE && !first->function)
            self->frames[record->frames[0]].flags |= HPA_TAG_LIBRARY;
    }
}

hpa_classifier *hpa_classify_profile(hpa_pool *pool, const hpa_profile *profile)
{
    hpa_classifier *self = HPA_NEW(pool, hpa_classifier, 1);
    self->pool = pool;
    self->inferred_languages = infer_languages(pool, profile);
    self->frames = HPA_NEW(pool, hpa_frame_class, profile->frames.count);
    const hpa_frame *frames = profile->frames.items;
    for (size_t id = 0; id < profile->frames.count; id++)
        if (frames[id].kind == HPA_FRAME_CODE)
            self->frames[id] = hpa_classify_frame(self, &frames[id]);
    self->code_functions = self->functions.count;
    for (size_t id = 0; id < profile->frames.count; id++)
        if (frames[id].kind != HPA_FRAME_CODE)
            self->frames[id] = hpa_classify_frame(self, &frames[id]);
    tag_interceptors(self, profile);
    return self;
}
