#include "model/inheritance.h"

#include "model/inherited_mappings.h"

void hpa_start_inheriting(hpa_trace *trace, process_state *child, uint32_t parent)
{
    fork_point point = {parent, trace->serial};
    child->inherits = (inheritance){.start = ++trace->starts, .forked = point, .ancestor = point};
    process_state *owner = parent ? find_process(trace, parent) : NULL;
    if (!owner)
        return;
    owner->inherits.last_shared = trace->serial;
    hpa_inherit_mappings(trace, child, owner);
}

static bool has_copy(const process_state *child, uint32_t owner, const hpa_live_block *block)
{
    const inheritance *its = &child->inherits;
    const fork_point *point = its->forked.process == owner ? &its->forked : &its->ancestor;
    return point->process == owner && block->serial <= point->last_serial
           && hpa_map_get(&its->freed, block->key) == HPA_NONE
           && !hpa_find_block(&child->blocks, block->key);
}

/* A process that has a copy, or NULL. The search begins at the youngest, which may live longest. */
static process_state *heir_of(const hpa_trace *trace, const surviving_copy *copy, bool must_run)
{
    for (size_t index = trace->processes.count; index-- > 0;) {
        process_state *child = &trace->processes.items[index];
        if (child->inherits.start <= copy->last_start && !(must_run && child->inherits.has_exited)
            && has_copy(child, copy->owner, &copy->block))
            return child;
    }
    return NULL;
}

static bool pass_on(const hpa_trace *trace, surviving_copy copy)
{
    process_state *heir = heir_of(trace, &copy, true);
    if (!heir)
        return false;
    inheritance *its = &heir->inherits;
    hpa_map_put(heir->pool, &its->copy_by_key, copy.block.key, (uint32_t)its->copies.count);
    HPA_PUSH(heir->pool, its->copies, copy);
    return true;
}

bool hpa_leave_to_child(hpa_trace *trace, const process_state *owner, const hpa_live_block *block)
{
    return pass_on(trace, (surviving_copy){*block, owner->number, trace->starts});
}

/* The block stays live if a sibling has a copy too, or a child of the process that gives it up. */
static void give_up(const hpa_trace *trace, const process_state *holder, surviving_copy *copy)
{
    if (copy->block.serial && !pass_on(trace, *copy)
        && !pass_on(trace, (surviving_copy){copy->block, holder->number, trace->starts}))
        replay_block(trace, &copy->block, true);
    copy->block.serial = 0;
}

void hpa_free_inherited(hpa_trace *trace, process_state *child, uint64_t key)
{
    inheritance *its = &child->inherits;
    if (!its->forked.process)
        return;
    hpa_map_put(child->pool, &its->freed, key, 0);
    uint32_t index = hpa_map_get(&its->copy_by_key, key);
    if (index != HPA_NONE)
        give_up(trace, child, &its->copies.items[index]);
}

void hpa_drop_copies(hpa_trace *trace, process_state *leaving)
{
    leaving->inherits.has_exited = true;
    HPA_EACH (copy, leaving->inherits.copies)
        give_up(trace, leaving, copy);
}

/* Keeps the search for an heir out of the frees of a process whose children have ended. */
static void update_last_shared(const hpa_trace *trace, const process_state *ending)
{
    uint32_t number = ending->inherits.ancestor.process;
    process_state *owner = number ? find_process(trace, number) : NULL;
    if (!owner)
        return;
    owner->inherits.last_shared = 0;
    HPA_EACH (child, trace->processes)
        if (child->inherits.ancestor.process == number && child != ending)
            owner->inherits.last_shared =
                HPA_MAX(owner->inherits.last_shared, child->inherits.ancestor.last_serial);
}

void hpa_hand_down_blocks(hpa_trace *trace, process_state *ending)
{
    hpa_drop_copies(trace, ending);
    for (size_t slot = 0; slot < ending->blocks.capacity; slot++) {
        const hpa_live_block *block = &ending->blocks.slots[slot];
        if (!block->serial)
            continue;
        /* A child that has exited may still pass it on, as when a daemon forks twice. */
        process_state *heir =
            block->serial <= ending->inherits.last_shared
                ? heir_of(trace, &(surviving_copy){*block, ending->number, trace->starts}, false)
                : NULL;
        if (heir) {
            heir->blocks.keeps_details |= !heir->blocks.slots && ending->blocks.keeps_details;
            hpa_put_block(heir->pool, &heir->blocks, *block, hpa_detail_of(&ending->blocks, block));
            add_to_usage(trace, heir, block);
        } else {
            hpa_replay_leave_at_exit(trace->replay, block->kind, block->count);
            replay_block(trace, block, true);
        }
    }
    /* The children also hold what the process inherited. */
    HPA_EACH (child, trace->processes)
        if (child->inherits.ancestor.process == ending->number)
            child->inherits.ancestor = ending->inherits.ancestor;
    update_last_shared(trace, ending);
}
