"""What the command-line tests share."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HPANALYZE", ROOT / "build" / "hpanalyze")).resolve()
TESTDATA = ROOT / "testdata"
# More profiles, recorded by other people. The tests use them where they are present.
CORPUS = Path(os.environ.get("HPA_CORPUS", ROOT.parent / "shared" / "corpus"))
FORMAT_FOLDERS = [
    "massif", "dhat", "heaptrack", "memcheck", "mpatrol", "mpatrol-trace", "tracemalloc", "folded",
    "lsan", "memcheck-text", "mtrace", "jemalloc", "gperftools", "pprof", "memray", "v8",
]


def run(*arguments, status=0, **options):
    """Runs the program. Its output is bytes; `status` None accepts any exit code."""
    options.setdefault("env", {k: v for k, v in os.environ.items() if k != "COLUMNS"})
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)], stderr=subprocess.PIPE, timeout=300, **options
    )
    if status is not None and result.returncode != status:
        raise AssertionError(f"{arguments} exited {result.returncode}: {result.stderr!r}")
    return result


def text(*arguments, **options):
    return run(*arguments, **options).stdout.decode()


def data(*arguments, **options):
    return json.loads(text(*arguments, "--format", "json", **options))


def error(*arguments, status, **options):
    """The message of a run that must fail, and must print no result."""
    result = run(*arguments, status=status, **options)
    assert result.stdout == b"", result.stdout
    return result.stderr.decode()


def undecided(*arguments, status=2, **options):
    """The log's message of a `check` that cannot judge a budget. It must still print its result."""
    result = run("check", *arguments, status=status, **options)
    assert b"could not be judged" in result.stdout, result.stdout
    return result.stderr.decode()


def commands():
    """Those of the general help, which lists them in two columns."""
    rows = [line for line in text("--help").splitlines() if line.startswith("  ")]
    return [cell.split()[0] for row in rows for cell in (row[:41], row[41:]) if cell]


def expectations():
    """Each profile that has known figures, with those figures."""
    folders = [TESTDATA / name for name in FORMAT_FOLDERS] + sorted(CORPUS.glob("*/*"))
    for folder in folders:
        if (folder / "expected.json").exists():
            for name, expected in json.loads((folder / "expected.json").read_text()).items():
                yield folder / name, expected


def profiles():
    """Every readable profile, once."""
    found = [path for path, expected in expectations() if not expected.get("error")]
    for folder in [TESTDATA / "regression", TESTDATA / "languages"]:
        found += sorted(p for p in folder.iterdir() if p.suffix in (".zst", ".massif"))
    return list({path.read_bytes(): path for path in reversed(found)}.values())


class Case(unittest.TestCase):
    """A test with a folder of its own."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path
