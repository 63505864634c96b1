"""No budget passes on a crashed process, on another kind of file, or on a part of a run."""

import io
import tarfile
import zipfile

from protobuf import pprof
from support import PROGRAM, TESTDATA, Case, data, error, run
from test_logs import Recording, codes, log, prefixed, report

GATE = ["check", "-", "--from", "lsan", "--max"]
UNDECIDED = (2, 3)
LEAK = report(7, ("load", 100))
FAILURES = [
    "==4==ERROR: LeakSanitizer: SEGV on unknown address 0x000000000000",
    "==4==ERROR: HWAddressSanitizer: tag-mismatch on address 0x10",
    "==4==ERROR: AddressSanitizer failed to allocate 0x10 (16) bytes",
    "FATAL: ThreadSanitizer: unexpected memory mapping 0x1-0x2",
    "SUMMARY: AddressSanitizer: heap-use-after-free a.c:3 in main",
    "==4==AddressSanitizer: detect_leaks is not supported on this platform.",
    "==4==Shadow memory range interleaves with an existing memory mapping. ASan cannot proceed "
    "correctly. ABORTING.",
    "a.c:3:9: runtime error: division by zero",
    "ERROR: Can't open file: /missing/asan.27 (reason: 2)",
    "Segmentation fault", "Aborted (core dumped)", "Killed", "Abort trap: 6",
    "test parse ... Segmentation fault",
    "./run.sh: line 3:   812 Bus error               ./t",
    "make: *** [Makefile:2: test] Aborted",
    "make: *** [Makefile:2: test] Error 139",
    "1/2 Test #1: parse ......***Exception: SegFault  0.01 sec",
    "2/2 Test #2: wait .......***Timeout   1.01 sec",
    "\t  1 - parse (SEGFAULT)",
    "1/1 parse FAIL 0.01s   killed by signal 11 SIGSEGV",
    "process didn't exit successfully: `t` (signal: 6, SIGABRT: process abort signal)",
    "t: t.c:3: main: Assertion `n > 0' failed.",
    "./t: error while loading shared libraries: libasan.so.8: cannot open shared object file",
]
ORDINARY = [
    "[ RUN      ] Signals.Aborted", "[       OK ] Signals.Killed (0 ms)", "    Start 1: SEGFAULT",
    "1/2 Test #1: handles_SEGFAULT ....   Passed    0.01 sec", "ok 3 Aborted", "PASS: Killed",
    "ok 4 - reports a child killed by signal 9", "test Segmentation fault handler ... ok",
    "Aborted transactions: 0", "state: Terminated", "-- Building with AddressSanitizer",
    "ERROR: no such user", "exit code 1", "step 1",
]


class Logs(Case):
    def test_a_failure_alone_is_refused_with_its_line(self):
        for line in FAILURES:
            with self.subTest(line):
                content = log(prefixed("3: ", ["started", line]))
                self.assertIn("input:2: ", error(*GATE, "end-bytes=0", input=content, status=3))

    def test_beside_a_report_a_budget_can_fail_but_not_pass(self):
        run(*GATE, "end-bytes=100", input=log(LEAK))
        for lines in [FAILURES[:1] + LEAK, LEAK + ["Segmentation fault"]]:
            self.assertEqual(codes(data("-", input=log(lines))), ["leaks-not-recorded"])
            self.assertIn(b"cannot check",
                          run(*GATE, "end-bytes=100", input=log(lines), status=None).stderr)
            run(*GATE, "end-bytes=99", input=log(lines), status=1)

    def test_ctest_hides_the_reports_of_failed_tests(self):
        hint = ['Use "--rerun-failed --output-on-failure" to re-run the failed cases verbosely.']
        self.assertIn("CTest", error(*GATE, "end-bytes=0", input=log(hint), status=3))
        run(*GATE, "end-bytes=100", input=log(LEAK + hint))  # as under ctest --verbose

    def test_ordinary_logs_pass(self):
        for prefix in ["", "3: ", "web-1 | ", "2025-03-04T10:15:00.0000000Z "]:
            run(*GATE, "end-bytes=0", input=log(prefixed(prefix, ORDINARY)))

    def test_other_files_are_refused_by_what_they_are(self):
        zipped, tarred = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("test.log", log(LEAK))
        with tarfile.open(fileobj=tarred, mode="w") as archive:
            archive.addfile(tarfile.TarInfo("test.log"))
        for content, says in [
            (zipped.getvalue(), "zip archive"), (tarred.getvalue(), "tar archive"),
            (PROGRAM.read_bytes()[:4096], "a program"), (b"ok\n" * 50000 + b"\0\1\n", "NUL"),
            (log(LEAK).decode().encode("utf-16-le"), "UTF-16"),
            (log(LEAK).decode().encode("utf-16-be"), "UTF-16"),
            (b"<!DOCTYPE html>\n<p>Sign in</p>\n", "web page"),
            (pprof("inuse_space/bytes", [("f", [64], {})]), "format pprof"),
        ] + [(next((TESTDATA / "regression").glob(f"old.{name}*")).read_bytes(), f"format {name}")
             for name in ["massif", "dhat", "heaptrack"]]:
            with self.subTest(says):
                self.assertIn(says, error(*GATE, "end-bytes=0", input=content, status=3))


class RealRuns(Recording):
    def crasher(self, *options):
        """With one argument the program crashes, and with two it leaks."""
        source = self.write("crash.c", """#include <stdlib.h>
            int main(int n, char **v) {
                for (int i = 0; n > 2 && i < 9; i++) v[0] = malloc(8);
                return n == 2 && *v[n];
            }""")
        self.execute("gcc", *options, source, "-o", "crash").check_returncode()
        return self.folder / "crash"

    def test_sanitizers(self):
        program = self.crasher("-fsanitize=address")
        run(*GATE, "end-bytes=0", input=self.execute(program).stderr)
        for arguments, environment in [
            (["crash"], {}),
            ([], {"LD_PRELOAD": "libm.so.6"}),
            (["leak", "now"], {"LSAN_OPTIONS": "suppressions=missing"}),
            (["leak", "now"], {"LSAN_OPTIONS": "suppressions=crash.c"}),
            ([], {"ASAN_OPTIONS": "detect_leaks=perhaps"}),
            ([], {"ASAN_OPTIONS": "nonsense"}),
        ]:
            with self.subTest(environment):
                printed = self.execute(program, *arguments, **environment).stderr
                self.assertIn("leak check", error(*GATE, "end-bytes=0", input=printed, status=3))

    def test_shells(self):
        for shell in ["sh", "bash"]:
            for signal in ["SEGV", "ABRT", "KILL"]:
                script = f"ulimit -c 0; sh -c 'kill -{signal} $$'; true"
                printed = self.execute(shell, "-c", script, LC_ALL="C").stderr
                self.assertIn("crashed", error(*GATE, "end-bytes=0", input=printed, status=3))

    def test_a_process_that_a_signal_killed_under_memcheck(self):
        program = self.crasher()
        for options in [[], ["--xml=yes", "--xml-fd=2", "--log-file=log"]]:
            printed = self.execute("valgrind", "--leak-check=full", "--show-leak-kinds=all",
                                   *options, program, "crash").stderr
            result = run("check", "-", "--max", "end-bytes=1MiB", input=printed, status=None)
            self.assertIn(result.returncode, UNDECIDED)
            self.assertIn(b"killed by signal 11", result.stderr)


class PprofSpans(Case):
    def status(self, types, values, budget, seconds=60):
        content = pprof(types, [("main;load", values, {})], extra=[(10, seconds * 10**9)])
        return run("check", "-", "--max", budget, input=content, status=None).returncode

    def test_a_whole_heap_beside_the_allocations_of_a_span(self):
        types = "alloc_space/bytes inuse_space/bytes"
        self.assertEqual(self.status(types, [100, 5000], "end-bytes=5000"), 0)
        self.assertEqual(self.status(types, [100, 5000], "end-bytes=4999"), 1)
        self.assertNotIn(self.status(types, [100, 5000], "total-bytes=1GiB"), [0, 1])
        self.assertIn(self.status(types, [100, 101], "end-bytes=5000"), UNDECIDED)

    def test_allocations_of_a_span_can_only_fail(self):
        self.assertIn(self.status("alloc_space/bytes", [100], "total-bytes=100"), UNDECIDED)
        self.assertEqual(self.status("alloc_space/bytes", [100], "total-bytes=99"), 1)

    def test_a_sum_of_dumps_decides_nothing(self):
        for budget, alone in [("end-bytes=99", 1), ("end-bytes=100", 0)]:
            self.assertIn(self.status("inuse_space/bytes", [100], budget), UNDECIDED)
            self.assertEqual(self.status("inuse_space/bytes", [100], budget, seconds=0), alone)
