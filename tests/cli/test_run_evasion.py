"""No budget passes on our own recording of a program that holds memory in an unusual way."""

import shutil
import subprocess

from support import data, run
from test_recorder import MIB, PROGRAMS, UNDECIDED, Recorded

BROKEN = 1


class Evasion(Recorded):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.app = cls.subject.with_name("evasive")
        subprocess.run(
            ["gcc", "-g", "-w", PROGRAMS / "evasive.c", "-o", cls.app], check=True
        )

    def check(self, budget, *options, status):
        result = run("check", self.profile, "--max", budget, *options, status=status)
        return " ".join((result.stdout + result.stderr).decode().split())

    def test_forked_workers_hold_what_their_parent_has_freed(self):
        self.record(self.app, "workers")
        self.assertEqual(self.sites("peak-bytes")["read_request"], 10 * MIB)
        self.check("end-bytes=0", status=0)

    def test_a_function_s_mappings_count_outside_the_overall_peak(self):
        self.record(self.app, "mappings")
        said = self.check("peak-mapped-bytes:map_queue=4MiB", status=UNDECIDED)
        self.assertIn("only at this metric's overall peak", said)
        self.check("peak-mapped-bytes:map_queue=8MiB", status=0)

    def test_a_daemon_keeps_and_enlarges_the_mapping_of_its_parent(self):
        self.record(self.app, "daemon")
        self.assertEqual(data(self.profile)["metrics"]["peak-mapped-bytes"], 28 * MIB)

    def test_a_baseline_of_another_program_is_no_evidence(self):
        baseline, renamed = self.folder / "baseline.hpz", self.folder / "renamed"
        shutil.copy(self.app, renamed)
        run("run", "-o", baseline, "--", self.app, "libc")
        growth = ("--baseline", baseline, "--max-growth", "peak-bytes=5%")
        self.record(*growth, renamed, "libc")
        said = self.record(*growth, renamed, "rise", status=UNDECIDED)
        self.assertIn("no function allocates in both", " ".join(said.split()))
        self.record(*growth, self.app, "rise")

    def test_a_budget_for_each_function_covers_stacks_without_a_function_of_their_own(self):
        self.record(self.app, "workers")
        for option in (["--alloc-fn", "main"], ["--hide", "main|read_request"]):
            self.check("peak-bytes:*=5MiB", *option, status=BROKEN)
            self.check("peak-bytes:*=11MiB", *option, status=0)

    def test_a_budget_after_the_program_is_not_handed_to_it(self):
        for words in (["--max", "peak-bytes=1"], ["--max-growth=total-blocks:load=5%"]):
            self.assertIn(b"comes after the program", run("run", "true", *words, status=2).stderr)
            run("run", "--", "true", *words)
        run("run", "true", "--max", "5", "peak-bytes=1")

    def test_a_run_without_mappings_has_a_figure_for_them(self):
        self.record("--max", "peak-mapped-bytes=0", self.app, "nothing")
        self.record("--max", "peak-mapped-bytes=1MiB", self.app, "mappings", status=BROKEN)

    def test_a_rise_in_a_process_that_ends_before_the_run(self):
        self.shell(f"{self.app} rise; /bin/sleep 0.2")
        said = self.check("rise-bytes=64KiB", status=UNDECIDED)
        self.assertIn("A process ended before the run did", said)
        self.check("rise-bytes=64KiB", "--where", "program!=evasive", status=0)

    def test_much_memory_in_the_c_library_s_keeping_is_a_leak(self):
        self.record("--max", "end-bytes=0", self.app, "setenv", "3")
        self.record("--max", "end-bytes=0", self.app, "setenv", "1000", status=BROKEN)

    def test_the_c_library_s_other_name_for_malloc(self):
        self.record(self.app, "libc")
        self.assertEqual(self.sites("end-bytes")["past_malloc"], MIB)

    def test_an_exec_that_bypasses_the_c_library(self):
        said = self.record("--max", "peak-bytes=1GiB", self.app, "raw-exec", status=UNDECIDED)
        self.assertIn("execve", said)

    def test_memory_outside_the_heap_after_the_main_thread_has_ended(self):
        self.record("--max", "peak-bytes=10MiB", self.app, "main-ends", status=UNDECIDED)

    def test_memory_outside_the_heap_that_comes_just_before_the_exit(self):
        self.record("--max", "peak-bytes=45MiB", self.app, "break", status=UNDECIDED)

    def test_a_child_that_the_c_library_starts_without_the_recorder(self):
        self.record("--max", "peak-bytes=10MiB", self.app, "wordexp", status=UNDECIDED)

    def test_the_rss_in_a_span_is_at_most_that_of_the_run(self):
        self.record(self.app, "burst")
        span = ("--between", "0%..20%")
        self.assertIn("samples", self.check("peak-rss-bytes=50MiB", *span, status=UNDECIDED))
        self.check("peak-rss-bytes=200MiB", *span, status=0)
        budget = data("check", self.profile, "--max", "peak-rss-bytes=200MiB")["budgets"][0]
        self.assertGreater(budget["value"], 90 * MIB)
