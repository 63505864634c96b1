"""Each reader stops at each limit that applies to it. tests/bench/limits shows what that costs."""

import gzip

from oversized import OVERSIZED
from support import FORMAT_FOLDERS, Case, data, error

# Each lies above what the rest of these inputs need, and is reached within a moment.
LOW = {
    "line": 300000,
    "depth": 500,
    "nesting": 64,
    "count": 500,
    "frames": 5000,
    "decompressed": 1 << 20,
}


class Limits(Case):
    def test_input_past_a_limit_is_refused_by_its_name(self):
        for case in OVERSIZED:
            with self.subTest(format=case.format, limit=case.limit, what=case.what):
                limit = LOW[case.limit]
                message = error(
                    "-",
                    "--from",
                    case.format,
                    "--limit",
                    f"{case.limit}={limit}",
                    input=b"".join(case.make(limit)),
                    status=3,
                )
                self.assertIn(f"past the limit of {limit} ", message)
                self.assertIn(f"--limit {case.limit}=N", message)

    def test_every_format_is_tried(self):
        for limit in ["line", "count"]:
            tried = {case.format for case in OVERSIZED if case.limit == limit}
            self.assertEqual(tried, {*FORMAT_FOLDERS, "hpz"})

    def test_four_layers_of_compression_are_the_most(self):
        content = b"main 8\n"
        for _ in range(4):
            content = gzip.compress(content)
        self.assertEqual(data("-", input=content)["total"], 8)
        self.assertIn("more than 4 times", error("-", input=gzip.compress(content), status=3))

    def test_a_file_of_suppressions_has_at_most_16_mib(self):
        path = self.write("leaks.supp", gzip.compress(b"\n" * (1 << 24 | 1), 1))
        message = error("-", "--suppressions", path, input=b"main 8\n", status=3)
        self.assertIn("larger than 16777216 bytes", message)
