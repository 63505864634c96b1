"""A library's name selects all of its frames, and a function's name selects no library."""

from support import Case, data, run

LEAKS = [
    (1, "in squeeze (/opt/test/lib/libpack.so.1+0x10)"),
    (2, "(/opt/test/lib/libpack.so.1+0x20)"),
    (4, "in emit (/usr/lib/libLLVM-14.so.1+0x10)"),
    (8, "in deflate (/usr/lib/libz.so.1+0x10)"),
    (16, "in squash (/usr/lib/libzstd.so.1+0x10)"),
    (32, "in fill (/opt/test/cache.so+0x10)"),
    (64, "in load (/opt/test/app+0x10)"),
    (128, "in evaluate (/usr/lib/libpython3.11.so.1.0+0x10)"),
    (256, "in widen (/usr/lib/libstdc++.so.6+0x10)"),
]
LOG = "".join(
    ["==7==ERROR: LeakSanitizer: detected memory leaks\n"]
    + [f"Direct leak of {size} byte(s) in 1 object(s) allocated from:\n"
       f"    #0 0x{size}0 {frame}\n    #1 0x99 in serve (/opt/test/app+0x99)\n\n"
       for size, frame in LEAKS]
    + ["SUMMARY: LeakSanitizer: 511 byte(s) leaked in 9 allocation(s).\n"]
).encode()


class Libraries(Case):
    def test_what_a_pattern_selects(self):
        for pattern, selected in [
            ("libpack", 3), ("libpack.so.1", 3), ("^libpack", 3), ("libpack|libz", 11),
            ("/opt/test/lib/libpack.so.1", 3), ("libLLVM", 4), ("libz", 8), ("cache.so", 32),
            ("libpython", 128), ("libstdc++", 256), ("libz|load", 72),
            ("test", 0), ("app", 0), ("cache", 0), (".*cache.*", 0), ("LLVM", 0),
            ("lib", 2),  # only the frame that has no name but its module's
        ]:
            with self.subTest(pattern):
                self.assertEqual(data("-", "--focus", pattern, input=LOG)["total"], selected)
                self.assertEqual(data("-", "--ignore", pattern, input=LOG)["total"], 511 - selected)

    def test_hiding_a_library_charges_its_caller(self):
        sites = data("-", "--hide", "libpack|libLLVM", input=LOG)["sites"]
        # The frame of libstdc++ is folded into its caller in any case.
        self.assertEqual((sites[0]["name"], sites[0]["value"]), ("serve", 7 + 256))

    def test_a_budget_counts_the_named_frames_too(self):
        run("check", "-", "--max", "end-bytes:libpack=2", input=LOG, status=1)
