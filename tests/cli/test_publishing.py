"""What output gives away: paths in a page, --redact, and an index with a bad profile."""

import gzip
import os
import re
import shutil
import subprocess
import unittest

from markup import by_class, by_id, parse, words
from support import TESTDATA, Case, commands, data, error, run, text

MASSIF = TESTDATA / "regression" / "new.massif"
PRIVATE = (
    "desc: --massif-out-file=/home/ann/out\ncmd: /home/ann/bin/app --token=hunter2\ntime_unit: i\n"
    "snapshot=0\ntime=0\nmem_heap_B=300\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
    "n2: 300 (heap allocation functions)\n"
    " n0: 200 0x1: load (/home/ann/src/a.c:7)\n"
    " n0: 100 0x2: ??? (in /Users/ann lee/lib/b.so)\n"
)


class PublishingCase(Case):
    def place(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self.write(name, content)


class Paths(PublishingCase):
    def test_a_page_names_an_input_without_its_folders(self):
        whole = MASSIF.read_text()
        cut = self.place("private/new.out", whole[: len(whole) // 2])
        old = self.place("private/old.out", whole)
        symbols = ["--symbols", cut.parent]
        for command in [
            ["report", cut, "--baseline", old, *symbols],
            ["summary", cut, "--format", "html", *symbols],
            ["diff", old, cut, "--format", "html"],
        ]:
            with self.subTest(command[0]):
                result = run(*command)
                self.assertIn(str(cut), result.stderr.decode())
                page = result.stdout.decode()
                self.assertRegex(words(by_class(parse(page), "warning")[0]), r"^new\.out:\d+")
                self.assertNotIn(self.folder.name, page)
        self.assertRegex(text("report", cut), r"hpanalyze \w+ new\.out")
        self.assertIn(f" {cut}", text("growth", cut))

    def test_inputs_keep_as_much_as_tells_them_apart(self):
        names = ["a/run/massif.out", "b/run/massif.out", "b/other.out"]
        inputs = [self.place(f"private/{name}", MASSIF.read_text()) for name in names]
        run("report", *inputs, "-o", f"{self.folder}/out/")
        pages = {path.name: path.read_text() for path in (self.folder / "out").glob("*.html")}
        links = by_id(parse(pages["index.html"]), "profiles").findall(".//a")
        self.assertEqual([link.text for link in links], [*names[:2], "other.out"])
        for link in links:
            self.assertEqual(parse(pages[link.get("href")]).find(".//h1").text, link.text)
        self.assertNotIn(self.folder.name, "".join(pages.values()))

    def test_a_series_is_named_by_its_pattern(self):
        dump = next((TESTDATA / "jemalloc").glob("**/*.heap"))
        for number in range(5):
            shutil.copy(dump, self.folder / f"jeprof.7.{number}.i{number}.heap")
        page = text("report", *self.folder.glob("*.heap"))
        self.assertIn("jeprof.7.*.heap", page)
        self.assertNotIn(self.folder.name, page)


class Redacting(PublishingCase):
    def written(self, *arguments):
        output = self.folder / "output"
        run(*arguments, "-o", output, env={"HOME": str(self.folder / "ann")})
        content = output.read_bytes()
        if content.startswith(b"\x89HPZ"):
            return subprocess.check_output(["zstd", "-d"], input=content[12:])
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content

    def test_no_output_holds_arguments_or_a_home(self):
        profile = self.place("ann/runs/p.massif", PRIVATE)
        formats = ["hpz", "massif", "dhat", "pprof", "callgrind", "speedscope", "hp"]
        for command in [
            ["summary", profile, "--format", "json"],
            ["merge", profile, profile, "--root-per-input", "--to", "massif"],
            *(["convert", profile, "--to", name] for name in formats),
        ]:
            with self.subTest(command):
                self.assertRegex(self.written(*command), b"hunter2")
                self.assertNotRegex(self.written(*command, "--redact"), rb"hunter2|/ann\b|lee/")

    def test_a_recording_loses_its_arguments(self):
        baseline = self.folder / "base.hpz"
        for options, command in [(["--no-redact"], "/bin/true hunter2"), ([], "/bin/true")]:
            run("run", *options, "-o", baseline, "--", "/bin/true", "hunter2")
            stored = subprocess.check_output(["zstd", "-d"], input=baseline.read_bytes()[12:])
            self.assertIn(command.encode(), stored)
            self.assertEqual(b"hunter2" in stored, bool(options))

    def test_names_and_figures_stay(self):
        summary = data(self.write("p.massif", PRIVATE), "--redact")
        self.assertEqual(summary["command"], "~/bin/app")
        self.assertEqual(
            [(site["value"], site.get("file") or site["module"]) for site in summary["sites"]],
            [(200, "~/src/a.c"), (100, "~/lib/b.so")],
        )

    def test_what_counts_as_a_home(self):
        for path, expected in [
            ("/export/home/ann/a.c", "~/a.c"),
            ("/root/a.c", "~/a.c"),
            ("/var/lib/ci/a.c", "~/a.c"),
            ("../../home/ann/a.c", "~/a.c"),
            ("C:\\Users\\ann\\a.c", "~\\a.c"),
            ("/var/lib/city/a.c", None),
            ("/rooted/a.c", None),
            ("src/home/view/a.c", None),
        ]:
            profile = self.write("p.massif", PRIVATE.replace("/home/ann/src/a.c", path))
            site = data(profile, "--redact", env={"HOME": "/var/lib/ci/"})["sites"][0]
            self.assertEqual(site["file"], expected or path)

    def test_mappings_and_threads_are_redacted_in_hpz(self):
        dump = self.place(
            "ann/dump",
            "heap_v2/1\n  t*: 1: 8 [0: 0]\n  t0: 1: 8 [0: 0] /home/ann/job\n"
            "@ 0x1100\n  t*: 1: 8 [0: 0]\n  t0: 1: 8 [0: 0]\n\nMAPPED_LIBRARIES:\n"
            "1000-2000 r-xp 00000000 fe:00 1 /home/ann/app\n",
        )

        def stored(*options):
            return self.written("convert", dump, "--to", "hpz", *options)

        self.assertEqual(set(re.findall(rb"/home/ann/(job|app)", stored())), {b"job", b"app"})
        self.assertNotIn(b"/ann", stored("--redact"))


class PrivateByDefault(PublishingCase):
    SECRETS = rb"hunter2|annika|lee/"
    PASSED_ON = {"html", "markdown", "svg", "png", "dot", "junit"}

    def setUp(self):
        super().setUp()
        self.home = self.folder / "annika"
        self.content = PRIVATE.replace("/ann/", "/annika/").replace("/out", "/out --x=hunter2")
        self.old = self.place("annika/old.massif", self.content)
        self.new = self.place("annika/new.massif", self.content.replace("300", "900", 2)
                              .replace("200", "800"))

    def call(self, *arguments, status=None):
        return run(*arguments, status=status, env={"HOME": str(self.home)})

    def test_every_command_in_every_format(self):
        source = self.place("annika/src/a.c", "void load(void)\n{\n" + "  f();\n" * 9 + "}\n")
        dumps = sorted((TESTDATA / "jemalloc").glob("**/*.heap"))[:1] * 5
        series = [shutil.copy(dump, self.home / f"jeprof.7.{number}.i{number}.heap")
                  for number, dump in enumerate(dumps)]
        sizes = self.place("annika/sizes.dhat", re.sub(
            r'"cmd":\s*"[^"]*"', '"cmd":"/home/annika/app hunter2"',
            next(path for path in sorted((TESTDATA / "dhat").iterdir())
                 if b'"mode":"heap"' in path.read_bytes()).read_text()))
        operands = {
            "summary": [self.old, self.new],
            "diff": [self.old, self.new, "--symbols", self.home],
            "trend": [self.old, self.new, "--ignore", "/home/annika/vendor"],
            "check": [self.new, "--baseline", self.old, "--max-growth", "peak-bytes=1%",
                      "--max", "peak-bytes:/home/annika/src=1", "--by", "file"],
            "report": [self.new, "--baseline", self.old, "--source-root", source.parent],
            "annotate": [self.new, "--baseline", self.old, "--source-root", source.parent],
            "sites": [sizes],
            "growth": series,
            "rss": [TESTDATA / "surveys" / "pinned.hpz"],
            "leaks": [sizes],
            "bins": [sizes],
        }
        seen = set()
        for command in sorted(set(commands()) - {"run", "browse", "convert", "merge"}):
            for form in sorted(self.PASSED_ON | {"text", "json", "csv"}):
                options = [] if form in self.PASSED_ON else ["--redact"]
                with self.subTest(command=command, format=form):
                    result = self.call(command, *operands.get(command, [self.new]), *options,
                                       "--format", form)
                    if re.search(rb"cannot write \w+; it writes|without PNG", result.stderr):
                        continue
                    self.assertTrue(result.stdout, result.stderr)
                    self.assertIsNone(re.search(self.SECRETS, result.stdout))
                    seen.add(form)
        self.assertLessEqual(self.PASSED_ON - {"png"}, seen)

    def test_a_png_does_not_depend_on_the_arguments(self):
        other = self.place("other/old.massif", self.content.replace("hunter2", "swordfish"))
        for options in [], ["--no-redact"]:
            a, b = (self.call("flame", path, "--format", "png", *options)
                    for path in (self.old, other))
            if a.returncode:
                self.skipTest("built without PNG")
            self.assertEqual(a.stdout == b.stdout, not options)

    def test_an_index_and_a_second_output(self):
        self.call("report", self.old, self.new, self.home / "missing", "-o", f"{self.folder}/out/",
                  status=3)
        self.call("graph", self.new, "--by", "file", "-g", self.folder / "out/g.dot", status=0)
        for path in (self.folder / "out").iterdir():
            self.assertIsNone(re.search(self.SECRETS, path.read_bytes()), path)

    def test_the_last_option_counts(self):
        for options, shows in [
            ("--format text", True),
            ("--format html --no-redact", True),
            ("--format markdown --redact --no-redact", True),
            ("--format text --no-redact --redact", False),
        ]:
            self.assertEqual("hunter2" in text(self.new, *options.split()), shows, options)

    def test_what_stays_of_a_command(self):
        for command, expected in [
            ("env A=hunter2 ./app", "env"),
            ("A=hunter2 ./app", None),
            ("./app\nhunter2", "./app"),
            ("/Users/ann lee/app hunter2", "~/app"),
            ("/opt/a=b/app hunter2", "/opt/a=b/app"),
        ]:
            profile = self.write("p", re.sub("cmd: .*", f"cmd: {command}", PRIVATE))
            self.assertEqual(data(profile, "--redact").get("command"), expected)
        dump = self.write(
            "dump",
            "heap_v2/1\n  t*: 1: 8 [0: 0]\n@ 0x1100\n  t*: 1: 8 [0: 0]\n\nMAPPED_LIBRARIES:\n"
            "1000-2000 r-xp 00000000 fe:00 1 /opt/my tools/app\n",
        )
        self.assertEqual(data(dump, "--redact")["command"], "/opt/my tools/app")

    def test_massifs_options_and_a_stored_filter(self):
        profile = self.write("p", self.content.replace("desc:", "desc: --depth=3"))
        self.assertEqual(data(profile, "--redact")["description"], "--depth=3")
        run("convert", profile, "--by", "file", "--focus", "/home/annika/src",
            "-o", self.folder / "part.hpz")
        shown = text("tree", self.folder / "part.hpz", "--format", "json", "--redact")
        self.assertIn("focus ~/src", shown)

    def test_a_verdict_does_not_depend_on_the_format(self):
        check = ["check", self.new, "--by", "file"]
        for options, status in [
            (["--max", "peak-bytes=500", "--ignore", "^/home/annika/src"], 0),
            (["--max", "peak-bytes=500", "--focus", "/home/annika/src"], 1),
            (["--max", "peak-bytes:/home/annika/src=500"], 1),
        ]:
            for form in "text", "junit":
                self.call(*check, *options, "--format", form, status=status)
        for options in (["--max", "peak-bytes:annika/src=500"],
                        ["--max", "peak-bytes=500", "--focus", "annika|b.so"]):
            self.call(*check, *options, status=1)
            self.assertIn("--no-redact", error(*check, *options, "--format", "junit", status=2))


class BadProfileAmongMany(PublishingCase):
    def index(self, *inputs, options=()):
        result = run("report", *inputs, *options, "-o", f"{self.folder}/out/", status=3)
        page = parse((self.folder / "out/index.html").read_text())
        self.assertTrue((self.folder / "out/report.css").exists())
        return by_id(page, "profiles").findall(".//tbody/tr"), result.stderr.decode()

    def test_the_index_lists_it_with_its_error_wherever_it_stands(self):
        bad = self.place("private/bad.out", "desc: x\ncmd: x\ntime_unit: i\nsnapshot=?\n")
        for position in range(3):
            inputs = [MASSIF, TESTDATA / "regression/old.massif"]
            inputs.insert(position, bad)
            rows, said = self.index(*inputs)
            self.assertRegex(words(rows[position]), r"^bad\.out bad\.out:4: ")
            self.assertIn(f"{bad}:4", said)
            links = [link.get("href") for row in rows for link in row.iter("a")]
            self.assertEqual(
                [os.path.exists(self.folder / "out" / link) for link in links], [True] * 2
            )

    def test_a_profile_that_does_not_compare_is_named(self):
        leaks = TESTDATA / "memcheck/indexer.xml"
        rows, said = self.index(MASSIF, leaks, options=["--baseline", MASSIF])
        self.assertRegex(words(rows[1]), "indexer.xml: .*share no metric")
        self.assertIn(f"{leaks}: ", said)

    def test_a_bad_dump_leaves_the_rest_of_its_series_their_pages(self):
        dump = next((TESTDATA / "jemalloc").glob("**/*.heap"))
        inputs = [self.folder / f"jeprof.7.{number}.i{number}.heap" for number in range(3)]
        for path in inputs:
            shutil.copy(dump, path)
        inputs[1].write_text("")
        rows, _ = self.index(*inputs)
        self.assertEqual(["empty" in words(row) for row in rows], [False, True, False])

    def test_a_bad_option_is_still_wrong_usage(self):
        self.assertIn(
            "--focus",
            error("report", MASSIF, MASSIF, "--focus", "(", "-o", f"{self.folder}/out/", status=2),
        )
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
