"""`convert`: every pair of formats, the table in docs/converting.md, and where the output goes."""

import gzip
import json
import os
import pty
import re
import resource
import signal
import struct

from support import ROOT, TESTDATA, Case, data, error, profiles, run, text

READ_BACK = ["hpz", "massif", "dhat", "mpatrol", "tracemalloc", "folded"]
TARGETS = READ_BACK + ["pprof", "speedscope", "callgrind", "hp"]
PPROF_NAMES = {"alloc": "total", "inuse": "end", "space": "bytes", "objects": "blocks"}
DHAT = TESTDATA / "dhat" / "heap.json"
MASSIF = TESTDATA / "massif" / "default.massif"

# The rows of the table in the docs.
SOURCES = {
    "Massif": "massif/bytes-all-detailed.massif",
    "Massif xtree": "massif/xtree-full.massif",
    "DHAT heap": "dhat/heap.json",
    "DHAT copy, ad hoc": "dhat/copy.json",
    "heaptrack": "heaptrack/sqlite3.zst",
    "mpatrol trace": "mpatrol-trace/forest.trace",
    "mpatrol": "mpatrol/forest.out",
    "Memcheck": "memcheck/indexer.xml",
    "TraceMalloc": "tracemalloc/indexer-block.txt.zst",
    "jemalloc, gperftools, pprof": "pprof/go.pb.gz",
    "folded": "folded/parser.folded",
}


def totals(path, *options):
    metrics = data("summary", path, *options)["metrics"]
    return {name: value for name, value in metrics.items() if name != "spacetime"}


def varints(content):
    value = shift = 0
    for byte in content:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            yield value
            value = shift = 0


def protobuf_fields(content):
    """The fields of a message that has only numbers and bytes, as lists by field number."""
    stream, fields = iter(content), {}
    for key in varints(stream):
        value = next(varints(stream))
        if key & 7:
            value = bytes(next(stream) for _ in range(value))
        fields.setdefault(key >> 3, []).append(value)
    return fields


def pprof_totals(content):
    profile = protobuf_fields(gzip.decompress(content))
    samples = [list(varints(protobuf_fields(sample)[2][0])) for sample in profile.get(2, [])]
    found = {}
    for column, kind in enumerate(profile[1]):
        name = profile[6][protobuf_fields(kind)[1][0]].decode().removeprefix("mapped_")
        name = {"copied_space": "alloc_space", "weight": "alloc_space",
                "copies": "alloc_objects", "events": "alloc_objects"}.get(name, name)
        name = "-".join(PPROF_NAMES.get(word, word) for word in name.split("_"))
        found[name] = sum(sample[column] for sample in samples)
    return found


def callgrind_totals(content):
    """The sums of the cost lines that belong to no call."""
    lines = content.decode(errors="replace").split("\n")
    events = next(line for line in lines if line.startswith("events:")).split()[1:]
    costs = [
        line.split()[1:] for before, line in zip(lines, lines[1:])
        if line[:1].isdigit() and not before.startswith("calls=")
    ]
    return {
        re.sub(r"\B([A-Z])", r"-\1", event).lower(): sum(int(cost[column]) for cost in costs)
        for column, event in enumerate(events)
    }


def hp_samples(content):
    samples = re.findall(rb"^BEGIN_SAMPLE (\S+)\n(.*?)^END_SAMPLE \1\n", content, re.S | re.M)
    return [
        {name: int(value) for name, value in map(bytes.split, bands.splitlines())}
        for _, bands in samples
    ]


def written_totals(path, target, remark):
    """The figures in a converted file, under our names."""
    content = path.read_bytes()
    if target == "pprof":
        return pprof_totals(content)
    if target == "callgrind":
        return callgrind_totals(content)
    if target == "speedscope":
        return {p["name"].split()[0]: sum(p["weights"]) for p in json.loads(content)["profiles"]}
    if target == "folded":
        named = re.search(r"--input-metric ([\w-]+)", remark)
        return totals(path, "--input-metric", named[1] if named else "total-bytes")
    if target == "hp":
        heaps = [sum(sample.values()) for sample in hp_samples(content)]
        found = {"peak-bytes": max(heaps), "last-bytes": heaps[-1]}
    else:
        found = totals(path)
    if "end-bytes is the last snapshot" in remark:
        found["end-bytes"] = found.pop("last-bytes")
    return found


def lost_metrics(remark):
    lost = re.search(r"cannot hold ([^;\n]*)", remark)
    return set(lost[1].split(", ")) if lost else set()


def table_cell(source, kept):
    """A word such as "peak" for all of the source's metrics that start with it."""
    if kept == set(source):
        return "all"
    words = []
    for name in source:
        word = name.split("-")[0]
        if name in kept and word not in words:
            is_whole = all(other in kept for other in source if other.startswith(word))
            words.append(word if is_whole else name)
    return ", ".join(words)


def by_function(path, *options):
    """Each function's figures, without what depends on the order in the file."""
    blame = data("blame", path, "--threshold", 0, "--keep-allocators", *options)
    return sorted((row["name"], row["self"], row["total"]) for row in blame["functions"])


class Matrix(Case):
    def convert(self, path, target):
        """The figures of the result and the remark, or None if the conversion is refused."""
        output = self.folder / target
        result = run("convert", path, "--to", target, "-o", output, status=None)
        lines = result.stderr.decode(errors="replace").splitlines()
        lines = [line for line in lines if not line.startswith("hpanalyze: warning")]
        self.assertLessEqual(len(lines), 1)
        remark = "".join(lines)
        if result.returncode == 2:
            self.assertRegex(remark, f"cannot write this .* profile as {target}: .")
            return None, remark
        self.assertEqual(result.returncode, 0, remark)
        return written_totals(output, target, remark), remark

    def test_each_metric_is_kept_exactly_or_named_as_lost(self):
        for path in profiles():
            summary = data("summary", path)
            for target in TARGETS:
                with self.subTest(path=path, target=target):
                    found, remark = self.convert(path, target)
                    source = {k: v for k, v in summary["metrics"].items() if k != "spacetime"}
                    if "embedded suppressions" in remark:
                        source["end-bytes"] += summary.get("suppressed-bytes", 0)
                        source["end-blocks"] += summary.get("suppressed-blocks", 0)
                    if found is None:
                        self.assertIn(target, ["massif", "mpatrol", "tracemalloc", "hp"])
                        continue
                    if "adds to end-blocks" in remark:
                        self.assertGreater(found["end-blocks"], source["end-blocks"])
                        found["end-blocks"] = source["end-blocks"]
                    kept = set(source) - lost_metrics(remark)
                    self.assertEqual({name: found.get(name) for name in kept},
                                     {name: source[name] for name in kept})

    def test_the_table_in_the_docs_is_true(self):
        rows = []
        for name, sample in SOURCES.items():
            source, cells = totals(TESTDATA / sample), [name]
            for target in TARGETS:
                found, remark = self.convert(TESTDATA / sample, target)
                kept = {metric for metric in source if (found or {}).get(metric) == source[metric]}
                cells.append("refused" if found is None else table_cell(source, kept))
            rows.append("| " + " | ".join(cells) + " |")
        header = "| From | " + " | ".join(f"`{target}`" for target in TARGETS) + " |"
        page = (ROOT / "docs" / "converting.md").read_text().splitlines()
        start = page.index(header) + 2
        self.assertEqual(page[start:start + len(rows) + 1], rows + [""])


class OwnFormat(Case):
    def views(self, path, format_name):
        """All that a file holds, without ids, which follow the order in the file."""
        summary = data("summary", path)
        found = [totals(path)]
        found += [by_function(path, "--metric", metric, "--by", "line") for metric in totals(path)]
        by_address = by_function(path, "--by", "address")
        found.append(sorted({name for name, _, total in by_address if total}))
        if format_name in ("mpatrol", "tracemalloc"):
            found.append(data("bins", path)["bins"])
        snapshots = data("timeline", path)["snapshots"] if summary.get("snapshots") else []
        for snapshot in snapshots:
            if summary.get("time-unit") == "s":
                snapshot["time"] = round(snapshot["time"] * 1000)
        detailed = [snapshot["snapshot"] for snapshot in snapshots if snapshot["detailed"]]
        found += [by_function(path, "--snapshot", number) for number in detailed[1::8]]
        return found + snapshots

    def test_a_file_keeps_every_figure_frame_and_snapshot(self):
        for path in profiles():
            format_name = data("summary", path)["format"]
            if format_name not in READ_BACK:
                continue
            with self.subTest(path=path):
                copy = self.write("copy", run("convert", path, "--to", format_name).stdout)
                if format_name == "folded":  # other tools would split Rust's "[u8; 32]"
                    self.assertNotIn(b"; ", copy.read_bytes())
                    if b"[u8; " in path.read_bytes():
                        path = self.write("plain", path.read_bytes().replace(b"[u8; ", b"[u8, "))
                self.assertEqual(self.views(copy, format_name), self.views(path, format_name))

    def test_a_count_of_blocks_alone_comes_back_from_pprof(self):
        arguments = ["convert", "-", "--input-metric", "total-blocks", "--to", "pprof"]
        written = run(*arguments, input=b"a;b 3\n").stdout
        self.assertEqual(data("-", input=written)["metrics"], {"total-blocks": 3})

    def test_a_name_that_ends_in_a_number_is_no_second_value(self):
        folded = run("convert", "-", "--to", "folded", input=b"0x10 8 worker 3; main\n").stdout
        self.assertEqual(data("-", input=folded)["sites"][0]["name"], "worker 3")

    def test_massif_is_written_as_valgrind_wrote_it(self):
        self.assertEqual(text("convert", MASSIF, "--to", "massif"), MASSIF.read_text())

    def test_dhat_is_written_as_valgrind_wrote_it(self):
        for path in [DHAT, TESTDATA / "dhat" / "copy.json", TESTDATA / "dhat" / "ad-hoc.json"]:
            self.assertEqual(json.loads(text("convert", path, "--to", "dhat")),
                             json.loads(path.read_text()))

    def test_mpatrol_has_the_layout_of_its_own_files(self):
        path = TESTDATA / "mpatrol" / "forest.out"
        original, copy = path.read_bytes(), run("convert", path, "--to", "mpatrol").stdout
        header = struct.unpack_from("<4s6Q", copy)
        self.assertEqual(header, (b"MPTL", 1, 10501, 32, 256, 2048, 1024))
        bins_end = 4 + 8 * (6 + 2 * 1025)
        self.assertEqual(copy[:bins_end + 8], original[:bins_end + 8])
        self.assertEqual(len(copy), len(original))
        symbols = original.rindex(b"\0\0\0") - 200
        self.assertEqual(copy[symbols:], original[symbols:])


class Choices(Case):
    def test_folded_stacks_read_back_to_the_same_blame(self):
        for path in [MASSIF, DHAT, TESTDATA / "massif" / "no-peak.massif"]:
            folded = self.write("out", run("convert", path, "--to", "folded").stdout)
            self.assertEqual(by_function(folded, "--input-metric", "peak-bytes"), by_function(path))

    def test_allocators_stay_unless_asked(self):
        arguments = ["convert", DHAT, "--to", "folded", "--metric", "end-bytes"]
        self.assertEqual(text(*arguments), "main;calloc 1234\n")
        self.assertEqual(text(*arguments, "--fold-allocators"), "main 1234\n")
        self.assertEqual(text(*arguments, "--depth", 1), "calloc 1234\n")
        self.assertEqual(text(*arguments, "--fold-allocators", "--by", "line"),
                         "main at shelf.c:30 1234\n")

    def test_a_filter_reaches_the_file(self):
        output = self.folder / "part.hpz"
        for path in [DHAT, TESTDATA / "mpatrol" / "forest.out"]:
            run("convert", path, "--focus", "grow|ping", "-o", output)
            self.assertEqual(totals(output), totals(path, "--focus", "grow|ping"))
            self.assertLess(totals(output)["total-bytes"], totals(path)["total-bytes"])

    def test_a_filter_needs_stacks(self):
        path = TESTDATA / "massif" / "heaptrack.massif"
        self.assertIn("nothing to filter",
                      error("convert", path, "--focus", "main", "--to", "hpz", status=2))

    def test_a_snapshot_a_moment_or_spacetime_can_be_written(self):
        trace = TESTDATA / "heaptrack" / "indexer.zst"
        for path, options in [(MASSIF, ["--snapshot", 9]), (MASSIF, ["--metric", "spacetime"]),
                              (trace, ["--at", "20ms"]), (trace, ["--at", "20ms", "--depth", 3])]:
            lines = text("convert", path, "--to", "folded", *options).splitlines()
            self.assertAlmostEqual(sum(int(line.rsplit(" ", 1)[1]) for line in lines),
                                   data("blame", path, *options)["total"], delta=0.5)

    def test_a_trace_becomes_massif_with_its_true_peak_in_detail(self):
        trace, output = TESTDATA / "heaptrack" / "indexer.zst", self.folder / "trace.massif"
        run("convert", trace, "-o", output)
        peaks = [s for s in data("timeline", output)["snapshots"] if s["marked-peak"]]
        self.assertEqual([(s["heap-bytes"], s["detailed"]) for s in peaks],
                         [(totals(trace)["peak-bytes"], True)])

    def test_a_threshold_folds_the_small_branches_of_a_massif_tree(self):
        page = text("convert", "-", "--to", "massif", "--threshold", 10,
                    input=b"main;big 80\nother;big 5\nmain;a 9\nmain;b 6\n")
        self.assertEqual(page.splitlines()[-4:], [
            " n2: 85 0x0: big",
            "  n0: 80 0x0: main",
            "  n0: 5 in 1 place, below massif's threshold (10.00%)",
            " n0: 15 in 2 places, all below massif's threshold (10.00%)",
        ])
        trace, output = TESTDATA / "heaptrack" / "indexer.zst", self.folder / "trace.massif"
        run("convert", trace, "--threshold", 1, "-o", output)
        self.assertEqual(totals(output)["peak-bytes"], totals(trace)["peak-bytes"])

    def test_hp_has_the_largest_bands_and_the_rest(self):
        names = ["END_SAMPLE", "7 up", '"q"'] + [f"f{number}" for number in range(30)]
        stacks = "".join(f"main;{name} {100 - i}\n" for i, name in enumerate(names))
        content = run("convert", "-", "--input-metric", "peak-bytes", "--to", "hp",
                      input=stacks.encode()).stdout
        peak = hp_samples(content)[1]
        self.assertEqual(list(peak)[:3], [b"_END_SAMPLE", b"_7%up", b'_"q"'])
        self.assertEqual((len(peak), peak[b"(other)"]), (20, sum(range(68, 82))))


class Output(Case):
    def test_the_name_picks_the_format(self):
        for name, start in [("a.hpz", b"\x89HPZ"), ("massif.out.1", b"desc:"), ("a.hp", b"JOB"),
                            ("a.folded.zst", b"\x28\xb5\x2f\xfd"), ("a.pb.gz", b"\x1f\x8b")]:
            run("convert", DHAT, "-o", self.folder / name)
            self.assertTrue((self.folder / name).read_bytes().startswith(start), name)
        self.assertIn("peak-bytes", pprof_totals((self.folder / "a.pb.gz").read_bytes()))

    def test_a_format_must_be_named_and_writable(self):
        self.assertIn("--to", error("convert", DHAT, "-o", self.folder / "a.json", status=2))
        self.assertIn("--to", error("convert", DHAT, status=2))
        self.assertIn("choose from", error("convert", DHAT, "--to", "heaptrack", status=2))

    def test_binary_formats_stay_off_a_terminal(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        result = run("convert", DHAT, "--to", "hpz", stdout=ends[1], status=2)
        self.assertIn(b"terminal", result.stderr)

    def test_an_input_is_not_written_over(self):
        path = self.write("a.massif", MASSIF.read_bytes())
        (self.folder / "link").symlink_to(path)
        for output in [path, self.folder / "link"]:
            self.assertIn("over the input",
                          error("convert", path, "--to", "folded", "-o", output, status=2))
        self.assertEqual(path.read_bytes(), MASSIF.read_bytes())

    def test_a_failure_leaves_the_old_file(self):
        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        output = self.write("old", "old")
        for target in TARGETS:
            message = error("convert", DHAT, "--to", target, "-o", output, status=3,
                            preexec_fn=fill_the_disk, restore_signals=False)
            self.assertNotIn("note", message)
        error("convert", MASSIF, "--to", "mpatrol", "-o", output, status=2)
        self.assertEqual(output.read_text(), "old")
        self.assertEqual(list(self.folder.iterdir()), [output])
