/*
 * libdw's own search by address needs .debug_aranges, which clang omits, and walks a whole unit for
 * each address. So the units' ranges are sorted here, and the ranges of what is within a unit, a
 * function or a block when an address first falls in it.
 */
#include "debuginfo/dwarf_index.h"

#include "base/file_tree.h"
#include "debuginfo/dwarf_name.h"

#include <dwarf.h>

/* Where a function's source begins. */
typedef struct {
    Dwarf_Word file, line;
} source_start;

typedef struct {
    Dwarf_Die root;      /* with -gsplit-dwarf, the skeleton, which has the lines */
    Dwarf_Die code_root; /* and the root that has the functions */
    const char *directory;
    bool is_indexed, has_nested_functions;
    hpa_address_ranges ranges; /* of its functions, which are scopes */
    HPA_VEC(Dwarf_Die) definitions;
    HPA_VEC(source_start) starts; /* of the definitions, once they are needed */
    uint64_t discarded_end; /* below it lie line rows of functions that the linker discarded */
} unit;

/* A function, an inlined call or a block. */
typedef struct {
    Dwarf_Die entry;
    bool is_indexed;
    uint32_t first_range, range_count; /* of the scopes right within it, in `inner_ranges` */
    const char *name;
} scope;

struct hpa_dwarf_index {
    hpa_pool *pool;
    const hpa_elf_file *file;
    Dwarf *dwarf, *supplement;
    hpa_address_ranges ranges; /* of `units` */
    HPA_VEC(unit) units;
    HPA_VEC(scope) scopes;
    hpa_address_ranges inner_ranges;
    hpa_dwarf_names names;
    hpa_code_places places;
    bool lacks_split_file;
};

static void add_ranges(const hpa_dwarf_index *self, hpa_address_ranges *ranges, Dwarf_Die *entry,
                       size_t id)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
        /* The linker leaves the functions that it discards at or near the address 0. */
        if (start >= self->file->first_code_address && start < end)
            HPA_PUSH(self->pool, *ranges,
                     (hpa_address_range){.start = start, .end = end, .id = (uint32_t)id});
}

/* Leaves out one that has no code. */
static void add_scope(hpa_dwarf_index *self, hpa_address_ranges *ranges, Dwarf_Die *entry)
{
    size_t before = ranges->count;
    add_ranges(self, ranges, entry, self->scopes.count);
    if (ranges->count > before)
        HPA_PUSH(self->pool, self->scopes, (scope){.entry = *entry});
}

/* ---- Opening ---- */

static void close_index(void *resource)
{
    hpa_dwarf_index *self = resource;
    dwarf_end(self->dwarf);
    dwarf_end(self->supplement);
}

/* False if one is needed and missing. libdw would then open whatever path the file names. */
static bool attach_supplement(hpa_dwarf_index *self, hpa_supplement_finder *find, void *context)
{
    const char *name = NULL;
    const void *id = NULL;
    ssize_t length = dwelf_dwarf_gnu_debugaltlink(self->dwarf, &name, &id);
    if (length <= 0)
        return true;
    const hpa_elf_file *found =
        find(context, self->file, name, hpa_build_id_text(self->pool, id, length));
    self->supplement = found ? dwarf_begin_elf(found->elf, DWARF_C_READ, NULL) : NULL;
    if (self->supplement)
        dwarf_setalt(self->dwarf, self->supplement);
    return self->supplement != NULL;
}

hpa_dwarf_index *hpa_dwarf_index_of(hpa_elf_file *file, hpa_supplement_finder *find, void *context)
{
    hpa_dwarf_index *self = HPA_NEW(file->pool, hpa_dwarf_index, 1);
    *self = (hpa_dwarf_index){.pool = file->pool, .file = file, .names = {.pool = file->pool}};
    hpa_own(self->pool, self, close_index);
    hpa_unpack_zstd_sections(file);
    self->dwarf = file->has_dwarf ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    if (!self->dwarf || !attach_supplement(self, find, context))
        return NULL;
    Dwarf_Die root;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(self->dwarf, at, &at, NULL, NULL, &root, NULL) == 0;) {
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
    (void)pool;
    const indexing *job = argument;
    add_scope(job->index, &job->unit->ranges, job->function);
}

static int visit_function(Dwarf_Die *function, void *argument)
{
    indexing *job = argument;
    job->function = function;
    job->has_failed = !hpa_attempt(job->index->pool, add_function, job);
    return job->has_failed ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* With -gsplit-dwarf the functions are in a .dwo file, which libdw opens whatever kind it is. */
static Dwarf_Die root_of_functions(hpa_dwarf_index *self, unit *in)
{
    Dwarf_Attribute value;
    const char *name = dwarf_formstring(dwarf_attr(&in->root, DW_AT_dwo_name, &value));
    if (!name)
        name = dwarf_formstring(dwarf_attr(&in->root, DW_AT_GNU_dwo_name, &value));
    bool is_split = name != NULL;
    if (name && *name != '/')
        name = in->directory ? hpa_format(self->pool, "%s/%s", in->directory, name) : NULL;
    Dwarf_Die split = {0};
    if (name && hpa_is_regular_file(name))
        dwarf_cu_info(in->root.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    self->lacks_split_file = self->lacks_split_file || (is_split && !split.addr);
    return split.addr ? split : in->root;
}

static source_start start_of(Dwarf_Die *function)
{
    Dwarf_Attribute value;
    source_start start = {0};
    dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_file, &value), &start.file);
    dwarf_formudata(dwarf_attr_integrate(function, DW_AT_decl_line, &value), &start.line);
    return start;
}

static void add_definition(hpa_dwarf_index *self, unit *in, Dwarf_Die *function)
{
    Dwarf_Addr start, end;
    add_scope(self, &in->ranges, function);
    HPA_PUSH(self->pool, in->definitions, *function);
    if (dwarf_lowpc(function, &start) == 0 && start < self->file->first_code_address
        && dwarf_highpc(function, &end) == 0)
        in->discarded_end = HPA_MAX(in->discarded_end, end);
}

/* Nearly all functions stand right in the unit or in its namespaces, which is quick to walk. */
static void index_unit(hpa_dwarf_index *self, unit *in)
{
    Dwarf_Attribute value;
    in->directory = dwarf_formstring(dwarf_attr(&in->root, DW_AT_comp_dir, &value));
    in->code_root = root_of_functions(self, in);
    HPA_VEC(Dwarf_Die) pending = {0};
    HPA_PUSH(self->pool, pending, in->code_root);
    while (pending.count) {
        Dwarf_Die child;
        for (int status = dwarf_child(&pending.items[--pending.count], &child); status == 0;
             status = dwarf_siblingof(&child, &child)) {
            int tag = dwarf_tag(&child);
            if (tag == DW_TAG_namespace)
                HPA_PUSH(self->pool, pending, child);
            else if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) == 0)
                add_definition(self, in, &child);
        }
    }
    hpa_release(pending.items);
    hpa_sort_ranges(&in->ranges);
    in->is_indexed = true;
}

/* The rest, such as gcc's lambdas, stand in other functions or in types. */
static void index_nested_functions(hpa_dwarf_index *self, unit *in)
{
    indexing job = {.index = self, .unit = in};
    dwarf_getfuncs(&in->code_root, visit_function, &job, 0);
    if (job.has_failed)
        hpa_fail_again(self->pool);
    hpa_sort_ranges(&in->ranges);
    in->has_nested_functions = true;
}

/* ---- Looking up ---- */

static uint32_t function_at(hpa_dwarf_index *self, unit *in, uint64_t address)
{
    if (!in->is_indexed)
        index_unit(self, in);
    if (hpa_range_at(&in->ranges, address) == HPA_NONE && !in->has_nested_functions)
        index_nested_functions(self, in);
    return hpa_range_at(&in->ranges, address);
}

static hpa_address_ranges inner_ranges_of(const hpa_dwarf_index *self, uint32_t id)
{
    const scope *outer = &self->scopes.items[id];
    return (hpa_address_ranges){outer->range_count ? self->inner_ranges.items + outer->first_range
                                                   : NULL,
                                outer->range_count, 0};
}

static void index_scope(hpa_dwarf_index *self, uint32_t id)
{
    size_t first = self->inner_ranges.count;
    Dwarf_Die child;
    for (int status = dwarf_child(&self->scopes.items[id].entry, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block
            || tag == DW_TAG_try_block || tag == DW_TAG_catch_block)
            add_scope(self, &self->inner_ranges, &child);
    }
    scope *outer = &self->scopes.items[id];
    outer->first_range = (uint32_t)first;
    outer->range_count = (uint32_t)(self->inner_ranges.count - first);
    outer->is_indexed = true;
    hpa_address_ranges ranges = inner_ranges_of(self, id);
    hpa_sort_ranges(&ranges);
}

/* The block or inlined call right within a scope that holds the address, or HPA_NONE. */
static uint32_t scope_within(hpa_dwarf_index *self, uint32_t id, uint64_t address)
{
    if (!self->scopes.items[id].is_indexed)
        index_scope(self, id);
    hpa_address_ranges ranges = inner_ranges_of(self, id);
    return hpa_range_at(&ranges, address);
}

static const char *name_of(hpa_dwarf_index *self, scope *function)
{
    if (!function->name)
        function->name = hpa_dwarf_name(&self->names, &function->entry);
    return function->name;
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
static void place_at_call(hpa_code_place *caller, unit *in, Dwarf_Die *call)
{
    Dwarf_Attribute value;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &value), &file) == 0
        && dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &value), &line) == 0
        && dwarf_getsrcfiles(&in->root, &files, NULL) == 0)
        set_place(caller, in, dwarf_filesrc(files, file, NULL, NULL), line);
}

/* Returns the scope of the innermost one. */
static uint32_t add_functions(hpa_dwarf_index *self, unit *in, uint32_t id, uint64_t address)
{
    HPA_LAST(self->places).function = name_of(self, &self->scopes.items[id]);
    uint32_t innermost = id;
    while ((id = scope_within(self, id, address)) != HPA_NONE) {
        scope *inner = &self->scopes.items[id];
        if (dwarf_tag(&inner->entry) != DW_TAG_inlined_subroutine)
            continue;
        place_at_call(&HPA_LAST(self->places), in, &inner->entry);
        HPA_PUSH(self->pool, self->places, (hpa_code_place){.function = name_of(self, inner)});
        innermost = id;
    }
    return innermost;
}

/* --gc-sections leaves a discarded function's line rows at the addresses from 0 up, and libdw
 * sorts them in among those of live code. So only the rows in the function's own source count:
 * those from its first line up to the next function's. */
static Dwarf_Line *row_within(hpa_pool *pool, unit *in, Dwarf_Die *function, uint64_t address)
{
    while (in->starts.count < in->definitions.count)
        HPA_PUSH(pool, in->starts, start_of(&in->definitions.items[in->starts.count]));
    source_start start = start_of(function);
    Dwarf_Word end_line = UINT64_MAX;
    HPA_EACH (other, in->starts)
        if (other->file == start.file && other->line > start.line)
            end_line = HPA_MIN(end_line, other->line);
    Dwarf_Files *files;
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrcfiles(&in->root, &files, NULL) != 0
        || dwarf_getsrclines(&in->root, &rows, &count) != 0)
        return NULL;
    const char *file = dwarf_filesrc(files, start.file, NULL, NULL);
    Dwarf_Line *found = NULL;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        Dwarf_Addr row_address;
        int line;
        if (dwarf_lineaddr(row, &row_address) != 0 || row_address > address)
            break;
        if (dwarf_lineno(row, &line) == 0 && (Dwarf_Word)line >= start.line
            && (Dwarf_Word)line < end_line && hpa_same(dwarf_linesrc(row, NULL, NULL), file))
            found = row;
    }
    return found;
}

bool hpa_dwarf_lacks_split_file(const hpa_dwarf_index *self)
{
    return self->lacks_split_file;
}

hpa_code_places hpa_dwarf_places(hpa_dwarf_index *self, uint64_t address)
{
    self->places.count = 0;
    uint32_t id = hpa_range_at(&self->ranges, address);
    if (id == HPA_NONE)
        return self->places;
    unit *in = &self->units.items[id];
    HPA_PUSH(self->pool, self->places, (hpa_code_place){0});
    id = function_at(self, in, address);
    if (id != HPA_NONE)
        id = add_functions(self, in, id, address);
    Dwarf_Line *row = id != HPA_NONE && address < in->discarded_end
                          ? row_within(self->pool, in, &self->scopes.items[id].entry, address)
                          : dwarf_getsrc_die(&in->root, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0)
        set_place(&HPA_LAST(self->places), in, dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
    return self->places;
}
