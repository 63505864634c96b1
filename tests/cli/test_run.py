"""`run` records a program as it would run alone, and loses none of its processes."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from support import PROGRAM, TESTDATA, Case, data, error, run, text

MIB = 1 << 20


class Recording(Case):
    @classmethod
    def setUpClass(cls):
        programs = tempfile.TemporaryDirectory()
        cls.addClassCleanup(programs.cleanup)
        cls.app, cls.forker = Path(programs.name) / "app", Path(programs.name) / "forker"
        for program, flags in ((cls.app, []), (cls.forker, ["-DFORKS"])):
            source = TESTDATA / "run-subject.c"
            subprocess.run(["gcc", "-g", *flags, source, "-o", program], check=True)

    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()
        environment = {"PATH": os.environ["PATH"], "TMPDIR": str(self.folder / "tmp")}
        self.here = {"cwd": self.folder, "env": environment}

    def record(self, *arguments, status=0, **options):
        result = run("run", *arguments, status=status, **self.here, **options)
        self.assertEqual(os.listdir(self.folder / "tmp"), [])
        return result.stdout.decode(), result.stderr.decode()

    def only_valgrind(self):
        (self.folder / "bin").mkdir()
        for name in ("valgrind", "valgrind.bin"):
            if shutil.which(name):
                (self.folder / "bin" / name).symlink_to(shutil.which(name))
        self.here["env"]["PATH"] = str(self.folder / "bin")


class Choosing(Recording):
    def test_our_own_recorder_comes_first_and_nothing_is_left(self):
        screen, _ = self.record("--", self.app)
        self.assertRegex(screen, r"app +hpanalyze, ")
        self.assertRegex(screen, r"1\.00 MiB +1  parent_work +run-subject\.c:14")
        self.assertNotIn("    hpanalyze ", screen)
        self.assertEqual(os.listdir(self.folder), ["tmp"])

    def test_one_of_valgrinds(self):
        self.only_valgrind()
        screen, log = self.record("--with", "valgrind", self.app)
        self.assertIn("recording: valgrind --tool=massif ", log)
        self.assertRegex(screen, r"1\.00 MiB  parent_work")
        _, log = self.record("--with", "valgrind", "-o", "base.hpz", self.app)
        self.assertIn("--tool=dhat", log)
        _, log = self.record("--with", "heaptrack", self.app, status=2)
        self.assertIn("install heaptrack", log)

    def test_without_its_recorder_it_asks_for_another(self):
        alone = shutil.copy(PROGRAM, self.folder)
        result = subprocess.run([alone, "run", self.app], capture_output=True, text=True)
        self.assertEqual(result.returncode, 2)
        self.assertIn("--with heaptrack", result.stderr)

    def test_wrong_usage(self):
        self.assertIn("name a program", error("run", status=2))
        self.assertIn("no such executable", error("run", "--", "./missing", status=2))


class TheProgram(Recording):
    def test_it_keeps_its_arguments_streams_and_signals(self):
        for profiler in ("hpanalyze", "heaptrack", "massif"):
            with self.subTest(profiler):
                screen, log = self.record(
                    "-q", "--with", profiler, self.app, "echo", "$HOME *", "", "--top", "-",
                    input=b"typed", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                )
                self.assertEqual(screen.splitlines()[0], "[$HOME *][][--top][-] 1 1 1")
                self.assertEqual(log, "typed")

    def test_a_failure_is_said_and_passes_no_later_gate(self):
        for mode, words in (("fail", "exited with 1"), ("crash", "killed by signal 6")):
            with self.subTest(mode):
                screen, log = self.record("-q", "-o", f"{mode}.hpz", "--", self.app, mode, status=4)
                self.assertIn(words, log)
                self.assertIn("parent_work", screen)
                gate = ["check", self.folder / f"{mode}.hpz", "--max", "peak-bytes=1GiB"]
                self.assertIn("cannot pass", run(*gate, status=3).stderr.decode())

    def test_an_interrupt_ends_the_recording_and_shows_what_there_is(self):
        for profiler, send in (
            ("hpanalyze", os.killpg), ("heaptrack", os.killpg), ("massif", os.kill)
        ):
            with self.subTest(profiler), subprocess.Popen(
                [PROGRAM, "run", "--with", profiler, "--", self.app, "wait"], **self.here,
                stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                self.assertEqual(process.stdout.readline(), "ready\n")
                send(process.pid, signal.SIGINT)
                screen, log = process.communicate(timeout=120)
                self.assertEqual(process.returncode, 4, log)
                self.assertIn("parent_work", screen)
                self.assertEqual(os.listdir(self.folder / "tmp"), [])


class Children(Recording):
    def test_each_is_recorded_even_as_an_orphan(self):
        summary = json.loads(self.record("--format", "json", self.forker)[0])
        self.assertEqual(summary["sites"][0]["value"], 8 * MIB)
        summary = json.loads(self.record("--with", "massif", "--format", "json", self.forker)[0])
        sites = [process["site"] for process in summary["processes"]]
        self.assertEqual(sites, ["parent_work", "child_work"])
        self.assertEqual(summary["sites"][0]["value"], 8 * MIB)

    def test_a_file_holds_their_sum_or_each_has_its_own(self):
        self.record("-o", "sum.hpz", "--", self.forker)
        self.assertEqual(data(self.folder / "sum.hpz")["metrics"]["end-bytes"], 9 * MIB)
        self.record("-o", "each.%p.hpz", "--", self.forker)
        ends = [data(path)["metrics"]["end-bytes"] for path in self.folder.glob("each.*.hpz")]
        self.assertEqual(sorted(ends), [MIB, 8 * MIB])

    def test_those_that_heaptrack_missed_are_said(self):
        self.assertIn("does not follow", self.record("--with", "heaptrack", self.app, "shell")[1])


class Keeping(Recording):
    def test_any_format_and_a_report(self):
        for name in ("kept.dhat.json", "kept.massif", "kept"):
            screen, _ = self.record("-o", name, "--", self.app)
            self.assertIn("parent_work", screen)
            self.assertEqual(data(self.folder / name)["sites"][0]["name"], "parent_work")
        self.assertIn("parent_work", self.record("-o", "report.html", "--", self.app)[0])
        self.assertIn('id="blame"', (self.folder / "report.html").read_text())
        self.assertEqual(self.record("-o", "result.json", "--", self.app)[0], "")
        result = json.loads((self.folder / "result.json").read_text())
        self.assertEqual(result["sites"][0]["value"], MIB)

    def test_repeated_runs(self):
        screen, _ = self.record("--repeat", 3, "-o", "base.hpz", "--format", "json", self.app)
        self.assertEqual(len(json.loads(screen)["runs"]), 3)
        names = sorted(path.name for path in self.folder.glob("*.hpz"))
        self.assertEqual(names, ["base.2.hpz", "base.3.hpz", "base.hpz"])


class Gate(Recording):
    def test_budgets_make_it_the_gate(self):
        self.assertIn("kept", self.record("--max", "peak-bytes=2MiB", "--", self.app)[0])
        screen, _ = self.record("--max", "end-bytes=64KiB", "--", self.app, status=1)
        self.assertIn("parent_work", screen)

    def test_a_misspelt_budget_is_refused_before_the_program_runs(self):
        screen, log = self.record("--max", "peek-bytes=1", "--", self.app, "echo", status=2)
        self.assertEqual(screen, "")
        self.assertIn("peek-bytes", log)

    def test_a_failed_program_passes_no_gate(self):
        arguments = ["--max", "peak-bytes=1GiB", "--", self.app, "fail"]
        self.assertIn("no budget was judged", self.record(*arguments, status=4)[1])
        self.record("-o", "result.xml", *arguments, status=4)
        self.assertFalse((self.folder / "result.xml").exists())

    def test_a_child_counts(self):
        screen, _ = self.record("--max", "peak-bytes=4MiB", "--", self.forker, status=1)
        self.assertIn("child_work", screen)
        self.record("--max", "peak-bytes=10MiB", "--", self.forker)

    def test_a_child_that_was_not_recorded_passes_no_gate_unasked(self):
        arguments = ["--max", "peak-bytes=1GiB", "--", self.app, "shell"]
        self.record("--with", "heaptrack", "-o", "base.hpz", self.app)
        _, log = self.record("--baseline", "base.hpz", *arguments, status=2)
        self.assertIn("does not follow", log)
        self.assertIn("does not follow", self.record("--with", "heaptrack", *arguments)[1])

    def test_a_budget_on_growth_gets_a_timeline(self):
        self.only_valgrind()
        gate = ["--max", "rise-bytes=1GiB"]
        _, log = self.record("--with", "valgrind", *gate, self.app, status=None)
        self.assertIn("--tool=massif", log)

    def test_it_records_as_its_baseline_was_recorded(self):
        self.record("--with", "dhat", "-o", "base.hpz", "--", self.app)
        gate = ["--baseline", "base.hpz", "--max-growth", "peak-bytes=0%"]
        self.assertIn("--tool=dhat", self.record(*gate, "--repeat", 2, "--", self.app)[1])
        self.record("-o", "own.dhat.json", "--", self.app)
        gate = ["--baseline", "own.dhat.json", "--max-growth", "peak-bytes=0%"]
        self.assertNotIn("valgrind", self.record(*gate, self.app)[1])


class SeveralFiles(Case):
    def test_a_line_for_each_then_the_largest_and_how_to_merge(self):
        files = ["massif.out.0", "massif.out.1", "massif.out.2"]
        for file, name in zip(files, ("old", "new", "old-again")):
            shutil.copy(TESTDATA / f"regression/{name}.massif", self.folder / file)
        screen = text(*files, cwd=self.folder)
        self.assertRegex(screen, r"970\.1 KiB  massif\.out\.0  search::Index::add")
        self.assertIn("hpanalyze merge massif.out.0 massif.out.1 massif.out.2 -o all.hpz", screen)
        self.assertIn(text(files[1], cwd=self.folder).split("\n\n")[1], screen)
        values = [process["value"] for process in data(*files, cwd=self.folder)["processes"]]
        self.assertEqual(values[1], 1521880)
