/*
 * libdw's own search by address needs .debug_aranges, which clang omits, and walks a whole unit for
 * each address. So the units' ranges are sorted here, and a unit's functions when an address first
 * falls in it.
 */
#include "debuginfo/dwarf_index.h"

#include "base/file_tree.h"
#include "debuginfo/dwarf_name.h"

#include <dwarf.h>

typedef struct {
    Dwarf_Die root; /* with -gsplit-dwarf, the skeleton, which has the lines */
    const char *directory;
    bool is_indexed;
    hpa_address_ranges ranges; /* of `functions` */
    HPA_VEC(Dwarf_Die) functions;
} unit;

struct hpa_dwarf_index {
    hpa_pool *pool;
    const hpa_libdw *libdw;
    const hpa_elf_file *file;
    Dwarf *dwarf, *supplement;
    hpa_address_ranges ranges; /* of `units` */
    HPA_VEC(unit) units;
    hpa_dwarf_names names;
    hpa_code_places places;
};

static void add_ranges(const hpa_dwarf_index *self, hpa_address_ranges *ranges, Dwarf_Die *entry,
                       size_t id)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = self->libdw->dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        /* The linker leaves the functions that it discards at or near the address 0. */
        if (start >= self->file->first_code_address && start < end)
            HPA_PUSH(self->pool, *ranges,
                     (hpa_address_range){.start = start, .end = end, .id = (uint32_t)id});
}

/* ---- Opening ---- */

static void close_index(void *resource)
{
    hpa_dwarf_index *self = resource;
    self->libdw->dwarf_end(self->dwarf);
    self->libdw->dwarf_end(self->supplement);
}

/* False if one is needed and missing. libdw would then open whatever path the file names. */
static bool attach_supplement(hpa_dwarf_index *self, hpa_supplement_finder *find, void *context)
{
    const hpa_libdw *dw = self->libdw;
    const char *name = NULL;
    const void *id = NULL;
    ssize_t length = dw->dwelf_dwarf_gnu_debugaltlink(self->dwarf, &name, &id);
    if (length <= 0)
        return true;
    const hpa_elf_file *found =
        find(context, self->file, name, hpa_build_id_text(self->pool, id, length));
    self->supplement = found ? dw->dwarf_begin_elf(found->elf, DWARF_C_READ, NULL) : NULL;
    if (self->supplement)
        dw->dwarf_setalt(self->dwarf, self->supplement);
    return self->supplement != NULL;
}

hpa_dwarf_index *hpa_dwarf_index_of(hpa_elf_file *file, hpa_supplement_finder *find, void *context)
{
    const hpa_libdw *dw = file->libdw;
    hpa_dwarf_index *self = HPA_NEW(file->pool, hpa_dwarf_index, 1);
    *self = (hpa_dwarf_index){
        .pool = file->pool, .libdw = dw, .file = file, .names = {.pool = file->pool, .libdw = dw}};
    hpa_own(self->pool, self, close_index);
    self->dwarf = file->has_dwarf ? dw->dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    if (!self->dwarf || !attach_supplement(self, find, context))
        return NULL;
    Dwarf_Die root;
    for (Dwarf_CU *at = NULL;
         dw->dwarf_get_units(self->dwarf, at, &at, NULL, NULL, &root, NULL) == 0;) {
        add_ranges(self, &self->ranges, &root, self->units.count);
        HPA_PUSH(self->pool, self->units, (unit){.root = root});
    }
    hpa_sort_ranges(&self->ranges);
    return self->ranges.count ? self : NULL;
}

/* ---- Indexing a unit ---- */

typedef struct {
    hpa_dwarf_index *index;
    unit *unit;
    Dwarf_Die *function;
    bool has_failed;
} indexing;

static void add_function(hpa_pool *pool, void *argument)
{
    const indexing *job = argument;
    size_t ranges_before = job->unit->ranges.count;
    add_ranges(job->index, &job->unit->ranges, job->function, job->unit->functions.count);
    if (job->unit->ranges.count > ranges_before)
        HPA_PUSH(pool, job->unit->functions, *job->function);
}

static int visit_function(Dwarf_Die *function, void *argument)
{
    indexing *job = argument;
    job->function = function;
    job->has_failed = !hpa_attempt(job->index->pool, add_function, job);
    return job->has_failed ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* With -gsplit-dwarf the functions are in a .dwo file, which libdw opens whatever kind it is. */
static Dwarf_Die root_of_functions(const hpa_dwarf_index *self, unit *in)
{
    const hpa_libdw *dw = self->libdw;
    Dwarf_Attribute value;
    const char *name = dw->dwarf_formstring(dw->dwarf_attr(&in->root, DW_AT_dwo_name, &value));
    if (!name)
        name = dw->dwarf_formstring(dw->dwarf_attr(&in->root, DW_AT_GNU_dwo_name, &value));
    if (name && *name != '/')
        name = in->directory ? hpa_format(self->pool, "%s/%s", in->directory, name) : NULL;
    Dwarf_Die split = {0};
    if (name && hpa_is_regular_file(name))
        dw->dwarf_cu_info(in->root.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    return split.addr ? split : in->root;
}

static void index_unit(hpa_dwarf_index *self, unit *in)
{
    const hpa_libdw *dw = self->libdw;
    Dwarf_Attribute value;
    in->directory = dw->dwarf_formstring(dw->dwarf_attr(&in->root, DW_AT_comp_dir, &value));
    Dwarf_Die root = root_of_functions(self, in);
    indexing job = {.index = self, .unit = in};
    dw->dwarf_getfuncs(&root, visit_function, &job, 0);
    if (job.has_failed)
        hpa_fail_again(self->pool);
    hpa_sort_ranges(&in->ranges);
    in->is_indexed = true;
}

/* ---- Looking up ---- */

/* Moves to the block or inlined call within `scope` that holds the address. */
static bool enter_scope(const hpa_libdw *dw, Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Die child;
    for (int status = dw->dwarf_child(scope, &child); status == 0;
         status = dw->dwarf_siblingof(&child, &child)) {
        int tag = dw->dwarf_tag(&child);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block
             || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
            && dw->dwarf_haspc(&child, address) > 0) {
            *scope = child;
            return true;
        }
    }
    return false;
}

static void set_place(hpa_code_place *place, const unit *in, const char *file, uint64_t line)
{
    place->file = file;
    place->line = file && line <= UINT32_MAX ? (uint32_t)line : 0;
    /* libdw has already put the directory before the files that lie right in it. */
    hpa_text rest = hpa_text_of(file);
    if (file && *file != '/' && in->directory
        && !(hpa_take(&rest, in->directory) && hpa_starts(rest, "/")))
        place->directory = in->directory;
}

/* A function's place is where it calls the one that was inlined into it. */
static void place_at_call(const hpa_libdw *dw, hpa_code_place *caller, unit *in, Dwarf_Die *call)
{
    Dwarf_Attribute value;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dw->dwarf_formudata(dw->dwarf_attr(call, DW_AT_call_file, &value), &file) == 0
        && dw->dwarf_formudata(dw->dwarf_attr(call, DW_AT_call_line, &value), &line) == 0
        && dw->dwarf_getsrcfiles(&in->root, &files, NULL) == 0)
        set_place(caller, in, dw->dwarf_filesrc(files, file, NULL, NULL), line);
}

static void add_functions(hpa_dwarf_index *self, unit *in, Dwarf_Die scope, uint64_t address)
{
    const hpa_libdw *dw = self->libdw;
    HPA_LAST(self->places).function = hpa_dwarf_name(&self->names, &scope);
    while (enter_scope(dw, &scope, address)) {
        if (dw->dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        place_at_call(dw, &HPA_LAST(self->places), in, &scope);
        HPA_PUSH(self->pool, self->places,
                 (hpa_code_place){.function = hpa_dwarf_name(&self->names, &scope)});
    }
}

hpa_code_places hpa_dwarf_places(hpa_dwarf_index *self, uint64_t address)
{
    const hpa_libdw *dw = self->libdw;
    self->places.count = 0;
    uint32_t id = hpa_range_at(&self->ranges, address);
    if (id == HPA_NONE)
        return self->places;
    unit *in = &self->units.items[id];
    if (!in->is_indexed)
        index_unit(self, in);
    HPA_PUSH(self->pool, self->places, (hpa_code_place){0});
    id = hpa_range_at(&in->ranges, address);
    if (id != HPA_NONE)
        add_functions(self, in, in->functions.items[id], address);
    Dwarf_Line *row = dw->dwarf_getsrc_die(&in->root, address);
    int line;
    if (row && dw->dwarf_lineno(row, &line) == 0)
        set_place(&HPA_LAST(self->places), in, dw->dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
    return self->places;
}
