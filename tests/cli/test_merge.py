"""`merge`."""

import os
import subprocess

from support import PROGRAM, TESTDATA, Case, data, error, run, text
from test_convert import DHAT, MASSIF, totals

RUNS = [TESTDATA / "regression" / name for name in ["old.massif", "new.massif", "old-again.massif"]]


class Merge(Case):
    def merge(self, name, *arguments):
        run("merge", *arguments, "-o", self.folder / name)
        return self.folder / name

    def test_peaks_add_up_to_an_upper_bound(self):
        result = run("merge", *RUNS)
        self.assertRegex(result.stderr, b"^[^\n]*sum of 3 peaks.*upper bound.*timelines\n$")
        merged = self.write("all", result.stdout)
        self.assertEqual(totals(merged), {
            metric: sum(totals(path)[metric] for path in RUNS)
            for metric in ["peak-bytes", "last-bytes"]
        })
        error("timeline", merged, status=2)

    def test_stages_give_the_same_bytes(self):
        for options in [[], ["--root-per-input"]]:
            whole = self.merge("whole.hpz", *RUNS, *options)
            stages = [self.merge("a.hpz", *RUNS[:2], *options),
                      self.merge("b.hpz", RUNS[2], *options)]
            self.assertEqual(self.merge("staged.hpz", *stages, *options).read_bytes(),
                             whole.read_bytes())

    def test_each_root_holds_all_of_its_input(self):
        inputs = RUNS + [TESTDATA / "massif" / "no-peak.massif"]
        merged = self.merge("all.hpz", *inputs, "--root-per-input")
        root = data("blame", merged, "--threshold", 0)["functions"][0]
        self.assertEqual({row["name"]: row["value"] for row in root["descendants"]},
                         {str(path): totals(path)["peak-bytes"] for path in inputs})

    def test_formats_meet_in_their_common_metrics(self):
        result = run("merge", DHAT, MASSIF)
        self.assertIn(b"max-bytes", result.stderr)
        self.assertEqual(totals(self.write("all", result.stdout)), {"peak-bytes": 2 * 28678})

    def test_options_apply_to_each_input(self):
        self.assertEqual(text("merge", DHAT, DHAT, "--to", "folded", "--focus", "grow",
                              "--fold-allocators"), "main;grow 32768\n")

    def test_what_cannot_be_added_is_refused(self):
        slower = self.write("slower.json", DHAT.read_text().replace('"instrs"', '"ms"'))
        for inputs, reason in [
            ([DHAT, TESTDATA / "dhat" / "copy.json"], "mixed units"),
            ([MASSIF, TESTDATA / "massif" / "pages-as-heap.massif"], "mixed units"),
            ([DHAT, slower], "mixed units"),
            ([MASSIF, TESTDATA / "mpatrol" / "forest.out"], "metric in common"),
        ]:
            self.assertIn(reason, error("merge", *inputs, status=2))

    def test_a_sum_past_64_bits_is_an_error(self):
        path = self.write("huge.folded", f"main;f {2 ** 63}\n")
        self.assertIn("overflows", error("merge", path, path, status=3))

    def test_an_input_is_not_written_over(self):
        merged = self.merge("all.hpz", *RUNS)
        self.assertIn("over the input", error("merge", MASSIF, merged, "-o", merged, status=2))

    def test_a_thousand_files_take_the_memory_of_ten(self):
        def peak_kilobytes(count):
            command = [PROGRAM, "merge", *[RUNS[0]] * count, "-o", self.folder / "all.hpz"]
            # AddressSanitizer holds on to freed memory unless told not to.
            environment = dict(os.environ, ASAN_OPTIONS="quarantine_size_mb=0")
            with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment) as process:
                return os.wait4(process.pid, 0)[2].ru_maxrss

        of_ten = peak_kilobytes(10)
        self.assertLess(peak_kilobytes(1000), 1.5 * of_ten)
        self.assertEqual(totals(self.folder / "all.hpz")["peak-bytes"],
                         1000 * totals(RUNS[0])["peak-bytes"])
