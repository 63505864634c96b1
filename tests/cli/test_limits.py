"""Each reader stops at each limit that applies to it. tests/bench/limits shows what that costs."""

from oversized import OVERSIZED
from support import FORMAT_FOLDERS, Case, error

# Each lies above what the rest of these inputs need, and is reached within a moment.
LOW = {"line": 300000, "depth": 500, "nesting": 64, "count": 500, "frames": 5000,
       "decompressed": 1 << 20}


class Limits(Case):
    def test_input_past_a_limit_is_refused_by_its_name(self):
        for case in OVERSIZED:
            with self.subTest(format=case.format, limit=case.limit, what=case.what):
                limit = LOW[case.limit]
                message = error("-", "--from", case.format, "--limit", f"{case.limit}={limit}",
                                input=b"".join(case.make(limit)), status=3)
                self.assertIn(f"past the limit of {limit} ", message)
                self.assertIn(f"--limit {case.limit}=N", message)

    def test_every_format_is_tried(self):
        for limit in ["line", "count"]:
            tried = {case.format for case in OVERSIZED if case.limit == limit}
            self.assertEqual(tried, {*FORMAT_FOLDERS, "hpz"})
