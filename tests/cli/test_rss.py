"""The parts of the resident set: what run surveys, and what the commands make of it."""

import os
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from support import TESTDATA, Case, data, error, run, text

KIB, MIB = 1 << 10, 1 << 20
STORED = TESTDATA / "surveys" / "pinned.hpz"
HUGE_PAGES = Path("/sys/kernel/mm/transparent_hugepage/enabled")
HAS_HUGE_PAGES = HUGE_PAGES.exists() and "[never]" not in HUGE_PAGES.read_text()


def parts(found):
    return {part["kind"]: part["value"] for part in found["parts"]}


def advice(found):
    return {finding["code"]: finding["message"] for finding in found["findings"]}


def result(*arguments):
    return data("check", *arguments, status=None)["budgets"][0]


class Recorded(Case):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        # Huge pages are turned off for the program, unless a test wants them.
        (cls.built / "small.c").write_text(
            "#include <sys/prctl.h>\n#include <stdlib.h>\n__attribute__((constructor)) void f(void)"
            '{ prctl(PR_SET_THP_DISABLE, !getenv("GLIBC_TUNABLES"), 0, 0, 0); }\n')
        subprocess.run(["gcc", "-O1", "-g", "-w", "-pthread", TESTDATA / "programs" / cls.SOURCE,
                        cls.built / "small.c", "-o", cls.built / "app"], check=True)

    @classmethod
    def record(cls, *arguments, options=(), status=0, **variables):
        """Returns the file, and the first line of the program's output."""
        path = Path(tempfile.mkdtemp(dir=cls.built)) / "run.hpz"
        done = run("run", "-o", path, *options, "--", cls.built / "app", *arguments, status=status,
                   env={**os.environ, **variables})
        return path, done.stdout.decode().split("\n")[0]

    def assert_near(self, value, expected, share=0.02):
        self.assertAlmostEqual(value, expected, delta=expected * share)


class FiveCases(Recorded):
    SOURCE = "resident.c"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        kinds = ["pinned", "retained", "mapped", "untouched", "stacks"]
        with ThreadPoolExecutor(len(kinds)) as pool:
            cls.runs = dict(zip(kinds, pool.map(lambda kind: cls.record(kind), kinds)))

    def test_the_summary_leads_with_a_large_gap_in_huge_pages(self):
        tunables = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432"
        path, _ = self.record("pinned", GLIBC_TUNABLES=tunables)
        if data("rss", path)["parts"][0]["kind"] != "other":
            self.skipTest("the kernel had no huge page to give")
        self.assertIn("PR_SET_THP_DISABLE", data("summary", path)["findings"][0]["message"])

    def explained(self, kind, largest):
        path, printed = self.runs[kind]
        found = data("rss", path)
        self.assertEqual(found["parts"][0]["kind"], largest)
        self.assertEqual(sum(parts(found).values()), found["total"])
        self.assert_near(found["total"] + found["recorder-bytes"], int(printed.split()[0]) * KIB,
                         0.08)
        self.assertLess(parts(found)["other"], MIB)
        return found

    def test_pinned(self):
        found = self.explained("pinned", "pinned")
        first = found["sites"][0]
        self.assertEqual((first["name"], first["part"], first["between"], first["blocks"]),
                         ("remember_key", "pinned", "load_row", 66667))
        self.assert_near(first["value"], 200000 * 1008)
        self.assertEqual(found["holes"][0]["name"], "load_row")
        own = {s["part"]: s["value"] for s in found["sites"] if s["name"] == "remember_key"}
        self.assertEqual((own["live"], own["overhead"] // KIB), (66667 * 32, 66667 * 16 // KIB))
        self.assertRegex(advice(found)["pinned-pages"],
                         r"^remember_key keeps 19\d\.\d MiB resident with 2\.03 MiB: its blocks "
                         r"lie between load_row's freed ones")

    def test_retained(self):
        found = self.explained("retained", "free")
        self.assertLess(parts(found)["pinned"], 64 * KIB)
        self.assertRegex(advice(found)["free-pages"], r"^malloc_trim\(0\) would return 192\.\d MiB")

    def test_the_map_shows_free_pages_as_free(self):
        page = text("rss", self.runs["retained"][0], "--format", "html")
        self.assertIn("<title>Mostly pages with no live block</title>", page)
        self.assertNotIn("<title>Under 10% full</title>", page)

    def test_mapped(self):
        first = self.explained("mapped", "mapped")["sites"][0]
        self.assertEqual((first["name"], first["part"], first["value"]),
                         ("map_cache", "mapped", 150 * MIB))

    def test_untouched(self):
        found = self.explained("untouched", "live")
        self.assertEqual(found["untouched"][0]["name"], "reserve_table")
        self.assert_near(found["untouched-bytes"], 792 * MIB, 0.001)
        self.assertIn("never touched", advice(found)["untouched-blocks"])

    def test_stacks(self):
        first = self.explained("stacks", "stacks")["holders"][0]
        self.assertEqual((first["part"], first["threads"]), ("stacks", 30))
        self.assert_near(first["value"], 120 * MIB)

    def test_the_summary_leads_with_a_large_gap(self):
        for kind, words in [("pinned", "remember_key keeps"), ("retained", "malloc_trim"),
                            ("mapped", "map_cache"), ("stacks", "31 threads")]:
            found = data(self.runs[kind][0])["findings"]
            self.assertEqual(found[0]["code"], "rss-gap", kind)
            self.assertIn(words, found[0]["message"])
            self.assertIn("hpanalyze rss ", found[0]["command"])
            self.assertNotIn("outside-heap", [finding["code"] for finding in found])
        self.assertNotIn("rss-gap", advice(data(self.runs["untouched"][0])))

    def test_a_budget_on_mapped_pages_is_bounded_by_the_mappings(self):
        for limit, expected in [("149MiB", "exceeded"), ("150MiB", "kept")]:
            verdict = result(self.runs["mapped"][0], "--max", f"peak-rss-mapped-bytes={limit}")
            self.assertEqual(verdict["result"], expected)

    def test_diff_lists_the_parts_that_changed(self):
        found = data("diff", self.runs["retained"][0], self.runs["pinned"][0])
        names = {figure["metric"] for figure in found["figures"]}
        self.assertLessEqual({"peak-rss-pinned-bytes", "peak-rss-free-bytes"}, names)
        self.assertNotIn("peak-rss-stacks-bytes", names)


class Patterns(Recorded):
    SOURCE = "fragments.c"

    def at_exit(self, path, *options):
        found = data("rss", path, "--at", "100%", *options)
        self.assertTrue(found["at-exit"])
        return found

    def test_random_patterns_predict_the_rss_after_a_trim(self):
        for kind, seed in [("random", n) for n in range(6)] + [("threads", 0)]:
            with self.subTest(kind=kind, seed=seed):
                path, printed = self.record(kind, seed)
                found = self.at_exit(path, "--where", f"process={self.first_process(path)}")
                # The program prints its anonymous pages, so the files are left out.
                predicted = found["total"] - parts(found)["free"] - parts(found)["files"]
                self.assert_near(predicted, int(printed) * KIB, 0.05)

    def first_process(self, path):
        return data("summary", path, "--by", "label:process")["sites"][0]["name"].split()[-1]

    def test_densely_packed_blocks_pin_nothing(self):
        found = parts(self.at_exit(self.record("dense")[0]))
        self.assertLess(found["pinned"], 16 * KIB)
        self.assertEqual(found["live"], 200000 * 224)
        self.assert_near(found["overhead"], 200000 * 16)

    def test_other_allocators(self):
        for name, library in [("jemalloc", "libjemalloc.so.2"),
                              ("tcmalloc", "libtcmalloc_minimal.so.4")]:
            with self.subTest(name):
                dense = self.at_exit(self.record("dense", LD_PRELOAD=library)[0])
                self.assertEqual(dense["allocator"], name)
                self.assertLess(parts(dense)["pinned"], parts(dense)["live"] / 50)
                first = self.at_exit(self.record("mixed", 8, LD_PRELOAD=library)[0])["sites"][0]
                self.assertEqual((first["name"], first["part"], first["between"]),
                                 ("make_key", "pinned", "make_row"))
                self.assert_near(first["value"], 17500 * 512, 0.05)
                freed = self.at_exit(self.record("mixed", 0, LD_PRELOAD=library)[0])
                self.assert_near(parts(freed)["free"], 20000 * 512, 0.15)
                self.assertNotIn("malloc_trim", advice(freed)["free-pages"])

    @unittest.skipUnless(HAS_HUGE_PAGES, "the kernel gives no huge pages")
    def test_unused_bytes_in_huge_pages_are_other(self):
        path, _ = self.record("mixed", 8,
                              GLIBC_TUNABLES="glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432")
        found = self.at_exit(path)
        if found["parts"][0]["kind"] == "pinned" and found["total"] < 13 * MIB:
            self.skipTest("the kernel had no huge page to give")
        self.assertEqual(found["parts"][0]["kind"], "other")
        self.assertIn("huge pages", found["holders"][0]["name"])
        self.assertEqual(result(path, "--max", "end-rss-pinned-bytes=4MiB")["result"], "undecided")

    def test_pages_that_were_only_read_are_not_resident(self):
        found = self.at_exit(self.record("read")[0])
        self.assertLess(parts(found)["live"], MIB)

    def test_a_sampled_heap_is_other(self):
        found = self.at_exit(self.record("dense", options=["--sample", "64KiB"])[0])
        self.assertEqual([parts(found)[part] for part in ["live", "pinned", "free"]], [0, 0, 0])
        self.assertIn("sampled", found["holders"][0]["name"])

    def test_inherited_blocks_are_not_called_free(self):
        path, _ = self.record("forked")
        child = data("rss", path)
        self.assertEqual((child["parts"][0]["kind"], parts(child)["free"]), ("other", 0))
        self.assertIn("inherited", child["holders"][0]["name"])
        self.assertIn("widest gap of the 2", " ".join(text("rss", path).split()))
        self.assertNotIn("rss-gap", advice(data(path)))
        self.assertEqual(result(path, "--max", "end-rss-stacks-bytes=1GiB")["result"], "undecided")

    def test_freeing_everything_at_the_end_is_no_finding(self):
        path, _ = self.record("tidy")
        self.assertEqual(data("rss", path)["parts"][0]["kind"], "free")
        self.assertNotIn("rss-gap", advice(data(path)))
        self.assertEqual(data("rss", path, "--at", "peak")["parts"][0]["kind"], "live")

    def test_a_crash_leaves_the_earlier_surveys(self):
        path, _ = self.record("abort", status=4)
        self.assertFalse(data("rss", path, "--at", "100%")["at-exit"])
        self.assertIn("at the program's exit",
                      error(path, "--metric", "end-rss-free-bytes", status=2))

    def test_diff_and_trend_name_the_site_that_pins(self):
        old, new = self.record("mixed", 0)[0], self.record("mixed", 8)[0]
        metric = ["--metric", "end-rss-pinned-bytes"]
        self.assertEqual(data("diff", old, new, *metric)["site"], "make_key")
        verdict = result(new, "--baseline", old, "--max-growth", "end-rss-pinned-bytes=1MiB")
        self.assertEqual((verdict["result"], verdict["site"]), ("exceeded", "make_key"))
        for build in range(8):
            self.write(f"{build}.hpz", (old if build < 5 else new).read_bytes())
        [change] = data("trend", *sorted(self.folder.iterdir()), *metric)["changes"]
        self.assertEqual((change["build"], change["site"]), (6, "make_key"))


class Stored(Case):
    def test_budgets_pass_only_on_evidence(self):
        for budget, expected in [
            ("end-rss-pinned-bytes=200MiB", "kept"), ("end-rss-pinned-bytes=100MiB", "exceeded"),
            ("end-rss-pinned-bytes:remember_key=100MiB", "exceeded"),
            ("end-rss-pinned-bytes:open_journal=1MiB", "kept"), ("end-rss-free-bytes=1MiB", "kept"),
            ("peak-rss-pinned-bytes=100MiB", "exceeded"), ("peak-rss-free-bytes=100MiB",
                                                           "undecided"),
            ("peak-rss-free-bytes=210MiB", "kept"), ("peak-rss-mapped-bytes=1", "kept"),
        ]:
            self.assertEqual(result(STORED, "--max", budget)["result"], expected, budget)
        self.assertIn("between two surveys",
                      result(STORED, "--max", "peak-rss-free-bytes=100MiB")["message"])
        early = result(STORED, "--between", "0..80%", "--max", "end-rss-free-bytes=1GiB")
        self.assertEqual(early["result"], "undecided")
        self.assertIn(b"no stack",
                      run("check", STORED, "--max", "end-rss-free-bytes:main=1", status=2).stderr)

    def test_an_exceeded_budget_names_the_site_in_every_format(self):
        for form in ["text", "markdown", "html", "junit"]:
            printed = text("check", STORED, "--max", "end-rss-pinned-bytes=1MiB", "--format", form,
                           status=1)
            self.assertIn("remember_key", printed, form)

    def test_a_filter_keeps_the_parts_that_have_stacks(self):
        found = data("rss", STORED, "--focus", "remember_key")
        self.assertEqual(set(parts(found)), {"live", "overhead", "pinned", "mapped"})
        self.assertEqual({site["name"] for site in found["sites"]}, {"remember_key"})
        run("convert", STORED, "--focus", "remember_key", "-o", self.folder / "part.hpz")
        self.assertEqual(data("rss", self.folder / "part.hpz")["parts"], found["parts"])

    def test_hpz_keeps_the_surveys_and_the_rest_say_that_they_do_not(self):
        run("convert", STORED, "-o", self.folder / "copy.hpz")
        self.assertEqual(data("rss", self.folder / "copy.hpz"), data("rss", STORED))
        self.assertIn(b"surveys", run("convert", STORED, "--to", "massif").stderr)
        self.assertIn(b"surveys",
                      run("merge", STORED, STORED, "-o", self.folder / "sum.hpz").stderr)
        self.assertIn("do not add up", error("rss", self.folder / "sum.hpz", status=2))

    def test_a_span_keeps_its_own_surveys(self):
        times = [survey["time"] for survey in data("rss", STORED)["surveys"]]
        kept = [survey["time"] for survey in data("rss", STORED, "--between", "0..peak")["surveys"]]
        self.assertEqual(kept, times[:len(kept)])
        self.assertLess(len(kept), len(times))

    def test_the_pictures(self):
        self.assertRegex(text("rss", STORED), r"▒{20}(.|\n)*█ live  ▓ overhead  ▒ pinned")
        labels = set(ElementTree.fromstring(text("rss", STORED, "--format", "svg")).itertext())
        self.assertLessEqual({"live", "pinned", "files"}, labels)
        run("report", STORED, "-o", self.folder / "report.html")
        for page in [(self.folder / "report.html").read_text(),
                     text("rss", STORED, "--format", "html")]:
            self.assertIn('id="rss"', page)
            self.assertIn("<title>Under 10% full</title>", page)


class OtherFormats(Case):
    def test_a_trace_gives_the_pages_that_its_blocks_touch(self):
        rows = [0x100010 + 4096 * n for n in range(100)]
        lines = [line for at in rows for line in
                 [f"@ app:(load+1)[0x10] + {at:#x} 0xfc0",
                  f"@ app:(key+1)[0x20] + {at + 0xfd0:#x} 0x18"]]
        lines += [f"@ app:(load+1)[0x10] - {at:#x}" for at in rows]
        found = data("rss", self.write("trace", "\n".join(["= Start", *lines, ""])))
        self.assertEqual((found["lower-bound"], found["total"]), (True, 100 * 4096))
        self.assertEqual(parts(found), {"live": 2400, "overhead": 800, "pinned": 100 * 4064})
        self.assertEqual((found["sites"][0]["name"], found["sites"][0]["between"]), ("key", "load"))
        self.assertNotIn("rss-bytes", found)

    def test_a_dump(self):
        dump = self.write("dump", "0x00010008 16 few+1; main+2\n0x00020ff8 16 few+1; main+2\n"
                                  "0x00030000 8192 many+1; main+2\n")
        found = data("rss", dump, "--from", "tracemalloc")
        self.assertEqual((found["total"], found["sites"][0]["name"]), (5 * 4096, "few"))
        self.assertIn("lower bound", text("rss", dump, "--from", "tracemalloc"))
        self.assertIn("one moment",
                      error("rss", dump, "--from", "tracemalloc", "--at", "peak", status=2))

    def test_only_formats_with_addresses_answer(self):
        for folder, answers in [("mtrace", True), ("mpatrol-trace", True), ("tracemalloc", True),
                                ("massif", False), ("dhat", False), ("memray", False)]:
            path = next(path for path in sorted((TESTDATA / folder).iterdir())
                        if path.suffix not in (".md", ".c", ".py",
                                               ".cpp") and path.name != "expected.json")
            if answers:
                self.assertGreater(data("rss", path)["total"], 0, folder)
            else:
                self.assertIn("hpanalyze run", error("rss", path, status=2), folder)
