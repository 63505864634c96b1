"""The manual's examples and CI recipes run, and it names everything that the program has."""

import os
import re
import shutil
import subprocess
import textwrap
from xml.etree import ElementTree

from support import PROGRAM, ROOT, TESTDATA, Case, commands, text

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
COMMANDS = commands()


class InShell(Case):
    def shell(self, script):
        environment = {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
            "GITHUB_STEP_SUMMARY": str(self.folder / "summary.md"),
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

    def assert_run(self, lines):
        self.assertGreater(len(lines), 10)
        for line in lines:
            with self.subTest(line):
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
        blocks = [
            b for page in PAGES for b in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
        ]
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
            for page in PAGES
            for s in re.findall(r"```console\n\$ (.*?)\n(.*?)```", page.read_text(), re.DOTALL)
        ]
        self.assertTrue(screens)
        for command, screen in screens:
            self.assertEqual(self.shell(command).stdout, screen)


class Reference(Case):
    def test_every_option_and_command_is_described(self):
        manual = (DOCS / "commands.md").read_text()
        for command in COMMANDS:
            self.assertIn(f"`{command}", manual)
            for option in re.findall(
                r"^  (?:-\w, )?(--[\w-]+)", text(command, "--help"), re.MULTILINE
            ):
                self.assertRegex(manual, rf"`{option}[` ]")

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page}: {target}")


class Recipes(InShell):
    """Each runs on two builds of a program, the second with a planted regression."""

    def check_recipe(self, steps, report):
        self.assertEqual(len(steps.strip().splitlines()), 5)
        shutil.copy(TESTDATA / "regression/indexer.cpp", self.folder / "app.cpp")
        (self.folder / "ci").mkdir()
        shutil.copy(DOCS / "ci/memory.conf", self.folder / "ci")
        self.write("Makefile", "CXXFLAGS = -g -O2\n")
        first_baseline = re.search(
            r"```sh\n(make app.*?)```", (DOCS / "ci.md").read_text(), re.DOTALL
        )[1]
        self.assertEqual(self.shell(first_baseline).returncode, 0)
        self.assertEqual(self.shell(steps).returncode, 0)

        self.write("Makefile", "CXXFLAGS = -g -O2 -DREGRESSION\n")
        failed = self.shell(f"rm -r app {report}\n{steps}")
        self.assertEqual(failed.returncode, 1)
        self.assertRegex(failed.stderr, r"of it in search::Cache::insert \(app\.cpp:57\)")
        self.assertIn("search::Cache::insert", (self.folder / report).read_text())

    def assert_one_failure(self):
        self.assertEqual(
            len(ElementTree.parse(self.folder / "memory.xml").findall(".//failure")), 1
        )

    def test_github(self):
        blocks = re.findall(r"run: \|\n((?: {10}.*\n)+)", (DOCS / "ci/github.yml").read_text())
        self.check_recipe(textwrap.dedent("".join(blocks)), "memory.html")
        self.assertIn("Cache::insert", (self.folder / "summary.md").read_text())

    def test_gitlab(self):
        steps = re.findall(r"^    - (.*\n)", (DOCS / "ci/gitlab.yml").read_text(), re.MULTILINE)
        self.check_recipe("".join(steps), "memory.html")
        self.assert_one_failure()

    def test_jenkins(self):
        steps = re.findall(r"sh '(.*)'", (DOCS / "ci/Jenkinsfile").read_text())
        self.check_recipe("\n".join(steps), "memory/index.html")
        self.assert_one_failure()
