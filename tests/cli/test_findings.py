"""Each finding names the code, the change and the gain, or else stays silent."""

import json
import shlex
import unittest

from support import CORPUS, TESTDATA, Case, data, run, text

SHARED = "main;make:7;std::shared_ptr<T>::shared_ptr<T>(T*)"
MAP = "main;index:5;std::map<int, int>::operator[](int const&)"


class Trace:
    """Writes a heaptrack file. A stack is "main;function:line", outermost first."""

    def __init__(self):
        self.lines = ["v 10400 3", "X ./app", "I 1000 100000"]
        self.numbers = {"s": {}, "i": {}, "t": {}, "a": {}}

    def intern(self, kind, words):
        known = self.numbers[kind]
        if words not in known:
            known[words] = len(known) + (kind != "a")
            self.lines.append(f"{kind} {words}")
        return f"{known[words]:x}"

    def kind(self, stack, size):
        caller = "0"
        for frame in stack.split(";"):
            name, _, line = frame.rpartition(":") if frame[-1].isdigit() else (frame, "", "1")
            module, function, file = (self.intern("s", f"{len(s):x} {s}")
                                      for s in ["app", name, "app.cpp"])
            place = f"{function}{int(line):03x} {module} {function} {file} {int(line):x}"
            caller = self.intern("t", f"{self.intern('i', place)} {caller}")
        return self.intern("a", f"{size:x} {caller}")

    def allocate(self, stack, size, count=1):
        self.lines += [f"+ {self.kind(stack, size)}"] * count
        return self

    def free(self, stack, size, count=1):
        self.lines += [f"- {self.kind(stack, size)}"] * count
        return self

    def briefly(self, stack, size, count):
        kind = self.kind(stack, size)
        self.lines += [f"+ {kind}", f"- {kind}"] * count
        return self

    def grow(self, stack, sizes, count=1):
        for _ in range(count):
            self.allocate(stack, sizes[0])
            for old, new in zip(sizes, sizes[1:]):
                self.allocate(stack, new).free(stack, old)
        return self

    def tick(self, milliseconds):
        self.lines.append(f"c {milliseconds:x}")
        return self

    def bytes(self, is_whole=True, rss_pages=1000):
        ending = [f"R {rss_pages:x}", "# strings: 1", "# ips: 1"] * is_whole
        return "\n".join([*self.lines, *ending, ""]).encode()


def findings(profile, *options):
    content = profile.bytes() if isinstance(profile, Trace) else profile
    return {f["code"]: f for f in data("-", *options, input=content)["findings"]}


def gains(profile):
    return {code: (f["gain"], f["gain-metric"]) for code, f in findings(profile).items()}


class Reallocation(Case):
    def test_vectors_that_double_could_reserve(self):
        found = findings(Trace().grow("main;split:9;realloc", [256, 512, 1024, 2048], 1000))
        self.assertEqual(
            found["repeated-reallocation"]["message"],
            "split (app.cpp:9) allocates 3.66 MiB by growing each block step by step from 256 B to "
            "at most 2.0 KiB. Reserving the final size would save 3,000 allocations (75% of all).")

    def test_an_array_that_grows_by_each_line_could_double(self):
        sizes = [8 * n for n in range(1, 2001)]
        finding = findings(Trace().grow("main;read:3", sizes))["repeated-reallocation"]
        self.assertIn("Doubling its capacity", finding["message"])
        self.assertEqual((finding["gain"], finding["gain-metric"]),
                         (sum(sizes) - 3 * 16000, "total-bytes"))

    def test_uneven_steps_need_realloc(self):
        sizes = [n * 40 + n * n % 37 for n in range(1, 2001)]
        self.assertIn("repeated-reallocation", gains(Trace().grow("main;add:3;realloc", sizes)))
        self.assertNotIn("repeated-reallocation", gains(Trace().grow("main;add:3", sizes)))

    def appended_by_turns(self, sizes):
        """Five callers enlarge one block through a wrapper, in an irregular order."""
        trace, before = Trace(), None
        for step, size in enumerate(sizes):
            stack = f"main;write_{step * step % 11 % 5}:3;buffer_grow:82"
            if before:
                trace.free(*before)
            trace.allocate(stack, size)
            before = stack, size
        content = trace.free(*before).bytes()
        found = data("-", "--alloc-fn", "buffer_grow", input=content)["findings"]
        return [each for each in found if each["code"] == "repeated-reallocation"]

    def test_a_wrapper_that_enlarges_one_buffer_for_many_callers(self):
        sizes = [64 * n for n in range(1, 3001) if n % 7]
        [finding] = self.appended_by_turns(sizes)
        self.assertRegex(finding["message"], r"^buffer_grow \(app.cpp:82\) allocates .* Doubling")
        self.assertEqual(finding["gain"], sum(sizes) - 3 * sizes[-1])

    def test_a_wrapper_whose_sizes_show_no_even_steps_may_be_a_plain_allocator(self):
        self.assertEqual(self.appended_by_turns([n * 4000 + n**3 % 3989 for n in range(2000)]), [])

    def test_a_container_doubles_already(self):
        sizes = [n * 40 + n * n % 37 for n in range(1, 2001)]
        stack = "main;add:3;std::string::_M_mutate(unsigned long)"
        self.assertNotIn("repeated-reallocation", gains(Trace().grow(stack, sizes)))

    def test_one_block_that_doubles_is_fine(self):
        self.assertEqual(gains(Trace().grow("main;add:3;realloc", [2**n for n in range(25)])), {})

    def test_blocks_that_are_live_together_did_not_replace_each_other(self):
        trace, sizes = Trace(), [256, 512, 1024, 2048]
        for step in [trace.allocate, trace.free]:
            for size in sizes:
                step("main;make:9;realloc", size, 1000)
        self.assertEqual(gains(trace), {})


class ShortLived(Case):
    def test_the_gain_is_every_allocation(self):
        self.assertEqual(gains(Trace().briefly("main;format:4", 40, 5000)),
                         {"short-lived": (5000, "total-blocks")})

    def test_a_few_blocks_or_a_small_share_are_not_worth_it(self):
        self.assertEqual(gains(Trace().briefly("main;format:4", 40, 999)), {})
        self.assertEqual(
            gains(Trace().briefly("main;format:4", 40, 1000).allocate("main;keep", 999, 10000)), {})

    def test_a_constructor_of_lasting_blocks_cannot_reuse_them(self):
        trace = Trace().briefly("main;a;copy:4", 400, 5000).allocate("main;b;copy:4", 400, 2000)
        self.assertEqual(gains(trace), {})


class Objects(Case):
    def test_make_shared_saves_the_control_blocks(self):
        trace = Trace().allocate("main;make:7", 200, 3000).allocate(SHARED, 24, 3000)
        self.assertEqual(gains(trace), {"make-shared": (3000, "total-blocks")})
        self.assertIn("make (app.cpp:7)", findings(trace)["make-shared"]["message"])

    def test_not_if_the_object_comes_from_elsewhere_or_already_shares_its_block(self):
        trace = Trace().allocate("main;other:2", 200, 3000).allocate(SHARED, 24, 3000)
        self.assertNotIn("make-shared", gains(trace))
        made = "main;make:7;std::make_shared<T>();std::shared_ptr<T>::shared_ptr<T>()"
        trace = Trace().allocate("main;make:7", 200, 3000).allocate(made, 24, 3000)
        self.assertNotIn("make-shared", gains(trace))

    def test_equal_counts_under_one_function_are_one_object(self):
        trace = Trace().allocate("main;add:3", 200, 2000).allocate("main;add:4;name:9", 300, 2000)
        trace.allocate("main;add:5", 150, 1999)
        self.assertEqual(
            findings(trace)["split-object"]["message"],
            "add holds 976.6 KiB in 2,000 objects of 500 B, each in 2 blocks. Joining the blocks "
            "from app.cpp:3, app.cpp:9 would save 2,000 allocations (33% of all).")

    def test_equal_counts_far_apart_are_not(self):
        trace = Trace().allocate("main;a;b;c;d:3", 200, 2000).allocate("main;e:9", 300, 2000)
        self.assertEqual(gains(trace), {})


class Waste(Case):
    def test_a_map_of_small_values(self):
        self.assertEqual(gains(Trace().allocate(MAP, 40, 5000)),
                         {"node-container": (5000 * 32, "peak-bytes")})
        self.assertNotIn("node-container", gains(Trace().allocate(MAP, 72, 5000)))

    def test_malloc_s_overhead_on_small_blocks(self):
        self.assertEqual(gains(Trace().allocate("main;node:2", 12, 10000)),
                         {"small-blocks": (10000 * 20, "overhead-bytes")})

    def test_no_pool_for_a_pool_s_chunks(self):
        self.assertEqual(gains(Trace().allocate("main;refill:2", 16384, 10000)), {})

    def test_no_overhead_that_the_rss_contradicts(self):
        trace = Trace().allocate("main;node:2", 12, 10000)
        self.assertEqual(gains(trace.bytes(rss_pages=32)), {})

    def dhat(self, size, blocks, written, read):
        total = size * blocks
        point = {"tb": total, "tbk": blocks, "tl": 900 * blocks, "mb": total, "mbk": blocks,
                 "gb": total, "gbk": blocks, "eb": 0, "ebk": 0, "rb": read, "wb": written,
                 "fs": [1]}
        return json.dumps({
            "dhatFileVersion": 2, "mode": "heap", "verb": "Allocated", "bklt": True, "bkacc": True,
            "tu": "instrs", "Mtu": "Minstr", "tuth": 500, "cmd": "a", "pid": 1, "te": 1000,
            "tg": 500, "pps": [point], "ftbl": ["[root]", "0x1: make (a.c:1)"]}).encode()

    def test_a_large_block_of_which_little_is_written(self):
        self.assertEqual(gains(self.dhat(1 << 20, 1, 1 << 17, 9)),
                         {"never-written": (7 << 17, "peak-bytes")})
        self.assertEqual(gains(self.dhat(1 << 20, 1, 1 << 19, 9)), {})
        self.assertEqual(gains(self.dhat(1 << 10, 1024, 1 << 17, 9)), {})

    def test_a_block_that_is_never_read(self):
        self.assertEqual(gains(self.dhat(1 << 20, 1, 1 << 20, 0)),
                         {"never-read": (1 << 20, "peak-bytes")})


class Leaks(Case):
    def unfreed(self, blocks, frees_the_rest):
        trace = Trace().allocate("main;table", 900000)
        trace.allocate("main;log:6", 10**6 // blocks, blocks)
        return findings(trace.free("main;table", 900000, frees_the_rest))

    def test_exiting_without_freeing_is_no_finding(self):
        self.assertEqual(self.unfreed(100, False), {})

    def test_one_site_left_behind_is_a_finding_but_no_alarm(self):
        leak = self.unfreed(100, True)["leak"]
        self.assertEqual((leak["gain"], leak["urgent"]), (10**6, False))

    def test_a_single_buffer_is_none(self):
        self.assertEqual(self.unfreed(1, True), {})

    def test_lost_memory_is_an_alarm_however_small(self):
        leak = data(TESTDATA / "memcheck/indexer.xml")["findings"][0]
        self.assertTrue(leak["urgent"])
        self.assertIn("search::log_progress (indexer.cpp:76) loses 2.0 KiB", leak["message"])


class Growth(Case):
    def service(self, stacks, times, base=True):
        trace = Trace().allocate("main;load", 10**7, base)
        for time in times:
            for stack in stacks:
                trace.allocate(stack, 1000, 10)
            trace.tick(time)
        return trace

    def alarms(self, content):
        return [f["message"] for f in data("-", input=content)["findings"] if f["urgent"]]

    def test_sites_that_rise_together_under_one_caller_are_one_finding(self):
        times = range(100, 4100, 100)
        stacks = [f"main;loop;login;{name}" for name in ["key", "value", "entry"]]
        (alarm,) = self.alarms(self.service(stacks, times).bytes())
        self.assertRegex(alarm, r"Other sites under login grow with it \(\w+ and \w+\), to 1.1")
        self.assertEqual(len(self.alarms(self.service(["main;a", "main;b"], times).bytes())), 2)

    def test_a_focus_does_not_make_an_alarm_of_a_program_that_builds_its_data(self):
        stacks = ["main;first", "main;second", "main;third", "main;fourth"]
        for base in (False, True):
            content = self.service(stacks, range(100, 4100, 100), base).bytes()
            found = data("-", "--focus", "first", input=content)["findings"]
            self.assertEqual(any(f["urgent"] for f in found), base)

    def test_no_free_is_said_to_be_missing_if_the_program_frees_the_blocks_at_its_end(self):
        for freed, advice in [(400, "frees these blocks only as it ends"), (0, "a missing free")]:
            trace = self.service(["main;keep"], range(100, 4100, 100))
            trace.free("main;keep", 1000, freed).free("main;load", 10**7).tick(4100)
            (alarm,) = self.alarms(trace.bytes())
            self.assertIn(advice, alarm)

    def test_a_leak_is_judged_along_allocations_if_the_clock_stalls(self):
        times = [100 * n + 9000 * (n > 20) for n in range(1, 41)]
        content = self.service(["main;leak"], times).bytes()
        self.assertEqual(len(self.alarms(content)), 1)
        site = data("growth", "-", input=content)["sites"][0]
        self.assertAlmostEqual(site["rate"] * 13 / site["last"], 1, delta=0.1)

    def test_a_program_that_was_stopped_after_a_long_time_is_a_service(self):
        stacks = ["main;a", "main;b", "main;c"]
        for step, is_whole, expected in [(500, False, 2), (500, True, 0), (100, False, 0)]:
            trace = self.service(stacks, range(step, 41 * step, step), base=False)
            self.assertEqual(len(self.alarms(trace.bytes(is_whole))), expected)

    def test_a_jump_is_told_from_the_steady_part(self):
        trace = self.service(["main;leak"], range(100, 500, 100)).allocate("main;leak", 10**6, 5)
        for time in range(500, 4100, 100):
            trace.allocate("main;leak", 1000, 10).tick(time)
        self.assertRegex(" ".join(text("growth", "-", input=trace.bytes()).split()),
                         r"jump, grows .* the steady part is 97.7 KiB per second")

    @unittest.skipUnless(CORPUS.is_dir(), "no corpus")
    def test_recorded_batch_programs_get_no_alarm(self):
        paths = list(CORPUS.glob("recorded/wrappers*/*.zst"))
        self.assertTrue(paths)
        for path in paths:
            self.assertEqual([f for f in data(path)["findings"] if f["urgent"]], [], path)


class Screen(Case):
    def many(self):
        trace = Trace().briefly(f"main;{'long_name_' * 30}format:4", 40, 9000)
        trace.allocate(MAP, 40, 20000).tick(10)
        trace.allocate("main;make:7", 200, 2000).allocate(SHARED, 24, 2000).tick(20)
        for n in range(12):
            trace.allocate(f"main;part{n % 4}x;site{n}x", 90000 + n).tick(30 + n)
        return trace.grow("main;split:9;realloc", [8, 16, 32, 64], 1500).tick(50)

    def test_findings_are_ranked_by_their_gain(self):
        self.assertEqual(list(findings(self.many())),
                         ["node-container", "short-lived", "repeated-reallocation", "make-shared"])

    def test_the_smaller_sites_make_room_and_json_keeps_them(self):
        content = self.many().bytes()
        screen = text("-", input=content)
        self.assertLessEqual(len(screen.splitlines()), 45)
        self.assertIn("1 more finding", screen)
        self.assertNotIn("site5x", screen)
        self.assertIn("site5x", [site["name"] for site in data("-", input=content)["sites"]])

    def test_any_number_of_files_fits(self):
        paths = [self.write(f"{n}.heaptrack", self.many().bytes().decode()) for n in range(9)]
        screen = text(*paths, "--width", 100)
        self.assertLessEqual(len(screen.splitlines()), 45)
        self.assertIn("(5 more)", screen)
        self.assertEqual(len(data(*paths)["processes"]), 9)

    def test_without_names_the_way_to_get_them_leads_and_sites_are_modules(self):
        path = TESTDATA / "dhat/stripped.json"
        self.assertEqual([f["code"] for f in data(path)["findings"]], ["no-symbols"])
        screen = text(path)
        self.assertRegex(screen, r"^.*\n\n• .* frames without symbols")
        self.assertNotIn("???", screen)
        self.assertIn("???", text(path, "--top", 5))

    def test_the_commands_of_findings_run(self):
        for finding in data(self.write("many.heaptrack", self.many().bytes().decode()))["findings"]:
            self.assertTrue(run(*shlex.split(finding["command"])[1:]).stdout)
