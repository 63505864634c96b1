"""What a profile is known to lack is still known after it is converted."""

from support import Case, run

REPORT = """==7==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 8 byte(s) in 1 object(s) allocated from:
    #0 0x1000 in malloc
    #1 0x2000 in load a.c:3
    #2 0x3000 in main a.c:9

SUMMARY: LeakSanitizer: {}.
"""


class ConvertedOmissions(Case):
    def test_a_report_whose_sums_disagree_passes_no_budget_in_any_format(self):
        for summary, status in [("8 byte(s) leaked in 1 allocation(s)", 0),
                                ("20 byte(s) leaked in 2 allocation(s)", 2)]:
            log = self.write("test.log", REPORT.format(summary))
            for form in ["hpz", "pprof", "massif"]:
                with self.subTest(form=form, summary=summary):
                    copy = self.folder / f"{status}.{form}"
                    run("convert", log, "--to", form, "-o", copy)
                    checked = run("check", copy, "--max", "end-bytes=1k", status=status)
                    self.assertEqual(b"Leaks may be missing" in checked.stdout + checked.stderr,
                                     status == 2)

    def test_the_snapshots_that_a_conversion_makes_up_do_not_bound_a_function_s_peak(self):
        """`early` holds 5,016 bytes, and frees 5,000 before the peak, which `late` makes."""
        trace = self.write("trace", "\n".join([
            "v 10400 3", "X ./app", "s 3 app", "s 5 early", "s 4 late", "s 4 main",
            "i 1 1 4", "i 2 1 2", "i 3 1 3", "t 1 0", "t 2 1", "t 3 1", "a 1388 2", "a 2710 3",
            "a 10 2", "+ 2", "+ 0", "- 0", "+ 1", "c 1", "", "# strings: 4", "# ips: 3", "",
        ]))
        massif, stored = self.folder / "copy.massif", self.folder / "copy.hpz"
        run("convert", trace, "-o", massif)
        run("convert", massif, "-o", stored)
        for copy in (massif, stored):
            run("check", copy, "--max", "peak-bytes:late=9000", status=1)
            run("check", copy, "--max", "peak-bytes:late=10016", status=0)
            run("check", copy, "--max", "peak-bytes:early=1000", status=2)
