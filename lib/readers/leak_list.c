#include "readers/leak_list.h"

#include "model/labels.h"

void hpa_omit_from_report(hpa_reader *reader, hpa_omission omission, const char *message)
{
    hpa_omit(reader->profile, omission, hpa_format(reader->pool, "%s: %s", reader->name, message));
}

void hpa_warn_of_missing_stacks(hpa_reader *reader, const char *message)
{
    hpa_warn(reader->profile, "stacks-not-recorded",
             hpa_format(reader->pool, "%s: %s", reader->name, message));
}

void hpa_add_held(hpa_pool *pool, hpa_held *sum, hpa_held more)
{
    sum->bytes = hpa_add(pool, sum->bytes, more.bytes);
    sum->blocks = hpa_add(pool, sum->blocks, more.blocks);
}

hpa_held hpa_held_beyond(hpa_held whole, hpa_held part)
{
    return (hpa_held){whole.bytes - HPA_MIN(whole.bytes, part.bytes),
                      whole.blocks - HPA_MIN(whole.blocks, part.blocks)};
}

void hpa_list_leak(hpa_reader *reader, hpa_leak_list *leaks, const char *kind, hpa_held held)
{
    hpa_check_count(reader->profile, leaks->list.count + 1);
    HPA_PUSH(reader->pool, leaks->list, (hpa_listed_leak){.kind = kind, .held = held});
}

void hpa_add_leak_frame(hpa_reader *reader, hpa_leak_list *leaks, hpa_frame_id frame)
{
    const hpa_limits *limits = &reader->profile->limits;
    hpa_check_limit(reader->pool, limits, HPA_LIMIT_DEPTH, ++HPA_LAST(leaks->list).depth);
    hpa_check_limit(reader->pool, limits, HPA_LIMIT_FRAMES, leaks->frames.count + 1);
    HPA_PUSH(reader->pool, leaks->frames, frame);
}

static void charge(hpa_profile *profile, hpa_record record, hpa_held held)
{
    record.type = hpa_profile_string(profile, hpa_text_of(record.type));
    hpa_stack_id id = hpa_intern_record(profile, record);
    hpa_charge(profile, id, HPA_END_BYTES, held.bytes);
    hpa_charge(profile, id, HPA_END_BLOCKS, held.blocks);
}

void hpa_charge_leaks(hpa_profile *profile, const hpa_leak_list *leaks, hpa_labels_id labels)
{
    hpa_enable_metrics(profile, HPA_BIT(HPA_END_BYTES) | HPA_BIT(HPA_END_BLOCKS));
    size_t first = 0;
    HPA_EACH (leak, leaks->list) {
        hpa_record record = {.frames = leak->depth ? &leaks->frames.items[first] : NULL,
                             .depth = leak->depth,
                             .labels = labels,
                             .type = leak->kind};
        charge(profile, record, leak->held);
        first += leak->depth;
    }
}

void hpa_charge_unlisted(hpa_profile *profile, const char *name, const char *kind, hpa_held held,
                         hpa_labels_id labels)
{
    if (!held.bytes && !held.blocks)
        return;
    hpa_frame_id frame = hpa_intern_frame(
        profile, (hpa_frame){.function = hpa_profile_string(profile, hpa_text_of(name)),
                             .kind = HPA_FRAME_REMAINDER});
    charge(profile, (hpa_record){.frames = &frame, .depth = 1, .labels = labels, .type = kind},
           held);
}

static void add_to_fact(hpa_profile *profile, hpa_fact fact, uint64_t amount)
{
    if (amount)
        hpa_set_fact(profile, fact, hpa_add(profile->pool, profile->facts[fact], amount));
}

void hpa_count_suppressed(hpa_profile *profile, hpa_held held)
{
    add_to_fact(profile, HPA_FACT_SUPPRESSED_BYTES, held.bytes);
    add_to_fact(profile, HPA_FACT_SUPPRESSED_BLOCKS, held.blocks);
}

hpa_labels_id hpa_count_process(hpa_reader *reader, uint64_t pid, size_t processes)
{
    reader->profile->coverage.processes = processes;
    if (pid && processes == 1)
        reader->profile->coverage.pid = pid;
    if (!pid || processes == 1)
        return 0;
    hpa_label label = {"process", hpa_format(reader->pool, "%" PRIu64, pid)};
    return hpa_intern_labels(reader->profile, &label, 1);
}
