#include "transform/inlined_library.h"

enum { HAS_LIBRARY_FUNCTION = 1, HAS_OWN_FUNCTION = 2 };

/* Out of line, a C++ function has its namespace or its parameters in its name. */
static bool is_whole(const hpa_name_class *function)
{
    return function->is_qualified || hpa_ends(hpa_text_of(function->names.clean), ")");
}

void hpa_tag_inlined_library(hpa_classifier *classifier, const hpa_profile *profile)
{
    if (!(classifier->inferred_languages & HPA_BIT(HPA_LANGUAGE_CXX)))
        return;
    hpa_pool *scratch = hpa_pool_new(classifier->pool);
    hpa_map index_of_file = {0};
    hpa_ids contents = {0}, cut_names = {0};
    for (hpa_frame_id id = 0; id < profile->frames.count; id++) {
        const char *file = profile->frames.items[id].file;
        hpa_frame_class class = classifier->frames[id];
        if (!file || class.function == HPA_NONE || (class.flags & HPA_IS_NAMELESS))
            continue;
        uint32_t index =
            hpa_map_put(scratch, &index_of_file, (uintptr_t)file, (uint32_t)contents.count);
        if (index >= contents.count)
            HPA_PUSH(scratch, contents,
                     hpa_matches_any("*.h|*.hh|*.hpp|*.hxx|*.inl|*.ipp|*.tcc", file)
                         ? 0
                         : HAS_OWN_FUNCTION);
        if (is_whole(&classifier->functions.items[class.function]))
            contents.items[index] |=
                class.flags & HPA_TAG_LIBRARY ? HAS_LIBRARY_FUNCTION : HAS_OWN_FUNCTION;
        else
            HPA_PUSH(scratch, cut_names, id);
    }
    HPA_EACH (id, cut_names) {
        uint32_t index = hpa_map_get(&index_of_file, (uintptr_t)profile->frames.items[*id].file);
        if (contents.items[index] == HAS_LIBRARY_FUNCTION)
            classifier->frames[*id].flags |= HPA_TAG_LIBRARY;
    }
    hpa_pool_free(scratch);
}
