"""A real terminal for tests: a tmux server of its own, with one window that runs a shell script."""

import os
import re
import shlex
import subprocess
import time
from pathlib import Path
from typing import Callable

from support import PROGRAM

PATIENCE = 60  # seconds; a wait ends as soon as the screen is right


class Terminal:
    def __init__(
        self, folder: Path, script: str, size: tuple[int, int] = (80, 24), **variables: str
    ):
        """Runs `script` in `folder`, where `hpanalyze` is the program under test. Afterwards the
        window shows "exit N", and whether the terminal's modes are as they were."""
        self.socket = folder / f"tmux-{time.monotonic_ns()}"
        environment = {
            "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "HOME": str(folder),
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
            **variables,
        }
        whole = (
            f"trap : INT QUIT; modes=$(stty -g); {script}; status=$?; "
            '[ "$(stty -g)" = "$modes" ] && modes=restored || modes=changed; '
            'echo "exit $status, modes $modes"; exec cat'
        )
        command = ["env", "-i", *(f"{k}={v}" for k, v in environment.items()), "sh", "-c", whole]
        self.tmux(
            "-f",
            "/dev/null",
            "new-session",
            "-d",
            "-x",
            str(size[0]),
            "-y",
            str(size[1]),
            "-c",
            str(folder),
            "exec " + shlex.join(command),
        )

    def tmux(self, *arguments: str) -> str:
        return subprocess.run(
            ["tmux", "-u", "-S", self.socket, *arguments],
            check=True,
            stdout=subprocess.PIPE,
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
        ).stdout

    def close(self) -> None:
        self.tmux("kill-server")

    def screen(self, styled: bool = False) -> str:
        """With `styled`, the text has the escape sequences for its colours and attributes."""
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if styled else []))

    def history(self) -> str:
        """All that has scrolled by, with wrapped lines joined."""
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")

    def state(self, name: str) -> str:
        """One of tmux's variables, such as alternate_on."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def press(self, *keys: str) -> None:
        """Keys go by tmux's names, such as Enter, BSpace and C-c."""
        self.tmux("send-keys", "--", *keys)

    def resize(self, columns: int, rows: int) -> None:
        self.tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def wait_until(self, is_right: Callable[[str], object], what: str, styled: bool = False) -> str:
        """Returns the screen once it is right, and the same as at the look before."""
        deadline, earlier = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            screen = self.screen(styled)
            if is_right(screen) and screen == earlier:
                return screen
            earlier = screen
        raise AssertionError(f"the screen never showed {what}:\n{earlier}")

    def wait_for(self, pattern: str, styled: bool = False) -> str:
        return self.wait_until(lambda text: re.search(pattern, text, re.MULTILINE), pattern, styled)
