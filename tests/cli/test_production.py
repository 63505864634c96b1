"""Dumps and logs of real services give every figure of their expected.json.

The files lie outside the project, in the folder that HPA_PRODUCTION names, with their binaries.
"""

import json
import os
import unittest
from pathlib import Path

from support import ROOT, Case, data, error, text

PRODUCTION = Path(os.environ.get("HPA_PRODUCTION", ROOT.parent / "shared" / "production"))
FORMATS = ["jemalloc", "gperftools", "pprof"]


def having(key):
    """The files whose entry has a key. Those that need a binary for it are left out."""
    needs_names = key in ("self", "total", "first-site")
    for listing in sorted(PRODUCTION.glob("*/expected.json")):
        for name, expected in json.loads(listing.read_text()).items():
            if key in expected and expected["format"] in FORMATS:
                if not (needs_names and "binary" in expected):
                    yield listing.parent / name, expected


@unittest.skipUnless(PRODUCTION.is_dir(), "no folder of production profiles")
class Production(Case):
    def assert_figures(self, found, figures, expected):
        for name, value in figures.items():
            self.assertAlmostEqual(found[name], value, delta=expected.get("tolerance", 0), msg=name)

    def test_format_metrics_and_warnings(self):
        for path, expected in having("metrics"):
            with self.subTest(path):
                summary = data(path)
                self.assertEqual(summary["format"], expected["format"])
                self.assert_figures(summary["metrics"], expected["metrics"], expected)
                self.assertEqual(summary["metric"], expected.get("metric", summary["metric"]))
                self.assertEqual(bool(summary["warnings"]), expected.get("warning", False))

    def test_what_a_dump_does_not_record_is_absent(self):
        for path, expected in having("metrics"):
            if expected["format"] in ("jemalloc", "gperftools", "pprof"):
                with self.subTest(path):
                    self.assertCountEqual(data(path)["metrics"], expected["metrics"])

    def test_refusals(self):
        for path, expected in having("error"):
            with self.subTest(path):
                message = error(path, status=3).partition(path.name + ":")[2]
                self.assertIn(expected["says"], message)

    def test_functions(self):
        for key in ["self", "total"]:
            for path, expected in having(key):
                with self.subTest(path, key=key):
                    blame = data("blame", path, "--keep-allocators", "--metric", expected["metric"])
                    found = {function["name"]: function[key] for function in blame["functions"]}
                    self.assert_figures(found, expected[key], expected)

    def test_the_first_site(self):
        for path, expected in having("first-site"):
            with self.subTest(path):
                lines = text(path, "--width", 200).splitlines()
                heading = next(i for i, line in enumerate(lines) if line.startswith("Share"))
                self.assertIn(f" {expected['first-site']} ", lines[heading + 1] + " ")

    def test_the_order_of_a_series(self):
        series = {}
        for path, expected in having("series-position"):
            series.setdefault(path.parent, {})[data(path)["sequence"]] = expected["series-position"]
        self.assertTrue(series)
        for positions in series.values():
            ordered = [positions[sequence] for sequence in sorted(positions)]
            self.assertEqual(ordered, list(range(1, len(ordered) + 1)))
