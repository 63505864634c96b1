"""Options, exit codes, input as people save it, and output that stays text."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import pty
import re
import resource
import select
import subprocess
import time

from support import PROGRAM, ROOT, TESTDATA, Case, commands, data, error, run, text

MASSIF = TESTDATA / "massif/default.massif"
MPATROL = TESTDATA / "mpatrol/forest.out"
TEXT_SAMPLES = [
    "massif/cxx.massif",
    "massif/heaptrack.massif",
    "dhat/heap.json",
    "memcheck/indexer.xml",
    "memcheck-text/fork.log",
    "lsan/clang-suppressed.log",
    "mtrace/leaks.mtrace",
    "heaptrack/leaks.raw",
    "languages/realloc.heaptrack.zst",
    "tracemalloc/sqlite3-line.txt",
    "tracemalloc/indexer-block.txt.zst",
    "folded/parser.folded",
]


def zstd(*options, content):
    return subprocess.run(["zstd", *options], input=content, capture_output=True).stdout


def functions(*arguments, **options):
    return data("blame", *arguments, **options)["functions"]


class Options(Case):
    def test_help_and_version(self):
        overview = text("--help").splitlines()
        self.assertLessEqual(len(overview), 24)
        self.assertLessEqual(max(map(len, overview)), 80)
        files = {path.stem for path in (ROOT / "apps" / "commands").glob("*.c")}
        self.assertEqual(set(commands()), files - {"table"})
        for command in commands():
            self.assertRegex(text(command, "--help"), rf"Examples:\n(.*\n)*  hpanalyze {command} ")
        self.assertRegex(text("--version"), r"^hpanalyze \d+\.\d+\.\d+\n$")

    def test_a_commands_help_lists_only_what_applies(self):
        self.assertIn("--at TIME", text("tree", "--help"))
        self.assertNotIn("--at TIME", text("check", "--help"))
        self.assertNotIn("--width", text("report", "--help"))
        self.assertIn("<html", text("report", MASSIF, "--width", 80))

    def test_wrong_usage_exits_with_2(self):
        for words, arguments in [
            ("name a profile", []),
            ("did you mean --threshold", [MASSIF, "--thresh", 5]),
            ("did you mean --focus?", [MASSIF, "--forcus", "main"]),
            ("did you mean --color?", [MASSIF, "--colour", "never"]),
            ("did you mean --depth?", [MASSIF, "--dpeth", 1]),
            ("--help` lists them", [MASSIF, "--forgetful"]),
            ("unknown metric 'peak'", [MASSIF, "--metric", "peak"]),
            ("unknown metric 'a_b'", [MASSIF, "--input-metric", "a_b"]),
            ("unknown metric 'a_b'", ["convert", MASSIF, "--to", "hpz", "--metric", "a_b"]),
            ("unknown metric 'peak_bytes'", ["run", "--metric", "peak_bytes", "./not-there"]),
            ("needs a value", [MASSIF, "--top"]),
            ("takes no value", [MASSIF, "--strict=1"]),
            ("unknown option '-z'", [MASSIF, "-z"]),
            ("a percentage", [MASSIF, "--threshold", "101"]),
            ("function|line", [MASSIF, "--by", "colour"]),
            ("not a regular expression", [MASSIF, "--focus", "("]),
            ("does not apply to `blame`", ["blame", MASSIF, "--top-down"]),
            ("neither a command nor a file", ["blaem", MASSIF]),
            ("cannot write dot", ["blame", MASSIF, "-o", "x.dot"]),
            ("the detailed ones are", ["tree", MASSIF, "--snapshot", 0]),
            ("does not count seconds", ["tree", MASSIF, "--at", "1s"]),
            ("not taken at the exit", ["leaks", MASSIF]),
            ("records no types", [MASSIF, "--by", "type"]),
        ]:
            with self.subTest(arguments):
                self.assertIn(words, error(*arguments, status=2))

    def test_options_stand_anywhere(self):
        self.assertEqual(text("--top", 2, "blame", MASSIF), text("blame", MASSIF, "--top=2"))

    def test_old_habits(self):
        for old, ours in [
            (["--call-graph", "--addresses"], ["graph", "--by", "address"]),
            (["-v", "-c"], ["graph", "--metric", "total-blocks"]),
            (["leaks", "--stack-depth", 3], ["leaks", "--depth", 3]),
            (["sites", "--counts"], ["sites", "--metric", "total-blocks"]),
        ]:
            self.assertEqual(text(*old, MPATROL), text(*ours, MPATROL))
        self.assertIn("edges+", text("sites", "-a", MPATROL))
        run("--graph-file", self.folder / "g.dot", "--leaks", MPATROL)
        self.assertNotIn("stretch", (self.folder / "g.dot").read_text())
        chart = [
            line
            for line in text(MASSIF, "--x=30", "--y=5").splitlines()
            if "█" in line or "└" in line
        ]
        self.assertEqual(len(chart[-1].split("└")[1]), 30)
        self.assertLessEqual(len(chart), 6)
        self.assertRegex(text(TESTDATA / "dhat/heap.json", "--heap-admin=8"), r"Overhead +208 B")

    def test_colour(self):
        self.assertNotIn("\033", text(MASSIF))
        self.assertIn("\033[1m", text(MASSIF, "--color", "always"))

    def test_the_extension_picks_the_format(self):
        run(MASSIF, "-o", self.folder / "s.json.gz")
        self.assertEqual(
            json.loads(gzip.decompress((self.folder / "s.json.gz").read_bytes())), data(MASSIF)
        )

    def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(run("tree", MASSIF, stdout=writer).stderr, b"")
        run("check", MASSIF, "--max", "peak-bytes=1", stdout=writer, status=1)

    def test_a_failed_write_is_an_error(self):
        self.assertIn("No space left", error(MASSIF, "-o", "/dev/full", status=3))

    def test_a_view_that_declines_leaves_no_file(self):
        refusal = error("bins", MASSIF, "-o", self.folder / "bins.csv", status=2)
        self.assertIn("record with", refusal)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_work_that_counts_no_bytes_shows_a_clock_on_a_terminal(self):
        terminal, far_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": far_end}
        with subprocess.Popen([PROGRAM, "-"], env={"TERM": "xterm"}, **pipes) as process:
            os.close(far_end)
            self.assertTrue(select.select([terminal], [], [], 120)[0])
            self.assertRegex(os.read(terminal, 999), rb"^\rhpanalyze: working for \d+ s")
            self.assertIn(b"Peak", process.communicate(MASSIF.read_bytes())[0])
        self.assertTrue(os.read(terminal, 9999).endswith(b"\r\x1b[K"))

    def test_slow_input_shows_progress_on_a_terminal(self):
        terminal, far_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        with subprocess.Popen(
            [PROGRAM, "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=far_end,
            env={"TERM": "xterm"},
        ) as process:
            os.close(far_end)
            # More than a pipe holds, so the program has started by the time that this returns.
            process.stdin.write(b"#\n" * 100000)
            process.stdin.flush()
            time.sleep(1.2)
            process.stdin.write(MASSIF.read_bytes())
        self.assertIn(b"hpanalyze: read 0 MiB", os.read(terminal, 4096))


class SavedFiles(Case):
    def test_give_the_same_result(self):
        changes = {
            "crlf": lambda b: b.replace(b"\n", b"\r\n"),
            "bom": lambda b: b"\xef\xbb\xbf" + b,
            "utf-16": lambda b: b.decode().encode("utf-16"),
            "blank lines": lambda b: b"\n" + b.replace(b"\n", b"\n\n"),
            "title": lambda b: b"Profile of the nightly run\n\n" + b,
            "gzip": gzip.compress,
            "two gzip members": lambda b: gzip.compress(b[:100]) + gzip.compress(b[100:]),
            "bzip2": bz2.compress,
            "xz": lambda b: lzma.compress(b, preset=0),
            "zstd in gzip": lambda b: gzip.compress(zstd(content=b)),
        }
        for name in TEXT_SAMPLES:
            plain = zstd("-dcf", content=(TESTDATA / name).read_bytes())
            expected = functions(TESTDATA / name)
            for change, apply in changes.items():
                with self.subTest(name, change=change):
                    self.assertEqual(functions("-", input=apply(plain)), expected)

    def test_massif_in_other_case_and_without_indentation(self):
        content = MASSIF.read_bytes()
        for changed in [
            content.replace(b"mem_heap_B", b"MEM_HEAP_B"),
            re.sub(rb"\n +", b"\n", content),
        ]:
            self.assertEqual(functions("-", input=changed), functions(MASSIF))

    def test_a_dump_after_much_other_output(self):
        dump = TESTDATA / "tracemalloc/sqlite3-line.txt"
        log = b"warming up the cache...\n" * 50000 + dump.read_bytes()
        self.assertEqual(functions("-", input=log), functions(dump))

    def test_damaged_and_cut_streams(self):
        content = (TESTDATA / "regression/new.massif").read_bytes() + b"#\n" * 100000
        for packed in [
            gzip.compress(content),
            bz2.compress(content),
            lzma.compress(content),
            zstd(content=content),
        ]:
            damaged = bytearray(packed)
            damaged[-2] ^= 0x10
            self.assertRegex(error("-", input=damaged, status=3), "stream is damaged")
            self.assertEqual(data("-", input=packed[:-2])["warnings"][0]["code"], "cut-off")
            self.assertIn("--strict", error("-", "--strict", input=packed[:-2], status=3))

    def test_other_files_are_named(self):
        for content, words in [
            (b"", "is empty"),
            (MASSIF.read_bytes().replace(b"\n", b"\r"), "carriage return"),
            (b"Dear reader,\nthis is a letter.\n", "not a heap profile"),
            (b"XPCOM\nTMLog\r\n\032\0\0", "--trace-malloc"),
            (b"# callgrind format\ncmd: ./a\nevents: Ir\nfn=main\n1 20\n", "Callgrind"),
        ]:
            self.assertIn(words, error("-", input=content, status=3))
        self.assertIn("No such file", error(self.folder / "missing", status=3))


class Limits(Case):
    """Each refusal must come within a cap on memory and on processor time."""

    def refusal(self, content, *options):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

        return error(self.write("input", content), *options, status=3, preexec_fn=cap)

    def test_an_endless_line(self):
        bomb = (
            gzip.compress(b"cmd: ./a\ntime_unit: i\nsnapshot=0\n")
            + gzip.compress(b"x" * (1 << 24)) * 500
        )
        self.assertIn("input:4: past the limit of 16777216 bytes in a line", self.refusal(bomb))

    def test_an_endless_json_string(self):
        bomb = (
            gzip.compress(b'{"dhatFileVersion":2,"cmd":"') + gzip.compress(b"x" * (1 << 24)) * 500
        )
        self.assertIn("--limit line=N", self.refusal(bomb))

    def test_nesting(self):
        self.assertIn("nesting", self.refusal(b'{"dhatFileVersion":2,"x":' + b"[" * 10**7))
        self.assertIn("nesting", self.refusal(b"<valgrindoutput>" + b"<a>" * 10**6))

    def test_depth_and_raising_it(self):
        deep = b"a;" * 1000001 + b"b 1\n"
        self.assertIn("--limit depth=N", self.refusal(deep))
        self.assertEqual(data("-", "--limit", "depth=2M", input=deep)["total"], 1)

    def test_decompressed_size(self):
        bomb = gzip.compress(b"v 10400 3\n") + gzip.compress(b"\n" * (1 << 24)) * 500
        self.assertIn("after decompression", self.refusal(bomb, "--limit", "decompressed=32MiB"))

    def test_counts_and_frames(self):
        stacks = "".join(f"main;f{n} 1\n" for n in range(200))
        self.assertIn("--limit count=N", self.refusal(stacks, "--limit", "count=100"))
        self.assertIn("--limit frames=N", self.refusal(stacks, "--limit", "frames=100"))

    def test_a_count_in_a_binary_header_is_not_trusted(self):
        header = MPATROL.read_bytes()[:44]
        self.assertIn(
            "ends inside the bins", self.refusal(header + (49000000).to_bytes(8, "little"))
        )
        self.assertIn("offset 52: past the limit", self.refusal(header + b"\xff" * 8))

    def test_entities_are_not_expanded(self):
        laughs = b'<!DOCTYPE v [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><valgrindoutput>&b;'
        self.assertIn("DOCTYPE", self.refusal(laughs))

    def test_a_recursion_that_allocates_at_every_level_needs_little_memory(self):
        def cap():
            resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20))

        levels = "".join(f"t 1 {n:x}\na 1 {n + 1:x}\n+ {n:x}\n" for n in range(10000))
        trace = f"v 10400 3\ns 1 f\ni 1 1 1\n{levels}# strings: 1\n".encode()
        tree = data("tree", "-", "--threshold", 50, input=trace, preexec_fn=cap)
        values = [node["value"] for node in tree["nodes"] if node.get("significant")]
        self.assertEqual(values, list(range(10000, 4999, -1)))

    def test_memory_runs_out_as_an_error(self):
        trace = ["v 10400 3", "s 1 f", "i 1 1 1"] + [f"t 1 {n:x}" for n in range(19000)]
        trace += [f"a 1 {n:x}" for n in range(19000, 0, -1)]
        self.assertEqual(self.refusal("\n".join(trace) + "\n"), "hpanalyze: out of memory\n")


class TextStaysText(Case):
    NAMES = [
        b"=cmd|' /C calc'!A0",
        b"\x1b]0;title\x07\x1b[2J",
        b"caf\xe9\xc0\xaf\xed\xa0\x80",
        b"`x` [a](http://e) <img src=x> **b** | @all",
        b'q"];n9->n9[label="\\',
        "\u009b2J\u202e".encode(),
    ]

    def setUp(self):
        super().setUp()
        blocks = b"".join(
            b"0x%d0 64 %s; main\n" % (n + 1, name) for n, name in enumerate(self.NAMES)
        )
        self.dump = self.write("dump", blocks)

    def outputs(self, form):
        for view in ["summary", "blame", "tree", "sites", "leaks", "graph"]:
            yield text(view, self.dump, "--full-names", "--format", form)
        yield text(
            "check", self.dump, "--max", "end-bytes=1", "--full-names", "--format", form, status=1
        )

    def test_in_a_terminal(self):
        for output in self.outputs("text"):
            self.assertNotRegex(output, "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
        self.assertIn(r"\x1b[2J", text("sites", self.dump, "--full-names"))
        self.assertNotIn("\033", error("\033[2J", status=3))

    def test_in_json(self):
        self.assertIn(r"caf\xe9\xc0\xaf\xed\xa0\x80", [f["name"] for f in functions(self.dump)])

    def test_in_csv(self):
        for output in self.outputs("csv"):
            cells = [cell for row in csv.reader(io.StringIO(output)) for cell in row]
            self.assertEqual([cell for cell in cells if cell.startswith(("=", "+", "@", "-"))], [])
        self.assertIn("'=cmd", text("sites", self.dump, "--format", "csv"))

    def test_in_markdown(self):
        for output in self.outputs("markdown"):
            html = subprocess.run(
                ["cmark", "--unsafe"], input=output, capture_output=True, text=True
            ).stdout
            self.assertNotRegex(html, "<img|<a |<strong>b<")
            self.assertIn("calc", html)

    def test_in_dot(self):
        dot = run("graph", self.dump, "--full-names", "--format", "dot").stdout
        graph = json.loads(
            subprocess.run(["dot", "-Tdot_json"], input=dot, capture_output=True).stdout
        )
        self.assertEqual(len(graph["objects"]), len(self.NAMES) + 3)
        self.assertEqual(len(graph["edges"]), 2 * len(self.NAMES) + 1)
