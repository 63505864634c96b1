"""The allocations of a whole command fail in turn. The unit tests do that for the library, but
cannot reach `browse`, or `run` with a real program."""

import contextlib
import itertools
import os
import pty
import select
import subprocess
import termios

from support import PROGRAM, TESTDATA, Case, data, run
from terminal import PATIENCE

# Each command makes thousands of allocations. A step of 1 tries them all, and takes minutes.
STEP = int(os.environ.get("HPA_ALLOCATION_STEP", 11))


class NoMemory(Case):
    def environments(self):
        """One for each allocation to fail, until the command ends before it gets that far."""
        library, failed = self.folder / "fail.so", self.folder / "failed"
        source = TESTDATA / "fail-allocation.c"
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
        for number in itertools.count(1, STEP):
            yield number, os.environ | {
                "LD_PRELOAD": str(library),
                "FAILED": str(failed),
                "FAIL_ALLOCATION": str(number),
                "TERM": "xterm-256color",
            }
            if not failed.exists():
                self.assertGreater(number, 50)
                return
            failed.unlink()

    def test_run_stores_a_whole_recording_or_says_why_not(self):
        source = self.write("app.c", "#include <stdlib.h>\nint main(void) { return !malloc(999); }")
        program, stored = self.folder / "app", self.folder / "app.hpz"
        subprocess.run(["cc", source, "-o", program], check=True)
        for number, environment in self.environments():
            stored.unlink(missing_ok=True)
            result = run("run", "-o", stored, "--", program, env=environment, status=None)
            with self.subTest(number, message=result.stderr):
                if result.returncode:
                    self.assertGreater(result.returncode, 1)
                    self.assertIn(b"out of memory", result.stderr)
                if stored.exists() or not result.returncode:
                    self.assertEqual(data(stored)["metrics"]["peak-bytes"], 999)

    def browse(self, environment):
        """Opens a function, visits every tab, takes a span, and focuses. Returns the exit code and
        all output, once it has checked that the terminal is as it was."""
        terminal, its_end = pty.openpty()
        modes = termios.tcgetattr(terminal)
        with subprocess.Popen(
            [PROGRAM, "browse", TESTDATA / "mtrace/leaks.mtrace"],
            stdin=its_end,
            stdout=its_end,
            stderr=its_end,
            env=environment,
        ) as process:
            os.close(its_end)
            # A key whose work runs out of memory only shows that, and so `q` comes twice.
            shown, keys = b"", b"\r\x7f2356784[1fuqq"
            with contextlib.suppress(OSError):  # The terminal gives an error in place of its end.
                while select.select([terminal], [], [], PATIENCE)[0]:
                    shown += os.read(terminal, 1 << 16)
                    if keys and b" keys " in shown:
                        keys = keys[os.write(terminal, keys) :]
                process.kill()
                self.fail(f"the browser hangs after {shown[-2000:]}")
        self.assertEqual(termios.tcgetattr(terminal), modes)
        os.close(terminal)
        return process.returncode, shown

    def test_browse_goes_on_or_says_why_not(self):
        for number, environment in self.environments():
            with self.subTest(number):
                status, shown = self.browse(environment)
                if status:
                    self.assertGreater(status, 1)
                    self.assertIn(b"out of memory", shown)
