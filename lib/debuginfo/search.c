#include "debuginfo/search.h"

#include "model/mapping.h"

#include <zlib.h>

typedef struct {
    hpa_pool *pool;
    hpa_places *places;
    const hpa_profile *profile;
    const hpa_module *module;
    hpa_elf_file *binary;
    hpa_module_files found;
} search;

static void note_refuted(search *self, const hpa_candidate *candidate, const char *objection)
{
    hpa_module_files *found = &self->found;
    /* A file that the user offers matters more than one that happens to be at the old path. */
    if (candidate->has_other_name
        || (found->refuted_path && (found->was_refuted_offered || !candidate->is_offered)))
        return;
    found->refuted_path = candidate->file->path;
    found->objection = objection;
    found->was_refuted_offered = candidate->is_offered;
}

static bool fits_profile(search *self, const hpa_candidate *candidate, hpa_match *match)
{
    *match = hpa_match_file(self->pool, self->profile, self->module, candidate->file);
    if (match->level == HPA_MATCH_REFUTED)
        note_refuted(self, candidate, match->objection);
    return match->level >= (candidate->has_other_name ? HPA_MATCH_CERTAIN : HPA_MATCH_UNCHECKED);
}

static hpa_elf_file *find_supplement(void *context, const hpa_elf_file *file, const char *name,
                                     const char *build_id)
{
    search *self = context;
    hpa_wanted_file wanted = {.path = name, .build_id = build_id};
    if (*name != '/')
        wanted.path = hpa_format(self->pool, "%.*s%s",
                                 (int)(hpa_base_name(file->path) - file->path), file->path, name);
    for (hpa_origin origin = 0; origin < HPA_ORIGINS; origin++) {
        hpa_candidates candidates = hpa_debug_candidates(self->places, wanted, origin);
        HPA_EACH (candidate, candidates)
            if (build_id && hpa_same(candidate->file->build_id, build_id))
                return candidate->file;
    }
    return NULL;
}

static void use_file(search *self, hpa_elf_file *file, hpa_origin origin)
{
    hpa_module_files *found = &self->found;
    if (!found->symbol_table || !found->symbol_table->has_symtab)
        found->symbol_table = file;
    /* The C library is in every stack, and its frames are folded away. Its DWARF would take longer
     * to decompress than most profiles take to read. */
    bool needs_dwarf =
        !hpa_is_system_library(self->module->path)
        || !hpa_matches_any("libc.so.*|libc-*|ld-*", hpa_base_name(self->module->path));
    found->dwarf = needs_dwarf ? hpa_dwarf_index_of(file, find_supplement, self) : NULL;
    found->is_complete = found->dwarf || (!needs_dwarf && file->has_symtab);
    found->uses_named_file = found->uses_named_file || origin == HPA_NAMED;
    /* Other builds of one name are no fault once the right one is found. */
    found->refuted_path = NULL;
}

static void find_binary(search *self, hpa_origin origin)
{
    hpa_wanted_file wanted = {.path = self->module->path, .build_id = self->module->build_id};
    hpa_candidates candidates = hpa_binary_candidates(self->places, wanted, origin);
    HPA_EACH (candidate, candidates) {
        if (!candidate->file->has_code || !fits_profile(self, candidate, &self->found.match))
            continue;
        self->binary = candidate->file;
        use_file(self, candidate->file, origin);
        return;
    }
}

/* Whether a file comes from the same build as the binary. */
static bool fits_binary(search *self, const hpa_candidate *candidate)
{
    const hpa_elf_file *binary = self->binary, *file = candidate->file;
    hpa_match unstripped;
    if (binary->build_id ? hpa_same(binary->build_id, file->build_id)
        : file->has_code
            ? fits_profile(self, candidate, &unstripped)
            : binary->debuglink
                  && crc32_z(0, (const Bytef *)file->content.data, file->content.length)
                         == binary->debuglink_crc)
        return true;
    if (!file->has_code)
        note_refuted(self, candidate, "it is the debug file of another build");
    return false;
}

static void find_debug_file(search *self, hpa_origin origin)
{
    hpa_wanted_file wanted = {self->module->path,
                              self->binary ? self->binary->build_id : self->module->build_id,
                              self->binary};
    hpa_candidates candidates = hpa_debug_candidates(self->places, wanted, origin);
    HPA_EACH (candidate, candidates) {
        hpa_elf_file *file = candidate->file;
        if (file == self->binary || (!file->has_dwarf && !file->has_symtab))
            continue;
        if (self->binary ? !fits_binary(self, candidate)
                         : file->has_code || !fits_profile(self, candidate, &self->found.match))
            continue;
        use_file(self, file, origin);
        /* From here on, only files of the same build will do. */
        self->binary = self->binary ? self->binary : file;
        if (self->found.is_complete)
            return;
    }
}

hpa_module_files hpa_find_module_files(hpa_pool *pool, hpa_places *places,
                                       const hpa_profile *profile, const hpa_module *module)
{
    search self = {.pool = pool, .places = places, .profile = profile, .module = module};
    for (hpa_origin origin = 0; origin < HPA_DOWNLOADED && !self.binary; origin++)
        find_binary(&self, origin);
    for (hpa_origin origin = 0; origin < HPA_ORIGINS && !self.found.is_complete; origin++)
        find_debug_file(&self, origin);
    if (!self.binary)
        find_binary(&self, HPA_DOWNLOADED);
    return self.found;
}
