""".hpanalyze.conf is found, said, and kept from doing harm."""

import os
import subprocess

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

    def test_it_never_strips_what_is_stored(self):
        self.write("repository/.hpanalyze.conf", "depth = 1\nhide = main\nignore = Cache::\n")
        for command in ["convert", NEW], ["merge", OLD, NEW]:
            found, without, named = (
                text(*command, "--to", "folded", *options, cwd=self.deep)
                for options in ([], ["--no-config"], ["--config", "../../.hpanalyze.conf"])
            )
            self.assertEqual(found, without)
            self.assertNotEqual(named, without)

    def test_run_follows_it_on_the_screen_and_stores_every_stack(self):
        self.write("repository/.hpanalyze.conf", "depth = 1\nignore = ^drop$\n")
        source = self.write("app.c", "#include <stdlib.h>\nvoid *drop(void) { return malloc(999); }"
                            "\nint main(void) { return !drop() || !malloc(5); }\n")
        subprocess.run(["cc", "-g", source, "-o", self.deep / "app"], check=True)
        self.assertNotIn("drop  ", text("run", "-o", "a.hpz", "--", "./app", cwd=self.deep))
        self.assertIn("main;drop", text("convert", self.deep / "a.hpz", "--to", "folded"))

    def test_it_may_turn_redaction_on_but_not_off(self):
        profile = self.write("p", NEW.read_text().replace("\ntime_unit", " hunter2\ntime_unit"))
        self.write("repository/.hpanalyze.conf", "redact = true\n")
        for command in ["summary", "--format", "json"], ["convert", "--to", "massif"]:
            self.assertNotIn("hunter2", text(*command, profile, cwd=self.deep))
            self.assertIn("hunter2", text(*command, profile, "--no-redact", cwd=self.deep))
        self.write("repository/.hpanalyze.conf", "redact = false\n")
        self.assertNotIn("hunter2", text("report", profile, cwd=self.deep))
        self.write("repository/.hpanalyze.conf", "no-redact = true\n")
        self.assertIn("not allowed", error("report", profile, cwd=self.deep, status=2))
