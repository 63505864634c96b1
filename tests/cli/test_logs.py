"""Leak reports in logs, mtrace and raw heaptrack, against recordings that are made here."""

import os
import re
import subprocess
from pathlib import Path

from support import TESTDATA, Case, data, error, run, text, undecided

SOURCE = TESTDATA / "lsan" / "leaks.c"


def codes(summary):
    return [warning["code"] for warning in summary["warnings"]]


def held(summary):
    return summary["metrics"]["end-bytes"], summary["metrics"]["end-blocks"]


def sites(*arguments, **options):
    rows = data("sites", *arguments, **options)["sites"]
    return {row["name"]: row["end-bytes"] for row in rows if row["end-bytes"]}


def report(pid, *leaks, omitted=0, base=0x1000):
    """The lines of a LeakSanitizer report. A leak is a function's name and its bytes."""
    lines = [f"=={pid}==ERROR: LeakSanitizer: detected memory leaks", ""]
    for name, size in leaks:
        lines += [
            f"Direct leak of {size} byte(s) in 1 object(s) allocated from:",
            f"    #0 {base:#x} in malloc asan_malloc_linux.cpp:69",
            f"    #1 {base + ord(name[0]):#x} in {name} /src/app.c:3",
            "",
        ]
    lines += ["Omitting 1 more leak(s)."] * bool(omitted)
    total, count = sum(size for _, size in leaks) + omitted, len(leaks) + bool(omitted)
    return lines + [f"SUMMARY: AddressSanitizer: {total} byte(s) leaked in {count} allocation(s)."]


def log(lines):
    return "".join(line + "\n" for line in lines).encode()


def dealt(*reports):
    """The lines of reports of one length, in turn."""
    return [line for lines in zip(*reports, strict=True) for line in lines]


def prefixed(prefix, lines):
    return [prefix + line for line in lines]


class Recording(Case):
    def execute(self, *command, **environment):
        return subprocess.run([*map(str, command)], capture_output=True, cwd=self.folder,
                              env={**os.environ, **environment})

    def build(self, *options, compiler="gcc"):
        program = self.folder / "leaks"
        result = self.execute(compiler, "-g", *options, SOURCE, "-o", program)
        self.assertEqual(result.returncode, 0, result.stderr)
        return program


class Sanitizers(Recording):
    def test_agree_with_the_summary_line(self):
        for compiler, sanitizer in [("gcc", "address"), ("gcc", "leak"), ("clang", "address")]:
            program = self.build(f"-fsanitize={sanitizer}", compiler=compiler)
            for options in ["color=always", "symbolize=0", "log_exe_name=1:report_objects=1"]:
                with self.subTest(compiler, sanitizer=sanitizer, options=options):
                    # Without frame pointers of its own, LeakSanitizer alone needs the slow way.
                    options += ":fast_unwind_on_malloc=0"
                    printed = self.execute(program, "twice", ASAN_OPTIONS=options,
                                           LSAN_OPTIONS=options).stderr
                    totals = re.findall(rb"(\d+) byte\(s\) leaked in (\d+)", printed)
                    self.assertEqual(len(totals), 2)
                    summary = data("-", input=printed)
                    self.assertEqual(held(summary), tuple(map(int, totals[-1])))
                    self.assertEqual(codes(summary), [])
                    self.assertEqual(sites("-", input=printed), {"make_body": 10000, "lose": 2000})

    def test_leaks_that_are_all_suppressed(self):
        program = self.build("-fsanitize=address", '-DSUPPRESS="leak:lose"')
        summary = data("-", input=self.execute(program).stderr)
        self.assertEqual((held(summary), codes(summary)), ((0, 0), []))
        self.assertEqual(summary["profiler-suppressed-bytes"], 6000)

    def test_a_run_that_stops_at_an_error_has_no_report(self):
        printed = self.execute(self.build("-fsanitize=address"), "overrun").stderr
        for options in [[], ["--from", "lsan"]]:
            self.assertIn("before its leak check", error("-", *options, input=printed, status=3))


class SanitizerLogs(Case):
    LOAD, SAVE = report(7, ("load", 100)), report(8, ("save", 20))

    def test_processes_are_added_and_repetitions_are_not(self):
        both = {"load": 100, "save": 20}
        stale = ["", "", "", "    #1 0x99 in stale /src/app.c:9", "", "", ""]
        stamped = [f"2025-03-04T10:15:{n:02}.0000000Z {line}" for n, line in
                   enumerate(dealt(prefixed("1: ", self.LOAD), prefixed("2: ", self.SAVE)))]
        for case, lines, expected, processes in [
            ("in turn", self.LOAD + self.SAVE, both, 2),
            ("at once", stamped, both, 2),
            ("numbered", [f"{n} {line}" for n, line in enumerate(self.LOAD + self.SAVE)], both, 2),
            ("checks twice", self.LOAD + report(7, ("load", 300), ("save", 20)),
             {"load": 300, "save": 20}, 1),
            ("printed twice", prefixed("1: ", self.LOAD) + self.LOAD, {"load": 100}, 1),
            ("summary quoted", self.LOAD + ["FAILED: " + self.LOAD[-1]], {"load": 100}, 1),
            ("containers", self.LOAD + report(7, ("load", 100), base=0x5000), {"load": 200}, 2),
            ("beside an error", dealt(prefixed("#1 1: ", self.LOAD), prefixed("#1 2: ", stale)),
             {"load": 100}, 1),
            ("copied", [line.replace("  ", "\xa0 ").replace("in ", "in\xa0") for line in self.LOAD],
             {"load": 100}, 1),
            ("far in", [f"step {n}" for n in range(100000)] + self.LOAD, {"load": 100}, 1),
            ("further in", ["compiling..."] * 200000 + self.LOAD, {"load": 100}, 1),
        ]:
            with self.subTest(case):
                summary = data("-", input=log(lines))
                self.assertEqual((summary["processes"], codes(summary)), (processes, []))
                self.assertEqual(sites("-", input=log(lines)), expected)
        self.assertEqual(sites("-", "--where", "process=8", input=log(stamped)), {"save": 20})
        self.assertIn("2 processes", text("-", input=log(stamped)))

    def test_what_is_missing_is_counted_or_told(self):
        fatal = "==9==LeakSanitizer has encountered a fatal error."
        for case, lines, total, warnings in [
            ("max_leaks", report(7, ("load", 100), omitted=5), 105, ["stacks-not-recorded"]),
            ("mixed", dealt(self.LOAD, self.SAVE), 120, ["sums-disagree"]),
            ("tail", self.LOAD[-2:], 100, ["sums-disagree"]),
            ("head", self.LOAD[:-1], 100, ["cut-off"]),
            ("cut repetition", self.LOAD + self.LOAD[:-1], 100, ["cut-off"]),
            ("unchecked process", self.LOAD + [fatal], 100, ["leaks-not-recorded"]),
            ("two tools", self.LOAD + ["==9== HEAP SUMMARY:"], 100, ["leaks-not-recorded"]),
        ]:
            with self.subTest(case):
                summary = data("-", input=log(lines))
                self.assertEqual((held(summary)[0], codes(summary)), (total, warnings))

    def test_reports_that_ran_into_each_other_can_fail_a_budget_but_not_pass_one(self):
        mixed = log(dealt(self.LOAD, self.SAVE))
        run("check", "-", "--max", "end-bytes=119", input=mixed, status=1)
        self.assertIn("cannot check",
                      undecided("-", "--max", "end-bytes=120", input=mixed))

    def test_frames(self):
        for frame, expected in [
            ("in f(int, char) /my src/a.cc:3:9", ("f(int, char)", "/my src/a.cc", 3)),
            ("in operator/(A, B) ../a.cc:4", ("operator/(A, B)", "../a.cc", 4)),
            ("in A::get() const a.cc", ("A::get() const", "a.cc", None)),
            ("in f(void (*)()) (/a (1)/b+0x10) (BuildId: 0a)", ("f(void (*)())", None, None)),
            ("in g (<unknown module>)", ("g", None, None)),
        ]:
            with self.subTest(frame):
                lines = self.LOAD[:4] + ["    #1 0x10 " + frame] + self.LOAD[5:]
                site = data("-", input=log(lines))["sites"][0]
                self.assertEqual((site["name"], site.get("file"), site.get("line")), expected)

    def test_a_log_without_a_report_says_what_it_is(self):
        for line, says in [
            ("all 12 tests passed", "nor a log with a leak report"),
            ("==9==LeakSanitizer has encountered a fatal error.", "ptrace"),
            ("==9== Massif, a heap profiler", "massif.out"),
            ("==9==    at 0x10: main (a.c:1)", "without -q"),
            ("==9== Memcheck, a memory error detector", "--trace-children"),
        ]:
            with self.subTest(line):
                self.assertIn(says, error("check", "-", "--max", "end-bytes=0", input=log([line]),
                                          status=3))

    def test_silence_passes_only_where_the_format_is_named_and_says_so(self):
        gate = ["check", "-", "--max", "end-bytes=0"]
        self.assertIn("empty", error(*gate, input=b"", status=3))
        for content, seen in [(b"", b"in 0 lines"), (b"built\nall passed\n", b"in 2 lines")]:
            self.assertIn(b"no leak report " + seen,
                          run(*gate, "--from", "lsan", input=content).stderr)
            error(*gate, "--from", "lsan", "--strict", input=content, status=3)
        run(*gate, "--from", "lsan", input=log(self.LOAD), status=1)


class Memcheck(Recording):
    ALL = "--show-leak-kinds=all"
    SITES = {"make_body": 5000, "lose": 1000, "keep": 300}

    def setUp(self):
        super().setUp()
        self.program = self.build()

    def record(self, *options, mode=""):
        return self.execute("valgrind", "--leak-check=full", *options, self.program, mode).stderr

    def test_the_text_agrees_with_in_use_at_exit(self):
        for options, mode, warnings in [
            ([self.ALL, "--time-stamp=yes"], "fork", []),
            ([self.ALL, "-v"], "overrun", []),
            (["--leak-check=no"], "", ["stacks-not-recorded"]),
        ]:
            with self.subTest(options):
                printed = self.record(*options, mode=mode)
                in_use = [int(digits.replace(b",", b""))
                          for digits in re.findall(rb"in use at exit: ([\d,]+)", printed)]
                summary = data("-", input=printed)
                self.assertEqual((held(summary)[0], codes(summary)), (sum(in_use), warnings))
                if not warnings:
                    self.assertEqual(sites("-", input=printed),
                                     {name: len(in_use) * n for name, n in self.SITES.items()})

    def test_a_gate_is_not_passed_by_leaving_records_out(self):
        xml = self.folder / "leaks.xml"
        for options, mode in [
            (["--show-leak-kinds=none"], ""),
            ([self.ALL, "--xtree-leak=yes"], ""),
            (["--exit-on-first-error=yes", "--error-exitcode=9"], "overrun"),
        ]:
            with self.subTest(options):
                self.record("--xml=yes", f"--xml-file={xml}", *options, mode=mode)
                result = run("check", xml, "--max", "end-bytes=0", status=None)
                self.assertIn(result.returncode, (1, 2, 3), result.stdout)
                self.assertRegex(result.stderr, b"leak|loss record")
                self.assertNotIn(b"a static binary", result.stderr)


class MemcheckFiles(Case):
    LOG = (TESTDATA / "memcheck-text" / "default-kinds.log").read_bytes()
    FORK = (TESTDATA / "memcheck-text" / "fork.log").read_bytes()
    XML = (TESTDATA / "memcheck" / "summaries.xml").read_bytes()

    def test_the_summary_accounts_for_kinds_without_records(self):
        self.assertEqual(sites("-", input=self.LOG), {
            "(indirectly lost, stacks not recorded)": 5000,
            "lose": 1000,
            "(still reachable, stacks not recorded)": 300,
        })

    def test_suppressed_memory_is_set_aside(self):
        self.assertEqual(sites("-", input=self.XML),
                         {"lose": 1000, "(still reachable, stacks not recorded)": 300})
        self.assertIn("the profiler suppressed another 4.9 KiB", text("-", input=self.XML))
        self.assertEqual(data("leaks", "-", input=self.XML)["suppressed-bytes"], 5000)

    def test_xml_without_summaries_is_judged_by_its_options(self):
        old = re.sub(rb"<(heap|leak)_summary>.*?</\1_summary>", b"", self.XML, flags=re.S)
        for option, total, warnings, suppressed in [
            (b"-q", 6000, ["reachable-not-recorded"], None),
            (b"--show-leak-kinds=all", 1000, [], 2),
            (b"--show-reachable=yes", 1000, [], 2),
            (b"--show-possibly-lost=no", 6000, ["leaks-not-recorded"], None),
            (b"--xtree-leak=yes", 6000, ["leaks-not-recorded"], None),
        ]:
            with self.subTest(option):
                summary = data("-", input=old.replace(b"--xml=yes", option))
                self.assertEqual((held(summary)[0], codes(summary)), (total, warnings))
                self.assertEqual(summary.get("profiler-suppressed-records"), suppressed)

    def test_processes_that_write_at_once_behind_prefixes(self):
        by_pid = {}
        for line in self.FORK.decode().splitlines():
            by_pid.setdefault(line.split()[0], []).append("10:15:20 web-1 | \x1b[1m" + line)
        parent, child = by_pid.values()
        banner = len(parent) - len(child)
        lines = parent[:banner] + dealt(parent[banner:], child)
        self.assertEqual(sites("-", input=log(lines)),
                         {"make_body": 10000, "lose": 2000, "keep": 600})

    def test_a_process_that_never_reports_cuts_the_log_off(self):
        killed = b"==1== Memcheck, a memory error detector\n"
        self.assertEqual(codes(data("-", input=killed + self.FORK)), ["cut-off"])

    def test_only_the_last_search_counts(self):
        earlier = log(prefixed(self.LOG.split()[0].decode() + " ", [
            "6,000 (+6,000) (1,000 (+1,000) direct, 5,000 (+5,000) indirect) bytes in 1 (+1) "
            "blocks are definitely lost in new loss record 1 of 1",
            "   at 0x10: earlier (a.c:1)",
            "",
        ]))
        banner, _, rest = self.LOG.partition(b"./leaks\n")
        self.assertEqual(sites("-", input=banner + b"./leaks\n" + earlier + rest),
                         sites("-", input=self.LOG))

    def test_xml_keeps_its_bytes_and_its_limits(self):
        tabbed = self.XML.replace(b"<?xml ", b"<?xml\t").replace(b">lose<", ">lö\tse<".encode())
        self.assertIn("lö\tse", sites("-", input=tabbed))
        long = self.XML.replace(b"<line>", b"<line>" + b"x" * 11000000, 1)
        self.assertEqual(held(data("-", input=long)), (1300, 2))

    def test_the_text_is_not_taken_for_xml(self):
        self.assertIn("memcheck-text", error("-", "--from", "memcheck", input=self.LOG, status=3))

    def test_a_bare_ampersand_is_damage_and_not_a_cut(self):
        damaged = self.XML.replace(b">lose<", b">lo&se<")
        line = damaged[: damaged.index(b"lo&se")].count(b"\n") + 1
        self.assertIn(f":{line}: not well-formed", error("-", input=damaged, status=3))


class Mtrace(Recording):
    def test_agrees_with_the_script_of_glibc(self):
        for position in ["-pie", "-no-pie"]:
            with self.subTest(position):
                trace = self.folder / "trace"
                self.execute(self.build(position), MALLOC_TRACE=trace,
                             LD_PRELOAD="libc_malloc_debug.so.0")
                sizes = re.findall(rb"^0x\w+ +(0x\w+)", self.execute("mtrace", trace).stdout, re.M)
                self.assertEqual(held(data(trace)), (sum(int(n, 16) for n in sizes), len(sizes)))
                self.assertEqual(sites(trace), Memcheck.SITES)

    def test_every_form_of_line(self):
        summary = data("-", input=log([
            "= Start",
            "@ /my app:(grow+1c)[0x146b] + 0x10 0x100",
            "@ [0x7f0000001000] + 0x20 0",
            "+ 0x30 0x8",
            "@ ./a:[0x1] + (nil) 0xffffffffffffffff",
            "@ ./a:[0x1] ! 0x10 0xffffffffffffffff",
            "@ ./a:[0x1] - 0x99",
            "@ ./a:(grow+0x2c)[0x4005d6] < 0x10",
            "@ ./a:(grow+0x2c)[0x4005d6] > 0x40 0x200",
            "= End",
        ]))
        self.assertEqual((held(summary), codes(summary)), ((520, 3), []))
        self.assertEqual(summary["metrics"]["total-bytes"], 776)
        self.assertEqual(summary["sites"][0]["name"], "grow")
        self.assertIn(":2: expected", error("-", input=b"= Start\n@ a:[0x1] + 0x10\n", status=3))


class Heaptrack(Recording):
    INTERPRETERS = [*Path("/usr").glob("lib*/heaptrack/libexec/heaptrack_interpret")]

    def record(self, *command):
        """The raw file, and what heaptrack's interpreter makes of it."""
        self.execute("heaptrack", "--raw", "-o", "run", *command)
        raw = self.execute("zstd", "-dc", *self.folder.glob("run.raw.*")).stdout
        interpreted = subprocess.run(self.INTERPRETERS[:1], input=raw, capture_output=True).stdout
        return self.write("raw", raw), self.write("interpreted", interpreted)

    def test_a_raw_file_gives_what_the_interpreter_gives(self):
        argument = "for i in range(3):\n    x = [i]\na = 2"
        for path in self.record(self.build(), argument):
            with self.subTest(path.name):
                self.assertEqual(sites(path), Memcheck.SITES)
                self.assertTrue(data(path)["command"].endswith(argument))
        raw, interpreted = map(data, self.record("perl", "-MPOSIX", "-e", "%h = 1 .. 9000"))
        self.assertGreater(raw["metrics"]["total-blocks"], 9000)
        self.assertEqual(raw["metrics"], interpreted["metrics"])

    def test_a_program_that_does_not_exit_cleanly_cannot_pass(self):
        for path in self.record(self.build(), "crash"):
            with self.subTest(path.name):
                self.assertIn("_exit", undecided(path, "--max", "peak-bytes=1MiB", status=3))

    def test_embedded_suppressions(self):
        for path in self.record(self.build("-rdynamic", '-DSUPPRESS="# why\\n leak:lose \\n"')):
            with self.subTest(path.name):
                self.assertEqual(data("leaks", path)["suppressed-bytes"], 6000)

    def test_the_oldest_header_and_a_clock_that_steps_back(self):
        summary = data("-", input=log([
            "v 10200", "s f", "i 1 0 1", "t 1 0", "a 10 1", "+ 0", "c 5", "c 4", "# strings: 1",
        ]))
        self.assertEqual((held(summary), codes(summary), summary["end-time"]), ((16, 1), [], 6))


class EveryCommand(Case):
    """The views and the conversions are tested on every sample, in their own modules."""

    def test_merge_diff_check_and_report(self):
        for name, size in [("lsan/gcc-twice.log", 12000), ("memcheck-text/fork.log", 12600),
                           ("mtrace/leaks.mtrace", 6300), ("heaptrack/leaks.raw", 6300)]:
            with self.subTest(name):
                path, twice = TESTDATA / name, self.folder / "twice.hpz"
                run("merge", path, path, "-o", twice)
                self.assertEqual(held(data(twice))[0], 2 * size)
                diff = data("diff", path, twice, "--metric", "end-bytes")
                self.assertEqual((diff["old"], diff["new"]), (size, 2 * size))
                run("check", path, "--max", f"end-bytes={size}")
                run("check", path, "--max", f"end-bytes={size - 1}", status=1)
                run("check", twice, "--baseline", path, "--max-growth", "end-bytes=99%", status=1)
                self.assertIn(f"{size:,}", text("report", path, "-o", "-"))
