""".hpanalyze.conf is found, said, and kept from doing harm."""

import os

from support import TESTDATA, Case, error, run, text

OLD, NEW = TESTDATA / "regression/old.massif", TESTDATA / "regression/new.massif"


class FoundConfig(Case):
    def setUp(self):
        super().setUp()
        self.deep = self.folder / "repository/src/deep"
        self.deep.mkdir(parents=True)
        (self.folder / "repository/.git").mkdir()

    def test_it_is_found_upward_and_said(self):
        self.write("repository/.hpanalyze.conf", "baseline = base.hpz\nmax-growth peak-bytes=5%")
        run("convert", OLD, "-o", self.folder / "repository/base.hpz")
        result = run("check", NEW, cwd=self.deep, status=1)
        self.assertIn(b"using ../../.hpanalyze.conf", result.stderr)
        self.assertIn("no budget", error("check", NEW, "--no-config", cwd=self.deep, status=2))
        self.assertNotIn("base.hpz", text("report", NEW, cwd=self.deep))

    def test_the_nearest_wins_and_a_named_one_replaces_it(self):
        self.write("repository/.hpanalyze.conf", "ignore = Cache::\n")
        self.write("repository/src/.hpanalyze.conf", "ignore = Index::add\n")
        screen = text(NEW, cwd=self.deep)
        self.assertIn("Cache::insert  ", screen)
        self.assertNotIn("Index::add  ", screen)
        named = self.write("named.conf", "# nothing\n")
        self.assertIn("Index::add  ", text(NEW, "--config", named, cwd=self.deep))

    def test_the_search_ends_at_the_repositorys_root(self):
        self.write(".hpanalyze.conf", "ignore = Cache::\n")
        result = run(NEW, cwd=self.deep)
        self.assertIn(b"Cache::insert", result.stdout)
        self.assertEqual(result.stderr, b"")

    def test_it_sets_nothing_that_writes_runs_or_embeds_a_file(self):
        for line in ("output = x", "notes = /etc/passwd", "source-root = /", "quiet"):
            with self.subTest(line):
                self.write("repository/.hpanalyze.conf", f"focus = main\n{line}\n")
                message = error("report", NEW, cwd=self.deep, status=2)
                self.assertIn(f".hpanalyze.conf:2: {line.split()[0]} ", message)

    def test_a_pipe_of_that_name_is_passed_over(self):
        os.mkfifo(self.deep / ".hpanalyze.conf")
        self.assertIn("Cache::insert", text(NEW, cwd=self.deep))
