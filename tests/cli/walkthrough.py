"""Follows a page of the manual as its reader would: types its commands and makes its edits."""

import os
import re
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

from support import PROGRAM, ROOT, Case
from terminal import Terminal

FIGURE = r"<?\d[\d,.]*(?: ?(?:[KM]iB|B|ms|s|%))?"
SPARKLINE = "[▁-█]+"

# For each example program, the text around the figures that differ between runs or machines. Each
# `#` is such a figure, and each `~` a small chart. All other text must be exactly as it is shown.
TIMING = ["at # of the run", "Mean #", "RSS # physical"]
VARYING = {
    "catalog": TIMING,
    # How many requests fit into the time depends on the machine.
    "server": [
        "# 8.00 MiB 64",
        "# # # open_session",
        "grows from # to # in #,",
        "growing # # # # ~",
        "levelled # 8.00 MiB # ~",
    ],
    # The RSS includes the system's libraries, and depends on the size of its pages.
    "importer": TIMING
    + ["RSS of #", "keeps # resident", "up to # can", "RSS # at #,", "RSS # at the exit"]
    + ["# # pinned", "# # load_row importer"],
    # The C library decides the size of a stream.
    "exporter": ["Total # # in 2 blocks over the whole run, # each"],
}


def one_line(text):
    """The widths of figures move the columns and the line breaks, so spaces are not compared."""
    return " ".join(text.split())


def pattern_of(phrase):
    return re.escape(phrase).replace(r"\#", FIGURE).replace(r"\~", SPARKLINE)


def screen_pattern(screen, varying):
    """A regular expression for the output, in which a line `...` stands for any lines."""
    parts = []
    for part in re.split(r"^\.\.\.\n", screen, flags=re.MULTILINE):
        part = one_line(part)
        for phrase in varying:
            part = re.sub(pattern_of(phrase), phrase, part)
        parts.append(pattern_of(part))
    return ".*".join(parts)


class Walkthrough(Case):
    """Starts in a folder that has the build and the examples where a clone has them. That folder is
    also the reader's home."""

    def setUp(self):
        super().setUp()
        (self.folder / "build").symlink_to(PROGRAM.parent)
        examples = self.folder / "examples/guide"
        examples.mkdir(parents=True)
        for pattern in ["*.c", "Makefile"]:
            for path in (ROOT / "examples/guide").glob(pattern):
                shutil.copy(path, examples)
        self.session = self.write("session", "")
        self.program = None

    def type(self, command):
        """Runs a command with the directory and the variables that the one before it left."""
        script = (
            f". {self.session}\n{command}\nstatus=$?\n"
            f'{{ export -p; echo "cd $PWD"; }} >{self.session}\nexit $status'
        )
        return subprocess.run(
            ["sh", "-c", script],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "HOME": str(self.folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def directory(self):
        return Path(self.type("pwd").stdout.strip())

    def browse(self, command):
        """Presses the keys that the guide names, and looks for what it promises after each."""
        with closing(Terminal(self.folder, f"cd {self.directory()}; {command}")) as terminal:
            terminal.wait_for(r"399.3 KiB +20,000 +read_title")
            for key, shown in [
                ("Enter", r"(?s)← load_catalog.*xmalloc\(length \+ 1\)"),
                ("2", "Stack, from the outermost caller"),
                ("?", "Move the cursor"),
                ("q", "exit 0"),
            ]:
                terminal.press(key)
                terminal.wait_for(shown)

    def follow_sh(self, block):
        for command in block.splitlines():
            if command.startswith("hpanalyze browse"):
                self.browse(command)
                continue
            result = self.type(command)
            self.assertEqual(result.returncode, 0, f"{command}\n{result.stderr}")

    def follow_console(self, block):
        for command, screen in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            self.program = next((name for name in VARYING if name in command), self.program)
            result = self.type(command)
            said = f"$ {command}\n{result.stdout}{result.stderr}"
            self.assertEqual(result.returncode, 1 if "exceeded" in screen else 0, said)
            pattern = screen_pattern(screen, VARYING.get(self.program, []))
            self.assertTrue(re.fullmatch(pattern, one_line(result.stdout)), said)

    def follow_diff(self, block):
        header, *lines = block.splitlines(keepends=True)
        path = self.directory() / header.split()[1]
        old = "".join(line[1:] for line in lines if line[0] != "+")
        new = "".join(line[1:] for line in lines if line[0] != "-")
        self.assertEqual(path.read_text().count(old), 1, block)
        path.write_text(path.read_text().replace(old, new))

    def follow_ini(self, block):
        """The first line is a comment with the name of the file."""
        (self.directory() / block.split()[1]).write_text(block)

    def follow(self, page, kinds=None):
        """Follows the code blocks of those kinds, or all of them. Returns how many there were."""
        blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
        blocks = [(kind, block) for kind, block in blocks if not kinds or kind in kinds]
        for kind, block in blocks:
            getattr(self, f"follow_{kind}")(block)
        return len(blocks)
