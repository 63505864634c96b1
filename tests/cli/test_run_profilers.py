"""Where a profiler could miss memory, `run` gets it all the same, or no gate passes in silence."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import PROGRAM, TESTDATA, Case, data, run

SOURCE = TESTDATA / "programs/elusive.c"
OVER, UNDECIDED, BAD_DATA, FAILED = 1, 2, 3, 4
PEAK = ["--max", "peak-bytes=1MB"]


class Elusive(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.app = Path(folder.name) / "elusive"
        subprocess.run(["gcc", "-g", "-w", SOURCE, "-o", cls.app], check=True)

    def said(self, profiler, *arguments, status, **options):
        result = run("run", "--with", profiler, *arguments, status=status, cwd=self.folder,
                     **options)
        return " ".join((result.stdout + result.stderr).decode().split())

    def gate(self, profiler, mode, status, *options):
        return self.said(profiler, *PEAK, *options, self.app, mode, status=status)

    def build(self, *arguments):
        subprocess.run(["gcc", "-g", "-w", *arguments], cwd=self.folder, check=True)


class Heaptrack(Elusive):
    def test_calls_without_a_hook_of_its_own(self):
        for mode in ("memalign", "pvalloc"):
            self.assertIn("of it is in main", self.gate("heaptrack", mode, OVER))
        self.said("heaptrack", "--max", "end-bytes=0", self.app, "realloc", status=0)

    def test_the_destructor_of_a_library(self):
        self.build("-DLIBRARY", "-shared", "-fPIC", SOURCE, "-o", "liblate.so")
        self.build(SOURCE, "-Wl,--no-as-needed", self.folder / "liblate.so", "-o", "app")
        self.assertIn("late_table", self.said("heaptrack", *PEAK, "./app", "-", status=OVER))

    def test_an_end_without_exit_is_known_whatever_the_file_ends_with(self):
        self.assertIn("loses a program at _exit", self.gate("heaptrack", "_exit", BAD_DATA))
        said = self.said("heaptrack", *PEAK, "env", "A=1", self.app, "-", status=BAD_DATA)
        self.assertRegex(said, "exec.*--with hpanalyze")

    def test_an_empty_recording_gets_its_true_cause(self):
        self.assertIn("closed the file", self.gate("heaptrack", "close", BAD_DATA))
        self.assertIn("--with hpanalyze", self.gate("heaptrack", "crash", FAILED))
        self.build(SOURCE, "-l:libjemalloc_pic.a", "-lm", "-o", "own")
        self.assertIn("allocator inside", self.said("heaptrack", "./own", "crash", status=FAILED))
        self.build("-static", SOURCE, "-o", "static", "-Wl,--no-warnings")
        self.assertIn("static binary", self.said("heaptrack", "./static", "-", status=BAD_DATA))

    def test_its_thread_does_not_keep_the_program_alive(self):
        self.assertIn("pthread_exit", self.gate("heaptrack", "pthread_exit", FAILED))

    def test_a_command_that_it_cannot_store_is_refused_at_once(self):
        self.assertIn("line break", self.gate("heaptrack", "a\nb", UNDECIDED))
        room = 4000 - len(str(self.app)) - 2
        self.assertIn("4000 bytes", self.gate("heaptrack", "x" * (room + 1), UNDECIDED))
        self.gate("heaptrack", "x" * room, 0)


class Valgrind(Elusive):
    def test_exec(self):
        for profiler, metric in (("dhat", "peak"), ("massif", "peak"), ("memcheck", "end")):
            said = self.said(profiler, "--max", f"{metric}-bytes=1MB", self.app, "exec",
                             status=UNDECIDED)
            self.assertIn("replaced itself by exec", said)
        self.assertIn("between fork and exec",
                      self.gate("dhat", "child-exec", BAD_DATA, "--strict"))

    def test_a_child_that_crashed(self):
        said = self.gate("dhat", "child-crash", FAILED)
        self.assertIn("killed by signal 6", said)
        self.assertNotIn("fork and exec", said)

    def test_massif_has_a_last_rise_that_no_free_follows(self):
        self.assertIn("large_block", self.gate("massif", "last", OVER, "-o", "last.hpz"))
        self.assertEqual(data(self.folder / "last.hpz")["metrics"]["peak-bytes"], 9200000)

    def test_a_valgrindrc_changes_nothing(self):
        self.write(".valgrindrc", "--leak-check=full\n")
        self.gate("dhat", "memalign", OVER)

    def test_it_downloads_no_debug_files(self):
        self.write("debuginfod-find", "#!/bin/sh\n: >asked; exit 1\n").chmod(0o755)
        self.build("-s", SOURCE, "-o", "stripped")
        self.said("dhat", "./stripped", "-", status=0, env={
            "PATH": f"{self.folder}:{os.environ['PATH']}",
            "DEBUGINFOD_URLS": self.folder.as_uri()})
        self.assertFalse((self.folder / "asked").exists())

    def test_a_full_disk_is_named(self):
        mount = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=8k none "$0" && "$@"',
                 self.folder]
        if subprocess.run([*mount, "true"], capture_output=True).returncode:
            raise unittest.SkipTest("this user cannot mount a small file system")
        result = subprocess.run([*mount, "env", f"TMPDIR={self.folder}", PROGRAM, "run", "--with",
                                 "dhat", self.app, "-"], capture_output=True, text=True)
        self.assertEqual(result.returncode, BAD_DATA)
        self.assertIn("No space left", result.stderr)


class AnyProfiler(Elusive):
    def test_a_daemon_that_fails(self):
        for profiler in ("hpanalyze", "dhat"):
            self.assertIn("exited with 7", self.gate(profiler, "daemon-failure", FAILED))

    def test_the_peak_rss_has_a_burst_between_two_samples(self):
        for profiler in ("hpanalyze", "heaptrack"):
            self.said(profiler, "--max", "peak-rss-bytes=58MB", self.app, "burst", status=OVER)
            self.said(profiler, "--max", "peak-rss-bytes=70MB", self.app, "burst", status=0)
        self.said("hpanalyze", "--duration", "1s", "--max", "peak-rss-bytes=58MB", self.app,
                  "burst", "and wait", status=OVER)

    def test_the_runtimes_own_buffers_are_not_unfreed(self):
        self.build(SOURCE, "-Wl,--no-as-needed", "-lstdc++", "-o", "app")
        for profiler in ("hpanalyze", "heaptrack", "dhat"):
            with self.subTest(profiler):
                gate = ["--max", "end-bytes=0"]
                self.said(profiler, *gate, "-o", "app.hpz", "./app", "runtime", status=0)
                run("check", self.folder / "app.hpz", *gate)
                self.said(profiler, *gate, "./app", "stream", status=OVER)


class ChangeOfUser(Elusive):
    @unittest.skipUnless(os.geteuid() == 0, "only root can change its user")
    def test_a_child_that_valgrind_ends_for_want_of_a_log_fails_the_run(self):
        self.write("drop.c", "int main() { setuid(65534); if (fork()) wait(0); else malloc(9); }")
        self.build("drop.c", "-o", "drop")
        said = self.said("memcheck", "--max", "end-bytes=0", "./drop", status=FAILED)
        self.assertIn("Valgrind killed a child", said)
