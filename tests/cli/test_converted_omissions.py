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
