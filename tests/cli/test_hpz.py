"""The native format: the same views as from the source, and old files for ever."""

import json
from collections import Counter

from support import TESTDATA, Case, data, error, profiles, run, text
from test_convert import SOURCES, totals

KEPT = TESTDATA / "hpz"
VIEWS = {
    "summary": [], "blame": [], "tree": ["--top-down"], "bins": [], "sites": [], "leaks": [],
    "graph": [], "timeline": [],
    "tree of addresses": ["--by", "address", "--keep-allocators", "--threshold", "0"],
    "blame of spacetime": ["--metric", "spacetime"], "blame of types": ["--by", "type"],
}
ALWAYS = ["summary", "blame", "tree", "tree of addresses"]
TIMED = ["timeline", "blame of spacetime"]
# The further views that each kind of source must give. It must decline the others.
ANSWERED = {
    "Massif": ["graph", *TIMED],
    "Massif xtree": ["bins", "sites", "leaks", "graph"],
    "DHAT heap": ["bins", "sites", "leaks", "graph"],
    "DHAT copy, ad hoc": ["bins", "sites", "graph"],
    "heaptrack": ["bins", "sites", "leaks", "graph", *TIMED],
    "mpatrol trace": ["bins", "sites", "leaks", "graph", *TIMED],
    "mpatrol": ["bins", "sites", "leaks", "graph"],
    "Memcheck": ["bins", "sites", "leaks", "graph", "blame of types"],
    "TraceMalloc": ["bins", "sites", "leaks", "graph", "blame of types"],
    "folded": ["graph"],
}


def shown(view, content, status=0):
    """From standard input, so that no file's name is in the result."""
    command = [view.split()[0], *VIEWS[view], "-", "--format", "json"]
    return run(*command, input=content, status=status).stdout


def figures_of(path, views):
    """A few figures of each part of a stored profile, none of which depends on how we name or
    fold frames. expected.json has what the release that wrote the file gave for them."""
    figures = {"metrics": totals(path), "unit": data("summary", path)["unit"]}
    lines = text("convert", path, "--to", "folded", "--keep-allocators").splitlines()
    stacks = [(int(line.rsplit(" ", 1)[1]), line.count(";") + 1) for line in lines]
    figures["stacks"] = len(stacks)
    figures["largest-stacks-and-depths"] = [list(pair) for pair in sorted(stacks)[::-1][:3]]
    if "timeline" in views:
        rows = data("timeline", path)["snapshots"]
        figures["snapshots"] = len(rows)
        figures["sums-of-snapshots"] = {
            key: round(sum(row[key] for row in rows), 3)
            for key in ("time", "heap-bytes", "detailed")}
    if "bins" in views:
        rows = data("bins", path)["bins"]
        figures["bins"] = [len(rows), rows[0], rows[-1]]
    if "blame of types" in views:
        types = Counter()
        for row in data("blame", path, "--by", "type", "--keep-allocators")["functions"]:
            types[row["name"]] += row["self"]
        figures["largest-type"] = list(types.most_common(1)[0])
    return figures


def figures_of_version_2(path, views):
    """Figures from the sections that version 2 added, and from what it says about the run."""
    summary = data("summary", path)
    figures = {key: summary[key] for key in ("format", "pid", "sequence", "sampling-period")
               if key in summary}
    figures["warnings"] = [warning["code"] for warning in summary["warnings"]]
    figures["labels-of-file"] = data("trend", path, path)["builds"][0].get("labels", {})
    if "labels" in views:
        rows = data("blame", path, "--by", "label")["functions"]
        figures["labels"] = {row["name"]: row["self"] for row in rows}
    if "mappings" in views:
        rows = data("blame", path, "--by", "function", "--keep-allocators")["functions"]
        figures["largest-in-mapping"] = max([row["self"], row["name"]] for row in rows)
    if "rss" in views:
        rows = data("timeline", path)["snapshots"]
        figures["sum-of-rss"] = sum(row.get("rss-bytes", 0) for row in rows)
    if "allocations" in views:
        rows = data("timeline", path, "--metric", "total-bytes")["intervals"]
        figures["allocated-by-interval"] = [row["total-bytes"] for row in rows[:4]]
    return figures


class Hpz(Case):
    def assert_same_views(self, path, views, declined=()):
        content = path.read_bytes()
        stored = run("convert", "-", "--to", "hpz", input=content).stdout
        for view in views:
            with self.subTest(path=path, view=view):
                self.assertEqual(json.loads(shown(view, stored)), json.loads(shown(view, content)))
        for view in declined:
            with self.subTest(path=path, view=view):
                self.assertEqual(shown(view, stored, status=2), shown(view, content, status=2))
        self.assertEqual(run("convert", "-", "--to", "hpz", input=stored).stdout, stored)

    def test_every_view_is_the_same(self):
        for kind, answered in ANSWERED.items():
            views = ALWAYS + answered
            self.assert_same_views(TESTDATA / SOURCES[kind], views, VIEWS.keys() - set(views))

    def test_every_profile_is_the_same(self):
        for path in profiles():
            self.assert_same_views(path, ["summary", "blame", "tree of addresses"])

    def test_a_damaged_file_is_refused(self):
        content = (KEPT / "massif-v1.hpz").read_bytes()
        for changed, reason in [
            (content[:-1], "cut off"),
            (content[:-1] + bytes([content[-1] ^ 1]), "damaged"),
            (content.replace(b"\r\n", b"\n", 1), "copied as text"),
            (content + content, "damaged"),
            (content[:8] + b"\3" + content[9:], "version 3"),
        ]:
            self.assertIn(reason, error("summary", self.write("bad.hpz", changed), status=3))


class Version1(Case):
    """These files stand for the baselines that users keep. Never write them anew."""

    EXPECTED = json.loads((KEPT / "expected.json").read_text())

    def test_each_has_the_figures_that_its_release_gave(self):
        self.assertEqual(set(self.EXPECTED), {path.name for path in KEPT.glob("*.hpz")})
        for name, expected in self.EXPECTED.items():
            with self.subTest(name=name):
                self.assertEqual(figures_of(KEPT / name, expected["views"]), expected["figures"])

    def test_each_gives_its_views_also_once_rewritten(self):
        for name, expected in self.EXPECTED.items():
            kept = (KEPT / name).read_bytes()
            rewritten = run("convert", "-", "--to", "hpz", input=kept).stdout
            self.assertEqual((kept[8], rewritten[8]), (1, 2))
            for view in ALWAYS + expected["views"]:
                with self.subTest(name=name, view=view):
                    self.assertEqual(json.loads(shown(view, kept)),
                                     json.loads(shown(view, rewritten)))

    def test_each_has_the_frames_of_its_source(self):
        for name, expected in self.EXPECTED.items():
            if "source" in expected:
                with self.subTest(name=name):
                    files = KEPT / name, TESTDATA / expected["source"]
                    kept, source = (json.loads(shown("tree of addresses", file.read_bytes()))
                                    for file in files)
                    self.assertEqual((kept["nodes"], kept["frames"]),
                                     (source["nodes"], source["frames"]))

    def test_roots_warnings_and_suppressions(self):
        path = KEPT / "merged-v1.hpz"
        blame = data("blame", path, "--metric", "total-bytes")
        roots = {row["name"]: row["value"] for row in blame["functions"][0]["descendants"]}
        self.assertEqual(roots, {"a.heaptrack": 48, "b.folded": 5})
        self.assertEqual([warning["code"] for warning in blame["warnings"]],
                         ["cut-off", "assumed-metric"])
        self.assertIn(b"embedded suppressions", run("convert", path, "--to", "folded").stderr)

    def test_a_clock_that_steps_back(self):
        snapshots = data("timeline", KEPT / "setback-v1.hpz")["snapshots"]
        self.assertEqual([snapshot["time"] for snapshot in snapshots], [100, 85, 120])


class Release11(Case):
    """Release 1.1 wrote version 2, but had no section for the coverage."""

    EXPECTED = json.loads((KEPT / "expected-1.1.json").read_text())

    def test_each_has_the_figures_that_the_release_gave_also_once_rewritten(self):
        self.assertEqual(set(self.EXPECTED),
                         {str(path.relative_to(KEPT)) for path in KEPT.glob("*-1.1/*.hpz")})
        rewritten = self.folder / "rewritten.hpz"
        for name, expected in self.EXPECTED.items():
            run("convert", KEPT / name, "-o", rewritten)
            for path in [KEPT / name, rewritten]:
                with self.subTest(name=name, path=path.name):
                    views = expected["views"]
                    self.assertEqual(figures_of(path, views) | figures_of_version_2(path, views),
                                     expected["figures"])
