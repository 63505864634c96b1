"""`run` records a service: for a set time, until Ctrl-C, and into a file that stays current."""

import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from support import PROGRAM, TESTDATA, Case, data, error, run, text

MIB = 1 << 20
UNDECIDED, FAILED = 2, 4
# Long enough for the service to start on a busy machine.
DURATION = ["--duration", "500ms"]


class Service(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.service = Path(folder.name) / "service"
        subprocess.run(["gcc", "-g", TESTDATA / "programs/service.c", "-o", cls.service],
                       check=True)

    def setUp(self):
        super().setUp()
        self.profile = self.folder / "service.hpz"

    @contextmanager
    def running(self, *arguments):
        with subprocess.Popen(
            [PROGRAM, "run", *map(str, arguments)], cwd=self.folder, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            try:
                self.assertEqual(process.stdout.readline(), "ready\n")
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def end(self, process, number=signal.SIGINT):
        process.send_signal(number)
        process.communicate(timeout=60)
        return process.returncode

    def metric(self, name):
        return data(self.profile)["metrics"][name]


class Duration(Service):
    def test_what_is_live_is_in_use_and_the_shutdown_is_not_recorded(self):
        screen = text("run", *DURATION, "-o", self.profile, self.service, 3, "worker")
        self.assertTrue(screen.startswith("ready\nended\n"))
        self.assertEqual(self.metric("end-bytes"), MIB)
        self.assertEqual(self.metric("peak-bytes"), 4 * MIB)
        for shown in (screen, text(self.profile)):
            self.assertRegex(shown, r"In use +1\.00 MiB")
            self.assertNotRegex(shown.lower(), "unfreed|leak")

    def test_it_ends_the_children_too(self):
        screen = text("run", *DURATION, "sh", "-c", f"{self.service} 0; true")
        self.assertTrue(screen.startswith("ready\nended\n"))

    def test_ctrl_c_kills_a_program_that_ignores_sigterm_and_the_recording_stands(self):
        script = "trap '' TERM; echo ready; exec sleep 600"
        with self.running(*DURATION, "sh", "-c", script) as process:
            self.assertIn("recording", process.stderr.readline())
            self.assertIn("the time is up", process.stderr.readline())
            self.assertEqual(self.end(process), 0)

    def test_budgets_are_judged_on_the_time_that_was_recorded(self):
        run("run", *DURATION, "-o", self.profile, "--max", "peak-bytes:fill_cache=1MiB",
            self.service, 0)
        run("check", self.profile, "--max", "end-bytes=1MiB")
        run("check", self.profile, "--max", "end-bytes=1000000", status=1)

    def test_no_growth_passes_in_a_run_that_a_signal_cut_short(self):
        run("run", "-o", self.profile, self.service, 0, "brief")
        cut = self.folder / "cut.hpz"
        with self.running("-o", cut, self.service, 0) as process:
            self.assertEqual(self.end(process, signal.SIGTERM), 0)
        gate = ["--max-growth", "peak-bytes=1GiB"]
        said = run("check", cut, "--baseline", self.profile, *gate, status=UNDECIDED).stderr
        self.assertIn(b"ended by Ctrl-C or SIGTERM", said)
        run("check", cut, "--baseline", cut, *gate)

    def test_no_growth_passes_unless_both_recordings_end_alike(self):
        gate = ["--baseline", self.profile, "--max-growth", "peak-bytes=5%"]
        run("run", "--duration", "1.5s", "-o", self.profile, self.service, 0)
        run("run", "--duration", "1.5s", *gate, self.service, 0)
        for shorter in ([*DURATION, self.service, 0], [self.service, 0, "brief"]):
            self.assertIn("the same --duration",
                          run("run", *gate, *shorter, status=UNDECIDED).stderr.decode())

    def test_wrong_usage(self):
        for options, words in (
            (["--duration", "10"], "such as 30s"),
            (["--duration", "0s"], "such as 30s"),
            (["--duration", "1s", "--with", "dhat"], "needs our own recorder"),
            (["--every", "1s"], "-o app.hpz"),
            (["--every", "1s", "-o", "a.%p.hpz"], "-o app.hpz"),
            (["--every", "1s", "-o", "a.hpz", "--repeat", 2], "--repeat"),
        ):
            self.assertIn(words, error("run", *options, "true", status=2, cwd=self.folder))


class Interrupts(Service):
    def test_it_is_a_normal_end_only_if_the_program_then_exits_with_0(self):
        for number, status, options, expected in (
            (signal.SIGINT, 0, [], 0),
            (signal.SIGTERM, 0, [], 0),
            (signal.SIGHUP, 0, [], FAILED),
            (signal.SIGINT, 1, [], FAILED),
            (signal.SIGINT, 0, ["--repeat", 2], FAILED),
        ):
            with self.subTest(number=number, status=status, options=options), self.running(
                "--max", "end-bytes=0", *options, self.service, status
            ) as process:
                self.assertEqual(self.end(process, number), expected)

    def test_a_service_in_the_background_counts_like_the_program(self):
        for status, expected in ((0, 0), (1, FAILED)):
            with self.running("sh", "-c", f"{self.service} {status} &") as process:
                self.assertIn("recording", process.stderr.readline())
                self.assertIn("the program has ended", process.stderr.readline())
                self.assertEqual(self.end(process, signal.SIGTERM), expected)


class Rewriting(Service):
    def wait_for(self, path, holds):
        deadline = time.monotonic() + 60
        while not (path.exists() and holds()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_the_file_is_whole_while_it_runs_and_final_afterwards(self):
        with self.running("--every", "50ms", "-o", self.profile, self.service, 0) as process:
            self.wait_for(self.profile, lambda: self.metric("end-bytes") == MIB)
            self.assertRegex(text(self.profile), r"(?s)In use +1\.00 MiB.*fill_cache")
            self.assertEqual(self.end(process), 0)
        self.assertEqual(self.metric("end-bytes"), 0)
        self.assertNotIn("In use", text(self.profile))

    def test_a_run_that_fails_leaves_no_interim_file_that_would_pass(self):
        run("run", "-o", self.profile, "--repeat", 2, self.service, 0, "brief")
        with self.running("--every", "50ms", "-o", self.profile, self.service, 1) as process:
            self.wait_for(self.profile, lambda: self.metric("end-bytes") == MIB)
            self.assertEqual(self.end(process), FAILED)
        self.assertEqual(os.listdir(self.folder), ["service.hpz"])
        run("check", self.profile, "--max", "peak-bytes=1GiB", status=3)

    def test_a_report(self):
        page = self.folder / "service.html"
        with self.running("--every", "50ms", "-o", page, self.service, 0) as process:
            self.wait_for(page, lambda: "fill_cache" in page.read_text())
            self.assertEqual(self.end(process), 0)

    def test_the_recording_goes_on_if_the_file_cannot_be_written_for_a_while(self):
        place, elsewhere = self.folder / "out", self.folder / "moved"
        place.mkdir()
        self.profile = place / "service.hpz"
        with self.running("--every", "50ms", "-o", self.profile, self.service, 0) as process:
            place.rename(elsewhere)
            self.assertIn("recording", process.stderr.readline())
            self.assertIn("was not rewritten", process.stderr.readline())
            elsewhere.rename(place)
            self.assertEqual(self.end(process), 0)
        self.assertEqual(self.metric("peak-bytes"), MIB)
