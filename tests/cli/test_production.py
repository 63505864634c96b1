"""Dumps and logs of real services give every figure of their expected.json.

The files lie outside the project, in the folder that HPA_PRODUCTION names, with their binaries.
"""

import json
import os
import subprocess
import unittest
from pathlib import Path

from support import ROOT, Case, data, error, text

PRODUCTION = Path(os.environ.get("HPA_PRODUCTION", ROOT.parent / "shared" / "production"))
DUMPS = ["jemalloc", "gperftools", "pprof"]


def having(key):
    found = [
        (listing.parent / name, expected)
        for listing in sorted(PRODUCTION.glob("*/expected.json"))
        for name, expected in json.loads(listing.read_text()).items()
        if key in expected
    ]
    assert found, key
    return found


@unittest.skipUnless(PRODUCTION.is_dir(), "no folder of production profiles")
class Production(Case):
    def symbols(self, expected, keys=("binary", "debug-file")):
        """The options that offer a profile's binaries, which are stored compressed."""
        options = []
        for packed in [PRODUCTION / expected[key] for key in keys if key in expected]:
            path = self.folder / packed.stem
            if not path.exists():
                subprocess.run(["zstd", "-dq", packed, "-o", path], check=True)
            options += ["--symbols", path]
        return options

    def assert_figures(self, found, figures, expected):
        for name, value in figures.items():
            self.assertAlmostEqual(found[name], value, delta=expected.get("tolerance", 0), msg=name)

    def test_format_metrics_and_warnings(self):
        for path, expected in having("metrics"):
            with self.subTest(path):
                summary = data(path)
                self.assertEqual(summary["format"], expected["format"])
                self.assert_figures(summary["metrics"], expected["metrics"], expected)
                has_crash = expected["format"] == "lsan" and b"==ABORTING" in path.read_bytes()
                self.assertEqual(bool(summary["warnings"]), expected.get("warning", has_crash))

    def test_what_a_dump_does_not_record_is_absent(self):
        for path, expected in having("metrics"):
            if expected["format"] in DUMPS:
                with self.subTest(path):
                    self.assertCountEqual(data(path)["metrics"], expected["metrics"])

    def test_a_dump_s_default_metric(self):
        for path, expected in having("metric"):
            if expected["format"] in DUMPS:
                with self.subTest(path):
                    self.assertEqual(data(path)["metric"], expected["metric"])

    def test_refusals(self):
        for path, expected in having("error"):
            with self.subTest(path):
                message = error(path, status=3).partition(path.name + ":")[2]
                self.assertIn(expected["says"], message)

    def test_functions(self):
        for key in ["self", "total"]:
            for path, expected in having(key):
                with self.subTest(path, key=key):
                    options = ["--metric", expected["metric"], *self.symbols(expected)]
                    blame = data("blame", path, "--keep-allocators", *options)
                    found = {function["name"]: function[key] for function in blame["functions"]}
                    self.assert_figures(found, expected[key], expected)

    def test_the_first_site(self):
        for path, expected in having("first-site"):
            with self.subTest(path):
                lines = text(path, "--width", 200, *self.symbols(expected)).splitlines()
                heading = next(i for i, line in enumerate(lines) if "Share  " in line)
                site = lines[heading + 1][lines[heading].index("Site") :].split("  ")[0]
                self.assertEqual(site, expected["first-site"])

    def test_the_order_of_a_series(self):
        series = {}
        for path, expected in having("series-position"):
            series.setdefault(path.parent, {})[data(path)["sequence"]] = expected["series-position"]
        for positions in series.values():
            ordered = [positions[sequence] for sequence in sorted(positions)]
            self.assertEqual(ordered, list(range(1, len(ordered) + 1)))

    def test_totals_do_not_depend_on_symbols(self):
        for path, expected in having("binary"):
            with self.subTest(path):
                named = data(path, *self.symbols(expected))
                self.assert_figures(named["metrics"], expected["metrics"], expected)
                self.assertEqual(bool(named["warnings"]), expected.get("warning", False))

    def test_another_build_is_not_believed(self):
        for path, expected in having("wrong-binary"):
            with self.subTest(path):
                blame = data("blame", path, *self.symbols(expected, ["wrong-binary"]))
                self.assertIn("wrong-binary", [warning["code"] for warning in blame["warnings"]])
                self.assertFalse([row for row in blame["functions"] if "relay::" in row["name"]])

    def test_kinds_of_leak(self):
        for path, expected in having("kinds"):
            with self.subTest(path):
                sites = data(path, "--by", "type")["sites"]
                found = {site["name"]: site["value"] for site in sites}
                for kind, size in expected["kinds"].items():
                    self.assertEqual(found[f"{kind} leak"], size)

    def test_the_last_report_of_each_process_counts(self):
        for path, expected in having("reports"):
            with self.subTest(path):
                last = {str(r["pid"]): [r["bytes"], r["blocks"]] for r in expected["reports"]}
                if len(last) == 1:
                    summary = data(path)
                    found = dict.fromkeys(last, [summary["total"], summary["blocks"]])
                else:
                    sites = data(path, "--by", "label:process")["sites"]
                    found = {site["name"]: [site["value"], site["blocks"]] for site in sites}
                self.assertEqual(found, last)
