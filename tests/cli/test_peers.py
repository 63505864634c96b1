"""The same answers as each profiler's own tool, which is run here to give them."""

import functools
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from support import ROOT, TESTDATA, Case, data, expectations, text

AS_WRITTEN = ["--keep-allocators", "--by", "address"]


def output_of(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, check=True, **options)
    return result.stdout.decode(errors="replace")


def number(digits):
    return int(digits.replace(",", ""))


def stacks_of(tree):
    """Each node with the names from the root to its last frame."""
    names = {frame["id"]: frame["name"] for frame in tree["frames"]}
    paths = {}
    for node in tree["nodes"]:
        above = paths.get(node.get("parent"), ())
        paths[node["id"]] = above + tuple(names[id] for id in node["frames"])
        yield node, above, paths[node["id"]]


class MsPrint(Case):
    def record(self, *options):
        program, profile = self.folder / "shelf", self.folder / "massif.out"
        output_of("cc", "-g", "-o", program, TESTDATA / "massif/programs/shelf.c")
        output_of("valgrind", "--tool=massif", f"--massif-out-file={profile}", *options, program)
        return profile

    @staticmethod
    def parse(printed):
        rows, trees, path = [], {}, []
        for line in printed.splitlines():
            if re.fullmatch(r"\s*\d+(\s+[\d,]+){5}", line):
                rows.append([number(field) for field in line.split()])
            elif match := re.match(r"([ |]*)->\d+\.\d+% \(([\d,]+)B\) (.*)", line):
                path[len(match[1]) // 2 :] = [match[3]]
                trees.setdefault(rows[-1][0], Counter())[tuple(path)] += number(match[2])
        return rows, trees

    def compare(self, profile):
        rows, trees = self.parse(output_of("ms_print", "--threshold=0", profile))
        self.assertEqual(
            rows,
            [
                [
                    s["snapshot"],
                    s["time"],
                    s["heap-bytes"] + s["extra-bytes"] + s["stack-bytes"],
                    s["heap-bytes"],
                    s["extra-bytes"],
                    s["stack-bytes"],
                ]
                for s in data("timeline", profile)["snapshots"]
            ],
        )
        self.assertTrue(trees)
        for snapshot, expected in trees.items():
            tree = data("tree", profile, "--snapshot", snapshot, "--threshold", 0, *AS_WRITTEN)
            found = {
                path[:length]: node["value"]
                for node, above, path in stacks_of(tree)
                for length in range(len(above) + 1, len(path) + 1)
            }
            self.assertEqual(found, dict(expected))

    def test_a_fresh_recording(self):
        self.compare(self.record())

    def test_a_fresh_recording_with_stacks_and_every_tree(self):
        self.compare(self.record("--stacks=yes", "--detailed-freq=1", "--threshold=0"))

    def test_optimised_cxx(self):
        self.compare(TESTDATA / "regression/new.massif")


class DhatViewer(Case):
    ORDERS = [
        ("total-bytes", None),
        ("total-blocks", None),
        ("total-blocks", "tiny"),
        ("total-blocks", "short-lived"),
        ("total-bytes", "zero-access"),
        ("total-blocks", "zero-access"),
        ("total-bytes", "low-access"),
        ("total-blocks", "low-access"),
        ("peak-bytes", None),
        ("end-bytes", None),
        ("read-bytes", None),
        ("read-bytes", "high-access"),
        ("write-bytes", None),
        ("write-bytes", "high-access"),
    ]
    LINES = {
        "Total": "total",
        "Max": "max",
        "At t-gmax": "peak",
        "At t-end": "end",
        "Reads": "read",
        "Writes": "write",
    }

    def parse(self, printed):
        nodes = []
        for line in printed.splitlines():
            line = line.lstrip(" │├└─▼▶")
            if match := re.match(r"PP ([\d.]+)/", line):
                nodes.append({"level": match[1].count("."), "frames": [], "metrics": {}})
            elif (match := re.match(r"#\d+: (.*)", line)) and match[1] != "[root]":
                nodes[-1]["frames"].append(match[1])
            elif match := re.match(r"\[(\d+) insignificant\]", line):
                nodes[-1]["count"] = int(match[1])
            elif match := re.match(r"\[ *\d+\]  (.*)", line):
                counts = nodes[-1].setdefault("accesses", [])
                for word in match[1].split():
                    special = {"-": 0, "∞": None, "〃": counts[-1] if counts else None}
                    counts.append(special[word] if word in special else int(word))
            elif (label := line.split(":")[0]) in self.LINES and nodes:
                figures = re.split(r", avg|(?<=\)), ", line)[0]
                for value, unit in re.findall(r"([\d,]+) (bytes|units|blocks|events)", figures):
                    kind = "bytes" if unit in ("bytes", "units") else "blocks"
                    nodes[-1]["metrics"][f"{self.LINES[label]}-{kind}"] = number(value)
        return nodes

    def compare(self, path, printed, metric, only):
        expected = self.parse(printed)
        tree = data("tree", path, "--metric", metric, *["--only", only] * bool(only), *AS_WRITTEN)
        self.assertEqual(len(tree["nodes"]), len(expected))
        levels = {None: -1}
        for (node, above, stack), wanted in zip(stacks_of(tree), expected):
            levels[node["id"]] = levels[node.get("parent")] + 1
            found = {
                "level": levels[node["id"]],
                "frames": list(stack[len(above) :]),
                "metrics": {key: node["metrics"].get(key) for key in wanted["metrics"]},
            }
            if "count" in node:
                found["count"] = node["count"]
            if node["significant"] and "accesses" in node:
                found["accesses"] = node["accesses"]
            self.assertTrue(wanted["metrics"])
            self.assertEqual(found, wanted)

    def test_all_orders_on_every_file_that_it_accepts(self):
        files = {p.read_bytes(): p for p, e in expectations() if e["format"] == "dhat"}
        larger = self.write(
            "new.json", output_of("zstd", "-dc", TESTDATA / "regression/new.dhat.json.zst")
        )
        compared = 0
        for path in [*files.values(), larger]:
            viewer = subprocess.run(
                ["node", ROOT / "tests/judges/dhat_viewer.js", "--every-order", path],
                capture_output=True,
            )
            if viewer.returncode == 1:  # The viewer rejects the file.
                continue
            for page, (metric, only) in zip(json.loads(viewer.stdout), self.ORDERS, strict=True):
                if page is not None:
                    with self.subTest(path, metric=metric, only=only):
                        self.compare(path, page, metric, only)
                    compared += 1
        self.assertGreater(compared, 150)

    def test_rates_and_averages_read_as_in_the_viewer(self):
        tree = text("tree", TESTDATA / "dhat/access.json", "--only", "short-lived")
        self.assertIn("15,360 B (11.3%, 1,417.57/Minstr) in 30 blocks (10.95%, 2.77/Minstr)", tree)
        self.assertIn("avg 57 instructions", tree)
        self.assertIn("access 0-511: 0", tree)


class HeaptrackPrint(Case):
    FILES = [
        path
        for path, expected in expectations()
        if expected["format"] == "heaptrack" and ".raw" not in path.suffixes  # it crashes on those
    ]

    @staticmethod
    @functools.cache
    def printed(path):
        """The totals, the histogram and the Massif file, from one run of heaptrack_print."""
        with tempfile.TemporaryDirectory() as folder:
            sizes, massif = Path(folder) / "sizes", Path(folder) / "massif"
            totals = output_of(
                "heaptrack_print", path, "-p0", "-a0", "-T0", "--disable-builtin-suppressions",
                "-H", sizes, "--massif-detailed-freq", 100000, "-M", massif,
            )
            return {"totals": totals, "sizes": sizes.read_text(),
                    "massif": massif.read_text(errors="replace")}

    def test_sizes(self):
        for path in self.FILES:
            with self.subTest(path):
                lines = self.printed(path)["sizes"].splitlines()
                bins = data("bins", path)["bins"]
                self.assertEqual(
                    [[row["min"], row["total-blocks"]] for row in bins],
                    [list(map(int, line.split())) for line in lines],
                )

    def test_timeline(self):
        for path in self.FILES:
            with self.subTest(path):
                massif = self.printed(path)["massif"]
                ticks = re.findall(r"^time=(.*)\nmem_heap_B=(\d+)", massif, re.MULTILINE)
                expected = [(round(float(time) * 1000), int(heap)) for time, heap in ticks]
                found = [(s["time"], s["heap-bytes"]) for s in data("timeline", path)["snapshots"]]
                # heaptrack_print samples at each tick. We add the true peak between two ticks.
                peak = max(found, key=lambda snapshot: snapshot[1])
                self.assertEqual(peak[1], data(path)["metrics"]["peak-bytes"])
                self.assertEqual([s for s in found if s != peak or s in expected], expected)

    def test_leaks_with_the_programs_own_suppressions(self):
        for path in self.FILES:
            with self.subTest(path):
                printed = self.printed(path)["totals"]
                amount, unit = re.search(r"total memory leaked: ([\d.]+)(\w)", printed).groups()
                scale = 1000 ** "BKMG".index(unit)
                self.assertAlmostEqual(
                    data("leaks", path)["end-bytes"], float(amount) * scale, delta=scale / 100
                )
