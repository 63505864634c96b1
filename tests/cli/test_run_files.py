"""`run` loses no recording, leaves no stale one, and stores nothing private."""

import json
import os
import shutil
import subprocess

from support import TESTDATA, data, run, text
from test_run import MIB, Recording


class Files(Recording):
    def names(self):
        return sorted(path.name for path in self.folder.iterdir() if path.is_file())

    def refusal(self, *options, status):
        """The message of a command that must not start the program."""
        screen, log = self.record(*options, "--", self.app, "echo", status=status, input=b"")
        self.assertEqual(screen, "")
        return log


class BeforeItStarts(Files):
    def test_an_output_that_cannot_be_written(self):
        (self.folder / "folder.hpz").mkdir()
        for name in ("no/app.hpz", "no/app.%p.hpz", "no/app.html", "no/app.json", "folder.hpz"):
            with self.subTest(name):
                self.assertIn(f"cannot write {name}", self.refusal("-o", name, status=3))

    def test_a_format_that_cannot_hold_the_recording(self):
        for profiler, form in ("massif", "tracemalloc"), ("massif", "mpatrol"), ("memcheck", "hp"):
            log = self.refusal("--with", profiler, "--to", form, "-o", "x", status=2)
            self.assertIn("does not record", log)

    def test_the_baseline_of_the_configuration(self):
        self.write(".hpanalyze.conf", "baseline = base.hpz\nmax-growth = peak-bytes=5%\n")
        self.assertIn("give --update-baseline", self.refusal("-o", "base.hpz", status=2))
        self.write(".hpanalyze.conf", "baseline = .\nmax-growth = peak-bytes=5%\n")
        self.assertIn("give --update-baseline", self.refusal("-o", "base.hpz", status=2))


class Replacing(Files):
    def test_old_repeats_go_with_their_recording(self):
        self.record("--repeat", 4, "-o", "app.hpz", self.app)
        self.record("--repeat", 2, "-o", "app.hpz", self.app)
        self.assertEqual(self.names(), ["app.2.hpz", "app.hpz"])
        self.assertIn("removed app.2.hpz", self.record("-o", "app.hpz", self.app)[1])
        self.assertEqual(self.names(), ["app.hpz"])

    def test_a_repeat_overwrites_no_other_file(self):
        self.record("-o", "app.2.hpz", self.app)
        before = (self.folder / "app.2.hpz").read_bytes()
        self.record("-o", "app.hpz", self.app)
        log = self.refusal("--repeat", 2, "-o", "app.hpz", status=2)
        self.assertIn("app.2.hpz would be overwritten", log)
        self.assertEqual((self.folder / "app.2.hpz").read_bytes(), before)

    def test_repeats_of_unknown_origin_are_neither_removed_nor_mixed_in(self):
        self.record("--repeat", 2, "-o", "app.hpz", self.app)
        (self.folder / "app.hpz").unlink()
        self.record("--repeat", 2, "-o", "app.dhat.json", self.app)
        for name in ("app.hpz", "app.dhat.json"):
            self.assertIn("would pass for a repeat", self.refusal("-o", name, status=2))

    def test_old_processes_go_too(self):
        for _ in range(2):
            self.record("-o", "app.%p.hpz", self.app)
            self.assertEqual(len(self.names()), 1)
        self.write("app.1.hpz", "my own")
        self.assertIn("app.1.hpz would pass", self.refusal("-o", "app.%p.hpz", status=2))

    def test_a_failed_run_replaces_nothing(self):
        self.record("--repeat", 2, "-o", "app.hpz", self.app)
        before = (self.folder / "app.hpz").read_bytes()
        for _ in range(2):
            _, log = self.record("-q", "-o", "app.hpz", self.app, "fail", status=4)
            self.assertIn("goes to app.failed.hpz", log)
            self.assertEqual(self.names(), ["app.2.hpz", "app.failed.hpz", "app.hpz"])
        self.assertEqual((self.folder / "app.hpz").read_bytes(), before)
        log = self.refusal("--baseline", ".", "--max-growth", "peak-bytes=5%", status=3)
        self.assertIn("cannot be a baseline", log)
        self.record("-o", "app.hpz", self.app)
        self.assertEqual(self.names(), ["app.hpz"])

    def test_a_recording_that_cannot_be_written_after_all_is_saved(self):
        (self.folder / "out").mkdir()
        result = run("run", "-o", "out/app.hpz", self.app, "move", "out", "gone", status=3,
                     **self.here)
        (saved,) = self.folder.glob("tmp/*/*")
        self.assertIn(f"saved as {saved}", result.stderr.decode())
        self.assertEqual(data(saved)["sites"][0]["value"], MIB)

    def test_a_span_and_a_filter_are_shown_and_not_stored(self):
        options = ["--between", "50%..100%", "--ignore", "parent_work"]
        screen, _ = self.record(*options, "-o", "app.hpz", self.app)
        self.assertRegex(screen.split("\n\n")[0], r"\d ms.*\d ms")
        whole = data(self.folder / "app.hpz")
        self.assertNotIn("span-start", whole)
        self.assertEqual(whole["sites"][0]["name"], "parent_work")
        self.assertGreater(whole["metrics"]["total-blocks"], 2000)


class StandardInput(Files):
    def counts(self, **options):
        return self.record("--repeat", 3, self.app, "count", **options)[0].splitlines()[:3]

    def test_a_pipe_is_stored(self):
        self.assertEqual(self.counts(input=b"x" * 300000), ["300000 bytes"] * 3)

    def test_a_file_is_rewound_to_where_it_was(self):
        with open(self.write("input", "x" * 100), "rb", buffering=0) as file:
            file.seek(10)
            self.assertEqual(self.counts(stdin=file), ["90 bytes"] * 3)

    def test_a_pipe_that_is_not_read_holds_nothing_up(self):
        for writer in (["sleep", "600"], ["yes"]):
            with subprocess.Popen(writer, stdout=subprocess.PIPE) as source:
                try:
                    screen, _ = self.record("--repeat", 2, "--format", "json", self.app,
                                            stdin=source.stdout)
                finally:
                    source.kill()
            self.assertEqual(len(json.loads(screen)["runs"]), 2)


class Privacy(Files):
    def setUp(self):
        super().setUp()
        self.home = self.folder / "annika"
        self.home.mkdir()
        self.here["env"]["HOME"] = str(self.home)
        source = shutil.copy(TESTDATA / "run-subject.c", self.home)
        self.own = self.home / "app"
        subprocess.run(["gcc", "-g", source, "-o", self.own], check=True)

    def test_no_output_has_arguments_or_homes_unless_asked(self):
        for name in ("app.hpz", "app.massif", "app.html", "app.md"):
            for options in [], ["--no-redact"]:
                with self.subTest(name=name, options=options):
                    screen, log = self.record(*options, "-o", name, self.own, "hunter2")
                    stored = (self.folder / name).read_bytes()
                    if name == "app.hpz":
                        stored = subprocess.check_output(["zstd", "-d"], input=stored[12:])
                    for word in ("hunter2", "annika"):
                        self.assertEqual(word.encode() in stored, bool(options))
                        self.assertEqual(word in screen + log, bool(options))

    def test_sources_are_found_all_the_same(self):
        self.record("-o", "app.hpz", self.own)
        listing = text("annotate", "app.hpz", "--source-root", self.home, **self.here)
        self.assertRegex(listing, r"1\.00 MiB.*kept = malloc\(1 << 20\)")

    def test_a_pattern_may_name_the_home(self):
        budget = ["--by", "file", "--max", f"peak-bytes:{self.home}{os.sep}=1KiB"]
        self.assertIn("FAIL", self.record(*budget, self.own, status=1)[0])
