"""Every profile gives the figures that its own tool gives, and every view runs or declines."""

import csv
import io
import json

from support import Case, data, error, expectations, profiles, run

USAGE = ["total-bytes", "total-blocks", "end-bytes", "end-blocks"]
SUMMARY_KEYS = [
    "format",
    "snapshots",
    "detailed-snapshots",
    "time-unit",
    "end-time",
    "marked-peak-bytes",
    "mode",
    "most-live-blocks",
]


def picked(row, keys):
    return {key: row.get(key) for key in keys}


def having(key):
    return [(path, expected) for path, expected in expectations() if key in expected]


class Totals(Case):
    def test_metrics_and_facts(self):
        for path, expected in having("metrics"):
            with self.subTest(path):
                summary = data(path)
                metrics = expected["metrics"]
                if expected["format"] == "heaptrack":
                    # The oracle ignores the suppressions that a program embeds.
                    for unit in ("bytes", "blocks"):
                        summary["metrics"][f"end-{unit}"] += summary.get(f"suppressed-{unit}", 0)
                for name, value in metrics.items():
                    tolerance = expected.get("tolerance", 0)  # of rounded estimates
                    self.assertAlmostEqual(summary["metrics"][name], value, delta=tolerance)
                keys = [key for key in SUMMARY_KEYS if key in expected]
                self.assertEqual(picked(summary, keys), picked(expected, keys))
                codes = {warning["code"] for warning in summary["warnings"]}
                if "warning" not in expected and expected["format"] == "folded":
                    codes -= {"assumed-metric", "rounded", "may-be-cut"}  # see test_readers
                self.assertEqual(bool(codes), expected.get("warning", False))

    def test_what_a_format_does_not_record_is_absent(self):
        for path, expected in having("metrics"):
            if expected["format"] in ("dhat", "mpatrol", "tracemalloc", "memcheck"):
                with self.subTest(path):
                    self.assertEqual(data(path)["metrics"], expected["metrics"])

    def test_unreadable_files_are_refused(self):
        for path, expected in having("error"):
            with self.subTest(path):
                before, _, message = error(path, status=3).partition(path.name + ":")
                self.assertEqual(before, f"hpanalyze: {path.parent}/")
                self.assertIn(expected.get("says", ""), message)

    def test_names_that_no_function_may_have(self):
        if not having("absent"):
            self.skipTest("only the corpus lists such names")
        for path, expected in having("absent"):
            with self.subTest(path):
                functions = data("blame", path, "--keep-allocators")["functions"]
                self.assertFalse({row["name"] for row in functions} & set(expected["absent"]))

    def test_functions(self):
        for key in ["self", "total"]:
            for path, expected in having(key):
                with self.subTest(path, key=key):
                    functions = data("blame", path, "--keep-allocators")["functions"]
                    found = {function["name"]: function[key] for function in functions}
                    self.assertEqual(picked(found, expected[key]), expected[key])


class Mprof(Case):
    def assert_rows(self, found, expected, keys):
        """The expected rows are the first of a table. mprof orders ties by address."""

        def spelt(rows):
            return [json.dumps(picked(row, keys)) for row in rows]

        self.assertLessEqual(set(spelt(expected)), set(spelt(found)))
        self.assertEqual(
            [row[keys[1]] for row in found[: len(expected)]], [row[keys[1]] for row in expected]
        )

    def test_bins(self):
        for path, expected in having("bins"):
            with self.subTest(path):
                bins = data("bins", path, "--keep-allocators")["bins"]
                self.assertEqual(bins[: len(expected["bins"])], expected["bins"])
                self.assertEqual(bins[-1], expected["last-bin"])
                self.assertEqual(len(bins), expected["row-counts"]["bins"])

    def test_direct_allocations(self):
        keys = ["name", *USAGE, "total-bytes-by-class", "end-bytes-by-class"]
        for path, expected in having("direct"):
            with self.subTest(path):
                sites = data("sites", path, "--keep-allocators")["sites"]
                self.assert_rows(sites, expected["direct"], keys)
                self.assertEqual(len(sites), expected["row-counts"]["direct"])

    def test_leaks(self):
        for table, options in [("leaks", []), ("leaks-depth-3", ["--stack-depth", 3])]:
            for path, expected in having(table):
                with self.subTest(path, table=table):
                    result = data("leaks", path, "--keep-allocators", *options)
                    names = {frame["id"]: frame["name"] for frame in result["frames"]}
                    for leak in result["leaks"]:
                        leak["frames"] = [names[id] for id in leak["frames"]]
                    keys = ["frames", "end-bytes", *USAGE]
                    self.assert_rows(result["leaks"], expected[table], keys)
                    self.assertEqual(len(result["leaks"]), expected["row-counts"][table])

    def test_graph(self):
        keys = ["caller", "callee", "total-bytes", "end-bytes", "cyclic"]
        for path, expected in having("cyclic-edges"):
            with self.subTest(path):
                graph = data("graph", path, "--keep-allocators")
                edges = [picked(edge, keys) for edge in graph["edges"]]
                self.assertCountEqual([e for e in edges if e["cyclic"]], expected["cyclic-edges"])
                self.assertEqual(len(graph["functions"]), expected["row-counts"]["graph-vertices"])
                if "graph-edges" in expected:
                    self.assertCountEqual(edges, expected["graph-edges"])

    def test_trace_peaks_and_functions(self):
        for path, expected in having("first-peak"):
            with self.subTest(path):
                summary = data(path)
                self.assertEqual(summary["peak-time"], expected["first-peak"]["event"])
                self.assertEqual(
                    summary["metrics"]["peak-blocks"], expected["first-peak"]["live-blocks"]
                )
                if expected.get("functions"):
                    sites = data("sites", path, "--keep-allocators")["sites"]
                    self.assert_rows(sites, expected["functions"], ["name", *USAGE])


class EveryView(Case):
    VIEWS = ["summary", "blame", "tree", "timeline", "bins", "sites", "leaks", "graph"]

    def check_output(self, form, output):
        if form == "json":
            self.assertEqual(json.loads(output)["schema"], 1)
        elif form == "csv":
            self.assertEqual(len({len(row) for row in csv.reader(io.StringIO(output))}), 1)
        else:
            self.assertNotRegex(output, r"\(null\)|\b-?(nan|inf)\b| \n")

    def required_views(self, path):
        summary = data(path)
        metrics = summary["metrics"]
        views = ["summary", "blame", "tree", "graph"]
        views += ["timeline"] * ("snapshots" in summary)
        views += ["leaks"] * ("end-bytes" in metrics)
        has_counts = {"total-blocks", "total-bytes"} <= set(metrics) and summary["unit"] == "bytes"
        return views + ["bins", "sites"] * has_counts

    def test_runs_or_says_who_records_what_is_missing(self):
        for path in profiles():
            for view in self.VIEWS:
                for form in ["text", "json", "csv", "markdown"]:
                    with self.subTest(path, view=view, form=form):
                        result = run(view, path, "--format", form, status=None)
                        if result.returncode == 0:
                            self.check_output(form, result.stdout.decode())
                            continue
                        self.assertEqual(result.returncode, 2)
                        self.assertNotIn(view, self.required_views(path))
                        self.assertIn(b"record with", result.stderr)
                        break

    def test_the_summary_fits_a_screen(self):
        for path in profiles():
            for width in [80, 120]:
                with self.subTest(path, width=width):
                    result = run(path.name, "--width", width, cwd=path.parent)
                    lines = result.stdout.decode().splitlines()
                    self.assertLessEqual(len(lines), 45 if width >= 100 else 48)
                    fitted = [line for line in lines if "--focus" not in line]
                    self.assertLessEqual(max(map(len, fitted)), width)

    def test_parts_add_up_in_every_metric(self):
        for path in profiles():
            for metric, total in data(path)["metrics"].items():
                with self.subTest(path, metric=metric):
                    blame = data("blame", path, "--metric", metric, "--top", 3)
                    self.assertEqual(blame["total"], total)
                    own = sum(function["self"] for function in blame["functions"])
                    self.assertAlmostEqual(own, total, delta=total * 1e-12)
