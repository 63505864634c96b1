"""The manual's examples and CI recipes run, and it names everything that the program has."""

import os
import re
import shutil
import subprocess
from contextlib import closing
from fnmatch import fnmatch

from support import PROGRAM, ROOT, TESTDATA, Case, commands, text
from terminal import Terminal
from walkthrough import Walkthrough

DOCS = ROOT / "docs"
README, GUIDE = ROOT / "README.md", DOCS / "guide.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
REFERENCE = [page for page in PAGES if page not in (README, GUIDE)]
COMMANDS = commands()


class InShell(Case):
    def shell(self, script):
        environment = {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
        }
        return subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, env=environment, capture_output=True, text=True
        )


class Examples(InShell):
    FILES = {
        "massif.out.123": "regression/new.massif",
        "massif.out.124": "regression/old.massif",
        "dhat.out.123": "regression/new.dhat.json.zst",
        "heaptrack.app.123.zst": "regression/new.heaptrack.zst",
        "app.hpz": "surveys/pinned.hpz",
        "mpatrol.out": "mpatrol/forest.out",
    }

    def setUp(self):
        super().setUp()
        for name, sample in self.FILES.items():
            shutil.copy(TESTDATA / sample, self.folder / name)
        for n in range(4):
            shutil.copy(TESTDATA / "jemalloc/default.heap", self.folder / f"jeprof.7.{n}.i{n}.heap")
        (self.folder / "testdata").symlink_to(TESTDATA)
        subprocess.run(["gcc", TESTDATA / "run-subject.c", "-o", self.folder / "app"], check=True)
        self.write("lsan.supp", "leak:log_progress\n")
        self.write("notes.md", "Notes\n")
        self.shell("hpanalyze convert massif.out.124 -o base.hpz")
        self.shell("mkdir history; hpanalyze convert heaptrack.app.123.zst -o history/0041.hpz")

    def assert_run(self, lines):
        self.assertGreater(len(lines), 10)
        for line in lines:
            with self.subTest(line):
                if re.match(r"hpanalyze (run --)?browse ", line):
                    with closing(Terminal(self.folder, line)) as terminal:
                        terminal.wait_for("q quit")
                    continue
                result = self.shell(line)
                self.assertEqual(
                    result.returncode,
                    "hpanalyze check" in line and result.returncode == 1,
                    result.stderr,
                )

    def test_in_the_help(self):
        helps = "".join(text(command, "--help") for command in COMMANDS)
        self.assert_run(re.findall(r"^  (hpanalyze .*)", helps, re.MULTILINE))

    def test_in_the_manual(self):
        manual = "".join(page.read_text() for page in REFERENCE)
        blocks = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)
        # The steps of a recipe have a test of their own.
        lines = (
            "".join(block for block in blocks if not block.startswith("make app"))
            .replace("\\\n", "")
            .splitlines()
        )
        self.assert_run([line for line in lines if line.startswith("hpanalyze ")])

    def test_screens_are_what_the_program_prints(self):
        screens = [
            s
            for page in REFERENCE
            for s in re.findall(r"```console\n\$ (.*?)\n(.*?)```", page.read_text(), re.DOTALL)
        ]
        self.assertTrue(screens)
        for command, screen in screens:
            self.assertEqual(self.shell(command).stdout, screen)


class Newcomer(Walkthrough):
    def test_gets_the_result_that_the_readme_shows(self):
        self.assertEqual(self.follow(README, ["console"]), 1)

    def test_can_follow_the_guide_word_for_word(self):
        self.assertGreater(self.follow(GUIDE), 15)


def choices(command, option):
    """The list after the last colon in the help of an option."""
    entry = re.search(rf"^  {option} .*\n(?:   .*\n)*", text(command, "--help"), re.MULTILINE)
    return entry[0].rpartition(":")[2].replace(",", " ").split()


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def words(page):
    """As `wc -w` counts them."""
    return len(page.read_text().split())


class Reference(Case):
    def assert_named(self, names, page):
        self.assertTrue(names)
        quoted = re.findall(r"`(\w[^`\n]*)`", (DOCS / page).read_text())
        missing = [name for name in names if not any(fnmatch(name, word) for word in quoted)]
        self.assertEqual(missing, [], page)

    def test_names_every_command(self):
        self.assert_named(COMMANDS, "commands.md")

    def test_names_every_metric_and_format(self):
        self.assert_named(choices("summary", "--metric"), "metrics.md")
        self.assert_named(choices("summary", "--from"), "formats.md")
        self.assert_named(choices("convert", "--to"), "converting.md")

    def test_the_help_and_the_man_page_describe_every_option(self):
        generated = PROGRAM.parent / "apps"
        accepted = re.findall(
            r"-\*,(\w+)\) words='(.*)'", (generated / "hpanalyze.bash").read_text()
        )
        man_page = (generated / "hpanalyze.1").read_text().replace("\\-", "-")
        self.assertCountEqual([command for command, _ in accepted], COMMANDS)
        for command, options in accepted:
            help_text = text(command, "--help")
            for option in options.split():
                self.assertRegex(help_text, rf"(?m)^  (-\w, )?{option}( \S+)?\s+[A-Z]", command)
                self.assertRegex(man_page, rf"(?m)^\\fB(-\w, )?{option}( \S+)?\\fR\n[A-Z]")

    def test_names_only_options_that_exist(self):
        known = set(re.findall(r"--[\w-]+", "".join(text(name, "--help") for name in COMMANDS)))
        for page in PAGES:
            for line in re.findall(r"hpanalyze .*?(?= -- |`|$)", page.read_text(), re.MULTILINE):
                self.assertLessEqual(set(re.findall(r"(?<= )--[\w-]+", line)), known, page)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text()):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_stays_short(self):
        self.assertLess(words(GUIDE), 3500)
        self.assertLess(sum(map(words, PAGES)), 20000)

    def test_the_readme_links_to_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", README.read_text())
