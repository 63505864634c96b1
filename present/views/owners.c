#include "views/owners.h"

#include "api/owners.h"
#include "render/data.h"
#include "views/change.h"

enum { NOTED_INFERRED_PERCENT = 10 };

/* The line of a part has no caller, since it stands under its owner. */
static const char *caller_text(const hpa_selection *selection, const hpa_owner_entry *owner)
{
    if (owner->level || owner->depth < 2)
        return NULL;
    const hpa_function *caller = owner->chain[owner->depth - 2];
    return selection ? hpa_plain_name(selection, caller->id) : caller->short_name;
}

static const char *remark_text(const hpa_owner_entry *owner)
{
    if (owner->is_self)
        return "(itself)";
    return 100 * hpa_ratio(owner->inferred, owner->value) >= NOTED_INFERRED_PERCENT ? "(estimated)"
                                                                                    : NULL;
}

/* Whether another of the owners is a different function with the same short name. */
static bool has_namesake(const hpa_owner_entry *owner, const hpa_owner_entry *all, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (all[i].function->id != owner->function->id && all[i].is_gone == owner->is_gone
            && hpa_same(all[i].function->short_name, owner->function->short_name))
            return true;
    return false;
}

/* `chain_selection` has every function of the chain; it is NULL for a diff. */
static void add_owner_cells(hpa_table *table, const hpa_selection *selection,
                            const hpa_selection *chain_selection, const hpa_owner_entry *owner,
                            const hpa_owner_entry *all, size_t count)
{
    hpa_pool *pool = table->pool;
    const hpa_owner_entry *next = owner + 1 < all + count ? owner + 1 : NULL;
    hpa_cell name = hpa_symbol_cell(selection, owner->function->id);
    hpa_add_cell(table, "name", NULL, 0, hpa_text_cell(owner->function->name));
    name.text = has_namesake(owner, all, count)
                    ? selection->symbols.items[owner->function->id].shown
                    : hpa_plain_name(selection, owner->function->id);
    name.link = owner->is_gone ? 0 : name.link;
    name = hpa_site_cell(pool, name, NULL, NULL, remark_text(owner));
    name.guide = !owner->level ? NULL : next && next->level ? "├─ " : "└─ ";
    hpa_add_cell(table, NULL, "Owner, with all that it calls", HPA_NAMES, name);
    hpa_add_cell(table, "file", NULL, 0, hpa_text_cell(owner->function->file));
    hpa_add_cell(table, "module", NULL, 0, hpa_text_cell(owner->function->module));
    hpa_add_cell(table, NULL, "Called from", HPA_CLIPPABLE | HPA_OPTIONAL,
                 hpa_toned(HPA_FAINT, hpa_text_cell(caller_text(chain_selection, owner))));
    hpa_add_cell(table, "level", NULL, 0, hpa_integer_cell(pool, owner->level));
    hpa_add_cell(table, "self", NULL, 0, hpa_flag_cell(owner->is_self, NULL));
}

hpa_owners_block hpa_owners_block_of(hpa_pool *pool, const hpa_measure *measure)
{
    const hpa_selection *selection = measure->selection;
    const hpa_owners_result *owners = hpa_list_owners(measure);
    hpa_table *table = hpa_table_new(pool);
    const hpa_owner_entry *all = hpa_owners_at(owners, 0);
    size_t count = 0;
    while (hpa_owners_at(owners, count))
        count++;
    for (size_t i = 0; i < count; i++) {
        const hpa_owner_entry *owner = &all[i];
        hpa_begin_row(table);
        hpa_add_cell(table, NULL, "Share", HPA_RIGHT,
                     hpa_share_cell(pool, owner->value, measure->total));
        hpa_add_cell(table, "value", hpa_measure_title(measure), HPA_RIGHT,
                     hpa_rounded_cell(measure, owner->value));
        hpa_add_plus_minus_cell(table, selection->profile, "margin", "Margin", owner->value,
                                owner->margin);
        hpa_add_cell(table, "blocks", NULL, 0,
                     hpa_cell_if(measure->blocks, hpa_integer_cell(pool, owner->blocks)));
        hpa_add_cell(table, "inferred", NULL, 0,
                     hpa_cell_if(owner->inferred, hpa_rounded_cell(measure, owner->inferred)));
        add_owner_cells(table, selection, selection, owner, all, count);
    }
    return (hpa_owners_block){table, all};
}

hpa_owners_block hpa_change_owners_block_of(hpa_pool *pool, const hpa_diff_result *diff)
{
    hpa_table *table = hpa_table_new(pool);
    const hpa_owner_entry *all = hpa_diff_owner_at(diff, 0);
    size_t count = 0;
    while (hpa_diff_owner_at(diff, count))
        count++;
    for (size_t i = 0; i < count; i++) {
        const hpa_owner_entry *owner = &all[i];
        hpa_begin_row(table);
        hpa_add_cell(table, "change", "Change", HPA_RIGHT,
                     hpa_signed_cell(&diff->unit, owner->old_value, owner->value));
        hpa_add_cell(table, "old", "Old", HPA_RIGHT | HPA_OPTIONAL,
                     hpa_rounded_cell(&diff->unit, owner->old_value));
        hpa_add_cell(table, "new", "New", HPA_RIGHT | HPA_OPTIONAL,
                     hpa_rounded_cell(&diff->unit, owner->value));
        add_owner_cells(table, diff->measures[owner->is_gone ? HPA_OLD : HPA_NEWER]->selection,
                        NULL, owner, all, count);
    }
    return (hpa_owners_block){table, all};
}

void hpa_json_owners(hpa_json *json, hpa_owners_block owners)
{
    hpa_json_array(json, "owners");
    for (size_t row = 0; row < owners.table->row_count; row++) {
        hpa_json_object(json, NULL);
        hpa_json_row(json, owners.table, row);
        hpa_json_array(json, "chain");
        for (const hpa_function *const *link = owners.entries[row].chain; *link; link++)
            hpa_json_string(json, NULL, (*link)->name);
        hpa_json_end_array(json);
        hpa_json_end_object(json);
    }
    hpa_json_end_array(json);
}
