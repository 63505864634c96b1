"""What `check` tells a reviewer, how it finds the previous build, and `run --update-baseline`."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import TESTDATA, Case, data, error, run, text

SOURCE = """\
#include <stdlib.h>
void *volatile held;
void keep(int kib) { held = malloc(kib * 1024); }
int main(int argc, char **argv)
{
    if (atoi(argv[1]))
        keep(atoi(argv[1]));
    free(held);
    return argc > 2 ? system(argv[2]) != 0 : 0;
}
"""
STEP = ["--history", "history", "--max-step", "peak-bytes=5%"]


class WithProgram(Case):
    """`app KIB [COMMAND]` allocates so much, and fails if the command does."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.app = Path(folder.name) / "app"
        cls.app.with_suffix(".c").write_text(SOURCE)
        subprocess.run(["gcc", "-g", cls.app.with_suffix(".c"), "-o", cls.app], check=True)

    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        os.mkdir("history")

    def record(self, path, kib, *options, command=(), status=0):
        return run("run", "-o", path, *options, "--", self.app, kib, *command, status=status)

    def build(self, number, kib, *options, commit=None, **more):
        label = f"commit={commit or number}"
        return self.record(f"history/{number}.hpz", kib, "--label", label, *options, **more)


class Changes(WithProgram):
    def against_baseline(self, kib, budget):
        self.record("base.hpz", 1000)
        self.record("new.hpz", kib)
        return ["check", "new.hpz", "--baseline", "base.hpz", "--max-growth", budget]

    def test_each_figure_has_its_change_and_its_function(self):
        result = data(*self.against_baseline(750, "peak-bytes:keep=5%"))
        self.assertEqual(result["budgets"][0]["change-percent"], -25)
        figures = result["since-baseline"]["figures"]
        self.assertEqual(
            [(f["metric"], f.get("pattern"), f["change-percent"], f.get("site")) for f in figures],
            [
                ("peak-bytes", None, -25, "keep"),
                ("end-bytes", None, 0, None),
                ("total-bytes", None, -25, "keep"),
                ("total-blocks", None, 0, None),
                ("peak-bytes", "keep", -25, "keep"),
            ],
        )

    def test_slack_is_twice_the_room_that_the_budget_means(self):
        self.assertNotIn("slack", text(*self.against_baseline(920, "peak-bytes=10%")))
        check = self.against_baseline(910, "peak-bytes=10%")
        self.assertIn("could grow by 20.9%", data(*check)["budgets"][0]["slack"])
        self.assertIn("--update-baseline", text(*check))
        self.assertIn("has slack", run(*check, "-o", "junit.xml").stderr.decode())
        self.assertNotIn("--update-baseline", text(*check, "--max", "peak-bytes=1", status=1))

    def test_unlike_recordings_show_no_change(self):
        self.record("new.hpz", 1000)
        old = TESTDATA / "regression/old.massif"
        result = data("check", "new.hpz", "--baseline", old, "--max", "peak-bytes=1GiB")
        self.assertEqual(result["since-baseline"]["figures"], [])
        self.assertIn("comes from Massif", result["since-baseline"]["unlike"])
        for option, status in ("--max", 0), ("--max-growth", 2):
            budget = [option, "peak-bytes=1GiB"]
            said = text("check", "new.hpz", "--baseline", old, *budget, status=status)
            self.assertEqual(" ".join(said.split()).count("comes from Massif"), 1)


class PreviousBuild(WithProgram):
    def previous(self, path, status):
        return data("check", path, *STEP, status=status)["since-previous"].get("run")

    def test_each_budget_says_which_recording_it_is_judged_against(self):
        self.record("base.hpz", 1000)
        self.build(1, 900)
        self.build(2, 900)
        growth = ["--baseline", "base.hpz", "--max-growth", "peak-bytes=5%"]
        said = text("check", "history/2.hpz", *STEP, *growth)
        self.assertRegex(said, r"max-growth peak-bytes=5% +baseline +1,?000")
        self.assertRegex(said, r"max-step peak-bytes=5% +previous build +900")

    def why_unknown(self, path):
        (budget,) = data("check", path, *STEP, status=2)["budgets"]
        self.assertEqual(budget["result"], "undecided")
        return budget["message"]

    def test_it_is_the_highest_number_below_the_new_one(self):
        for number, kib in [(9, 2000), (10, 1000), (11, 1500), (12, 1500)]:
            self.build(number, kib)
        self.assertEqual(self.previous("history/11.hpz", 1), "history/10.hpz")
        self.assertEqual(self.previous("history/12.hpz", 0), "history/11.hpz")
        run("run", *STEP, "--", self.app, 1550)
        run("run", *STEP, "--", self.app, 1600, status=1)
        self.build(11, 1500, *STEP, status=1)

    def test_a_build_is_not_compared_with_its_copy_or_its_commit(self):
        self.build(1, 1000)
        self.record("new.hpz", 1500)
        run("convert", "new.hpz", "--label", "commit=b", "-o", "history/2.hpz")
        self.assertEqual(self.previous("new.hpz", 1), "history/1.hpz")
        self.build(3, 1500, *STEP, commit="b", status=1)

    def test_an_old_commit_is_not_compared_with_a_later_one(self):
        for number, kib in [(1, 1000), (2, 1500), (3, 1500)]:
            self.build(number, kib)
        shutil.copy("history/2.hpz", "copy.hpz")
        self.assertEqual(self.previous("copy.hpz", 1), "history/1.hpz")
        self.build(4, 1500, *STEP, commit=2, status=1)

    def test_a_previous_build_without_a_sample_proves_no_growth(self):
        self.build(1, 10, "--sample", "1GiB")
        self.build(2, 10)
        self.assertIn("estimated from samples", self.why_unknown("history/2.hpz"))

    def test_repeats_are_one_build(self):
        self.build(1, 1000, "--repeat", 3)
        self.build(2, 1500, "--repeat", 2, *STEP, status=1)
        (budget,) = data("check", "history/2.2.hpz", *STEP, status=1)["budgets"]
        self.assertEqual(budget["baseline-runs"], 3)

    def test_a_failed_build_is_passed_over_in_words(self):
        self.build(1, 1000)
        self.build(2, 1500, command=["false"], status=4)
        self.build(3, 1500)
        self.assertEqual(self.previous("history/3.hpz", 1), "history/1.hpz")
        self.assertIn("1 failed build", text("check", "history/3.hpz", *STEP, status=1))

    def test_no_step_passes_without_a_previous_build_that_is_alike(self):
        self.build(2, 1000)
        self.assertIn("no earlier build", self.why_unknown("history/2.hpz"))
        self.write("history/1.hpz", "damaged")
        self.assertIn("1.hpz", self.why_unknown("history/2.hpz"))
        os.remove("history/1.hpz")
        self.record("history/1.hpz", 1000)
        self.assertIn("does not name its commit", self.why_unknown("history/2.hpz"))
        self.build(1, 1000)
        shutil.copy("history/1.hpz", "history/4f2a.hpz")
        self.assertIn("4f2a.hpz is not named by the number", self.why_unknown("history/2.hpz"))
        run("convert", "history/4f2a.hpz", "--focus", "keep", "-o", "history/1.hpz")
        os.remove("history/4f2a.hpz")
        self.assertIn("previous build holds selected stacks", self.why_unknown("history/2.hpz"))
        other = shutil.copy(self.app, self.folder / "other")
        run("run", "--label", "commit=a", "-o", "history/1.hpz", "--", other, 1000)
        self.assertIn("recording of other", self.why_unknown("history/2.hpz"))
        self.record("history/3.hpz", 1000)
        self.assertIn("new build does not name its commit", self.why_unknown("history/3.hpz"))

    def test_a_broken_history_does_not_stop_other_budgets(self):
        self.write("history/1.hpz", "damaged")
        self.build(2, 1000)
        screen = text("check", "history/2.hpz", "--history", "history", "--max", "peak-bytes=1MiB")
        self.assertIn("There is no previous build", screen)

    def test_a_step_needs_a_history(self):
        self.assertIn("needs --history", error("run", *STEP[2:], "--", self.app, 1, status=2))
        self.assertIn(b"there is no budget", run("run", *STEP[:2], "--", self.app, 1).stderr)


class UpdateBaseline(WithProgram):
    def update(self, *arguments, options=(), status=0):
        return run("run", "--update-baseline", *options, "--", self.app, *arguments, status=status)

    def configure(self, baseline):
        self.write(".hpanalyze.conf", f"baseline = {baseline}\nmax-growth = peak-bytes=5%\n")

    def test_it_writes_the_configured_baseline_and_renews_it(self):
        self.configure("ci/memory/base.hpz")
        self.update(1000)
        run("run", "--", self.app, 1500, status=1)
        self.assertRegex(self.update(1500).stdout.decode(), r"Peak .* \+50.0% +keep")
        run("run", "--", self.app, 1500)

    def test_a_folder_keeps_its_number_of_repeats(self):
        self.configure("base")
        self.update(1000, options=["--repeat", 3])
        self.update(1500)
        self.assertEqual(len(os.listdir("base")), 3)
        run("run", "--", self.app, 1500)
        self.update(1000, options=["--repeat", 1])
        self.assertEqual(os.listdir("base"), ["baseline.hpz"])

    def test_a_bad_run_writes_nothing(self):
        self.configure("ci/base.hpz")
        self.update(1000, "false", status=4)
        self.assertEqual(os.listdir("ci"), [])
        self.update(1000)
        good = Path("ci/base.hpz").read_bytes()
        self.write("static.c", "int main(void) { return 0; }")
        subprocess.run(["gcc", "-static", "static.c", "-o", "static"], check=True)
        for arguments, status in [((5, "false"), 4), ((5, "./static"), 3), ((0,), 3)]:
            with self.subTest(arguments):
                self.assertIn(b"stays as it was", self.update(*arguments, status=status).stderr)
                self.assertEqual(os.listdir("ci"), ["base.hpz"])
                self.assertEqual(Path("ci/base.hpz").read_bytes(), good)

    def test_an_interrupted_run_or_another_program_replaces_nothing(self):
        self.configure("base.hpz")
        script = "trap 'exit 0' TERM; kill -TERM $PPID; sleep 1"
        run("run", "--update-baseline", "--", "sh", "-c", "exit 0")
        good = Path("base.hpz").read_bytes()
        run("run", "--update-baseline", "--", "sh", "-c", script, status=4)
        self.assertIn(b"recording of sh, and not of app", self.update(1000, status=3).stderr)
        self.assertEqual(Path("base.hpz").read_bytes(), good)
        self.assertIn(b"recording of sh", run("run", "--", self.app, 1000, status=1).stderr)

    def test_it_replaces_nothing_but_a_recording(self):
        for name, status in [("notes.txt", 2), ("Makefile", 2), ("notes.hpz", 3)]:
            self.configure(name)
            notes = self.write(name, "mine")
            self.update(1000, status=status)
            self.assertEqual(notes.read_text(), "mine")
        self.configure("history")
        self.build(1, 1000, "--no-config")
        self.build(2, 1000, "--no-config")
        self.assertIn(b"holds other files", self.update(1000, status=2).stderr)

    def test_what_would_hide_that_no_budget_is_judged_is_refused(self):
        self.configure("base.hpz")
        for options in (["-o", "junit.xml"], ["--format", "junit"], ["--every", "1s"]):
            self.update(1000, options=options, status=2)
        self.write(".hpanalyze.conf", "baseline = base.hpz\nupdate-baseline = true\n")
        self.assertIn("belongs on the command line", error("run", "--", self.app, 1, status=2))
        self.assertFalse(Path("base.hpz").exists())
