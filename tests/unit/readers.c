#include "support.h"

#include "measure/measure.h"
#include "model/frame_label.h"

#define HEADER "desc: (none)\ncmd: ./a\ntime_unit: i\n"
#define SNAPSHOT(number, time, heap, tree)                                                         \
    "snapshot=" #number "\ntime=" #time "\nmem_heap_B=" #heap                                      \
    "\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=" #tree "\n"
#define DHAT                                                                                       \
    "{\"dhatFileVersion\":2,\"bklt\":false,\"bkacc\":false,\"ftbl\":[\"[root]\",\"f\"],\n\"pps\":" \
    "[\n"
#define HEAPTRACK "v 10400 3\ns 1 f\ni 1 0 1\nt 1 0\na 10 1\n"
#define TRAILER "# strings: 1\n"

Test(readers, give_one_error_with_its_line)
{
    static const char *const CASES[][2] = {
        {HEADER SNAPSHOT(0, 0, 9, peak) "n3: 9 root\n n0: 4 0x1: f\n n0: 5 0x2: g\n" SNAPSHOT(
             1, 1, 0, empty),
         "input:13: expected 3 children, found 2"},
        {HEADER SNAPSHOT(0, 0, 9,
                         peak) "n2: 9 root\n n2: 4 0x1: f\n  n0: 4 0x3: h\n n0: 5 0x2: g\n",
         "input:13: expected 2 children, found 1"},
        {HEADER SNAPSHOT(0, 0, 9, peak) "n1: 9 root\n n0: 4 0x1: f\n n0: 5 0x2: g\n",
         "input:12: this node's parent announced fewer children"},
        {HEADER SNAPSHOT(0, 0, 9, peak) "n1: 9 root\n n0: 10 0x1: f\n",
         "input:11: the children hold more bytes"},
        {HEADER SNAPSHOT(0, 0, 9, peak) "n0: 8 root\n", "input:10: the tree holds 8 bytes"},
        {HEADER SNAPSHOT(0, 0, -1, empty), "input:6: expected a whole number"},
        {HEADER SNAPSHOT(0, 0, 18446744073709551616, empty), "input:6: expected a whole number"},
        {HEADER SNAPSHOT(0, 0.5, 1, empty), "input:5: a time in the unit 'i'"},
        {HEADER SNAPSHOT(0, 0, 1, full), "input:9: expected heap_tree="},
        {HEADER SNAPSHOT(0, 0, 1, empty) HEADER, "input:10: a second header"},
        {HEADER SNAPSHOT(0, 0, 1, empty) SNAPSHOT(0, 0, 1, empty),
         "input:10: snapshot 0 follows snapshot 0"},
        {"cmd: ./a\ntime_unit: weeks\n", "input:2: unknown time unit"},
        {"{\"dhatFileVersion\":3}", "input:1: DHAT file version 3"},
        {DHAT "{\"tb\":1.5,\"tbk\":1,\"fs\":[1]}]}", "input:3: expected a whole number"},
        {DHAT "{\"tb\":1,\"fs\":[1]}]}", "input:3: program point 1 lacks \"tbk\""},
        {DHAT "{\"tb\":1,\"tbk\":1,\"fs\":[2]}]}", "input:3: program point 1 names frame 2"},
        {DHAT "{\"tb\":1,\"tbk\":1,\"acc\":[-3],\"fs\":[1]}]}", "input:3: a repeat in"},
        {DHAT "{\"tb\":1,\"tbk\":1,\"acc\":[-9999999999,1],\"fs\":[1]}]}",
         "input:3: access counts for a block of more"},
        {DHAT
         "{\"tb\":18446744073709551615,\"tbk\":1,\"fs\":[1]},\n{\"tb\":1,\"tbk\":1,\"fs\":[1]}]}",
         "input:4: a sum overflows"},
        {DHAT "{\"tb\":1 \"tbk\":1}]}", "input:3: not valid JSON"},
        {DHAT "{\"tb\":1", "input:3: the file is cut off"},
        {"v 10400 4\n", "input:1: heaptrack file version 4"},
        {"v 10400 3\nx 4 ./ab\nm 9 x\n", "input:3: expected a path"},
        {"v 10400 3\nx 4 ./ab\n+ 10 1 5000\n", "input:3: trace 1 is not defined"},
        {HEAPTRACK "m 1 -\n", "input:6: unknown record"},
        {HEAPTRACK "+ 0\n+ 1\n+ 0\n+ 0\n" TRAILER, "input:7: allocation 1 is not defined"},
        {HEAPTRACK "+ 0\n- 0\n- 0\n+ 0\n+ 0\n" TRAILER,
         "input:8: a block is freed that is not live"},
        {HEAPTRACK "t 1 2\n", "input:6: trace 2 is not defined"},
        {HEAPTRACK "a ffffffffffffffff 1\n+ 1\n+ 1\n" TRAILER, "input:8: a sum overflows"},
        {"0x10 16 f\n0x20 sixteen f\n", "input:2: expected a block"},
        {"a;b 1\na;c 1.5x\n", "input:2: expected 'outer;inner VALUE'"},
        {"<valgrindoutput>\n<protocoltool>helgrind</protocoltool>",
         "input:2: this XML is from Valgrind's helgrind"},
        {"<valgrindoutput>\n<a></b>\n</valgrindoutput>", "input:2: not well-formed XML"},
    };
    for (size_t i = 0; i < HPA_COUNT(CASES); i++) {
        hpa_error error = reading_error(hpa_text_of(CASES[i][0]));
        cr_expect(error.status == HPA_BAD_INPUT
                      && hpa_starts(hpa_text_of(error.message), CASES[i][1]),
                  "wanted \"%s\", got \"%s\"", CASES[i][1], error.message);
    }
}

POOL_TEST(readers, take_a_frame_label_apart)
{
    static const struct {
        const char *label, *function, *file, *module;
        uint32_t line;
    } CASES[] = {
        {"0x10954B: main (shelf.c:30)", "main", "shelf.c", NULL, 30},
        {"0x1: main::{lambda(int)#1}::operator()(int) const (a b.cpp:7)",
         "main::{lambda(int)#1}::operator()(int) const", "a b.cpp", NULL, 7},
        {"0x1: f(int) (in /opt/x (1)/a.so)", "f(int)", NULL, "/opt/x (1)/a.so", 0},
        {"0x1: (within /a.so)", NULL, NULL, "/a.so", 0},
        {"0x1: (below main) (libc.c:58)", "(below main)", "libc.c", NULL, 58},
        {"0x1: (below main)", "(below main)", NULL, NULL, 0},
        {"0x1: f(void (*)(int))", "f(void (*)(int))", NULL, NULL, 0},
        {"0x1: a::b (C:\\src\\lib.rs:182:25)", "a::b", "C:\\src\\lib.rs", NULL, 182},
        {"0x1: ??? (?"
         "??:0:0)",
         NULL, NULL, NULL, 0},
        {"0x1: _ZN4GridclEm+34 (names.cpp:12)", "_ZN4GridclEm", "names.cpp", NULL, 12},
    };
    hpa_profile *profile = hpa_profile_new(pool, &(hpa_limits){0});
    for (size_t i = 0; i < HPA_COUNT(CASES); i++) {
        hpa_frame frame = hpa_parse_frame_label(profile, hpa_text_of(CASES[i].label));
        cr_expect(hpa_same(frame.function, CASES[i].function) && hpa_same(frame.file, CASES[i].file)
                      && hpa_same(frame.module, CASES[i].module) && frame.line == CASES[i].line,
                  "%s", CASES[i].label);
    }
}

POOL_TEST(readers, keep_a_massif_clock_that_steps_back)
{
    const hpa_profile *profile =
        profile_from(pool, HEADER SNAPSHOT(0, 100, 1, empty) SNAPSHOT(1, 85, 2, empty));
    cr_assert(HPA_LAST(profile->snapshots).time == 100
              && HPA_LAST(profile->snapshots).clock_rewind == 15);
}

POOL_TEST(readers, keep_integers_exact_past_2_to_the_53)
{
    cr_assert_eq(profile_from(pool, DHAT "{\"tb\":18446744073709551615,\"tbk\":1,\"fs\":[1]}]}")
                     ->totals[HPA_TOTAL_BYTES],
                 UINT64_MAX);
}

POOL_TEST(readers, tell_offsets_from_operators_in_a_dump)
{
    const hpa_profile *profile = profile_from(
        pool, "log line\n0x10 16 operator++(int)+4; operator+; drop<[u8; 4]>+1\n0x20 8\n");
    cr_assert_eq(profile->frames.count, 3);
    cr_expect_str_eq(profile->frames.items[0].function, "operator++(int)");
    cr_expect_str_eq(profile->frames.items[1].function, "operator+");
    cr_expect_str_eq(profile->frames.items[2].function, "drop<[u8; 4]>");
    cr_expect_eq(profile->totals[HPA_END_BYTES], 24);
}

POOL_TEST(readers, know_a_format_whatever_its_names_resemble)
{
    cr_assert_eq(profile_from(pool, "0x10 16 <valgrindoutput>; \"tbk\"\n")->totals[HPA_END_BYTES],
                 16);
    const hpa_profile *profile =
        profile_from(pool, "0x7F10 16\ncmd: 44\nmain;<valgrindoutput> 40\n");
    cr_assert_eq(profile->totals[HPA_TOTAL_BYTES], 100);
}

POOL_TEST(readers, group_a_dump_by_type)
{
    const hpa_profile *profile =
        profile_from(pool, "0810A008 <Map<int> > (16)\n\t0x0\noperator new[][a.dll "
                           "+0x1A]\n\n0810A108 <void*> (8)\n\n0810A208 <Map<int> > (4)\n\n");
    const hpa_selection *selection =
        hpa_select(pool, profile, &(hpa_select_options){.by = HPA_BY_TYPE});
    cr_expect_str_eq(profile->frames.items[0].function, "operator new[]");
    cr_expect_eq(hpa_symbol_at(selection, &selection->rows.items[0], 0),
                 symbol_named(selection, "Map<int> "));
    cr_expect_eq(hpa_symbol_at(selection, &selection->rows.items[2], 0),
                 symbol_named(selection, "Map<int> "));
}

#define LOSS(kind, text, bytes)                                                                    \
    "<error><kind>Leak_" kind "</kind><xwhat><text>" text "</text><leakedbytes>" #bytes            \
    "</leakedbytes><leakedblocks>1</leakedblocks></xwhat><stack><frame><fn>f</fn></frame></"       \
    "stack></error>"
#define LOST                                                                                       \
    LOSS("DefinitelyLost", "1,072 (72 direct, 1,000 indirect) bytes in loss record 2 of 2", 1072)

POOL_TEST(readers, count_indirectly_lost_memory_once)
{
    const hpa_profile *all =
        profile_from(pool, "<valgrindoutput>" LOSS("IndirectlyLost", "loss record 1 of 2", 1000)
                               LOST "</valgrindoutput>");
    const hpa_profile *some = profile_from(pool, "<valgrindoutput>" LOST "</valgrindoutput>");
    const hpa_profile *twice =
        profile_from(pool, "<valgrindoutput>" LOST "<status><state>FINISHED</state></status>" LOST
                           "</valgrindoutput>");
    cr_expect_eq(all->totals[HPA_END_BYTES], 1072);
    cr_expect_eq(some->totals[HPA_END_BYTES], 1072);
    cr_expect_eq(twice->totals[HPA_END_BYTES], 1072);
    cr_expect(hpa_find_note(&some->warnings, "reachable-not-recorded"));
}

POOL_TEST(readers, take_the_bytes_that_valgrind_copies_into_xml)
{
    const hpa_profile *profile = profile_from(
        pool, "<valgrindoutput><args><argv><exe>caf\xe9\x1b</exe></argv></args></valgrindoutput>");
    cr_expect_str_eq(profile->properties[HPA_PROPERTY_COMMAND], "caf\xe9\x1b");
}

POOL_TEST(readers, refuse_a_broken_mpatrol_profile)
{
    enum { WORD = 8, RECORDS = 4 + WORD * (6 + 2 * 1025) };
    hpa_text good = sample_bytes(pool, "mpatrol/forest.out");
    size_t nodes = RECORDS + WORD + (size_t)(uint8_t)good.data[RECORDS] * 17 * WORD + WORD;
    const struct {
        size_t offset;
        uint8_t byte;
        const char *message;
    } CASES[] = {
        {4, 2, "expected the word 1"},
        {4 + WORD + 1, 0x40, "is not known"},
        {RECORDS + WORD, 9, "expected record 1"},
        {RECORDS + WORD * 10, 99, "more is freed"},
        {nodes + WORD + 1, 1, "out of range"},
        {nodes + WORD, (uint8_t)good.data[nodes], "form a loop"},
        {nodes + (size_t)WORD * 4 + 2, 1, "a symbol or a name out of range"},
        {good.length - 5, 'x', "the last name has no end"},
    };
    for (size_t i = 0; i < HPA_COUNT(CASES); i++) {
        char *bad = hpa_copy(pool, good);
        bad[CASES[i].offset] = (char)CASES[i].byte;
        hpa_error error = reading_error((hpa_text){bad, good.length});
        cr_expect(strstr(error.message, CASES[i].message) && strstr(error.message, "offset"),
                  "wanted \"%s\", got \"%s\"", CASES[i].message, error.message);
    }
}

/* A plain replay beside the lazy one, through enough ticks to thin the timeline twice. */
POOL_TEST(readers, replay_a_random_trace_exactly)
{
    enum { KINDS = 300, TICKS = 3000, MOMENT = 1777 };
    hpa_buffer trace = {0};
    hpa_append_string(pool, &trace, "v 10400 3\ns 1 f\ni 1 0 1\n");
    for (unsigned kind = 0; kind < KINDS; kind++)
        hpa_append_format(pool, &trace, "t 1 0\na %x %x\n", kind + 1, kind + 1);
    uint64_t seed = 1, live[KINDS] = {0}, at_peak[KINDS] = {0}, heap = 0, peak = 0,
             *at_tick = HPA_NEW(pool, uint64_t, TICKS + 1);
    for (unsigned tick = 0; tick < TICKS; tick++) {
        for (uint64_t events = random_below(&seed, 20); events; events--) {
            uint64_t kind = random_below(&seed, KINDS), size = kind + 1;
            bool frees = live[kind] && random_below(&seed, TICKS) < tick;
            hpa_append_format(pool, &trace, "%c %" PRIx64 "\n", frees ? '-' : '+', kind);
            live[kind] = frees ? live[kind] - size : live[kind] + size;
            heap = frees ? heap - size : heap + size;
            if (heap > peak)
                memcpy(at_peak, live, sizeof live);
            peak = HPA_MAX(peak, heap);
        }
        hpa_append_format(pool, &trace, "c %x\n", tick);
        at_tick[tick] = at_tick[TICKS] = heap;
    }
    hpa_append_string(pool, &trace, TRAILER);
    const hpa_profile *profile = hpa_read_text(
        pool, "input", hpa_buffer_text(&trace),
        &(hpa_read_options){.moments = &(hpa_moment){.amount = MOMENT}, .moment_count = 1});
    cr_assert_arr_eq(profile->columns[HPA_PEAK_BYTES], at_peak, sizeof at_peak);
    cr_assert_arr_eq(profile->columns[HPA_END_BYTES], live, sizeof live);
    cr_assert_eq(profile->moments.items[0].heap, at_tick[MOMENT]);
    cr_assert(profile->snapshots.count > 500 && profile->snapshots.count <= 1002);
    cr_assert_eq(hpa_largest_snapshot(&profile->snapshots, true)->heap, peak);
    HPA_EACH (snapshot, profile->snapshots)
        cr_assert_eq(snapshot->heap, snapshot->marked_peak ? peak : at_tick[snapshot->time]);
}
