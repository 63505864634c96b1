"""The gate groups its inputs by what they show, and passes only what they prove."""

import gzip
import json
import os
import subprocess
from xml.etree import ElementTree

import simulation
from simulation import go_dump, jemalloc_dump, memcheck_xml, snapshots
from support import TESTDATA, Case, data, error, run, text, undecided

MIB = 1 << 20
PARSE, OTHER = "0x1: parse (a.c:1)", "0x2: other (a.c:9)"


class Evidence(Case):
    def files(self, name, contents):
        return [self.write(name.format(n), content) for n, content in enumerate(contents)]

    def statuses(self, paths, template, limits, *options):
        return [
            run("check", *paths, *options, *template.format(limit).split(), status=None).returncode
            for limit in limits
        ]


def baselines(paths):
    return [word for path in paths for word in ("--baseline", path)]


class Repeats(Evidence):
    def repeats(self, name, *sizes):
        return self.files(name + "{}", [snapshots({PARSE: size}) for size in sizes])

    def test_a_limit_holds_for_every_run_and_names_the_worst(self):
        runs = self.repeats("new", 100, 9000, 100)
        self.assertEqual(self.statuses(runs, "--max peak-bytes={}", [8999, 9000]), [1, 0])
        budget = data("check", *runs, "--max", "peak-bytes=500", status=1)["budgets"][0]
        self.assertEqual((budget["value"], budget["site"]), (9000, "parse"))
        self.assertIn("worst of 3 runs (new1)", budget["message"])
        self.assertEqual(run("check", *runs, "--max", "peak-bytes=500", status=1).stderr, b"")

    def test_files_without_a_command_have_no_median_until_they_are_declared(self):
        old = self.files("old{}", ["main;f 1000\n"] * 3)
        new = self.files("new{}", ["main;f 1000\n", "main;f 9000\n", "main;f 1000\n"])
        growth = [*new, *baselines(old), "--max-growth", "total-bytes=5%"]
        self.assertRegex(undecided(*growth), "does not say which command ran.*--files-are")
        undecided(*growth, "--files-are", "runs")
        run("check", *growth, "--files-are", "repeats")
        run("check", *growth, "--files-are", "processes", status=1)
        self.assertIn(b"not known to be repeats", run("diff", *new, *baselines(old)).stderr)

    def test_files_whose_arguments_were_left_out_have_no_median(self):
        old = []
        for n, size in enumerate([900, 900, 200]):
            source = self.write("a", snapshots({PARSE: size}, command=f"./a {size}"))
            old += ["--baseline", self.folder / f"{n}.hpz"]
            run("convert", source, "--redact", "-o", old[-1])
        new = self.write("new", snapshots({PARSE: 800}))
        for form in ["text", "markdown"]:
            undecided(new, *old, "--max-growth", "peak-bytes=5%", "--format", form)

    def test_the_repeats_of_two_recordings_have_no_median(self):
        source = self.write(
            "a.c", '#include <stdlib.h>\nint main(void) { free(malloc(atoi(getenv("N")))); }\n'
        )
        subprocess.run(["gcc", "-fno-builtin", source, "-o", self.folder / "a"], check=True)
        for name, size in [("stale", 9000), ("fresh", 1000)]:
            options = ["--repeat", 2, "-o", self.folder / f"{name}.hpz"]
            run("run", *options, "--", self.folder / "a", env={"N": str(size)})
        stale, fresh = sorted(self.folder.glob("stale*")), self.folder / "fresh.hpz"
        growth = [stale[0], "--max-growth", "peak-bytes=5%", *baselines(stale)]
        run("check", *growth)
        self.assertIn("the same set of repeats", undecided(*growth, "--baseline", fresh))

    def test_different_commands_may_add_up(self):
        runs = self.files("{}", [snapshots({PARSE: 600}, command=c) for c in ["./a 1", "./a 2"]])
        for form in ["text", "markdown"]:  # Markdown leaves the arguments out
            limits = [599, 600, 1199, 1200]
            statuses = self.statuses(runs, "--max peak-bytes={}", limits, "--format", form)
            self.assertEqual(statuses, [1, 2, 2, 0])
        run("check", *runs, "--max", "peak-bytes=600", "--files-are", "runs")

    def test_a_parent_and_its_forked_workers_are_not_repeats(self):
        trees = [{OTHER: 100}, {OTHER: 100, PARSE: 600}, {OTHER: 100, PARSE: 600}]
        runs = self.files("{}", map(snapshots, trees))
        self.assertIn("never calls", undecided(*runs, "--max", "peak-bytes=1000"))

    def test_heaptrack_s_files_are_whole_runs(self):
        trace = simulation.heaptrack([(("f0", "main"), 600)])
        runs = self.files("{}", [trace, trace.replace("X ./app", "X ./other")])
        self.assertEqual(self.statuses(runs, "--max peak-bytes={}", [599, 600]), [1, 0])


class Processes(Evidence):
    def test_memcheck_s_children_are_added_up(self):
        family = [(10, 1, 0), (11, 10, 400), (12, 10, 400), (13, 12, 400)]
        reports = self.files("{}.xml", [memcheck_xml(*process) for process in family])
        self.assertEqual(self.statuses(reports[::-1], "--max end-bytes={}", [1199, 1200]), [1, 0])

    def test_one_leaking_log_is_not_outvoted(self):
        logs = self.files(
            "{}", [simulation.leak_log([(("f0", "main"), size)], 9) for size in [24, 300000, 24]]
        )
        self.assertEqual(
            self.statuses(logs, "--max end-bytes={}", ["1KiB", 300000, 300048]), [1, 2, 0]
        )

    def test_the_peak_lies_between_the_largest_and_the_sum(self):
        runs = self.files("{}", [snapshots({PARSE: size}) for size in [700, 200, 100]])
        statuses = self.statuses(
            runs, "--max peak-bytes={}", [699, 700, 999, 1000], "--files-are", "processes"
        )
        self.assertEqual(statuses, [1, 2, 2, 0])
        options = ["--files-are", "processes", "--max", "peak-bytes=800"]
        budget = data("check", *runs, *options, status=2)["budgets"][0]
        self.assertEqual((budget["lower-bound"], budget["upper-bound"]), (700, 1000))

    def test_what_programs_leave_one_after_another_is_no_peak(self):
        source = self.write("a.c", "#include <stdlib.h>\nint main(void) { malloc(1 << 20); }\n")
        program, path = self.folder / "leaky", self.folder / "run.hpz"
        subprocess.run(["gcc", "-w", "-fno-builtin", source, "-o", program], check=True)
        run("run", "-o", path, "--", "sh", "-c", f"{program}; {program}; {program}; true")
        statuses = self.statuses(
            [path], "--max peak-bytes={}", [MIB - 1, "1.5MiB"], "--where", "program=leaky"
        )
        self.assertEqual(statuses, [1, 0])
        self.assertIn("of each process, added up", text(path))

    def test_a_sum_of_small_peaks_does_not_excuse_one_large_process(self):
        old = self.folder / "old.hpz"
        run("merge", *[self.write("a", snapshots({PARSE: 2000}))] * 4, "-o", old)
        new = self.write("new", snapshots({PARSE: 7000}))
        undecided(new, "--baseline", old, "--max-growth", "peak-bytes=5%")

    def test_alike_sums_are_judged_on_both_bounds(self):
        def merged(name, *sizes):
            parts = self.files(name + "{}", [snapshots({PARSE: size}) for size in sizes])
            run("merge", *parts, "-o", self.folder / f"{name}.hpz")
            return self.folder / f"{name}.hpz"

        growth = ["--baseline", merged("old", 1000, 1000), "--max-growth", "peak-bytes=5%"]
        for sizes, status in [((1040, 1000), 0), ((1900, 100), 2), ((1200, 1200), 1)]:
            run("check", merged("new", *sizes), *growth, status=status)


class Dumps(Evidence):
    def go(self, name, start, in_use):
        """One process's dumps, a second apart. It allocates 500 MiB between two."""
        return self.files(
            name + "{}.pb.gz",
            [
                gzip.compress(go_dump(start + n, (n + 1) * 500 * MIB, size * MIB))
                for n, size in enumerate(in_use)
            ],
        )

    def test_go_s_dumps_are_one_run_by_their_clock_and_their_allocations(self):
        dumps = self.go("heap", 100, [5, 6, 6, 7, 180])
        budget = data("check", *dumps[::-1], "--max", "end-bytes=64MiB", status=1)["budgets"][0]
        self.assertEqual(budget["value"], 180 * MIB)
        result = data("diff", *dumps, "--baseline", self.go("old", 0, [12])[0])
        self.assertEqual((result["old"], result["new"]), (12 * MIB, 180 * MIB))

    def test_a_restart_of_a_go_service_begins_a_new_series(self):
        dumps = self.go("a", 100, [10, 50, 90, 130, 170]) + self.go("b", 200, [5, 5, 5, 5, 5])
        for budget in ["rise-bytes=10MiB", "end-bytes=64MiB"]:
            run("check", *dumps, "--max", budget, status=1)
        run("check", *dumps, "--max", "end-bytes=171MiB")
        self.assertRegex(error("growth", *dumps, status=2), r"a4\S+ and \S+b0\S+ .*restart")

    def test_stale_dumps_of_an_earlier_process_with_the_same_id(self):
        dumps = [
            self.write(
                f"p.1.{n}.i{n}.heap",
                jemalloc_dump({1: (n + 1) * 10 * MIB if n < 5 else 1000}, stack_top=n < 5),
            )
            for n in range(10)
        ]
        self.assertEqual(self.statuses(dumps, "--max end-bytes={}", ["10MB", "50MiB"]), [1, 0])
        self.assertIn("restarted", error("growth", *dumps, status=2))

    def test_small_blocks_can_go_without_a_sample(self):
        path = self.write("a", jemalloc_dump({1: 4 * MIB}, period=524288))
        self.assertEqual(self.statuses([path], "--max end-blocks={}", [100, "1M"]), [2, 0])

    def test_a_conversion_keeps_the_sampling(self):
        path = self.write("a", jemalloc_dump({1: 4096}, period=524288))
        for form in ["dhat", "pprof"]:
            run("convert", path, "--to", form, "-o", self.folder / form)
            self.assertIn("from samples", undecided(self.folder / form, "--max", "end-bytes=1MiB"))

    def test_the_final_dumps_of_forked_workers_may_add_up(self):
        dumps = [
            self.write(f"p.{pid}.0.f.heap", jemalloc_dump({1: size}))
            for pid, size in [(7, 100), (8, 5000), (9, 100)]
        ]
        self.assertEqual(self.statuses(dumps, "--max end-bytes={}", [4999, 5000, 5200]), [1, 2, 0])


class Unlike(Evidence):
    EVENTS = [(("f0", "main"), 9000), (("f1", "main"), 1000)] * 40

    def setUp(self):
        super().setUp()
        self.trace = self.write("trace", simulation.heaptrack(self.EVENTS))

    def converted(self, name, *options):
        run("convert", self.trace, "-o", self.folder / name, *options)
        return self.folder / name

    def test_another_profiler_never_passes_and_fails_only_by_far(self):
        growth = ["--baseline", self.trace, "--max-growth", "peak-bytes=5%"]
        for size, status in [(400000, 2), (590000, 2), (600000, 1)]:
            dhat = self.write("dhat", simulation.dhat([(("f0", "main"), size)]))
            run("check", dhat, *growth, status=status)
        self.assertIn(b"not recorded alike", run("diff", self.trace, dhat).stderr)

    def test_a_converted_file_keeps_its_profiler(self):
        massif = self.write("new", snapshots({PARSE: 400000}))
        for form in ["hpz", "massif", "dhat", "pprof"]:
            baseline = self.converted(form, "--to", form)
            growth = ["--baseline", baseline, "--max-growth=peak-bytes=5%"]
            run("check", self.trace, *growth)
            self.assertIn("comes from heaptrack", undecided(massif, *growth))

    def test_a_span_against_the_whole_run(self):
        growth = ["--max-growth", "total-bytes=1%"]
        for name in ["span.hpz", "span.pb.gz"]:
            span = self.converted(name, "--between", "90%..100%")
            self.assertIn("the whole run", undecided(span, "--baseline", self.trace, *growth))
        run("check", self.trace, "--baseline", self.trace, *growth, "--between", "90%..100%")

    def test_another_filter(self):
        growth = ["--baseline", self.converted("f0.hpz", "--focus", "f0"), "--max-growth"]
        small = self.converted("f1.hpz", "--focus", "f1")
        self.assertIn("same filter", undecided(small, *growth, "total-bytes=1%"))
        run("check", self.trace, *growth, "total-bytes=1%", "--focus", "f0")

    def test_reachable_blocks_on_one_side_only(self):
        old = self.write("old", memcheck_xml(1, 0, 500))
        lost_only = old.read_text().replace("kinds=all", "kinds=definite,possible")
        new = self.write("new", lost_only.replace("1 of 1", "1 of 2"))
        message = undecided(new, "--baseline", old, "--max-growth", "end-bytes=5%")
        self.assertIn("still reachable", message)

    def test_massif_with_ignored_functions(self):
        old = self.write("old", snapshots({PARSE: 400000}))
        new = self.write("new", "desc: --ignore-fn=load\n" + snapshots({PARSE: 400000}))
        self.assertIn(
            "--ignore-fn=load", undecided(new, "--baseline", old, "--max-growth=peak-bytes=5%")
        )

    def test_a_spike_between_the_snapshots_of_a_stored_trace(self):
        def spike(size):
            return [(("f1", "main"), size), (("f1", "main"), -size)]

        quiet = [(("f0", "main"), 10)] * 100
        self.trace = self.write(
            "b", simulation.heaptrack(spike(90000) + quiet * 2 + spike(50000) + quiet)
        )
        span = ["--between", "50%..100%"]
        self.assertEqual(self.statuses([self.trace], "--max peak-bytes={}", [50000], *span), [1])
        statuses = self.statuses(
            [self.converted("b.hpz")], "--max peak-bytes={}", [50000, 60000], *span
        )
        self.assertEqual(statuses, [2, 0])

    def test_a_span_that_snaps_past_a_burst(self):
        path = self.write("a", snapshots({PARSE: 10}, {PARSE: 20}, 50000, 30, 30, 30, {PARSE: 30}))
        statuses = self.statuses([path], "--max peak-bytes={}", [1000, 50000], "--between", "0..2")
        self.assertEqual(statuses, [2, 0])


class Rise(Evidence):
    def timeline(self, sizes):
        return self.write("a", snapshots(*({PARSE: size, OTHER: 5000} for size in sizes)))

    def test_what_still_rises_is_undecided(self):
        for sizes in [
            [10] * 8 + [100000] * 8 + [200000] * 8 + [300000] * 8,  # three batches
            [10] * 28 + [80000, 160000, 240000, 300000],  # only at the end
        ]:
            path = self.timeline(sizes)
            result = run("check", path, "--max", "rise-bytes=64KiB", status=None)
            self.assertIn(result.returncode, [1, 2])
            run("check", path, "--max", "rise-bytes=400000")
        batches = self.timeline([10] * 8 + [100000] * 8 + [200000] * 8 + [300000] * 8)
        self.assertIn("still rise", undecided(batches, "--max", "rise-bytes=64KiB"))

    def test_a_leak_with_one_partial_flush(self):
        sizes = [n * 100000 - (n > 21) * 1100000 + 10 for n in range(32)]
        self.assertTrue(
            run("check", self.timeline(sizes), "--max=rise-bytes=1MB", status=None).returncode
        )

    def test_a_leak_that_goes_on_while_another_site_is_freed(self):
        trees = [{PARSE: n * 1000 + 1, OTHER: min(40 - n, 18) * 100000} for n in range(40)]
        path = self.write("a", snapshots(*trees))
        self.assertNotEqual(self.statuses([path], "--max rise-bytes={}", [38000]), [0])

    def test_a_cache_that_has_filled_passes(self):
        sizes = [min(n, 10) * 30000 + 10 for n in range(32)]
        run("check", self.timeline(sizes), "--max", "rise-bytes=0")

    def test_a_sampled_series_cannot_show_a_small_rise(self):
        dumps = [
            self.write(f"p.1.{n}.i{n}.heap", jemalloc_dump({1: 4096}, period=524288))
            for n in range(8)
        ]
        self.assertIn("sample more often", undecided(*dumps, "--max", "rise-bytes=64KiB"))
        run("check", *dumps, "--max", "rise-bytes=8MiB")


class Stacks(Evidence):
    def massif(self, *frames):
        """`cache_add` holds 100 B, and a stack of these frames 9,000 B."""
        below = "".join(
            f"{' ' * (level + 1)}n1: 9000 0x{level + 5}: {frame}\n"
            for level, frame in enumerate(frames)
        )
        tree = f"n2: 9100 (heap)\n{below}{' ' * (len(frames) + 1)}n0: 9000 0x2: main (a.c:9)\n"
        tree += " n1: 100 0x1: cache_add (a.c:1)\n  n0: 100 0x2: main (a.c:9)\n"
        return self.write("a", snapshots(9100).replace("empty\n", "detailed\n" + tree))

    def test_a_nameless_frame_may_be_any_function(self):
        path = self.massif("??? (in /opt/libstore.so)")
        self.assertEqual(self.statuses([path], "--max peak-bytes:^cache_={}", [100, 9100]), [2, 0])
        self.assertIn("without names", undecided(path, "--max", "peak-bytes:^cache_=100"))
        far = self.write("b", path.read_text().replace("0x5:", "0x4850000:"))
        run("check", far, "--max", "peak-bytes:libstore=9000")

    def test_an_inlined_function_may_be_a_member_of_the_class(self):
        def cxx(frame):
            path = self.massif(frame)
            return self.write(
                "b", path.read_text().replace("cache_add (a.c", "Cache::add() (cache.cc")
            )

        budget = "--max peak-bytes:Cache::={}"
        self.assertEqual(self.statuses([cxx("insert (cache.h:5)")], budget, [100, 9100]), [2, 0])
        for other in ["insert (index.h:5)", "insert() (cache.h:5)"]:
            self.assertEqual(self.statuses([cxx(other)], budget, [100]), [0])

    def test_a_frame_with_a_source_file_may_be_in_the_library_beside_it(self):
        path = self.massif("pack (pack.c:5)")
        mixed = path.read_text().replace(
            "0x1: cache_add (a.c:1)", "0x4850000: f (in /opt/libmix.so)"
        )
        for address, status in [("0x4851000", 2), ("0x109000", 0)]:
            path = self.write("b", mixed.replace("0x5:", f"{address}:"))
            run("check", path, "--max", "peak-bytes:libmix=100", status=status)

    def test_a_binary_that_is_newer_than_its_dump(self):
        source = self.write(
            "a.c",
            "#include <stdlib.h>\nvoid small(void) { malloc(1000); }\n"
            "int main(void) { small(); malloc(5000000); }\n",
        )
        program = self.folder / "a"
        build = ["gcc", "-w", "-g", "-fno-builtin", source, "-o", program, "-ljemalloc"]
        subprocess.run(build, check=True)
        options = f"prof:true,prof_final:true,lg_prof_sample:0,prof_prefix:{self.folder}/p"
        subprocess.run([program], env={"MALLOC_CONF": options}, check=True)
        (dump,) = self.folder.glob("p.*.heap")
        budget = [dump, "--max", "end-bytes:small=1MB"]
        run("check", *budget)
        os.utime(program, (dump.stat().st_mtime + 5,) * 2)
        self.assertIn("newer than the profile", undecided(*budget))
        run("check", *budget, "--symbols", program)

    def test_frames_that_a_conversion_dropped(self):
        path = self.massif("grow (a.c:3)", "cache_fill (a.c:5)")
        for form in ["hpz", "massif"]:
            run("convert", path, "--hide", "cache_fill", "--to", form, "-o", self.folder / form)
            self.assertIn("hidden", undecided(self.folder / form, "--max", "peak-bytes:cache_=100"))
            run("check", self.folder / form, "--max", "peak-bytes=9100")

    def test_but_not_one_of_the_c_library(self):
        path = self.massif("compare (a.c:5)", "??? (in /usr/lib/libc.so.6)")
        run("check", path, "--max", "peak-bytes:^cache_=100")

    def test_a_nameless_site_may_be_one_of_the_named(self):
        path = self.write("a", snapshots({PARSE: 600, "0x7: ??? (in /opt/app)": 500}))
        statuses = self.statuses([path], "--max peak-bytes:*={}", [599, 600, 1100])
        self.assertEqual(statuses, [1, 2, 0])

    def test_nameless_sites_are_not_added_up_to_fail_a_limit(self):
        path = self.write("a", jemalloc_dump({1: 600, 2: 600}))
        self.assertEqual(self.statuses([path], "--max end-bytes:*={}", [599, 600, 1200]), [1, 2, 0])

    def test_a_thread_starts_in_two_nameless_frames_of_the_c_library(self):
        for frames, status in [(2, 0), (1, 2)]:
            path = self.massif("worker (a.c:5)", *["??? (in /usr/lib/libc.so.6)"] * frames)
            head, tail = path.read_text().split("n0: 9000 0x2: main (a.c:9)\n")
            outer, _, last = head.rstrip(" ").rpartition("n1:")
            path = self.write("b", f"{outer}n0:{last}{tail}")
            run("check", path, "--max", "peak-bytes:^cache_=100", status=status)

    def test_go_keeps_only_so_many_frames(self):
        for depth, status in [(5, 0), (30, 2)]:
            lines = ["heap profile: 2: 9100 [2: 9100] @ heap/2"]
            for size, names in [(100, ["main.keep"]), (9000, ["main.walk"] * depth)]:
                lines += [f"1: {size} [1: {size}] @ 0x1"]
                lines += [f"#\t0x{size:x}\t{name}+0x1\t/src/a.go:1" for name in names]
            path = self.write("a", "\n".join([*lines, "", "# runtime.MemStats", ""]))
            run("check", path, "--max", "end-bytes:keep=100", status=status)

    def test_a_stack_that_the_unwinder_lost(self):
        def dump(*stacks):
            names = sorted({name for stack, _ in stacks for name in stack})
            return self.write("a", jemalloc_dump(dict(stacks), names=names))

        budget = ["--max", "end-bytes:cache_insert=1MiB"]
        small = (("cache_insert", "main"), 1000)
        for lost in [("pool_grow",), ("pool_grow", "__libc_start_call_main")]:
            self.assertIn("frame-pointer", undecided(dump(small, (lost, 100 * MIB)), *budget))
        undecided(dump((("cache_insert",), 1000), (("pool_grow",), 100 * MIB)), *budget)
        run("check", dump(small, (("pool_grow", "main"), 100 * MIB)), *budget)


class OutsideTheHeap(Evidence):
    def setUp(self):
        super().setUp()
        trace = simulation.heaptrack([(("f0", "main"), 75000)])
        self.trace = self.write("a", trace.replace("R 10", f"R {60 * MIB // 4096:x}"))

    def test_a_budget_on_the_heap_is_undecided(self):
        budget = ["--max", "peak-bytes=10MB"]
        for form in ["hpz", "massif"]:
            run("convert", self.trace, "--to", form, "-o", self.folder / form)
        for path in [self.trace, self.folder / "hpz", self.folder / "massif"]:
            self.assertRegex(undecided(path, *budget), "outside the heap.*mmap.*--heap-only")
        run("check", self.trace, *budget, "--heap-only")
        run("check", self.trace, *budget, "--max", "peak-rss-bytes=64MiB")
        run("check", self.trace, "--max", "peak-bytes=64MiB")
        run("check", self.trace, "--max", "peak-bytes=1000", status=1)

    def test_but_not_if_most_of_the_memory_is_in_the_heap(self):
        trace = simulation.heaptrack([(("f0", "main"), 40 * MIB), (("f1", "main"), 100)])
        path = self.write("b", trace.replace("R 10", f"R {80 * MIB // 4096:x}"))
        run("check", path, "--max", "peak-bytes:f1=1MB")

    def test_the_code_of_an_ordinary_program_does_not_count(self):
        for path in TESTDATA.glob("languages/*.heaptrack.zst"):
            run("check", path, "--max", f"peak-bytes={data(path)['metrics']['peak-bytes']}")


class Results(Evidence):
    def test_an_undecided_check_replaces_an_earlier_result(self):
        events = [(("f0", "main"), 100)] * 9
        whole = self.write("whole", simulation.heaptrack(events))
        cut = self.write("cut", simulation.heaptrack(events, crashes=True))
        for name in ["r.xml", "r.html", "r.md", "r.json"]:
            for path, status in [(whole, 0), (cut, 3)]:
                run("check", path, "--max=peak-bytes=1MiB", "-o", self.folder / name, status=status)
        self.assertEqual(ElementTree.parse(self.folder / "r.xml").getroot().get("errors"), "1")
        self.assertIs(json.loads((self.folder / "r.json").read_text())["passed"], False)
        for name in ["r.html", "r.md"]:
            self.assertIn("could not be judged", (self.folder / name).read_text())


class StoredByRelease(Evidence):
    """Release 1.1 kept a profile's coverage among its facts, warnings and metadata."""

    FOLDER = TESTDATA / "hpz" / "coverage-1.1"

    def test_a_cut_off_run(self):
        message = undecided(self.FOLDER / "cut.hpz", "--max=peak-bytes=1GiB", status=3)
        self.assertIn("cut-off", message)

    def test_a_sum(self):
        path = self.FOLDER / "sum.hpz"
        self.assertEqual(self.statuses([path], "--max peak-bytes={}", [999, 1999, 2000]), [1, 2, 0])

    def test_a_filter_that_dropped_hidden_bytes(self):
        path = self.FOLDER / "filtered.hpz"
        self.assertIn("unfiltered", undecided(path, "--max", "peak-bytes=200"))
        self.assertIn("selected stacks only", text(path))

    def test_a_span_and_a_dump(self):
        growth = ["--baseline", self.FOLDER / "whole.hpz", "--max-growth", "peak-bytes=5%"]
        run("check", self.FOLDER / "whole.hpz", *growth)
        self.assertIn("a span", undecided(self.FOLDER / "span.hpz", *growth))
        dump = data(self.FOLDER / "dump.hpz")
        self.assertEqual((dump["pid"], dump["sequence"], dump["total"]), (7, 3, 4096))
