"""Fresh recordings with jemalloc, gperftools and Go agree with those profilers' own tools."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from support import TESTDATA, Case, data, run

INDEXES = {
    "end-bytes": "inuse_space",
    "end-blocks": "inuse_objects",
    "total-bytes": "alloc_space",
    "total-blocks": "alloc_objects",
}
# What broker.cpp keeps for each message, in bytes.
KEPT = {"keep_receipt": 1024, "keep_header": 64}


def output_of(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, check=True, **options)
    return result.stdout.decode()


def table_of(printed):
    """Each function's self and total, from the table that all three tools print."""
    row = r"^ *(\d+)B? +\S+% +\S+% +(\d+)B? +\S+% +(.+?)(?: \(inline\))?$"
    return {name: (int(own), int(total)) for own, total, name in re.findall(row, printed, re.M)}


def ours(profile, metric):
    blame = data("blame", profile, "--keep-allocators", "--metric", metric)
    rows = {row["name"].removesuffix("()"): row for row in blame["functions"]}
    return blame["total"], rows


class Recording(Case):
    BUILD = []

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = Path(folder.name) / "broker"
        output_of(*cls.BUILD[:2], "-o", cls.program, *cls.BUILD[2:])

    def record(self, *arguments, **variables):
        output_of(self.program, *arguments, cwd=self.folder, env=os.environ | variables)

    def compare(self, tool, profile, metric, tolerance):
        """The tools add fractions and truncate the sum; we round each stack."""
        options = ["--text", "--show_bytes", f"--{INDEXES[metric]}"]
        printed = output_of(tool, *options, self.program, profile)
        total, rows = ours(profile, metric)
        self.assertAlmostEqual(total, int(re.match(r"Total: (\d+)", printed)[1]), delta=tolerance)
        theirs = table_of(printed)
        self.assertAlmostEqual(
            rows["keep_receipt"]["total"], theirs["keep_receipt"][1], delta=tolerance
        )


class Jemalloc(Recording):
    BUILD = ["g++", "-g", "-DJEMALLOC", TESTDATA / "jemalloc/broker.cpp", "-pthread", "-ljemalloc"]

    def dump(self, messages, settings):
        self.record(messages, MALLOC_CONF=f"prof:true,prof_final:true,{settings}")
        return next(self.folder.glob("*.f.heap"))

    def test_jeprof(self):
        profile = self.dump(20000, "prof_accum:true,lg_prof_sample:15")
        for metric in ["end-bytes", "total-blocks"]:
            with self.subTest(metric):
                self.compare("jeprof", profile, metric, tolerance=10)

    def test_every_block_gives_the_program_s_own_figures(self):
        summary = data(self.dump(400, "lg_prof_sample:0"))
        sites = {site["name"]: site["value"] for site in summary["sites"]}
        self.assertEqual(summary["sites"][0]["name"], "load_table()")
        for function, size in KEPT.items():
            self.assertEqual(sites[function + "()"], 400 * size)
        self.assertNotIn("estimated", summary)

    def test_the_truth_is_near_the_estimate(self):
        """Three margins are six standard deviations."""
        _, rows = ours(self.dump(100000, "lg_prof_sample:15"), "end-bytes")
        for function, size in KEPT.items():
            row = rows[function]
            self.assertAlmostEqual(row["total"], 100000 * size, delta=3 * row["total-margin"])
            self.assertLess(row["total-margin"], 0.2 * row["total"])


class Gperftools(Recording):
    BUILD = ["g++", "-g", "-DTCMALLOC", TESTDATA / "jemalloc/broker.cpp", "-pthread", "-ltcmalloc"]

    def test_the_heap_profiler(self):
        self.record(1000, HEAPPROFILE="exact")
        for metric in ["end-bytes", "total-blocks"]:
            with self.subTest(metric):
                self.compare("google-pprof", self.folder / "exact.0001.heap", metric, tolerance=0)

    def test_a_sample_and_the_growth_stacks(self):
        self.record(20000, "sample", "growth", TCMALLOC_SAMPLE_PARAMETER="65536")
        self.compare("google-pprof", self.folder / "sample", "end-bytes", tolerance=10)
        printed = output_of("google-pprof", "--text", "--show_bytes", self.program, "growth",
                            cwd=self.folder)
        self.assertIn(f"Total: {data(self.folder / 'growth')['total']} B", printed)


class Go(Recording):
    BUILD = ["go", "build", TESTDATA / "pprof/broker.go"]

    def theirs(self, profile, metric):
        unit = ["-unit=B"] if metric.endswith("bytes") else []
        options = ["-top", "-nodefraction=0", "-symbolize=none", f"-sample_index={INDEXES[metric]}"]
        printed = output_of("go", "tool", "pprof", *options, *unit, profile)
        return int(re.search(r"of (\d+)B? total", printed)[1]), table_of(printed)

    def test_every_function_in_every_metric(self):
        self.record(10000, 4096)
        binary, text = self.folder / "heap.pb.gz", self.folder / "heap.txt"
        run("convert", binary, "-o", self.folder / "again.pb.gz")
        for metric in INDEXES:
            with self.subTest(metric):
                total, rows = ours(binary, metric)
                found = {name: (r["self"], r["total"]) for name, r in rows.items() if r["total"]}
                del found["(root)"]
                self.assertEqual((total, found), self.theirs(binary, metric))
                self.assertEqual((total, found), self.theirs(self.folder / "again.pb.gz", metric))
                text_total, text_rows = ours(text, metric)
                self.assertEqual(text_total, total)
                self.assertEqual(text_rows["main.receipt"]["self"], found["main.receipt"][0])
