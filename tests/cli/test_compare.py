"""`diff` and `check`."""

import itertools
import subprocess
from xml.etree import ElementTree

from support import TESTDATA, Case, data, error, run, text, undecided

RUNS = TESTDATA / "regression"
OLD, AGAIN, NEW = RUNS / "old.massif", RUNS / "old-again.massif", RUNS / "new.massif"
CAUSE = "search::Cache::insert"


def massif(*sites):
    """One detailed snapshot with a leaf for each (bytes, label)."""
    total = sum(size for size, _ in sites)
    nodes = "".join(f" n0: {size} {label}\n" for size, label in sites)
    return (
        f"cmd: ./a\ntime_unit: i\nsnapshot=0\ntime=0\nmem_heap_B={total}\nmem_heap_extra_B=0\n"
        f"mem_stacks_B=0\nheap_tree=peak\nn{len(sites)}: {total} (heap)\n{nodes}"
    )


class Diff(Case):
    def changes(self, old, new):
        result = data("diff", self.write("old", old), self.write("new", new))
        return {f["name"]: (f["status"], f["change"]) for f in result["functions"]}

    def test_a_fall_to_nearly_nothing_is_not_called_a_hundred_per_cent(self):
        said = text("diff", self.write("old", "a 200002\n"), self.write("new", "a 2\n"))
        self.assertIn("99.9%", said)
        self.assertNotIn("100.0%", said)

    def test_names_the_planted_cause_first_across_profilers(self):
        for old, new in itertools.product(RUNS.glob("old*"), RUNS.glob("new.*")):
            with self.subTest(old=old.name, new=new.name):
                self.assertTrue(data("diff", old, new)["functions"][0]["name"].startswith(CAUSE))
                self.assertIn(
                    f"{CAUSE} (indexer.cpp:57)", " ".join(text("diff", old, new).split()[:16])
                )

    def test_figures(self):
        result = data("diff", OLD, NEW)
        self.assertEqual((result["old"], result["new"]), (993431, 1521880))
        self.assertEqual(sum(f["new-self"] for f in result["functions"]), result["new"])
        self.assertEqual(sum(stack["change"] for stack in result["stacks"]), 1521880 - 993431)
        self.assertEqual([entry["metric"] for entry in result["not-compared"]], ["last-bytes"])

    def test_one_program_has_the_same_sites_under_every_profiler(self):
        for program in ["rust", "libcxx", "qt"]:
            for old, new in itertools.combinations(TESTDATA.glob(f"languages/{program}.*.zst"), 2):
                with self.subTest(old=old.name, new=new.name):
                    result = data("diff", old, new)
                    code = [f for f in result["functions"] if "kind" not in f]
                    # Massif hides what DHAT names, such as the locale data that main loads.
                    hidden = sum(abs(f["change"]) for f in result["functions"]
                                 if f.get("kind") == "threshold")
                    crossed = [f for f in code if f.get("status") == "crossed-threshold"]
                    self.assertLessEqual(sum(abs(f["change"]) for f in crossed), hidden)
                    largest = next(f for f in code if f not in crossed)
                    self.assertLess(abs(largest["change"]), result["new"] * 0.02, largest)

    def test_an_exact_profiler_finds_no_change_beside_the_cause(self):
        functions = data("diff", RUNS / "old.dhat.json.zst", RUNS / "new.dhat.json.zst")[
            "functions"
        ]
        added = next(f for f in functions if f["name"].startswith("search::Index::add"))
        self.assertEqual(added["status"], "unchanged")

    def test_noise_folds_into_one_row(self):
        self.assertIn("within the profiler's precision", text("diff", OLD, NEW))
        self.assertNotIn("Index::add", text("diff", OLD, NEW))
        self.assertIn("Index::add", text("diff", OLD, NEW, "--threshold", 0))
        self.assertNotIn("build_tree", text("diff", OLD, NEW))

    def test_is_blind_to_what_a_rebuild_moves(self):
        old = massif(
            (100, "0x10: load.isra.0 (/build/a/x.c:10)"),
            (200, "0x20: shop::load::h0123456789abcdef (shop.rs:5)"),
            (300, "0x30: Model::add(int) [clone .constprop.1] (m.cpp:7)"),
            (400, "0x40: index_id (shop.rs:12)"),
            (500, "0x50: ??? (in /build/a/libz.so)"),
            (600, "0x60: UnknownInlinedFun (shop.rs:6)"),
        )
        new = massif(
            (100, "0x11: load.part.3 (/build/b/x.c:19)"),
            (200, "0x21: shop::load::hfedcba9876543210 (shop.rs:8)"),
            (300, "0x31: _ZN5Model3addEi (m.cpp:9)"),
            (400, "0x41: shop::Store::index_id (/src/shop.rs:15)"),
            (500, "0x51: ??? (in /build/b/libz.so)"),
            (600, "0x61: UnknownInlinedFun (shop.rs:9)"),
        )
        self.assertEqual(list(self.changes(old, new).values()), [("unchanged", 0)] * 6)

    def test_appeared_vanished_and_crossed_the_threshold(self):
        below = "in 3 places, all below massif's threshold (1.00%)"
        old = massif((90000, "0x1: big (a.c:1)"), (8000, "0x2: A::f() (a.c:2)"), (2000, below))
        new = massif(
            (90000, "0x1: big (a.c:1)"),
            (9000, "0x3: B::f() (a.c:3)"),
            (1100, "0x4: small (a.c:4)"),
            (1100, below),
        )
        changes = self.changes(old, new)
        self.assertEqual(changes["B::f()"], ("appeared", 9000))
        self.assertEqual(changes["A::f()"], ("vanished", -8000))
        self.assertEqual(changes["small"], ("crossed-threshold", 1100))

    def test_says_what_does_not_compare(self):
        self.assertIn("Not compared: spacetime", text("diff", OLD, AGAIN))
        self.assertIn("clock", error("diff", OLD, AGAIN, "--metric", "spacetime", status=2))
        self.assertIn("reallocated", text("diff", OLD, RUNS / "new.dhat.json.zst"))
        copies, heap = TESTDATA / "dhat/copy.json", TESTDATA / "dhat/heap.json"
        self.assertIn("copied-bytes", error("diff", heap, copies, status=2))
        self.assertIn(
            "share no metric", error("diff", OLD, TESTDATA / "mpatrol/forest.out", status=2)
        )

    def test_two_moments_of_one_run(self):
        detailed = [s for s in data("timeline", NEW)["snapshots"] if s["detailed"]]
        first, last = detailed[0], detailed[-1]
        result = data("diff", NEW, "--snapshot", first["snapshot"], "--snapshot", last["snapshot"])
        self.assertEqual((result["old"], result["new"]), (first["heap-bytes"], last["heap-bytes"]))
        trace = data("diff", TESTDATA / "mpatrol-trace/forest.trace", "--at", 2, "--at", 48)
        self.assertEqual((trace["old"], trace["new"]), (48, 82816))
        self.assertIn("two moments", error("diff", NEW, status=2))


class Check(Case):
    GROWTH = ["--baseline", OLD, "--max-growth", "peak-bytes=5%"]

    def test_a_regression_fails_and_names_its_cause(self):
        for old, new in itertools.product(RUNS.glob("old*"), RUNS.glob("new.*")):
            result = data(
                "check", new, "--baseline", old, "--max-growth", "peak-bytes=5%", status=1
            )
            self.assertIn(
                f"of it in {CAUSE} (indexer.cpp:57), called from search::load_index",
                result["budgets"][0]["message"],
            )

    def test_an_unchanged_program_passes(self):
        self.assertTrue(data("check", AGAIN, *self.GROWTH)["passed"])

    def test_limits_are_exact(self):
        run("check", NEW, "--max", "peak-bytes=1521880")
        self.assertIn(CAUSE, text("check", NEW, "--max", "peak-bytes=1521879", status=1))
        old, new = self.write("o", massif((1000, "0x1: f"))), self.write(
            "n", massif((1001, "0x1: f"))
        )
        for allowed, status in [("0.1%", 0), ("0.09%", 1), ("1", 0), ("0", 1), ("1KiB", 0)]:
            run(
                "check",
                new,
                "--baseline",
                old,
                "--max-growth",
                f"peak-bytes={allowed}",
                status=status,
            )

    def test_a_budget_for_a_pattern(self):
        result = data("check", NEW, "--max", "peak-bytes:Cache::insert=500KiB", status=1)
        self.assertEqual(result["budgets"][0]["value"], 561634)
        run("check", NEW, "--baseline", OLD, "--max-growth", "peak-bytes:Index::add=5%")

    def test_suppressed_leaks_do_not_count(self):
        arguments = ["check", RUNS / "new.dhat.json.zst", "--max", "end-bytes=0"]
        run(*arguments, status=1)
        run(*arguments, "--suppressions", self.write("lsan.supp", "# ours\nleak:log_progress\n"))

    def test_a_config_holds_budgets_options_and_relative_paths(self):
        self.write("base.massif", OLD.read_bytes())
        config = self.write(
            "memory.conf",
            (
                "\ufeff# Budgets\r\n\r\nbaseline = base.massif\r\n"
                "max-growth = peak-bytes=5% # why\r\n"
                "Alloc-Fn 'search::Cache::*'\r\ntop-down\r\n"
            ),
        )
        message = data("check", NEW, "--config", config, status=1)["budgets"][0]["message"]
        self.assertIn("of it in search::load_index", message)
        self.assertEqual(data("tree", NEW, "--config", config)["direction"], "top-down")

    def test_never_passes_by_accident(self):
        cut = self.write("cut.massif", NEW.read_bytes()[:50000])
        misspelt = self.write("c", "max = peak-bytes=1GiB\nmax-grwth = peak-bytes=5%\n")
        treeless = TESTDATA / "massif/heaptrack.massif"
        for status, words, arguments in [
            (2, "no budget", [NEW]),
            (2, "has no end-bytes", [NEW, "--max", "end-bytes=1GiB"]),
            (2, "unknown metric", [NEW, "--max", "peak=1GiB"]),
            (2, "takes a budget", [NEW, "--max", "peak-bytes=5%"]),
            (2, "takes a budget", [NEW, "--max", "peak-bytes=1GiBs"]),
            (2, "matches no function", [NEW, "--max", "peak-bytes:Cashe=1GiB"]),
            (2, "matches no function", [NEW, "--max", "peak-bytes=1GiB", "--focus", "Cashe"]),
            (
                2,
                "no stack to check",
                [NEW, "--max", "peak-bytes=1", "--focus", "add", "--ignore", "."],
            ),
            (2, "has no stack", [treeless, "--max", "peak-bytes:main=1GiB"]),
            (2, "needs a baseline", [NEW, "--max-growth", "peak-bytes=5%"]),
            (2, "last snapshot", [NEW, "--baseline", OLD, "--max-growth", "last-bytes=5%"]),
            (
                2,
                "c:2: unknown option 'max-grwth'; did you mean max-growth",
                [NEW, "--config", misspelt],
            ),
            (3, "incomplete profile", [NEW, "--baseline", cut, "--max-growth", "peak-bytes=900%"]),
        ]:
            with self.subTest(arguments):
                self.assertIn(words, error("check", *arguments, status=status))
        self.assertIn("cut-off profile", undecided(cut, "--max", "peak-bytes=1GiB", status=3))

    def test_junit(self):
        report = self.folder / "junit.xml"
        budgets = ["--max", "peak-bytes=1GiB", "--max", "peak-bytes=1GiB", *self.GROWTH]
        self.assertIn(CAUSE.encode(), run("check", NEW, *budgets, "-o", report, status=1).stderr)
        suite = ElementTree.parse(report).find("testsuite")
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
        self.assertEqual(len({case.get("name") for case in suite}), 2)
        self.assertIn("+504.2 KiB", suite.find("testcase/failure").text)

    def test_markdown_fits_a_comment(self):
        stacks = "".join(f"main;{'f' * 300}{n} {1000 + n}\n" for n in range(3000))
        old, new = self.write("old", "main;g 1\n"), self.write("new", stacks)
        growth = ["--baseline", old, "--max-growth", "total-bytes=1%"]
        for arguments in [["check", new, *growth], ["diff", old, new]]:
            markdown = text(*arguments, "--top", 0, "--format", "markdown", status=None)
            self.assertLess(len(markdown.encode()), 65000)
            self.assertRegex(markdown, r"\d+ more rows left out")
            html = subprocess.run(["cmark"], input=markdown, capture_output=True, text=True).stdout
            self.assertIn("2999", html)
