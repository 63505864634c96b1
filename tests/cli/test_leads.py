"""A result leads with what the reader must act on: the direct leak, the rise, who kept memory."""

import re

from support import TESTDATA, Case, data, run, text

SERVER = TESTDATA / "growth/server.heaptrack.zst"
REGRESSION = TESTDATA / "regression"


def lsan(*leaks):
    """Each leak is a kind, its bytes, and its frames as "function file:line"."""
    records = "".join(
        f"{kind} leak of {size} byte(s) in 1 object(s) allocated from:\n"
        + "".join(f"    #{i} 0x{size}{i} in {frame}\n" for i, frame in enumerate(frames)) + "\n"
        for kind, size, *frames in leaks)
    return (f"==7==ERROR: LeakSanitizer: detected memory leaks\n\n{records}"
            f"SUMMARY: AddressSanitizer: {sum(leak[1] for leak in leaks)} byte(s) leaked in "
            f"{len(leaks)} allocation(s).\n")


class DirectLeaks(Case):
    def test_the_line_and_the_caller_are_those_of_the_direct_leak(self):
        log = self.write("a.log", lsan(("Direct", 48, "keep a.c:33", "open a.c:5"),
                                       ("Indirect", 9000, "keep a.c:34", "fill a.c:9")))
        for row in [data(log)["sites"][0], data("leaks", log)["leaks"][0]]:
            self.assertEqual((row["line"], row["called-from"]), (33, "open"))
        self.assertRegex(text("leaks", log), r"9,048 +2 +48 +9,000  keep +a\.c:33")

    def test_a_direct_leak_comes_before_what_it_holds_and_the_kinds_have_totals(self):
        log = self.write("a.log", lsan(("Direct", 48, "list a.c:3"),
                                       ("Indirect", 9000, "name a.c:8")))
        leaks = data("leaks", log)
        self.assertEqual([leak["stack"] for leak in leaks["leaks"]], ["list", "name"])
        self.assertEqual((leaks["direct-bytes"], leaks["indirect-bytes"]), (48, 9000))
        self.assertRegex(text("leaks", log, "--top", 1),
                         r"48 B leak directly.* 9,000 B leak indirectly")

    def test_the_largest_stack_of_the_report_is_the_largest(self):
        stacks = self.write("a.folded", "main;small;a;b;c;d;site 1\nmain;large;a;b;c;d;site 900\n")
        page = text("report", stacks, "-o", "-")
        stack = page[page.index(">most important stack<"):].split("</details>")[0]
        self.assertEqual(re.findall(r">(small|large)<", stack), ["large"])


class Callers(Case):
    def test_recursion_does_not_hide_the_caller_that_started_it(self):
        stacks = self.write("a.folded", "main;load;setup;visit;setup;visit;setup;visit 900\n")
        self.assertEqual(data(stacks)["sites"][0]["called-from"], "setup < load < main")


class Spans(Case):
    def test_the_net_rise_leaves_out_the_frees_at_the_exit_and_says_so(self):
        arguments = [SERVER, "--between", "50%..100%", "--metric", "surviving-bytes"]
        first = data(*arguments)["sites"][0]
        self.assertRegex(first["name"], "^srv::open_session")
        self.assertAlmostEqual(first["value"] / 1024, 200, delta=5)
        self.assertIn(b"frees its data at the exit", run(*arguments).stderr)
        self.assertIn("leaving out the frees at the exit", text("report", SERVER, "-o", "-"))

    def test_other_figures_still_reach_the_exit(self):
        self.assertEqual(data(SERVER, "--between", "50%..100%")["metrics"]["end-bytes"],
                         data(SERVER)["metrics"]["end-bytes"])
        self.assertNotIn(b"exit", run(SERVER, "--between", "20%..50%").stderr)

    def test_memory_that_moves_between_threads_is_no_rise(self):
        def dump(number, first, second):
            return self.write(f"jeprof.7.{number}.i{number}.heap", f"""heap_v2/1
  t*: 9: {first + second} [0: 0]
@ 0x1001 0x2001
  t*: 9: {first + second} [0: 0]
  t1: 4: {first} [0: 0]
  t2: 5: {second} [0: 0]

MAPPED_LIBRARIES:
""")
        dumps = [dump(0, 9000, 1000), dump(1, 5000, 5000), dump(2, 1000, 9500)]
        span = ["--between", "start..end", "--metric", "surviving-bytes"]
        self.assertEqual(data(*dumps, "--files-are", "dumps", *span)["total"], 500)


class Comparisons(Case):
    def dhat(self, file, **sites):
        """Each site has its bytes at the peak and at the end."""
        points = ",".join(
            f'{{"tb":{peak + end},"tbk":2,"tl":1,"mb":{peak + end},"mbk":2,'
            f'"gb":{peak + end},"gbk":2,"eb":{end},"ebk":{int(end > 0)},"fs":[{i}]}}'
            for i, (peak, end) in enumerate(sites.values(), 1))
        frames = "".join(f',"0x{i}: {site} (a.c:{i})"' for i, site in enumerate(sites, 1))
        return self.write(
            file, '{"dhatFileVersion":2,"mode":"heap","verb":"Allocated","bklt":true,'
            '"bkacc":false,"tu":"instrs","Mtu":"Minstr","tuth":500,"cmd":"app",'
            f'"pid":1,"te":9,"tg":5,"pps":[{points}],"ftbl":["[root]"{frames}]}}')

    def report_lead(self, old, new):
        page = text("report", "--baseline", old, new, "-o", "-")
        return re.sub("<[^>]*>", "", page[page.index('id="changes"'):]).split("baseline")[1].strip()

    def test_a_rise_comes_before_a_fall_and_before_a_trifle(self):
        old = self.dhat("old.json", images=(10_000_000, 0), name=(0, 16))
        new = self.dhat("new.json", images=(100_000_000, 0))
        self.assertRegex(self.report_lead(old, new), "^Peak grew")
        larger = self.dhat("larger.json", images=(100_000_000, 0), name=(0, 16))
        self.assertRegex(self.report_lead(self.dhat("a.json", images=(10_000_000, 0)), larger),
                         "^Peak grew")

    def test_a_new_leak_is_not_hidden_by_one_that_was_fixed(self):
        old = self.dhat("old.json", images=(10_000_000, 0), fixed=(0, 4096), fresh=(4096, 0))
        new = self.dhat("new.json", images=(10_000_000, 0), fixed=(4096, 0), fresh=(0, 4096))
        lead = r"^Unfreed is unchanged, at 4\.0 KiB\. But it grew by 4\.0 KiB in fresh \(a\.c:3\)"
        self.assertRegex(self.report_lead(old, new), lead)
        self.assertRegex(text("diff", old, new), lead)
        self.assertRegex(text("diff", old, new, "--metric", "peak-bytes"), "^Peak is unchanged")
        self.assertRegex(text("diff", old, old), "^Peak is unchanged")

    def test_figures_of_the_wall_clock_are_not_shown_as_changes(self):
        old, new = (next(REGRESSION.glob(f"{name}.heaptrack*")) for name in ["old", "new"])
        screen = text("diff", old, new)
        self.assertNotRegex(screen, r"(?m)^Mean ")
        self.assertRegex(screen, "Not shown: .*Mean")
        self.assertRegex(screen, r"(?m)^Peak RSS ")
        figures = {figure["metric"]: figure for figure in data("diff", old, new)["figures"]}
        self.assertTrue(figures["mean-bytes"]["wall-clock"])
        self.assertNotIn("wall-clock", figures["peak-bytes"])
        page = text("report", "--baseline", old, new, "-o", "-")
        self.assertNotRegex(page[page.index('id="spacetime"'):].split("</section>")[0],
                            r'class="[^"]*\b(bad|good)\b')
        self.assertRegex(text("diff", REGRESSION / "old.massif", REGRESSION / "new.massif"),
                         r"(?m)^Mean ")

    def test_stacks_that_look_the_same_share_a_row(self):
        old = self.write("old.folded", "main;inlined;a;b;c;d;e;site 5000\n")
        new = self.write("new.folded", "main;a;b;c;d;e;site 4000\n")
        self.assertEqual(re.findall(r"(?m)^ *(\S+ \S+) .* site < e", text("diff", old, new)),
                         ["-1000 B"])
        self.assertEqual([s["change"] for s in data("diff", old, new)["stacks"]], [-5000, 4000])
