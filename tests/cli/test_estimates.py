"""A dump's memory is in use and no leak, and its sampled figures are marked as estimates."""

import csv
import io
import re

from protobuf import pprof
from support import TESTDATA, Case, data, run, text

SAMPLED, EXACT = TESTDATA / "pprof/go.pb.gz", TESTDATA / "gperftools/exact.0001.heap"
VIEWS = ["summary", "blame", "tree", "bins", "sites", "leaks", "graph"]
# A hundred samples of small blocks at a period of 1 MiB, and four.
HUNDRED_AND_FOUR = pprof(
    "inuse_space/bytes", [("main;many", [100 << 20], {}), ("main;few", [4 << 20], {})],
    extra=[(12, 1 << 20)],
)


class InUse(Case):
    def test_no_view_speaks_of_leaks(self):
        stored, merged = self.folder / "stored.hpz", self.folder / "merged.hpz"
        run("convert", EXACT, "-o", stored, "--ignore", "nothing|libc")
        run("merge", EXACT, EXACT, "-o", merged)
        for path in [EXACT, SAMPLED, stored, merged]:
            summary = data(path)
            self.assertEqual(summary["metric"], "end-bytes")
            self.assertNotIn("leak", [finding["code"] for finding in summary["findings"]])
            for view in VIEWS:
                with self.subTest(path, view=view):
                    screen = text(view, path, "--width", 200)
                    self.assertRegex(screen, "[Ii]n use")
                    self.assertNotRegex(screen, "(?i)unfreed|never freed|leaks")

    def test_comparisons(self):
        self.assertEqual(data("diff", EXACT, EXACT)["metric"], "end-bytes")
        failure = text("check", EXACT, "--max", "end-bytes=1", status=1)
        self.assertIn("In use", failure)

    def test_the_report(self):
        page = text("report", EXACT, "-o", "-")
        before_help = page[page.index("<body") : page.index('id="help"')]
        words = re.sub(r"<script.*?</script>|<[^>]*>", " ", before_help, flags=re.DOTALL)
        self.assertIn("In use", words)
        self.assertNotRegex(words, "(?i)unfreed|never freed|leaks")


class Marks(Case):
    def test_every_view_in_every_form(self):
        for view, *more in [[view] for view in VIEWS] + [["diff", None]]:
            for path in [SAMPLED, EXACT]:
                with self.subTest(path, view=view):
                    command, is_sampled = [view, path, *[path for _ in more]], path == SAMPLED
                    for form in ["text", "markdown"]:
                        screen = " ".join(text(*command, "--format", form).split())
                        self.assertEqual("estimated from samples" in screen, is_sampled)
                    self.assertEqual(data(*command).get("estimated", False), is_sampled)
                    rows = csv.DictReader(io.StringIO(text(*command, "--format", "csv")))
                    marks = {row.get("estimated") for row in rows}
                    self.assertEqual(marks, {"true" if is_sampled else None})

    def test_pages_and_pictures(self):
        for command, name in [("report", "r.html"), ("flame", "f.svg"), ("graph", "g.dot")]:
            with self.subTest(name):
                run(command, SAMPLED, "-o", self.folder / name)
                self.assertIn("estimated from samples", (self.folder / name).read_text())


class Margins(Case):
    MARGINS = [round(1.96 * 10 * 2**20), round(1.96 * 2 * 2**20)]

    def assert_margins(self, rows, expected, key="margin"):
        margins = [row[key] for row in rows if row.get(key)]
        self.assertEqual(len(margins), len(expected))
        for found, wanted in zip(margins, expected):
            self.assertAlmostEqual(found, wanted, delta=20)

    def test_each_site_has_its_own(self):
        path = self.write("heap.pb", HUNDRED_AND_FOUR)
        self.assert_margins(data(path)["sites"], self.MARGINS)
        self.assert_margins(data("leaks", path)["leaks"], self.MARGINS)
        self.assert_margins(data("tree", path)["nodes"][1:], self.MARGINS)
        self.assert_margins(data("blame", path)["functions"], self.MARGINS, "self-margin")
        self.assertRegex(text(path), r"100\.0 MiB +±20% +many(.|\n)* 4\.00 MiB +±98% +few")

    def test_variances_add_up(self):
        path = self.write("heap.pb", HUNDRED_AND_FOUR)
        whole = 1.96 * 104**0.5 * 2**20
        self.assert_margins([data(path)], [whole])
        main = [row for row in data("blame", path)["functions"] if row["name"] == "main"]
        self.assert_margins(main, [whole], "total-margin")
        run("merge", path, path, path, path, "-o", self.folder / "four.hpz")
        self.assert_margins(data(self.folder / "four.hpz")["sites"], [2 * m for m in self.MARGINS])

    def test_hpz_and_pprof_keep_them_and_other_writers_say_that_they_do_not(self):
        path = self.write("heap.pb", HUNDRED_AND_FOUR)
        for target in ["hpz", "pprof"]:
            for options, margins in [([], self.MARGINS), (["--focus", "few"], self.MARGINS[1:])]:
                with self.subTest(target, options=options):
                    result = run("convert", path, "--to", target, *options)
                    self.assertNotIn(b"sampling period", result.stderr)
                    self.assert_margins(data("-", input=result.stdout)["sites"], margins)
        for target in ["massif", "dhat", "mpatrol", "folded", "speedscope", "callgrind"]:
            with self.subTest(target):
                self.assertIn(b"sampling period", run("convert", SAMPLED, "--to", target).stderr)

    def test_a_period_that_the_file_lacks_is_said_to_be_assumed(self):
        content = pprof("inuse_space/bytes", [("f", [1 << 20], {})], extra=[(9, 10**18)])
        self.assertRegex(text("-", input=content), r"512\.0 KiB +between samples \(assumed\)")
        self.assertNotIn("sampling-period", data("-", input=content))
        tcmalloc = pprof("space/bytes", [("f", [1 << 20], {})], "space", extra=[(11, [])])
        self.assertRegex(text("-", input=tcmalloc), r"2\.00 MiB +between samples \(assumed\)")
