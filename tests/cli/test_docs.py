"""The manual's examples and CI recipes run, and it names everything that the program has."""

import os
import re
import shutil
import subprocess

from support import PROGRAM, ROOT, TESTDATA, Case, commands, text

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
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
