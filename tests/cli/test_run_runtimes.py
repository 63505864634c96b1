"""`run` with the profilers of Node and Python, and with our own recorder in such a runtime."""

import shutil
import unittest
from pathlib import Path

from support import Case, data, error, run, text

KEEP = """function keep() { return Array.from({length: %d}, () => new Array(1000).fill(1)); }
globalThis.kept = [keep, keep()];
"""
MEMRAY = shutil.which("memray")


class Runtimes(Case):
    def record(self, profiler, *command):
        run("run", "--with", profiler, "-o", "out.hpz", "--", *command, cwd=self.folder)
        return data("out.hpz", cwd=self.folder)

    def test_node_is_recorded_as_its_baseline_was(self):
        self.write("app.js", KEEP % 1000)
        self.assertEqual(self.record("v8", "node", "app.js")["sites"][0]["file"],
                         str(self.folder.resolve() / "app.js"))
        self.write("app.js", KEEP % 4000)
        verdict = text("run", "--baseline", "out.hpz", "--max-growth", "end-bytes=50%", "--",
                       "node", "app.js", cwd=self.folder, status=1)
        self.assertIn("app.js:1", verdict)

    def test_nodes_children_and_workers_are_added_up(self):
        self.write("part.js", KEEP % 2000)
        self.write("app.js", "new (require('worker_threads').Worker)('./part.js');\n"
                             "require('child_process').execSync('node part.js');\n")
        in_use = self.record("v8", "sh", "-c", "node app.js")["metrics"]["end-bytes"]
        self.assertGreater(in_use, 28_000_000)

    def test_a_program_of_another_language_is_refused(self):
        self.assertIn("only Node", error("run", "--with", "v8", "--", "true", status=3))
        self.assertIn("only Python", error("run", "--with", "memray", "--", "true", status=2))

    @unittest.skipUnless(MEMRAY, "needs memray")
    def test_python_as_a_script_a_module_and_a_command(self):
        python = Path(MEMRAY).with_name("python3")
        self.write("app.py", f"#!{python}\ndef keep():\n    return [[n] for n in range(99999)]\n"
                             "kept = keep()\n").chmod(0o755)
        for command in [[python, "-X", "utf8", "app.py", "-o"], [python, "-m", "app"],
                        ["./app.py"]]:
            with self.subTest(command):
                summary = self.record("memray", *command)
                self.assertEqual((summary["sites"][0]["line"], summary["warnings"]), (3, []))

    def test_our_recorder_says_that_it_lacks_the_languages_frames(self):
        warning, = (each for each in self.record("hpanalyze", "node", "-e", "1")["warnings"]
                    if each["code"] == "native-frames-only")
        self.assertIn("--with v8", warning["message"])
