"""`run` knows which processes ran together, and what memory its profiler could not see."""

import shutil
import subprocess
import unittest

from support import TESTDATA, run
from test_run import Recording

UNDECIDED = 2
GO = """package main
// #include <stdlib.h>
import "C"
var kept []byte
func main() { C.malloc(8); kept = make([]byte, 50e6); for i := range kept { kept[i] = 1 } }
"""


class Verdicts(Recording):
    def verdict(self, *arguments, status, **options):
        said = self.record("--max", "peak-bytes=10MB", *arguments, status=status, **options)
        self.assertEqual("undecided" in said[1], status == UNDECIDED)
        return "".join(said)


class UnseenMemory(Verdicts):
    def test_a_mapping_under_each_profiler(self):
        for profiler in ("hpanalyze", "heaptrack", "dhat"):
            with self.subTest(profiler):
                said = self.verdict("--with", profiler, self.app, "map", status=UNDECIDED)
                self.assertIn("mmap", said)
        self.verdict("--heap-only", self.app, "map", status=0)

    def test_the_heap_a_mapped_file_and_the_profiler_do_not_count(self):
        with open(self.write("large", ""), "r+b") as large:
            large.truncate(50 << 20)
            for profiler in ("hpanalyze", "heaptrack", "massif"):
                self.verdict("--with", profiler, self.app, "read", stdin=large, status=0)
        self.record("--with", "memcheck", "--max", "end-bytes=2MiB", self.app)

    def test_a_static_child_in_the_gate_and_in_the_file(self):
        static = self.folder / "hidden"
        subprocess.run(["gcc", "-static", TESTDATA / "run-subject.c", "-o", static], check=True)
        said = self.verdict("-o", "app.hpz", "sh", "-c", "./hidden fill; true", status=UNDECIDED)
        self.assertIn("static", said)
        self.assertIn("hidden", said)
        run("check", self.folder / "app.hpz", "--max", "peak-bytes=10MB", status=UNDECIDED)

    @unittest.skipUnless(shutil.which("go"), "Go is not installed")
    def test_a_go_program_that_also_calls_malloc(self):
        self.write("main.go", GO)
        subprocess.run(["go", "build", "-o", "app", "main.go"], cwd=self.folder, check=True)
        for profiler in ("hpanalyze", "dhat"):
            said = self.verdict("--with", profiler, "./app", status=UNDECIDED)
            self.assertRegex(said, r"\bGo\b")

    def test_a_runtime_is_named(self):
        shutil.copy(self.app, self.folder / "node")
        self.assertIn("Node", self.verdict("./node", "map", status=UNDECIDED))

    def test_a_program_that_allocates_nothing_passes(self):
        self.record("--with", "dhat", "--max", "total-bytes=0", "--", "true")


class Processes(Verdicts):
    def test_those_that_ran_one_after_another_do_not_add_up(self):
        script = f"{self.app}; {self.app}; true"
        self.record("--with", "dhat", "--max", "peak-bytes=1.5MiB", "sh", "-c", script)

    def test_those_that_ran_together_do(self):
        # The first writes more than a pipe holds, so it cannot end before the second reads.
        script = f"{self.app} echo {'x' * 100000} | {self.app} count"
        gate = ["--max", "peak-bytes=1.5MiB", "sh", "-c", script]
        self.record("--with", "dhat", *gate, input=b"", status=UNDECIDED)
        self.record(*gate, input=b"", status=1)

    def test_the_file_of_one_process_is_not_the_run(self):
        self.record("-o", "each.%p.hpz", self.forker)
        files = list(self.folder.glob("each.*.hpz"))
        run("check", *files, "--max", "peak-bytes=10MiB")
        run("check", files[0], "--max", "peak-bytes=10MiB", status=UNDECIDED)
