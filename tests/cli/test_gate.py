"""A budget passes only if the recording proves it."""

import json
import subprocess
from xml.etree import ElementTree

import simulation
from simulation import snapshots
from support import TESTDATA, Case, data, error, run, text, undecided

RUNS = TESTDATA / "regression"
EARLY, LATE = ("f0", "main"), ("f1", "main")
# f0 holds 8,000 B and frees them between two ticks; then f1 makes the whole heap's peak.
TWO_PHASES = [(EARLY, 3000), (EARLY, 5000), (EARLY, -3000), (EARLY, -5000), (LATE, 9000)]
PARSE, OTHER = "0x1: parse (a.c:1)", "0x2: other (a.c:9)"
HIDDEN = "in 100 places, all below massif's threshold (1.00%)"


class Gate(Case):
    def statuses(self, path, template, limits, *options):
        return [
            run("check", path, *options, *template.format(limit).split(), status=None).returncode
            for limit in limits
        ]


class HiddenStacks(Gate):
    def test_bytes_below_the_threshold_widen_the_bounds(self):
        path = self.write("a", snapshots({PARSE: 100, HIDDEN: 900}))
        self.assertEqual(
            self.statuses(path, "--max peak-bytes:parse={}", [99, 100, 999, 1000]), [1, 2, 2, 0]
        )
        message = undecided(path, "--focus", "parse", "--max", "peak-bytes=200")
        self.assertIn("between 100 B and 1000 B", message)
        self.assertIn("--threshold=0", message)

    def test_of_hidden_bytes_only_the_growth_counts(self):
        old = self.write("old", snapshots({PARSE: 1000, HIDDEN: 9000}))
        for tree, status in [
            ({PARSE: 1000, HIDDEN: 9000}, 0),
            ({PARSE: 1000, HIDDEN: 9050}, 0),
            ({PARSE: 1000, HIDDEN: 9051}, 2),
            ({PARSE: 4000, HIDDEN: 6000}, 2),  # it may just have crossed the threshold
            ({PARSE: 4000, HIDDEN: 9000}, 1),
        ]:
            with self.subTest(tree):
                new = self.write("new", snapshots(tree))
                growth = ["--baseline", old, "--max-growth", "peak-bytes:parse=5%"]
                run("check", new, *growth, status=status)

    def test_diff_tells_of_hidden_growth(self):
        old = self.write("old", snapshots({PARSE: 100, HIDDEN: 900}))
        new = self.write("new", snapshots({PARSE: 100, HIDDEN: 1500}))
        self.assertIn("grew by 600 B", data("diff", old, new, "--focus", "parse")["message"])

    def test_one_cut_site_does_not_hide_the_growth_of_another(self):
        def recording(name, first, second):
            events = [(("f2", "f3", "f4", "main"), first), (("f5", "f3", "f6", "main"), second)]
            return self.write(name, simulation.dhat([*events, (("f4", "main"), 10)], depth=2))

        growth = ["--baseline", recording("old", 100, 9000), "--max-growth", "total-bytes:f4=1KiB"]
        message = undecided(recording("new", 9000, 100), *growth)
        self.assertIn("--num-callers", message)

    def test_a_recording_by_dhat_of_a_deep_stack(self):
        source = self.write(
            "deep.c",
            "#include <stdlib.h>\nvoid *down(int d) { return d ? down(d - 1) : malloc(5000000); }\n"
            "void *parse(void) { free(malloc(100)); return down(400); }\n"
            "int main(void) { free(parse()); }\n",
        )
        program, path = self.folder / "deep", self.folder / "deep.dhat"
        subprocess.run(["gcc", "-g", "-fno-builtin", source, "-o", program], check=True)
        subprocess.run(
            ["valgrind", "-q", "--tool=dhat", f"--dhat-out-file={path}", program], check=True
        )
        self.assertEqual(
            self.statuses(path, "--max total-bytes:parse={}", [99, "1KiB", 5000100]), [1, 2, 0]
        )

    def test_a_timeline_is_judged_on_its_trees_and_says_so(self):
        path = self.write("a", snapshots({PARSE: 100, OTHER: 900}, 1050))
        self.assertIn("detailed snapshots", text("check", path, "--max", "peak-bytes:parse=100"))
        path = self.write("b", snapshots({PARSE: 100, OTHER: 900}, 5000))
        message = undecided(path, "--max", "peak-bytes:parse=100")
        self.assertIn("--detailed-freq=1", message)


class OwnPeak(Gate):
    def setUp(self):
        super().setUp()
        self.trace = self.write("trace", simulation.heaptrack(TWO_PHASES))

    def test_is_exact_for_a_trace_also_from_a_pipe(self):
        for budget in ["--max peak-bytes:f0={}", "--ignore f1 --max peak-bytes={}"]:
            self.assertEqual(self.statuses(self.trace, budget, [7999, 8000]), [1, 0])
        piped = data(
            "check",
            "-",
            "--max",
            "peak-bytes:f0=1",
            "--max",
            "peak-blocks:f0=2",
            input=self.trace.read_bytes(),
            status=1,
        )
        self.assertEqual([budget["value"] for budget in piped["budgets"]], [8000, 2])
        self.assertEqual(piped["budgets"][0]["site"], "f0")

    def test_of_a_timeline(self):
        path = self.write("a", snapshots({OTHER: 1000}, {PARSE: 900}))
        self.assertEqual(self.statuses(path, "--max peak-bytes:parse={}", [899, 900]), [1, 0])
        run("check", path, "--max", "bytes-at-peak:parse=0")

    def test_dhat_only_bounds_it_and_offers_the_share(self):
        path = self.write("dhat", simulation.dhat(TWO_PHASES))
        self.assertEqual(self.statuses(path, "--max peak-bytes:f0={}", [7999, 8000]), [1, 0])
        path = self.write("dhat", simulation.dhat([TWO_PHASES[-1], (LATE, -9000), *TWO_PHASES[:4]]))
        self.assertEqual(
            self.statuses(path, "--max peak-bytes:f0={}", [3999, 7999, 8000]), [1, 2, 0]
        )
        message = undecided(path, "--max", "peak-bytes:f0=5000")
        self.assertIn("'bytes-at-peak:f0=5000'", message)
        run("check", path, "--max", "bytes-at-peak:f0=0")

    def test_stays_exact_in_a_baseline_that_run_kept(self):
        source = self.write(
            "burst.c",
            "#include <stdlib.h>\n"
            "void early(int n) { void *a = malloc(n), *b = malloc(n); free(a); free(b); }\n"
            "int main(int argc, char **argv) {\n"
            "    for (int i = 0; i < 100; i++) early(atoi(argv[1]));\n"
            "    free(malloc(900000));\n}\n",
        )
        program, kept = self.folder / "burst", self.folder / "kept.hpz"
        subprocess.run(["gcc", "-g", "-fno-builtin", source, "-o", program], check=True)
        budgets = ["peak-bytes:early=", "peak-bytes:*="]
        options = ["run", "--with", "heaptrack"]
        run(*options, "-o", kept, *(f"--max={b}1MiB" for b in budgets), "--", program, 4000)
        options += ["--baseline", kept, *(f"--max-growth={b}5%" for b in budgets)]
        run(*options, "--", program, 4000)
        result = json.loads(text(*options, "--format", "json", "--", program, 4400, status=1))
        self.assertEqual(
            [(b["result"], b["baseline"], b["value"], b["site"]) for b in result["budgets"]],
            [("exceeded", 8000, 8800, "early")] * 2,
        )

    def test_a_filtered_summary_shows_it_and_its_sites(self):
        summary = data(self.trace, "--focus", "f0")
        self.assertEqual((summary["metrics"]["peak-bytes"], summary["own-peak-bytes"]), (0, 8000))
        self.assertEqual([(s["name"], s["value"]) for s in summary["sites"]], [("f0", 8000)])
        shown = text(self.trace, "--focus", "f0")
        self.assertRegex(shown, r"Own peak +7.8 KiB")
        self.assertRegex(shown, r"0 B in 0 blocks live at the whole heap's peak")
        self.assertIn("Own peak", text("report", self.trace, "--focus", "f0"))
        self.assertEqual(data(self.trace, "--focus", "f0", "--metric", "peak-bytes")["sites"], [])


class MissingData(Gate):
    def test_a_crashed_run_can_fail_but_not_pass(self):
        path = self.write("a", simulation.heaptrack(TWO_PHASES, crashes=True))
        self.assertEqual(self.statuses(path, "--max peak-bytes={}", [7999, "1GiB"]), [1, 3])
        self.assertEqual(self.statuses(path, "--max end-bytes={}", [0, "1GiB"]), [3, 3])

    def test_memcheck_without_loss_records(self):
        xml = (TESTDATA / "cause" / "mostly.xml").read_text()
        head, tail = xml[: xml.index("<error>")], xml[xml.rindex("</error>") + 8 :]
        path = self.write(
            "a", head.replace("--show-leak-kinds=all", "--show-leak-kinds=none") + tail
        )
        self.assertIn("--show-leak-kinds=all", undecided(path, "--max=end-bytes=0"))

    def test_a_run_without_allocations(self):
        empty = TESTDATA / "massif/no-allocations.massif"
        growth = ["--baseline", RUNS / "new.massif", "--max-growth", "peak-bytes=1%"]
        self.assertIn("no allocation", undecided(empty, *growth))
        self.assertIn("static or Go binary", undecided(empty, "--max", "peak-bytes=1GiB"))
        run("check", empty, "--max", "peak-bytes=0", "--heap-only")
        treeless = self.write("a", snapshots(1000000))
        self.assertEqual(run("check", treeless, "--max", "peak-bytes=1MiB").stderr, b"")

    def test_an_exceeded_budget_is_told_beside_an_undecided_one(self):
        path, report = self.write("a", snapshots({PARSE: 100, HIDDEN: 900})), self.folder / "j.xml"
        budgets = ["--max", "peak-bytes:parse=200", "--max", "peak-bytes=999"]
        result = data("check", path, *budgets, status=1)["budgets"]
        self.assertEqual([budget["result"] for budget in result], ["undecided", "exceeded"])
        self.assertEqual((result[0]["lower-bound"], result[0]["upper-bound"]), (100, 1000))
        run("check", path, *budgets, "-o", report, status=1)
        suite = ElementTree.parse(report).find("testsuite")
        self.assertEqual([case[0].tag for case in suite], ["error", "failure"])


class Conversions(Gate):
    FORMATS = ["hpz", "massif", "dhat", "pprof"]

    def converted(self, source, form, *options):
        path = self.folder / f"converted-{form}"
        run("convert", source, "--to", form, "-o", path, *options)
        return path

    def test_a_cut_stays_through_conversions(self):
        cut = self.write("a", simulation.heaptrack(TWO_PHASES, crashes=True))
        for form in self.FORMATS:
            path = self.converted(cut, form)
            self.assertIn("cut-off", undecided(path, "--max", "peak-bytes=1GiB", status=3))
            self.assertEqual(data(path)["command"], "./app")
        self.assertIn(b"pass for a whole run", run("convert", cut, "--to", "folded").stderr)

    def test_a_filtered_file_is_judged_on_its_own_peak(self):
        trace = self.write("a", simulation.heaptrack(TWO_PHASES))
        for form in ["hpz", "dhat"]:
            path = self.converted(trace, form, "--ignore", "f1")
            self.assertEqual(self.statuses(path, "--max peak-bytes={}", [1, 8000]), [1, 0], form)
            growth = ["--baseline", trace, "--max-growth", "total-bytes=1%"]
            self.assertIn("selected stacks only", undecided(path, *growth))

    def test_a_filter_that_dropped_hidden_bytes(self):
        path = self.converted(
            self.write("a", snapshots({PARSE: 100, HIDDEN: 900})), "hpz", "--focus", "parse"
        )
        self.assertIn("unfiltered", undecided(path, "--max", "peak-bytes=200"))

    def test_a_merged_baseline_is_only_an_upper_bound(self):
        part, merged = self.write("a", snapshots({PARSE: 1000})), self.folder / "merged.hpz"
        run("merge", part, part, "-o", merged)
        growth = ["--max-growth", "peak-bytes=5%"]
        for baseline in [merged, self.converted(merged, "pprof")]:
            for size, status in [(1050, 0), (1900, 2), (2101, 1)]:
                new = self.write("new", snapshots({PARSE: size}))
                run("check", new, "--baseline", baseline, *growth, status=status)
        self.assertIn("sum of their peaks", text("check", merged, "--baseline", merged, *growth))
        self.assertEqual(
            self.statuses(merged, "--max peak-bytes={}", [999, 1000, 1999, 2000]), [1, 2, 2, 0]
        )


class Kinds(Gate):
    def test_a_floor(self):
        old = self.write("old", snapshots({PARSE: 100000}))
        new = self.write("new", snapshots({PARSE: 110000}))
        limits = ["5%", "5%,9999", "5%,10000", "10%,1"]
        self.assertEqual(
            self.statuses(new, "--max-growth peak-bytes={}", limits, "--baseline", old),
            [1, 1, 0, 0],
        )
        self.assertIn("takes a budget", error("check", new, "--max", "peak-bytes=5%,1", status=2))

    def test_any_one_site(self):
        old = self.write("old", snapshots({PARSE: 1000, OTHER: 90000}))
        new = self.write("new", snapshots({PARSE: 3000, OTHER: 88000}))
        self.assertEqual(self.statuses(new, "--max peak-bytes:*={}", [87999, 88000]), [1, 0])
        growth = ["--baseline", old, "--max-growth", "peak-bytes:*=5%,1000"]
        result = data("check", new, *growth, status=1)["budgets"][0]
        self.assertEqual(
            (result["site"], result["baseline"], result["value"]), ("parse", 1000, 3000)
        )

    def test_a_rename_is_no_growth(self):
        old = self.write("old", snapshots({PARSE: 1000, OTHER: 9000}))
        new = self.write("new", old.read_text().replace("parse", "scan"))
        for pattern in ["*", "scan"]:
            run("check", new, "--baseline", old, "--max-growth", f"peak-bytes:{pattern}=0")

    def test_rss(self):
        trace = self.write("a", simulation.heaptrack(TWO_PHASES))  # 16 pages
        self.assertEqual(self.statuses(trace, "--max peak-rss-bytes={}", [65535, "64KiB"]), [1, 0])
        larger = self.write("b", trace.read_text().replace("R 10", "R 20"))
        growth = ["--baseline", trace, "--max-growth", "peak-rss-bytes=50%"]
        self.assertIn("from 64.0 KiB to 128.0 KiB", text("check", larger, *growth, status=1))
        massif = RUNS / "new.massif"
        self.assertIn("heaptrack", error("check", massif, "--max=peak-rss-bytes=1GiB", status=2))
