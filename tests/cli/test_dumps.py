"""The dialects of jemalloc's, gperftools' and pprof's files, and what is refused."""

import gzip
import struct

from protobuf import message, pprof
from support import TESTDATA, Case, data, error, run

MAPS = "\nMAPPED_LIBRARIES:\n1000-2000 r-xp 00003000 08:01 7   /no/such/my app (deleted)\n"
GO_TYPES = "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes"


def jemalloc(*stacks, period=1, maps=MAPS):
    return f"heap_v2/{period}\n  t*: 0: 0 [0: 0]\n" + "".join(stacks) + maps


def stack(addresses, blocks, size):
    return f"@ {addresses}\n  t*: {blocks}: {size} [0: 0]\n"


def as_input(content):
    return {"input": content if isinstance(content, bytes) else content.encode()}


def summary(content, *options):
    return data("-", *options, **as_input(content))


def refusal(content, *options):
    return error("-", *options, status=3, **as_input(content))


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def frames(content):
    """Of the only stack, innermost first."""
    result = data("leaks", "-", "--keep-allocators", "--depth", 0, **as_input(content))
    by_id = {frame["id"]: frame for frame in result["frames"]}
    return [by_id[id] for id in result["leaks"][0]["frames"]]


class Jemalloc(Case):
    def test_a_block_of_one_period_is_sampled_with_the_chance_of_63_percent(self):
        result = summary(jemalloc(stack("0x1010", 100, 102400), period=1024))
        self.assertEqual(result["metrics"], {"end-bytes": 161994, "end-blocks": 158})

    def test_a_failed_unwinding_and_a_fork_s_lines_keep_their_bytes(self):
        content = jemalloc(stack("", 1, 4096), "  f: 7 8\n", stack("0x1010", 1, 1024))
        self.assertEqual(summary(content)["metrics"]["end-bytes"], 5120)

    def test_each_system_s_memory_map(self):
        for line, module in [
            ("1000-2000 r-xp 00003000 08:01 7   /no/my app (deleted)", "/no/my app"),
            ("  1000-2000: /no/my app", "/no/my app"),
            ("1000-2000: /no/app (@3000) 155a1ecbcb77ab04", "/no/app"),
            ("build=/no/such\n1000-2000: $build/app", "/no/such/app"),
            ("0x1000 0x2000 7 0 0xf8 r-x 1 0 0x0 COW NC vnode /no/app NCH -1", "/no/app"),
            ("1000-2000 rw-p 00003000 08:01 7   /no/data", None),
        ]:
            with self.subTest(line):
                content = jemalloc(stack("0x1010", 1, 64), maps=f"MAPPED_LIBRARIES:\n{line}\n")
                self.assertEqual(frames(content)[0].get("module"), module)

    def test_a_symbol_table_names_inlined_calls(self):
        table = (
            "--- symbol\nbinary=app\n"
            "0x0000000000001010 load<0000000000001000>--Cursor::operator----Gap::operator---grow\n"
            "0x000000000000101f serve@@V_1<0000000000001018>--Cursor::operator--(int)\n"
            "---\n--- heap\n"
        )
        found = frames(table + jemalloc(stack("0x1010 0x1020", 1, 64)))
        self.assertEqual(
            [frame["name"] for frame in found],
            ["grow", "Gap::operator-", "Cursor::operator--", "load"]
            + ["Cursor::operator--(int)", "serve"],
        )

    def test_the_file_s_name_gives_the_process_and_the_sequence(self):
        for name, pid, sequence in [
            ("jeprof.9019.10.i7.heap", 9019, 10),
            ("my.heap.12.3.f.heap.gz", 12, 3),
            ("dump.heap", None, None),
        ]:
            with self.subTest(name):
                result = data(self.write(name, jemalloc(stack("0x1010", 1, 64))))
                self.assertEqual((result.get("pid"), result.get("sequence")), (pid, sequence))

    def test_warnings(self):
        self.assertEqual(codes(summary(jemalloc())), ["no-samples"])
        self.assertEqual(codes(summary(jemalloc(stack("0x1010", 1, 64), maps=""))), ["cut-off"])

    def test_refusals(self):
        whole = jemalloc(stack("0x1010", 1, 64))
        for content, says in [
            (whole + whole, "input:8: a second dump"),
            (jemalloc("@ 0x1010\n", stack("0x1020", 1, 64)), "input:4: the stack before"),
            (jemalloc(stack("0x10zz", 1, 64)), "input:3: expected an address"),
            (jemalloc(stack("0x1010", 2**60, 2**60), period=2**19), "64 bits"),
            ("--- symbol\n0x10 f\n---\n--- profile\n", "layout of a CPU profile"),
        ]:
            with self.subTest(says):
                self.assertIn(says, refusal(content))


class Gperftools(Case):
    def test_samples_of_one_stack_are_rounded_together(self):
        sample = "1: 1280 [1: 1280] @ 0x1010\n"  # stands for 1.4 blocks
        content = "heap profile: 10: 12800 [10: 12800] @ heap_v2/1024\n" + 10 * sample + MAPS
        self.assertEqual(summary(content)["metrics"], {"end-bytes": 17940, "end-blocks": 14})

    def test_stacks_that_did_not_fit_the_dump_stay_in_the_total(self):
        content = "heap profile: 3: 700 [4: 900] @ heapprofile\n1: 500 [2: 700] @ 0x1010\n" + MAPS
        result = summary(content, "--metric", "end-bytes")
        self.assertEqual([site["value"] for site in result["sites"]], [500, 200])
        self.assertEqual(codes(result), ["stacks-omitted"])

    def test_go_s_two_forms_of_one_moment_agree(self):
        forms = [TESTDATA / "gperftools/go.txt", TESTDATA / "pprof/go.pb.gz"]
        text_bins, binary_bins = (data("bins", form)["bins"] for form in forms)
        self.assertEqual(text_bins, binary_bins)
        self.assertEqual([row["min"] for row in text_bins][-3:], [2048, 3072, 4096])
        times = [data(form)["unix-time-ns"] for form in forms]
        self.assertAlmostEqual(*times, delta=1e9)

    def test_other_kinds_of_profile_are_named(self):
        for content, says in [
            ("heap profile: 1: 8 [1: 8] @ fragmentationz\n", "fragmentationz"),
            ("heap profile: 1: 8 [1: 8] @ heap/2\n-1: -8 [1: 8] @ 0x10\n", "a difference"),
            ("--- heapz 1 ---\nformat = java\n 8 1 @ 0x10\n", "Java"),
            ("goroutine profile: total 4\n1 @ 0x43 0x44\n", "goroutine profile"),
            ("--- contention:\ncycles/second=100\n5 1 @ 0x10\n", "contention"),
            (struct.pack("<9Q", 0, 3, 0, 10000, 0, 5, 1, 0x1010, 0), "CPU profile"),
        ]:
            with self.subTest(says):
                self.assertIn(says, refusal(content))


class Pprof(Case):
    def test_columns_are_found_by_name(self):
        for types, default, metrics in [
            ("inuse_space/bytes inuse_objects/count", "", {"end-bytes": 2, "end-blocks": 3}),
            ("objects/count space/bytes", "", {"end-blocks": 2, "end-bytes": 3}),
            ("objects/count space/bytes", "objects", {"total-blocks": 2, "total-bytes": 3}),
            ("objects/count space/bytes", "space", {"peak-blocks": 2, "peak-bytes": 3}),
            ("space/bytes resident_space/bytes", "space", {"end-bytes": 2, "resident_space": 3}),
            ("cpu/nanoseconds alloc_space/bytes", "", {"total-bytes": 3}),
        ]:
            with self.subTest(types, default=default):
                content = pprof(types, [("main;load", [2, 3], {})], default)
                self.assertEqual(summary(content)["metrics"], metrics)

    def test_a_further_column_can_be_measured_and_written(self):
        content = pprof("space/bytes resident_space/bytes", [("f", [9, 1], {}), ("g", [3, 2], {})])
        again = run("convert", "-", "--to", "pprof", input=content).stdout
        for source in [content, again]:
            sites = summary(source, "--metric", "resident_space")["sites"]
            self.assertEqual([(s["name"], s["value"]) for s in sites], [("g", 2), ("f", 1)])

    def test_unknown_fields_are_passed_over(self):
        content = pprof("inuse_space/bytes", [("f", [64], {})], extra=[(99, b"x"), (100, 5)])
        self.assertEqual(summary(content)["total"], 64)

    def test_a_span_of_time_draws_a_warning(self):
        content = pprof(GO_TYPES, [("f", [1, 8, 1, 8], {})], extra=[(10, 30 * 10**9)])
        self.assertEqual(codes(summary(content)), ["difference"])

    def test_refusals(self):
        whole = pprof("inuse_space/bytes", [("f", [64], {})])
        for content, says in [
            (pprof("samples/count cpu/nanoseconds", []), "a CPU profile (its sample types: samp"),
            (pprof("allocated_space/bytes deallocated_space/bytes", []), "lifetimes"),
            (pprof("inuse_space/bytes", [("f", [-64], {})]), "a difference"),
            (pprof("inuse_space/bytes", [("f", [1, 2], {})]), "2 values for 1"),
            (whole + message((2, [(1, 99), (2, 1)])), "location 99 is missing"),
            (whole + whole, "defined twice"),
            (whole[:-1], "cut off"),
            (gzip.compress(whole)[:-4], "cut off"),
        ]:
            with self.subTest(says):
                self.assertIn(says, refusal(content))

    def test_limits(self):
        content = pprof("inuse_space/bytes", 9 * [("a;b;c;" + 50 * "d", [64], {})])
        self.assertEqual(summary(content)["total"], 576)
        for limit in ["depth=3", "count=8", "frames=35", "line=49"]:
            with self.subTest(limit):
                self.assertIn(limit.split("=")[0] + "=N", refusal(content, "--limit", limit))

    def test_our_own_output_gives_the_same_figures(self):
        def figures(path):
            result = data(path)
            blame = data("blame", path, "--keep-allocators")["functions"]
            sites = sorted((row["self"], row["total"]) for row in blame)
            metrics = {k: v for k, v in result["metrics"].items() if k != "spacetime"}
            return metrics, sites, result["unit"], result["metric"], result.get("command")

        for name in [
            "regression/new.heaptrack.zst",
            "regression/new.massif",
            "massif/pages-as-heap.massif",
            "dhat/access.json",
            "dhat/copy.json",
            "dhat/ad-hoc.json",
            "memcheck/indexer.xml",
            "jemalloc/accum.heap",
            "pprof/go.pb.gz",
        ]:
            with self.subTest(name):
                run("convert", TESTDATA / name, "-o", self.folder / "out.pb.gz")
                self.assertEqual(figures(self.folder / "out.pb.gz"), figures(TESTDATA / name))
