"""Each writer, judged by the program that normally reads its format."""

import json
import os
import re
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import ROOT, TESTDATA, Case, data, profiles, run
from test_convert import SOURCES, lost_metrics, totals

JUDGES = ROOT / "tests" / "judges"
ODD_SAMPLES = [
    "massif/odd-command.massif", "massif/heaptrack.massif", "massif/pages-as-heap.massif",
    "massif/no-peak.massif", "massif/no-allocations.massif", "massif/cxx.massif",
    "dhat/odd-command.json", "dhat/repeated-stack.json", "dhat/no-allocations.json",
    "dhat/case-frame-shapes.json", "dhat/ad-hoc.json", "mpatrol/names.out",
    "languages/rust.heaptrack.zst",
]
ODD_NAMES = b"main;(7) seven;a\rb;#x;\xff\xfe;\"q\" \\;fn=f 5\n"


def has_dhat_viewer():
    return shutil.which("node") and not subprocess.run(
        ["node", JUDGES / "dhat_viewer.js", "--list"], capture_output=True).returncode


def ask(*command):
    """What a judge prints. It may not complain."""
    result = subprocess.run(list(map(str, command)), capture_output=True, timeout=300)
    # Perl warns when ms_print walks a tree of more than 100 levels.
    if result.returncode or re.sub(rb"Deep recursion .*\n", b"", result.stderr):
        raise AssertionError(f"{command} exited {result.returncode}: {result.stderr!r}")
    return result.stdout.decode(errors="replace")


def number(digits):
    return int(digits.replace(",", ""))


class Judges(Case):
    def samples(self):
        """One profile of each kind and the odd ones; with HPA_JUDGE_ALL set, every profile."""
        chosen = [TESTDATA / name for name in [*SOURCES.values(), *ODD_SAMPLES]]
        return (profiles() if os.environ.get("HPA_JUDGE_ALL") else chosen) + [
            self.write("odd.folded", ODD_NAMES)]

    def verdicts(self, target, judge):
        """For each sample that converts: its path, the totals that the file is said to keep, and
        the judge's answer."""
        def judge_one(index, path):
            output = self.folder / f"{index}.{target}"
            result = run("convert", path, "--to", target, "-o", output, status=None)
            if result.returncode == 2 and target == "massif":
                return None
            self.assertEqual(result.returncode, 0)
            lost = lost_metrics(result.stderr.decode(errors="replace"))
            return path, {k: v for k, v in totals(path).items() if k not in lost}, judge(output)

        samples = self.samples()
        with ThreadPoolExecutor(2) as pool:
            judged = list(filter(None, pool.map(judge_one, range(len(samples)), samples)))
        self.assertGreater(len(judged), len(samples) // 2)
        return judged

    @unittest.skipUnless(shutil.which("ms_print"), "needs ms_print")
    def test_ms_print(self):
        for path, kept, page in self.verdicts("massif", lambda file: ask("ms_print", file)):
            rows = re.findall(r"^ *\d+ +[\d,]+ +[\d,]+ +([\d,]+) +[\d,]+ +[\d,]+$", page, re.M)
            heaps = [number(heap) for heap in rows]
            with self.subTest(path=path):
                if "peak-bytes" in kept:
                    self.assertEqual(max(heaps), kept["peak-bytes"])
                    last = kept.get("last-bytes", kept.get("end-bytes", heaps[-1]))
                    self.assertEqual(heaps[-1], last)
                else:
                    self.assertCountEqual(heaps, kept.values())

    @unittest.skipUnless(has_dhat_viewer(), "needs node and Valgrind's dh_view.js")
    def test_dhat_viewer(self):
        def judge(file):
            return json.loads(ask("node", JUDGES / "dhat_viewer.js", "--totals", file))

        for path, kept, shown in self.verdicts("dhat", judge):
            with self.subTest(path=path):
                self.assertEqual({name: shown[name] for name in kept}, kept)

    @unittest.skipUnless(shutil.which("go"), "needs go")
    def test_pprof(self):
        def judge(file):
            return ask("go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", file)

        for path, _, page in self.verdicts("pprof", judge):
            with self.subTest(path=path):
                total = re.search(r"of (\d+)\w* total", page)[1]
                self.assertEqual(int(total), data("summary", path)["total"])

    @unittest.skipUnless(shutil.which("go"), "needs go")
    def test_pprof_finds_the_usual_heap_names(self):
        path, output = TESTDATA / "mpatrol" / "forest.out", self.folder / "heap.pb.gz"
        run("convert", path, "-o", output)
        for name, metric in [("alloc_space", "total-bytes"), ("alloc_objects", "total-blocks"),
                             ("inuse_space", "end-bytes"), ("inuse_objects", "end-blocks")]:
            page = ask("go", "tool", "pprof", "-top", "-unit=B", "-nodefraction=0", f"-{name}",
                       output)
            rows = re.findall(r"^ *(\d+)B? +\S+% +\S+% +(\d+)B? +\S+% +(.*)$", page, re.M)
            self.assertEqual({name: (int(own), int(total)) for own, total, name in rows},
                             self.blame(path, metric))

    def blame(self, path, metric):
        rows = data("blame", path, "--metric", metric, "--keep-allocators", "--threshold", 0)
        found = {}
        for row in rows["functions"][1:]:
            own, total = found.get(row["name"], (0, 0))
            found[row["name"]] = (own + row["self"], total + row["total"])
        return {name: figures for name, figures in found.items() if figures[1]}

    @unittest.skipUnless(shutil.which("callgrind_annotate"), "needs callgrind_annotate")
    def test_callgrind_annotate(self):
        def judge(file):
            return ask("callgrind_annotate", "--auto=no", "--show-percs=no", file)

        for path, kept, page in self.verdicts("callgrind", judge):
            events = re.search(r"^Events shown: +(.*)", page, re.M)[1].lower().split()
            figures = re.search(r"^(.*)PROGRAM TOTALS", page, re.M)[1].replace(".", "0").split()
            with self.subTest(path=path):
                self.assertEqual(dict(zip(events, map(number, figures))),
                                 {name.replace("-", ""): value for name, value in kept.items()})

    @unittest.skipUnless(shutil.which("callgrind_annotate"), "needs callgrind_annotate")
    def test_callgrind_counts_a_recursive_function_once(self):
        path, output = TESTDATA / "mpatrol" / "forest.out", self.folder / "callgrind.out"
        run("convert", path, "-o", output)
        page = ask("callgrind_annotate", "--auto=no", "--show-percs=no", "--inclusive=yes",
                   "--threshold=100", "--show=TotalBytes", output)
        rows = re.findall(r"^ *([\d,]+) +\?\?\?:(\w+)", page, re.M)
        self.assertEqual({name: number(total) for total, name in rows},
                         {name: row[1] for name, row in self.blame(path, "total-bytes").items()})

    @unittest.skipUnless(
        shutil.which("node") and (ROOT / "tests" / "node_modules" / "speedscope").exists(),
        "needs `npm ci` in tests/")
    def test_speedscope_schema(self):
        files = [file for _, _, file in self.verdicts("speedscope", Path)]
        ask("node", JUDGES / "speedscope_schema.js", *files)
        for file in files:
            document = json.loads(file.read_text())
            frames = range(len(document["shared"]["frames"]))
            for profile in document["profiles"]:
                self.assertEqual(len(profile["samples"]), len(profile["weights"]))
                self.assertEqual(sum(profile["weights"]), profile["endValue"])
                self.assertTrue(all(f in frames for stack in profile["samples"] for f in stack))
