#include "readers/memcheck/search.h"

#define ADVICE "run Memcheck with --leak-check=full --show-leak-kinds=all"

const char *const hpa_leak_kind_words[HPA_LEAK_KINDS + 1] = {
    "definitely lost", "indirectly lost", "possibly lost", "still reachable", "suppressed"};

void hpa_note_fatal_signal(hpa_reader *reader, uint64_t pid, hpa_text number)
{
    hpa_reader_omit(reader, HPA_CUT_OFF,
                    "process %" PRIu64 " was killed by signal %.*s; the figures are of that "
                    "moment, and not of a normal exit",
                    pid, HPA_QUOTE(number));
}

bool hpa_take_grouped(hpa_text *text, uint64_t *number)
{
    if (!hpa_take_decimal(text, number))
        return false;
    for (hpa_text rest = *text; hpa_take(&rest, ","); *text = rest) {
        size_t before = rest.length;
        uint64_t group;
        if (!hpa_take_decimal(&rest, &group) || before - rest.length != 3)
            break;
        if (__builtin_mul_overflow(*number, 1000, number)
            || __builtin_add_overflow(*number, group, number))
            return false;
    }
    return true;
}

static void start_again(hpa_leak_search *search)
{
    search->leaks.list.count = search->leaks.frames.count = 0;
    *search = (hpa_leak_search){.leaks = search->leaks};
}

void hpa_search_in_use(hpa_leak_search *search, hpa_held in_use)
{
    start_again(search);
    search->in_use = in_use;
    search->has_in_use = true;
}

void hpa_search_record(hpa_reader *reader, hpa_leak_search *search, hpa_loss_record record)
{
    if (record.indirect_bytes > record.held.bytes)
        hpa_malformed(reader, "a loss record has more indirect bytes than bytes");
    /* A search for changes lists only some records, so the next may start at a higher number. */
    bool has_other_count = record.of && search->records && record.of != search->records;
    if (search->is_over || has_other_count
        || (record.number && record.number <= search->last_number))
        start_again(search);
    search->last_number = record.number;
    search->records = record.of;
    search->indirect_bytes = hpa_add(reader->pool, search->indirect_bytes, record.indirect_bytes);
    record.held.bytes -= record.indirect_bytes;
    hpa_add_held(reader->pool, &search->listed[record.kind], record.held);
    hpa_list_leak(reader, &search->leaks, hpa_leak_kind_words[record.kind], record.held);
}

void hpa_search_summary(hpa_leak_search *search, hpa_leak_kind row, hpa_held held)
{
    if (search->is_over)
        start_again(search);
    search->summary[row] = held;
    search->is_over = search->has_summary = row == HPA_SUPPRESSED;
}

/* `kind` is NULL where it is not known. Returns whether there was anything to charge. */
static bool charge_unlisted(hpa_reader *reader, const char *kind, hpa_held held,
                            hpa_labels_id labels)
{
    const char *name =
        hpa_format(reader->pool, "(%s, stacks not recorded)", kind ? kind : "in use at exit");
    hpa_charge_unlisted(reader->profile, name, kind, held, labels);
    return held.bytes || held.blocks;
}

/* With a summary the total is exact, whichever records were shown. */
static void charge_summarised(hpa_reader *reader, const hpa_leak_search *search,
                              hpa_labels_id labels)
{
    hpa_buffer unlisted = {0};
    hpa_held listed = {0};
    for (hpa_leak_kind kind = 0; kind < HPA_LEAK_KINDS; kind++) {
        hpa_add_held(reader->pool, &listed, search->listed[kind]);
        if (!search->has_summary)
            continue;
        if (search->listed[kind].bytes > search->summary[kind].bytes)
            hpa_omit_from_report(
                reader, HPA_SUMS_DISAGREE,
                "the loss records hold more than the leak summary; the log may mix two processes "
                "with one PID");
        if (charge_unlisted(reader, hpa_leak_kind_words[kind],
                            hpa_held_beyond(search->summary[kind], search->listed[kind]), labels))
            hpa_append_item(reader->pool, &unlisted, " or ", hpa_leak_kind_words[kind]);
    }
    if (search->has_summary)
        hpa_count_suppressed(reader->profile, search->summary[HPA_SUPPRESSED]);
    else if (charge_unlisted(reader, NULL, hpa_held_beyond(search->in_use, listed), labels))
        hpa_append_string(reader->pool, &unlisted, "in use at the exit");
    if (unlisted.count)
        hpa_warn_of_missing_stacks(
            reader,
            hpa_format(reader->pool, "memory that is %s is counted, but has no stacks; " ADVICE,
                       hpa_buffer_string(reader->pool, &unlisted)));
}

/* Without one, a record that is not there was either suppressed or of a kind that is not shown. */
static void account_for_missing_records(hpa_reader *reader, const hpa_leak_search *search,
                                        uint32_t shown, hpa_labels_id labels)
{
    const uint32_t LOST = HPA_BIT(HPA_DEFINITELY_LOST) | HPA_BIT(HPA_POSSIBLY_LOST);
    uint64_t listed = search->leaks.list.count;
    if (search->records && listed >= search->records)
        return;
    /* A definitely lost record tells the bytes that hang from it, though not their blocks. */
    hpa_held indirect = hpa_held_beyond((hpa_held){.bytes = search->indirect_bytes},
                                        search->listed[HPA_INDIRECTLY_LOST]);
    if (shown & HPA_BIT(HPA_INDIRECTLY_LOST))
        hpa_count_suppressed(reader->profile, indirect);
    else
        charge_unlisted(reader, hpa_leak_kind_words[HPA_INDIRECTLY_LOST], indirect, labels);

    if ((shown & LOST) != LOST)
        hpa_omit_from_report(
            reader, HPA_LEAKS_NOT_RECORDED,
            "loss records are left out, and no summary tells their size, so lost memory may be "
            "missing; " ADVICE ", and without -q or --xtree-leak");
    else if (shown != HPA_ALL_LEAK_KINDS)
        hpa_omit_from_report(
            reader, HPA_REACHABLE_NOT_RECORDED,
            "reachable memory and the count of indirectly lost blocks were not recorded; run "
            "Memcheck with --show-leak-kinds=all");
    else if (search->records)
        hpa_set_fact(reader->profile, HPA_FACT_SUPPRESSED_RECORDS, search->records - listed);
}

void hpa_charge_search(hpa_reader *reader, const hpa_leak_search *search, uint32_t shown,
                       hpa_labels_id labels)
{
    hpa_charge_leaks(reader->profile, &search->leaks, labels);
    if (search->has_summary || search->has_in_use)
        charge_summarised(reader, search, labels);
    else
        account_for_missing_records(reader, search, shown, labels);
}
