"""What the readers make of files that people typed, and of runs that went wrong."""

import gzip
import lzma
import struct
import subprocess
import zlib

from support import TESTDATA, Case, data, error, run


def codes(summary):
    return [warning["code"] for warning in summary["warnings"]]


class Folded(Case):
    def read(self, content, *command):
        return data(*command, "-", "--input-metric", "end-bytes", input=content.encode())

    def test_values(self):
        for content, total, warnings in [
            ("main;load 4096\nmain;save 1024\n", 5120, []),
            ("main;load 4096\nmain;save 1024", 5120, ["may-be-cut"]),
            ("main;load 4096\nmain;sa", 4096, ["cut-off"]),
            ("main;load 4096.00\n", 4096, []),
            ("main;load 1.5\nmain;save 10.25\n", 12, ["rounded"]),
            ("main;load 4096\n 512\n", 4608, []),
            ("main;worker 1 10\nmain;load 20\n", 30, []),
        ]:
            with self.subTest(content):
                summary = self.read(content)
                self.assertEqual(summary["metrics"], {"end-bytes": total})
                self.assertEqual(codes(summary), warnings)

    def test_a_semicolon_in_brackets_is_part_of_a_name(self):
        for stack, names in [
            ("main;read<[[u8; 4]; 32]>;get", ["main", "read<[[u8; 4]; 32]>", "get"]),
            ("[unknown];f;[libc.so]", ["[unknown]", "f", "[libc.so]"]),
            ("main;odd];f", ["main", "odd]", "f"]),
            ("main;[odd;f", ["main", "[odd", "f"]),
        ]:
            with self.subTest(stack):
                functions = self.read(stack + " 1\n", "blame")["functions"]
                self.assertCountEqual([row["name"] for row in functions], ["(root)", *names])

    def test_two_columns_and_bare_numbers_are_refused(self):
        self.assertIn("two values", error("-", input=b"a;b 1 2\na;c 3 4\n", status=3))
        self.assertIn("not a heap profile", error("-", input=b"1\n2\n", status=3))


class TraceMalloc(Case):
    def test_the_last_line(self):
        paragraph = "0x10 <T> (16)\nf[a +0x1]\n\n0x20 <T> (32)\ng[a +0x3]"
        for content, total, warnings in [
            ("0x10 16 f+1\n0x20 32 g+2", 48, ["may-be-cut"]),
            ("0x10 16 f+1\n0x2", 16, ["cut-off"]),
            (paragraph + "\n\n", 48, []),
            (paragraph + "\n", 48, ["may-be-cut"]),
            (paragraph, 48, ["may-be-cut"]),
            (paragraph[:-2], 48, ["cut-off"]),
        ]:
            with self.subTest(content):
                summary = data("-", input=content.encode())
                self.assertEqual(summary["metrics"]["end-bytes"], total)
                self.assertEqual(codes(summary), warnings)


class Massif(Case):
    def test_only_a_profile_without_any_bytes_is_suspected_of_being_a_wrapper(self):
        undetailed = ("cmd: a\ntime_unit: i\nsnapshot=0\ntime=0\nmem_heap_B=1000000\n"
                      "mem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=empty\n")
        budget = ["--max", "peak-bytes=1GiB"]
        self.assertNotIn(b"wrapper", run("check", self.write("a", undetailed), *budget).stderr)
        empty = TESTDATA / "massif/no-allocations.massif"
        self.assertIn(b"wrapper", run("check", empty, *budget, status=2).stderr)


class Compressed(Case):
    LINE = b"main;load 1\n"

    def zstd(self, *options):
        return subprocess.run(["zstd", *options], input=self.LINE, capture_output=True).stdout

    def xz(self, dictionary):
        """A stream whose header asks for a dictionary: 36 is 1 GiB, and 37 half as much again."""
        packed = bytearray(lzma.compress(self.LINE, preset=0))
        packed[16] = dictionary
        packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
        return bytes(packed)

    def test_sound_files_are_read(self):
        xz = lzma.compress(self.LINE, preset=0)
        for case, content, total in [
            ("xz padding", (xz + bytes(4)) * 2, 2),
            ("gzip padding", gzip.compress(self.LINE) + bytes(512), 1),
            ("skippable frame", struct.pack("<II", 0x184D2A5E, 2) + b"ab" + self.zstd(), 1),
            ("largest dictionary", self.xz(36), 1),
            ("largest window", self.zstd("--long=27"), 1),
        ]:
            with self.subTest(case):
                summary = data("-", "--input-metric", "end-bytes", input=content)
                self.assertEqual((summary["metrics"], codes(summary)), ({"end-bytes": total}, []))

    def test_a_limit_is_named(self):
        self.assertIn("limit of 1 GiB for xz's", error("-", input=self.xz(37), status=3))
        self.assertIn("limit of 128 MiB for zstd's",
                      error("-", input=self.zstd("--long=28"), status=3))


class Limits(Case):
    def test_each_reader_of_dumps_and_logs_stops_at_each(self):
        for name in ["jemalloc/accum.heap", "gperftools/sampled.heap", "gperftools/go.txt",
                     "lsan/gcc-twice.log", "memcheck-text/fork.log", "mtrace/leaks.mtrace",
                     "heaptrack/leaks.raw"]:
            for limit in ["line", "count", "frames"] + ["depth"] * ("mtrace" not in name):
                with self.subTest(name, limit=limit):
                    message = error(TESTDATA / name, "--limit", f"{limit}=1", status=3)
                    self.assertIn(f"--limit {limit}=N", message)
