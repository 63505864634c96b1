"""`run --sample` records estimates."""

from support import run
from test_recorder import MIB, Recorded


class Sampling(Recorded):
    def test_estimates_are_near_the_truth_and_have_margins(self):
        self.assertIn("±", self.record("--sample", "4KiB", self.subject, "many"))
        # Each bound is six standard deviations or more.
        small = self.figures("small_block")
        self.assertAlmostEqual(small["total-blocks"], 400000, delta=25000)
        self.assertAlmostEqual(small["end-bytes"], 10000000, delta=1250000)
        self.assertEqual(self.figures("second_block")["end-bytes"], 40 * MIB)

    def test_wrong_usage(self):
        self.assertIn("512KiB", self.record("--sample", 0, self.subject, status=2))
        said = run("run", "--sample", "1MiB", "--with", "dhat", self.subject, status=2).stderr
        self.assertIn(b"needs our own recorder", said)
