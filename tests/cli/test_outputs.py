"""Outputs appear whole or not at all, and nothing in them is a command to a CI host."""

import json
import os
import re
import shutil
import signal
import subprocess
import time

from support import PROGRAM, TESTDATA, Case, data, error, profiles, run, text

MASSIF = TESTDATA / "regression/new.massif"


class Files(Case):
    def endless_conversion(self):
        sample = TESTDATA / "regression/new.dhat.json.zst"
        profile = json.loads(text("convert", sample, "--to", "dhat"))
        point = profile["pps"][0]
        for key in ("tb", "tbk", "mb", "mbk", "gb", "gbk", "eb", "ebk"):
            point[key] = 40_000_000
        point.pop("acc", None)
        return ["convert", self.write("big.json", json.dumps(profile)), "--to", "tracemalloc"]

    def test_an_interrupt_leaves_the_old_file_and_no_other(self):
        arguments = self.endless_conversion()
        output = self.write("out", "old")
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number), subprocess.Popen(
                [PROGRAM, *arguments, "-o", output],
                preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
            ) as process:
                while len(os.listdir(self.folder)) < 3 and process.poll() is None:
                    time.sleep(0.005)
                process.send_signal(number)
                self.assertEqual(process.wait(), -number)
                self.assertEqual(sorted(os.listdir(self.folder)), ["big.json", "out"])
                self.assertEqual(output.read_text(), "old")

    def test_a_closed_pipe_stops_the_work(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        # A conversion that ran to its end would tell what the format lost.
        self.assertEqual(run(*self.endless_conversion(), stdout=writer).stderr, b"")

    def test_a_closed_standard_stream_spoils_no_output(self):
        output = self.folder / "result.xml"
        arguments = ["check", MASSIF, "--max", "peak-bytes=1", "-o", output]
        run(*arguments, status=1, preexec_fn=lambda: os.close(2))
        self.assertTrue(output.read_text().endswith("</testsuites>\n"))
        self.assertIn("standard output", error(MASSIF, status=3, preexec_fn=lambda: os.close(1)))

    def test_a_link_is_written_through_even_if_it_dangles(self):
        (self.folder / "link.txt").symlink_to("target.txt")
        run(MASSIF, "-o", self.folder / "link.txt")
        self.assertTrue((self.folder / "link.txt").is_symlink())
        self.assertIn("Cache::insert", (self.folder / "target.txt").read_text())
        (self.folder / "loop.txt").symlink_to("loop.txt")
        self.assertIn("symbolic links", error(MASSIF, "-o", self.folder / "loop.txt", status=3))

    def test_a_file_that_may_not_be_written_is_not_replaced(self):
        program = shutil.copy(PROGRAM, self.folder)
        output = self.write("kept.txt", "old")
        output.chmod(0o444)
        self.folder.chmod(0o777)
        result = subprocess.run(
            [program, "-", "-o", output], input=MASSIF.read_bytes(), capture_output=True,
            user=65534 if os.geteuid() == 0 else None, cwd=self.folder,
        )
        self.assertEqual((result.returncode, output.read_text()), (3, "old"))
        self.assertIn(b"Permission denied", result.stderr)

    def test_two_outputs_cannot_take_one_name(self):
        (self.folder / "link.txt").symlink_to("x.txt")
        for other in ("x.txt", "./x.txt", "link.txt"):
            arguments = ["graph", MASSIF, "--graph-file", "x.txt", "-o", other]
            self.assertIn("two outputs", error(*arguments, status=2, cwd=self.folder))
        self.assertEqual(os.listdir(self.folder), ["link.txt"])


class BuildLog(Case):
    def test_no_line_is_a_command_to_a_ci_host(self):
        marks = "::error::x ##[error] ##vso[task.complete] ##teamcity[x]"
        content = MASSIF.read_text().replace("./indexer", marks).replace("search::Cache", marks)
        profile = self.write(marks, content)
        for arguments in (["summary"], ["tree"], ["check", "--max", "peak-bytes=1"]):
            for form in ("text", "markdown", "csv", "json"):
                result = run(*arguments, profile, "--format", form, "--no-redact", status=None)
                self.assertEqual(result.returncode, arguments[0] == "check")
                log = (result.stdout + result.stderr).decode()
                self.assertIn("teamcity", log)
                self.assertNotRegex(log, r"(?m)^\s*::|##[a-z]*\[")
        self.assertEqual(data(profile)["command"], marks)


class SuggestedCommands(Case):
    def run_suggestions(self, *arguments):
        screen = text(*arguments, "--top", 20, cwd=self.folder)
        commands = re.findall(r"(?m)^    (hpanalyze (?:.*\\\n)*.*)", screen)
        for command in commands:
            result = subprocess.run(
                ["sh", "-c", command], cwd=self.folder, capture_output=True, text=True,
                env={"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"},
            )
            self.assertEqual(result.returncode, 0, f"{command}\n{result.stderr}")
            self.assertNotIn("matches no", result.stderr, command)
        return len(commands)

    def test_each_runs_as_printed_whatever_the_file_is_called(self):
        for name in ("a --b 'c' --d" * 6, "-x.massif", "tab\tand\x1b\udce9", "##[x] ::y $(false)"):
            with self.subTest(name):
                shutil.copy(MASSIF, self.folder / name)
                self.assertGreater(self.run_suggestions("summary", "--width", 60, "./" + name), 0)
        self.assertIn("./-x.massif", text("--", "-x.massif", cwd=self.folder))

    def test_one_that_is_too_long_to_run_is_not_printed(self):
        screen = text("-", *["--keep-fn", "a" * 70000], *["--keep-fn", "b" * 70000],
                      input=b"std::vector<int>::reserve(int);malloc 9\nf 1\n")
        self.assertIn("end inside library code", screen)
        self.assertLess(len(screen), 1000)

    def test_each_runs_on_every_bundled_profile(self):
        bundled = [path for path in profiles() if path.is_relative_to(TESTDATA)]
        self.assertGreater(sum(self.run_suggestions(path) for path in bundled), 30)
