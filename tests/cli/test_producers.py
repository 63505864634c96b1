"""Files as other systems, agents and log collectors write them."""

import gzip
import json
import subprocess
from xml.sax.saxutils import escape

from protobuf import pprof
from support import ROOT, TESTDATA, Case, data, error, run, text

FOLDERS = [TESTDATA / "reports", ROOT.parent / "shared" / "faults" / "inputs" / "reports"]
GO_TYPES = "alloc_space/bytes inuse_space/bytes"
LSAN = """\
==7==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 64 byte(s) in 2 object(s) allocated from:
    #0 0x10 in malloc asan_malloc_linux.cpp:69
    #1 0x20 in Rack<int>::fill(char const&) /src/rack.cpp:5:60

SUMMARY: AddressSanitizer: 64 byte(s) leaked in 2 allocation(s).
"""
MEMCHECK = (TESTDATA / "reports" / "memcheck-macos.log").read_text()


def given(content):
    return {"input": content if isinstance(content, bytes) else content.encode()}


def summary(content, *options):
    return data("-", *options, **given(content))


def codes(content):
    return [warning["code"] for warning in summary(content)["warnings"]]


def status(content, budget, *options):
    return run("check", "-", "--max", budget, *options, status=None, **given(content)).returncode


def stacks(content):
    return text("convert", "-", "--to", "folded", "--by", "line", **given(content))


class Expectations(Case):
    def test_each_file_gives_what_is_expected(self):
        files = {
            name: (folder / name, expected)
            for folder in reversed(FOLDERS)
            if folder.is_dir()
            for name, expected in json.loads((folder / "expected.json").read_text()).items()
        }
        for name, (path, expected) in files.items():
            with self.subTest(name):
                self.assert_expected(path, expected)

    def assert_expected(self, path, expected):
        arguments = [path, *expected.get("options", [])]
        if "check" in expected:
            run("check", path, *expected["check"]["args"], status=expected["check"]["exit"])
        if expected.get("error"):
            error(*arguments, status=3)
            return
        if "binary" in expected:
            packed = path.parent / expected["binary"]
            subprocess.run(["zstd", "-dq", packed, "-o", self.folder / packed.stem], check=True)
            arguments += ["--symbols", self.folder / packed.stem]
        found = data(*arguments)
        self.assertEqual(found["format"], expected["format"])
        self.assertTrue(found["warnings"] or not expected.get("warning"))
        for metric, value in expected["metrics"].items():
            self.assertAlmostEqual(
                found["metrics"][metric], value, delta=expected.get("tolerance", 0)
            )
        if "first-site" in expected:
            self.assertEqual(found["sites"][0]["name"].partition("(")[0], expected["first-site"])
        blame = data("blame", *arguments, "--keep-allocators")["functions"]
        totals = {function["name"]: function["total"] for function in blame}
        for function, value in expected.get("total", {}).items():
            self.assertEqual(totals[function], value)
        self.assertFalse(totals.keys() & set(expected.get("absent", [])))


class Logs(Case):
    def test_an_escaped_log_reads_like_the_plain_one(self):
        def docker(log):
            return "".join(
                json.dumps({"log": line, "stream": "stderr"}).replace("<", "\\u003c") + "\n"
                for line in log.splitlines(True)
            )

        forms = {
            "docker": docker,
            "two layers": lambda log: docker(docker(log)),
            "journal": lambda log: "".join(
                json.dumps({"_PID": "7", "MESSAGE": line}) + "\n" for line in log.splitlines()
            ),
            "one string": lambda log: "12:00:01 " + json.dumps({"stderr": log}) + "\n",
            "indented": lambda log: json.dumps({"a": log, "b": 1}, indent=1) + "\n",
            "literal": lambda log: repr(log) + "\n",
            "syslog": lambda log: "Jan 1 host app: " + log.replace("\n", "#012") + "\n",
            "junit": lambda log: f"<testcase>\n<failure>{escape(log)}</failure></testcase>\n",
        }
        for log in [LSAN, MEMCHECK]:
            plain = stacks(log)
            for name, form in forms.items():
                with self.subTest(name, log=log[:30]):
                    self.assertEqual(stacks(form(log)), plain)
                    self.assertEqual(codes(form(log)), [])

    def test_a_journal_message_of_bytes(self):
        log = "".join(
            json.dumps({"MESSAGE": list(f"\x1b[1m{line}".encode())}) + "\n"
            for line in LSAN.splitlines()
        )
        self.assertEqual(status(log, "end-bytes=63", "--from", "lsan"), 1)

    def test_a_crash_within_json_keeps_a_budget_from_passing(self):
        log = json.dumps({"log": "ok\nSegmentation fault\n"}) + "\n"
        self.assertEqual(status(log, "end-bytes=0", "--from", "lsan"), 3)

    def test_frames_in_the_style_of_visual_studio(self):
        for place in ["(5,60)", "(5)"]:
            self.assertEqual(stacks(LSAN.replace(":5:60", place)), stacks(LSAN))

    def test_frames_without_addresses_draw_a_warning(self):
        self.assertEqual(
            codes(LSAN.replace("0x10 in ", "").replace("0x20 in ", "")), ["stacks-not-recorded"]
        )

    def test_a_stray_frame_asks_for_no_binary(self):
        for module, is_asked in [("[stack]", False), ("/no/app", True)]:
            log = LSAN.replace(":5:60\n", f":5:60\n    #2 0x7ffc10  ({module}+0x10)\n")
            self.assertEqual("without names" in text("-", "--width", 200, **given(log)), is_asked)

    def test_a_memcheck_report_that_is_printed_twice_counts_once(self):
        self.assertEqual(summary(MEMCHECK * 2)["total"], 4096)
        for other in [MEMCHECK.replace("6021", "6022"), MEMCHECK.replace("./mill", "./mill 2")]:
            self.assertEqual(summary(MEMCHECK + other)["total"], 8192)

    def test_another_count_of_loss_records_is_another_search(self):
        log = "".join(
            f"==1== {size} bytes in 1 blocks are definitely lost in {place}\n"
            "==1==    at 0x10: lose (a.c:1)\n==1== \n"
            for size, place in [
                (70, "new loss record 1 of 4"),
                (70, "loss record 3 of 6"),
                (6000, "loss record 6 of 6"),
            ]
        )
        self.assertEqual(summary(log)["total"], 6070)


class Pprof(Case):
    def test_the_names_that_agents_use(self):
        for types, metrics in [
            ("alloc_in_new_tlab_bytes/bytes alloc_outside_tlab_bytes/bytes", {"total-bytes": 5}),
            ("heap-live-samples/count heap-live-size/bytes", {"end-bytes": 3}),
            ("inuse-objects/count inuse-space/bytes", {"end-blocks": 2, "end-bytes": 3}),
            ("allocations/count malloc/bytes", {"total-blocks": 2, "total-bytes": 3}),
            ("alloc_size/bytes alloc_space/bytes", {"alloc_size": 2, "total-bytes": 3}),
        ]:
            with self.subTest(types):
                self.assertEqual(summary(pprof(types, [("f", [2, 3], {})]))["metrics"], metrics)

    def test_an_agent_s_allocations_can_only_fail(self):
        content = pprof("alloc-size/bytes", [("f", [1 << 30], {})])
        self.assertEqual([status(content, f"total-bytes={n}") for n in ["1MiB", "9GiB"]], [1, 2])

    def test_a_span_s_allocations_are_not_called_those_of_the_run(self):
        content = pprof("alloc-size/bytes", [("f", [1 << 30], {})])
        self.assertIn("B over a span of time", text("-", input=content))

    def test_a_span_s_totals_stay_so_when_converted(self):
        content = pprof(GO_TYPES, [("f", [100, 5000], {})], extra=[(10, 10**9)])
        for form in ["hpz", "pprof"]:
            written = run("convert", "-", "--to", form, input=content).stdout
            budgets = ["end-bytes=5000", "total-bytes=99", "total-bytes=1GiB"]
            self.assertEqual([status(written, budget) for budget in budgets], [0, 1, 2])

    def test_negative_memory_in_use(self):
        for negative, in_use in [(-9, 1000), (-11, None)]:
            content = pprof(GO_TYPES, [("f", [1000, 1000], {}), ("g", [5, negative], {})])
            metrics = summary(content)["metrics"]
            self.assertEqual((metrics["total-bytes"], metrics.get("end-bytes")), (1005, in_use))
            self.assertEqual(status(content, "total-bytes=1GiB"), 2)
        content = pprof(GO_TYPES, [("f", [-5, -5], {})])
        self.assertIn("a difference", error("-", input=content, status=3))

    def test_the_program_s_mapping_is_written_first(self):
        written = run("convert", FOLDERS[0] / "gperftools-mmap.heap", "--to", "pprof").stdout
        # The first field is mapping 1, and it starts at 0x400000.
        self.assertEqual(gzip.decompress(written)[2:9], b"\x08\x01\x10\x80\x80\x80\x02")


class Others(Case):
    def test_a_dump_without_a_map_passes_only_if_it_is_whole(self):
        lines = (FOLDERS[0] / "jemalloc-no-map.heap").read_text().splitlines(True)
        for count in range(1, len(lines)):
            self.assertEqual(status("".join(lines[:count]), "end-bytes=1GiB"), 3)

    def test_a_sampled_dump_without_a_map_may_differ_by_rounding(self):
        for header, expected in [(1310, 0), (1400, 3)]:
            dump = (
                f"heap_v2/4096\n  t*: {header}: {header * 64} [0: 0]\n"
                "@ 0x10\n  t*: 1310: 83850 [0: 0]\n  t0: 1310: 83850 [0: 0]\n"
            )
            self.assertEqual(status(dump, "end-bytes=1GiB"), expected)

    def test_growth_counts_all_dumps_of_a_long_series(self):
        dumps = [
            self.write(
                f"j.1.{n}.i{n}.heap",
                f"heap_v2/1\nt*: 1: 1 [0: 0]\n@ 0x10\n"
                f"t*: {n}: {n}00000 [0: 0]\nMAPPED_LIBRARIES:\n",
            )
            for n in range(1, 201)
        ]
        self.assertEqual(text("growth", *dumps, "--width", 200).count("over 200 dumps"), 2)

    def test_a_spoilt_count_of_live_blocks_is_absent(self):
        self.assertNotIn("end-blocks", data(FOLDERS[0] / "gperftools-mmap.heap")["metrics"])

    def test_mtrace_after_a_fork(self):
        trace = "= Start\n@ ./a:[0x11] + 0x5010 0x20\n@ ./a:[0x12] + 0x6010 0x8\n"
        forked = trace + "010 0x20\n@ ./a:[0x12] + 0x6010 0x8\n"
        self.assertEqual(summary(forked)["metrics"]["end-bytes"], 40)
        self.assertIn("mixed-processes", codes(forked))
        self.assertEqual(status(forked, "end-bytes=1GiB"), 2)
        self.assertIn("expected", error("-", status=3, **given(trace + "010 0x21\n")))

    def test_exponents_in_folded_stacks(self):
        for number, value in [
            ("1.5E3", 1500),
            ("25e-1", 3),
            ("4e-2", 0),
            ("1.8e19", 18 * 10**18),
        ]:
            self.assertEqual(summary(f"a;b {number}\n")["total"], value)
        for number in ["1.9e19", "1e", "1e999"]:
            error("-", "--from", "folded", status=3, **given(f"a;b {number}\n"))

    def test_names_of_d_are_demangled(self):
        self.assertEqual(summary("a;_D4mill5grindFiZv 5\n")["sites"][0]["name"], "mill.grind(int)")

    def test_callgrind_s_events_are_letters_and_digits(self):
        content = pprof("inuse_space/bytes Native_space/bytes", [("f", [2, 3], {})])
        self.assertIn(
            "events: EndBytes NativeSpace\n",
            text("convert", "-", "--to", "callgrind", input=content),
        )
