"""A headline names the line, caller and kind that hold most in sum, or that changed most."""

from xml.etree import ElementTree

from markup import parse, words
from support import TESTDATA, Case, data, run, text

OLD, LINE, CALLER, LEAKS = (
    TESTDATA / "cause" / name
    for name in ["old.massif", "line-grew.massif", "caller-grew.massif", "mostly.xml"]
)


def lines(sizes):
    """A Massif file in which `f` allocates on some lines of a.c."""
    nodes = "".join(f" n0: {size} 0x{line}: f (a.c:{line})\n" for line, size in sizes.items())
    total = sum(sizes.values())
    return (
        f"cmd: ./a\ntime_unit: i\nsnapshot=0\ntime=0\nmem_heap_B={total}\nmem_heap_extra_B=0\n"
        f"mem_stacks_B=0\nheap_tree=peak\nn{len(sizes)}: {total} (heap)\n{nodes}"
    )


class Change(Case):
    CASES = [
        (LINE, "setup (grow.c:10)", "grow.c:9"),
        (CALLER, "called from load_thumbnails", "called from load_dictionary"),
    ]

    def test_every_output_names_what_changed(self):
        for new, right, wrong in self.CASES:
            check = ["check", new, "--baseline", OLD, "--max-growth", "peak-bytes=1%"]
            run(*check, "-o", self.folder / "junit.xml", status=1)
            outputs = [ElementTree.parse(self.folder / "junit.xml").find(".//failure").text]
            for form in ["text", "json", "markdown"]:
                outputs.append(text("diff", OLD, new, "--format", form))
                outputs.append(text(*check, "--format", form, status=1))
            for output in outputs:
                output = " ".join(output.replace("\\", "").replace("&#8288;", "").split())
                self.assertIn(right, output)
                self.assertNotIn(wrong, output)
            self.assertIn(right, text("report", new, "--baseline", OLD))

    def test_a_shrinking_site_is_explained_too(self):
        self.assertEqual(data("diff", LINE, OLD)["line"], 10)
        self.assertEqual(data("diff", CALLER, OLD)["caller"], "load_thumbnails")

    def test_lines_are_followed_through_an_edit(self):
        for old, new, line in [
            ({9: 3000, 10: 100}, {12: 3000, 13: 2000}, 13),  # both moved
            ({9: 3000, 10: 100}, {10: 3000, 11: 2000}, 11),  # one now has the other's number
            ({9: 3000}, {9: 2000, 10: 3000}, 9),  # a new line above
            ({9: 3000}, {9: 3000, 10: 2000}, 10),  # a new line below
            ({9: 3000, 10: 1000}, {9: 1000, 10: 3500}, 10),  # memory went from one to the other
        ]:
            with self.subTest(old=old, new=new):
                files = self.write("old", lines(old)), self.write("new", lines(new))
                self.assertEqual(data("diff", *files)["line"], line)

    def test_says_how_many_where_none_dominates(self):
        old = self.write("old", "main;big;f 9000\nmain;a;f 10\nmain;b;f 10\nmain;c;f 10\n")
        new = self.write("new", "main;big;f 9000\nmain;a;f 400\nmain;b;f 500\nmain;c;f 300\n")
        result = data("diff", old, new)
        self.assertIn("f, called from b and 2 others.", result["message"])
        self.assertEqual(result["callers"], 3)
        old = self.write("old", lines({1: 9000, 2: 10, 3: 10, 4: 10}))
        new = self.write("new", lines({1: 9000, 2: 400, 3: 500, 4: 300}))
        self.assertIn("f (a.c:3 and 2 other lines)", data("diff", old, new)["message"])


class Sum(Case):
    def test_a_leak_has_the_kind_and_caller_with_most(self):
        leak = data("leaks", LEAKS)["leaks"][0]
        self.assertEqual(leak["main-type"], "definitely lost")
        self.assertEqual(leak["called-from"], "handle_request < route_a and 9 others")
        self.assertIn("handle_request", data(LEAKS)["sites"][0]["called-from"])
        message = data("check", LEAKS, "--max", "end-bytes=0", status=1)["budgets"][0]["message"]
        self.assertIn("make_buf (leak.c:5), called from handle_request.", message)
        self.assertIn("handle_request route_a and 9 others", words(parse(text("report", LEAKS))))

    def test_a_site_counts_its_lines_and_callers(self):
        site = data(self.write("a", lines({1: 400, 2: 500, 3: 300})))["sites"][0]
        self.assertEqual((site["line"], site["lines"]), (2, 3))
        stacks = self.write("b", "main;x;a;f 30\nmain;y;a;f 30\nmain;b;f 40\nmain;c;f 35\n")
        self.assertEqual(data(stacks)["sites"][0]["called-from"], "a and 2 others")
