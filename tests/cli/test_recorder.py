"""Our own recorder is exact, leaves the program alone, and says what it could not see."""

import errno
import json
import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import PROGRAM, TESTDATA, Case, data, run, text

PROGRAMS = TESTDATA / "programs"
# How often each program of expected.json is recorded.
ROUNDS = int(os.environ.get("HPA_RECORDER_ROUNDS", 1))
MIB = 1 << 20
UNDECIDED, FAILED = 2, 4


class Recorded(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.subject = Path(folder.name) / "subject"
        subprocess.run(
            ["gcc", "-O2", "-g", "-w", PROGRAMS / "subject.c", "-o", cls.subject], check=True)

    def record(self, *arguments, status=0, **options):
        """Neither Valgrind nor heaptrack is on the PATH."""
        self.profile = self.folder / "run.hpz"
        self.profile.unlink(missing_ok=True)
        result = run("run", "-o", self.profile, *arguments, status=status, cwd=self.folder,
                     env={"PATH": str(self.folder)}, **options)
        return result.stdout.decode() + result.stderr.decode()

    def shell(self, script, *options, status=0):
        return self.record(*options, "--", "/bin/sh", "-c", script, status=status)

    def sites(self, metric, *options):
        found = data("summary", self.profile, "--metric", metric, "--keep-fn", "*", *options)
        return {site["name"]: site["value"] for site in found["sites"]}

    def stacks(self, metric="total-bytes"):
        """From the outermost frame inwards, each with its figure."""
        lines = text("convert", self.profile, "--to", "folded", "--metric", metric).splitlines()
        rows = [line.rsplit(" ", 1) for line in lines]
        return [(stack.split(";"), int(value)) for stack, value in rows]

    def figures(self, function, metrics=("total-blocks", "total-bytes", "end-bytes")):
        return {metric: sum(value for stack, value in self.stacks(metric) if function in stack)
                for metric in metrics}

    def build(self, *arguments):
        subprocess.run(["gcc", "-w", *arguments], cwd=self.folder, check=True)


class Exact(Recorded):
    def test_each_awkward_program_gives_its_figures(self):
        for source, expected in json.loads((PROGRAMS / "expected.json").read_text()).items():
            shutil.copy(PROGRAMS / source, self.folder)
            subprocess.run(expected["build"], shell=True, cwd=self.folder, check=True,
                           stderr=subprocess.DEVNULL)
            for _ in range(ROUNDS):
                with self.subTest(source):
                    said = self.record(f"./{Path(source).stem}",
                                       status=FAILED if expected["exit"] else 0)
                    self.assertEqual("warning" in said, bool(expected["exit"]), said)
                    stacks = {metric: self.stacks(metric)
                              for metric in ("total-blocks", "total-bytes", "end-bytes")}
                    found = {
                        name: {metric: sum(value for stack, value in rows if name in stack)
                               for metric, rows in stacks.items()}
                        for name in expected["functions"]}
                    self.assertEqual(found, expected["functions"])
                    for stack, _ in stacks["total-blocks"]:
                        if stack[-1] in ("audio_buffer", "video_buffer"):
                            self.assertEqual(stack[-3:-1], ["main", "use"])

    def test_every_operator_under_each_allocator(self):
        for library in ("c", "jemalloc", "tcmalloc_minimal"):
            with self.subTest(library):
                self.build("-O2", "-g", f"-DWITH_{library}", PROGRAMS / "operators.cpp",
                           *([f"-l{library}"] * (library != "c")), "-lstdc++", "-o", "operators")
                self.record("./operators")
                self.assertEqual(self.figures("every_form"), {
                    "total-blocks": 13, "total-bytes": 12 * 64 + 16 * MIB, "end-bytes": 16 * MIB})
                self.assertEqual(self.figures("own_interface"), {
                    "total-blocks": 2, "total-bytes": 800, "end-bytes": 300})
                self.assertLess(data(self.profile)["metrics"].get("peak-mapped-bytes", 0), 16 * MIB)

    def test_mappings_are_apart_from_the_heap(self):
        self.record(self.subject, "map")
        unit = 1 << 16
        self.assertEqual(self.sites("total-mapped-bytes"),
                         {"map_table": 8 * unit, "grow_table": 20 * unit})
        self.assertEqual(self.sites("end-mapped-bytes"),
                         {"map_table": 2 * unit, "grow_table": 20 * unit})
        self.assertEqual(data(self.profile)["metrics"]["total-bytes"], 0)

    def test_threads_go_by_name_and_their_reallocations_pair_up(self):
        self.record(self.subject, "threads")
        self.assertEqual(self.figures("grow_text", ["total-blocks", "end-bytes"]),
                         {"total-blocks": 100000, "end-bytes": 0})
        by_thread = self.sites("end-bytes", "--by", "thread", "--focus", "small_block")
        self.assertEqual(by_thread, {"reader": 100, "writer": 100})

    def test_stacks_are_whole_through_odd_frames(self):
        self.record(self.subject, "frames")
        own = {"main", "interrupted", "on_signal", "realigned", "descend"}
        found = [[name for name in stack if name in own]
                 for stack, _ in self.stacks() if stack[-1] == "small_block"]
        self.assertCountEqual(found, [["main", "interrupted", "on_signal"], ["main", "realigned"],
                                      ["main"] + ["descend"] * 201])

    def test_a_stack_that_is_too_deep_leaves_its_callers_undecided(self):
        budget = ["--max", "total-bytes:realigned=0"]
        self.record(*budget, self.subject, "deep", status=UNDECIDED)
        self.assertEqual([len(stack) for stack, _ in self.stacks()], [256])

    def test_ever_new_sizes_stay_exact_and_do_not_fill_the_profile(self):
        count = 1000000
        self.record(self.subject, "sizes", count)
        metrics = data(self.profile)["metrics"]
        self.assertEqual(metrics["total-blocks"], count + 1)
        self.assertEqual(metrics["total-bytes"], count * (count + 1) // 2 + 2 * MIB)
        self.assertEqual(metrics["peak-bytes"], 400000 + 2 * MIB)
        self.assertLess(len(data("bins", self.profile, "--threshold", 0)["bins"]), count // 3)

    def test_survivors_come_from_paired_frees(self):
        self.record("--between", "0%..100%", "--max", "surviving-bytes:small_block=10000000",
                    self.subject, "many")
        self.record("--between", "0%..100%", "--max", "surviving-bytes:small_block=9999999",
                    self.subject, "many", status=1)


class Processes(Recorded):
    def peak(self):
        return data(self.profile)["metrics"]["peak-bytes"] // MIB

    def test_the_peak_is_the_most_held_at_one_time(self):
        self.shell("; ".join(f"{self.subject} {mode}" for mode in ("first", "second", "first")))
        self.assertEqual(self.peak(), 2)
        self.assertEqual(self.sites("end-bytes")["first_block"], 2 * MIB)

    def test_a_daemon_keeps_what_it_inherited(self):
        self.assertNotIn("warning", self.record(self.subject, "daemon"))
        self.assertEqual(self.peak(), 3)

    def test_a_label_selects_a_program(self):
        shutil.copy(self.subject, self.folder / "other")
        script = f"{self.subject} first; ./other second; {self.subject} first"
        self.shell(script, "--where", "program=subject", "--max", "peak-bytes=1MiB")
        self.assertEqual(self.sites("total-bytes", "--where", "program=other"),
                         {"second_block": 2 * MIB})
        by_process = self.sites(
            "total-bytes", "--by", "label:process", "--where", "program=subject")
        self.assertEqual(list(by_process.values()), [MIB, MIB])

    def test_every_way_to_start_a_program_with_an_empty_environment(self):
        self.assertNotIn("warning", self.record(self.subject, "launch"))
        self.assertEqual(self.sites("total-blocks")["first_block"], 4)

    def test_a_fork_that_bypasses_the_c_library(self):
        self.record(self.subject, "raw-fork")
        by_process = self.sites("end-blocks", "--by", "label:process")
        self.assertEqual(list(by_process.values()), [50000, 50000])

    def test_a_child_that_crashed_passes_no_gate(self):
        gate = ["--max", "peak-bytes=1GiB"]
        said = self.record(*gate, self.subject, "signal", int(signal.SIGABRT), status=FAILED)
        self.assertRegex(said, r"subject \(process \d+\) was killed by signal 6")
        self.assertEqual(self.sites("end-bytes")["first_block"], MIB)
        self.assertNotEqual(run("check", self.profile, *gate, status=None).returncode, 0)
        said = self.record(*gate, self.subject, "unwaited", status=FAILED)
        self.assertIn("may have crashed", said)
        self.record(*gate, self.subject, "signal", int(signal.SIGTERM))


class Unseen(Recorded):
    def assert_named(self, cause):
        gate = ["--max", "peak-bytes=1GiB"]
        said = self.shell("./hidden first 2>errors; true", *gate, status=UNDECIDED)
        self.assertRegex(said, rf"could not see into hidden: .*{cause}")
        self.assertEqual((self.folder / "errors").read_text(), "")
        run("check", self.profile, *gate, "--heap-only", status=UNDECIDED)
        self.assertRegex(self.record(*gate, "./hidden", "first", status=None), cause)

    def test_static(self):
        self.build("-static", PROGRAMS / "subject.c", "-o", "hidden", "-Wl,--no-warnings")
        self.assert_named("static")

    def test_sanitizer(self):
        self.build("-fsanitize=address", self.write("main.c", "int main() {}"), "-o", "hidden")
        self.assert_named("LeakSanitizer")

    def test_allocator_inside_the_executable(self):
        self.build(PROGRAMS / "subject.c", "-l:libjemalloc_pic.a", "-lm", "-o", "hidden")
        self.assert_named("allocator inside")

    @unittest.skipUnless(os.uname().machine == "x86_64", "it is written for x86")
    def test_32_bits(self):
        source = self.write(
            "exit.s", ".globl _start\n_start: mov $1, %eax; xor %ebx, %ebx; int $128\n")
        self.build("-m32", "-nostdlib", "-static", source, "-o", "hidden")
        try:
            subprocess.run([self.folder / "hidden"], check=True)
        except OSError:
            self.skipTest("this kernel runs no 32-bit program")
        self.assert_named("32-bit")

    @unittest.skipUnless(os.getuid() == 0, "only root can give a file away")
    def test_set_group_id(self):
        os.chown(shutil.copy(self.subject, self.folder / "hidden"), 0, 1)
        os.chmod(self.folder / "hidden", 0o2755)
        if os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            self.skipTest("the folder ignores that bit")
        self.assert_named("set-group-ID")

    def test_a_program_that_overwrites_the_rings_runs_on_and_passes_no_gate(self):
        result = run("run", "--max", "peak-bytes=1GiB", self.subject, "scribble", status=None)
        self.assertTrue(result.stdout.startswith(b"done"))
        self.assertIn(b"overwrote the recorder's memory", result.stderr)
        # It is an error if the damage came before even the program's start had been read.
        self.assertIn(result.returncode, (UNDECIDED, 3))


class Undisturbed(Recorded):
    def test_errno_dlerror_descriptors_and_symbols(self):
        said = self.record(self.subject, "unchanged", stdin=subprocess.DEVNULL)
        self.assertTrue(said.startswith(f"{errno.EDOM} 1 3 1"), said)

    def test_a_cxx_plugin_of_a_c_program(self):
        self.build("-g", "-shared", "-fPIC", "-Dmain=start", PROGRAMS / "operators.cpp", "-lstdc++",
                   "-o", "plugin.so")
        self.build(self.write("host.c", """#include <dlfcn.h>
            int main() { return ((int (*)())dlsym(dlopen("./plugin.so", 2), "_Z5startv"))(); }"""),
                   "-o", "host")
        self.record("./host")
        self.assertEqual(self.figures("every_form")["total-blocks"], 13)

    def test_the_program_outlives_run(self):
        pipe = subprocess.PIPE
        with subprocess.Popen([PROGRAM, "run", "-q", self.subject, "orphaned"], text=True,
                              stdin=pipe, stdout=pipe, stderr=pipe) as process:
            self.assertEqual(process.stdout.readline(), "ready\n")
            process.kill()
            process.wait()
            self.assertEqual(process.communicate("go", timeout=60), ("done\n", ""))
