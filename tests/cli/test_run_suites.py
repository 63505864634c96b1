"""A test suite is many programs, and `run` and `check` tell them apart."""

import json
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import Case, run, text

# It holds as many kB as its argument says, for too short a time to be in a snapshot. Before that
# it allocates more in all than it ever holds.
SOURCE = """#include <stdlib.h>
void *volatile kept;
void load_fixture(int size) { kept = malloc(size); }
int main(int argc, char **argv) {
    for (int i = 0; i < 50; i++) free(kept = malloc(50000));
    load_fixture(1000 * atoi(argv[1]));
    free(kept);
}
"""
THREE = {"test_a": 900, "test_b": 300, "test_c": 500}
GROWTH = ["--max-growth", "peak-bytes=5%,64KiB"]


class Suite(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.test = Path(folder.name) / "test"
        subprocess.run(["gcc", "-g", "-x", "c", "-", "-o", cls.test], input=SOURCE.encode(),
                       check=True)

    def suite(self, sizes, *options, status=0):
        for name in sizes:
            shutil.copy(self.test, self.folder / name)
        script = "".join(f"./{name} {size}; " for name, size in sizes.items()) + "true"
        return text("run", "-q", *options, "sh", "-c", script, cwd=self.folder, status=status)

    def check(self, *options, status=0):
        result = run("check", "--format", "json", *options, cwd=self.folder, status=status)
        return json.loads(result.stdout)["budgets"][0]


class Screen(Suite):
    def test_programs_take_six_lines_at_most(self):
        sizes = {f"test_{number}": 100 * number for number in range(1, 7)}
        for profiler in ("hpanalyze", "dhat"):
            with self.subTest(profiler):
                lines = self.suite(sizes, "--with", profiler).split("\n\n")[0].splitlines()
                self.assertEqual(len(lines), 6)
                self.assertRegex(lines[1], r"585\.9 KiB +test_6 +1 +load_fixture")
                self.assertRegex(lines[5], r"195\.3 KiB +\(3 more\)")

    def test_a_program_has_the_peak_of_its_largest_process(self):
        script = f"{self.test} 200; {self.test} 700; {self.test} 100; true"
        first = json.loads(text("run", "--format", "json", "sh", "-c", script))["programs"][0]
        self.assertEqual(first, {"value": 700000, "program": "test", "processes": 3,
                                 "site": "load_fixture"})

    def test_a_filter_picks_the_process_that_is_shown_under_valgrind(self):
        screen = self.suite(THREE, "--with", "dhat", "--where", "program!=test_a|sh")
        self.assertNotRegex(screen, r"KiB +test_a")
        self.assertRegex(screen, r"Own peak +488\.3 KiB")


class Gate(Suite):
    def setUp(self):
        super().setUp()
        self.suite(THREE, "-o", "base.hpz")

    def test_adding_a_test_changes_nothing(self):
        self.suite({**THREE, "test_d": 800}, "-o", "new.hpz", "--baseline", "base.hpz", *GROWTH)
        self.check("new.hpz", "--baseline", "base.hpz", *GROWTH)

    def test_a_failure_names_the_test(self):
        gate = ["--baseline", "base.hpz", *GROWTH]
        screen = self.suite({**THREE, "test_b": 2000}, "-o", "new.hpz", *gate, status=1)
        sentence = "The program that grew is test_b, from 293.0 KiB to 1.91 MiB."
        self.assertIn(sentence, " ".join(screen.split()))
        verdict = self.check("new.hpz", *gate, status=1)
        self.assertEqual(verdict["program"], "test_b")
        self.assertIn(sentence, verdict["message"])
        self.assertIn("The program that uses most is test_b",
                      self.check("new.hpz", "--max", "peak-bytes=1MB", status=1)["message"])
        self.suite({**THREE, "test_d": 2000}, "-o", "new.hpz")
        self.assertIn("test_d is new", self.check("new.hpz", *gate, status=1)["message"])

    def test_a_budget_selects_programs_in_files_that_were_stored_without_it(self):
        self.suite({**THREE, "test_b": 700}, "-o", "new.hpz")
        gate = ["new.hpz", "--baseline", "base.hpz", *GROWTH]
        self.check(*gate)
        verdict = self.check(*gate, "--where", "program!=test_a|sh", status=1)
        self.assertEqual((verdict["baseline"], verdict["value"], verdict["program"]),
                         (500000, 700000, "test_b"))
        self.assertIn("load_fixture", verdict["message"])

    def test_the_peak_of_any_set_of_tests_is_exact(self):
        chance = random.Random(1)
        sizes = {f"test_{number}": chance.randrange(60, 2000) for number in range(12)}
        self.suite(sizes, "-o", "new.hpz")
        for _ in range(10):
            names = chance.sample(sorted(sizes), chance.randrange(1, 6))
            verdict = self.check("new.hpz", "--where", "program=" + "|".join(names),
                                 "--max", "peak-bytes=1GB")
            self.assertEqual({verdict["lower-bound"], verdict["upper-bound"]},
                             {1000 * max(sizes[name] for name in names)})

    def test_programs_that_ran_together_are_not_taken_to_have_run_apart(self):
        outer = self.write("outer.c", """#include <stdlib.h>
            int main() { void *volatile kept = malloc(400000); return system("./test_b 300"); }""")
        subprocess.run(["gcc", outer, "-o", self.folder / "outer"], check=True)
        run("run", "-o", "new.hpz", "sh", "-c", "./test_a 900; ./outer; true", cwd=self.folder)
        verdict = self.check("new.hpz", "--where", "program=outer|test_b", "--max",
                             "peak-bytes=1GB")
        self.assertEqual(verdict["upper-bound"], 700000)
