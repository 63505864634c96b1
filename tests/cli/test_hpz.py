"""The native format: the same views as from the source, and old files for ever."""

import json

from support import TESTDATA, Case, data, error, profiles, run
from test_convert import SOURCES, totals

KEPT = TESTDATA / "hpz"
VIEWS = [
    ["summary"], ["blame"], ["tree", "--by", "address", "--keep-allocators", "--threshold", "0"],
    ["tree", "--top-down"], ["bins"], ["sites"], ["leaks"], ["graph"], ["timeline"],
    ["blame", "--metric", "spacetime"], ["blame", "--by", "type"],
]


def shown(view, content):
    """From standard input, so that no file's name is in the result."""
    result = run(*view, "-", "--format", "json", input=content, status=None)
    return result.returncode, result.stdout


class Hpz(Case):
    def assert_same_views(self, path, views):
        content = path.read_bytes()
        stored = run("convert", "-", "--to", "hpz", input=content).stdout
        for view in views:
            with self.subTest(path=path, view=view):
                self.assertEqual(shown(view, stored), shown(view, content))
        self.assertEqual(run("convert", "-", "--to", "hpz", input=stored).stdout, stored)

    def test_every_view_is_the_same(self):
        for name in SOURCES.values():
            self.assert_same_views(TESTDATA / name, VIEWS)

    def test_every_profile_is_the_same(self):
        for path in profiles():
            self.assert_same_views(path, VIEWS[:3])

    def test_a_damaged_file_is_refused(self):
        content = (KEPT / "massif-v1.hpz").read_bytes()
        for changed, reason in [
            (content[:-1], "cut off"),
            (content[:-1] + bytes([content[-1] ^ 1]), "damaged"),
            (content.replace(b"\r\n", b"\n", 1), "copied as text"),
            (content + content, "damaged"),
            (content[:8] + b"\2" + content[9:], "version 2"),
        ]:
            self.assertIn(reason, error("summary", self.write("bad.hpz", changed), status=3))


class Version1(Case):
    """These files stand for the baselines that users keep. Never write them anew."""

    def test_totals(self):
        expected = json.loads((KEPT / "expected.json").read_text())
        self.assertEqual(set(expected), {path.name for path in KEPT.glob("*.hpz")})
        for name, figures in expected.items():
            self.assertEqual(totals(KEPT / name), figures["metrics"])

    def test_each_holds_what_its_source_holds(self):
        for name, figures in json.loads((KEPT / "expected.json").read_text()).items():
            if "source" not in figures:
                continue
            # How a trace's timeline is thinned may change; its sums may not.
            for view in VIEWS[1:8] if name.startswith("trace") else VIEWS:
                with self.subTest(name=name, view=view):
                    self.assertEqual(shown(view, (KEPT / name).read_bytes()),
                                     shown(view, (TESTDATA / figures["source"]).read_bytes()))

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
