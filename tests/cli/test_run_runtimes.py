"""`run` with the profilers of Node and Python, and with our own recorder in such a runtime."""

import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import Case, data, error, run, text

KEEP = """function keep() { return Array.from({length: %d}, () => new Array(1000).fill(1)); }
globalThis.kept = [keep, keep()];
"""
MEMRAY = shutil.which("memray")
ALLOWS_FLAG = "process.allowedNodeEnvironmentFlags.has('--heap-prof')"
needs_recent_node = unittest.skipUnless(
    subprocess.check_output(["node", "--print", ALLOWS_FLAG]).strip() == b"true",
    "this Node, like Debian 12's, does not allow --heap-prof in NODE_OPTIONS",
)


class Runtimes(Case):
    def record(self, profiler, *command):
        run("run", "--with", profiler, "-o", "out.hpz", "--", *command, cwd=self.folder)
        return data("out.hpz", cwd=self.folder)

    @needs_recent_node
    def test_node_is_recorded_as_its_baseline_was(self):
        self.write("app.js", KEEP % 1000)
        self.assertEqual(
            self.record("v8", "node", "app.js")["sites"][0]["file"],
            str(self.folder.resolve() / "app.js"),
        )
        self.write("app.js", KEEP % 4000)
        verdict = text(
            "run",
            "--baseline",
            "out.hpz",
            "--max-growth",
            "end-bytes=50%",
            "--",
            "node",
            "app.js",
            cwd=self.folder,
            status=1,
        )
        self.assertIn("app.js:1", verdict)

    @needs_recent_node
    def test_nodes_children_and_workers_are_added_up(self):
        self.write("part.js", KEEP % 2000)
        self.write(
            "app.js",
            "new (require('worker_threads').Worker)('./part.js');\n"
            "require('child_process').execSync('node part.js');\n",
        )
        in_use = self.record("v8", "sh", "-c", "node app.js")["metrics"]["end-bytes"]
        self.assertGreater(in_use, 28_000_000)
        part = data("out.hpz", "--where", "program=part.js", cwd=self.folder)
        self.assertAlmostEqual(part["sites"][0]["value"], 16_000_000, delta=3_000_000)

    def test_a_program_of_another_language_is_refused(self):
        self.assertIn("only Node", error("run", "--with", "v8", "--", "true", status=3))
        self.assertIn("only Python", error("run", "--with", "memray", "--", "true", status=2))
        self.assertIn("needs a script", error("run", "--with", "memray", "--", "python3", status=2))

    @unittest.skipUnless(MEMRAY, "needs memray")
    def test_python_as_a_script_a_module_and_a_command(self):
        python = Path(MEMRAY).with_name("python3")
        self.write(
            "app.py",
            f"#!{python}\ndef keep():\n    return [[n] for n in range(99999)]\n" "kept = keep()\n",
        ).chmod(0o755)
        for command in [
            [python, "-X", "utf8", "app.py", "-o"],
            [python, "-m", "app"],
            ["./app.py"],
        ]:
            with self.subTest(command):
                summary = self.record("memray", *command)
                self.assertEqual((summary["sites"][0]["line"], summary["warnings"]), (3, []))
                stacks = text("convert", self.folder / "out.hpz", "--to", "folded", "-o", "-")
                self.assertNotRegex(stacks, r"(?m)^[^;]*<string>")

    @unittest.skipUnless(MEMRAY, "needs memray")
    def test_python_is_recorded_after_its_script_has_returned(self):
        python = Path(MEMRAY).with_name("python3")
        start = ("import atexit, multiprocessing, threading, time\n"
                 "def late(): time.sleep(0.2); return len(bytearray(40 << 20))\n")
        for ending in [
            "threading.Thread(target=late).start()",
            "atexit.register(late)",
            "multiprocessing.get_context('fork').Process(target=late).start()",
        ]:
            with self.subTest(ending):
                self.record("memray", python, self.write("app.py", start + ending))
                for limit, status in [("30MiB", 1), ("60MiB", 0)]:
                    run("check", self.folder / "out.hpz", "--max", f"peak-bytes:late={limit}",
                        status=status)

    @unittest.skipUnless(MEMRAY, "needs memray")
    def test_python_gets_its_arguments_and_path_and_fails_as_it_does_alone(self):
        python = Path(MEMRAY).with_name("python3")
        code = "import sys; print(sys.argv, repr(sys.path[0]), __name__); raise KeyError(5)"
        self.write("app.py", code)
        for words in (["app.py"], ["-m", "app"], ["-mapp"], ["-c", code], ["-I", "app.py"]):
            with self.subTest(words):
                command = [python, *words, "-m", "a b"]
                alone = subprocess.run(command, cwd=self.folder, capture_output=True)
                ours = run("run", "--with", "memray", "--", *command, cwd=self.folder, status=4)
                self.assertEqual(ours.stdout.splitlines()[0], alone.stdout.strip())
                self.assertIn(b"KeyError: 5", ours.stderr)

    def gate(self, profiler, *command, status):
        return run(
            "run",
            "--with",
            profiler,
            "--max",
            "end-bytes=1GiB",
            "--",
            *command,
            cwd=self.folder,
            status=status,
        ).stderr.decode()

    @needs_recent_node
    def test_a_node_that_leaves_no_profile_keeps_a_budget_from_passing(self):
        self.write("part.js", "setTimeout(() => {}, 300);")
        self.write("killed.js", "require('child_process').execSync('sleep 0.3; kill -9 $PPID');")
        for child in [
            "NODE_OPTIONS= node part.js",
            f"env -i {shutil.which('node')} part.js",
            "node killed.js",
        ]:
            with self.subTest(child):
                said = self.gate("v8", "sh", "-c", f"{child}; node -e 1", status=2)
                self.assertRegex(said, r"process \d+ \(node\) left no profile")

    @needs_recent_node
    def test_children_of_node_that_have_no_such_heap_do_not(self):
        self.write(
            "app.js",
            "for (let i = 0; i < 20; i++)\n"
            "  require('child_process').execSync('node --version; sleep 0.01');",
        )
        self.gate("v8", "node", "app.js", status=0)

    @unittest.skipUnless(MEMRAY, "needs memray")
    def test_only_a_new_python_keeps_a_budget_from_passing_under_memray(self):
        python = Path(MEMRAY).with_name("python3")
        start = (
            "import os, subprocess, sys\n"
            "if not os.fork(): sys.exit()\n"
            "os.wait()\n"
            "subprocess.run(%s)"
        )
        self.gate("memray", python, "-c", start % "['sleep', '0.1']", status=0)
        child = "[sys.executable, '-c', 'import time; time.sleep(0.3)'], env={}"
        self.assertIn("left no profile", self.gate("memray", python, "-c", start % child, status=2))

    def test_our_recorder_first_says_that_it_lacks_the_languages_frames(self):
        for command, remedy in [
            (["node", "-e", "1"], "--with v8"),
            ([sys.executable, "-c", "1"], "--with memray"),
        ]:
            with self.subTest(command):
                summary = self.record("hpanalyze", *command)
                self.assertEqual(summary["findings"][0]["code"], "native-frames-only")
                self.assertIn(remedy, summary["findings"][0]["message"])
                self.assertIn("native-frames-only", [each["code"] for each in summary["warnings"]])

    def test_a_runtime_that_is_still_starting_raises_no_alarm_about_the_rss(self):
        program = (
            "import time\nkept = []\n"
            "for _ in range(50):\n"
            "    kept.append([bytes(400) for _ in range(2000)])\n"
            "    time.sleep(0.01)"
        )
        found = self.record("hpanalyze", sys.executable, "-c", program)["findings"]
        codes = {each["code"] for each in found}
        self.assertEqual(codes & {"outside-heap", "growing-rss", "rss-gap"}, {"outside-heap"})

    def test_the_finding_needs_a_tenth_of_the_memory_under_the_runtime(self):
        for in_java, is_found in [(9, False), (10, True)]:
            log = (
                "==7==ERROR: LeakSanitizer: detected memory leaks\n\n"
                + "".join(
                    f"Direct leak of {size} byte(s) in 1 object(s) allocated from:\n"
                    f"    #0 0x10 in grow ({module}+0x10)\n\n"
                    for size, module in [(in_java, "/jdk/libjvm.so"), (100 - in_java, "/bin/app")]
                )
                + "SUMMARY: AddressSanitizer: 100 byte(s) leaked in 2 allocation(s).\n"
            )
            first = data("-", input=log.encode())["findings"][0]
            self.assertEqual("Java functions are missing" in first["message"], is_found)
