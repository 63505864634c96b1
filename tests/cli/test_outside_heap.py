"""Findings about memory that the heap does not account for."""

from support import data
from test_timelines import MIB, Traces


class OutsideHeap(Traces):
    def findings(self, tick_at):
        return {f["code"]: f["message"] for f in data(self.trace(tick_at))["findings"]}

    def test_the_rss_alarm_allows_four_bytes_for_each_byte_of_heap(self):
        for factor, is_alarm in [(3, False), (4, False), (5, True)]:
            found = self.findings(lambda n: (["+table"], (100 + factor * n) * MIB))
            self.assertEqual("growing-rss" in found, is_alarm, factor)

    def test_the_first_finding_says_that_most_memory_is_elsewhere(self):
        found = self.findings(lambda n: (["+table"] * (n == 0), (8 + n) * MIB))
        self.assertEqual(list(found)[:2], ["outside-heap", "growing-rss"])
        # The peak RSS is 47 MiB, of which the heap is 1 and the program itself is taken to be 4.
        self.assertRegex(found["outside-heap"],
                         r"^Most of the memory lies outside the recorded heap: about 42\.0 MiB, "
                         r"against a heap peak of 1\.00 MiB\. The program probably .* mmap")
        self.assertNotIn("heap-only", found["outside-heap"])
        self.assertEqual(found["growing-rss"], "The RSS grows from 19.5 MiB to 43.5 MiB.")

    def test_with_a_larger_heap_only_the_rss_alarm_gives_the_cause(self):
        found = self.findings(lambda n: (["+table"] * 60 * (n == 0), (68 + n) * MIB))
        self.assertNotIn("outside-heap", found)
        self.assertIn("Suspect mmap", found["growing-rss"])
