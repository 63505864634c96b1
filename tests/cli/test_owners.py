"""The block that says which parts of a program own its memory, or a change."""

import random

from massif_text import massif
from support import TESTDATA, Case, data, text

NEW = TESTDATA / "regression/new.massif"


def brief(owners, figure="value"):
    return [("  " * owner["level"] + owner["name"] + " itself" * owner["self"], owner[figure])
            for owner in owners]


class Stacks(Case):
    def profile(self, *lines, name="a.folded"):
        return self.write(name, "".join(f"{line}\n" for line in lines))

    def owners(self, *lines):
        return brief(data(self.profile(*lines))["owners"])


class Splitting(Stacks):
    def test_passes_over_an_unbranched_chain_and_gives_each_chain(self):
        owners = data(self.profile("main;serve;parse;node 600", "main;serve;render;node 400"))
        self.assertEqual([(o["chain"], o["value"]) for o in owners["owners"]],
                         [(["main", "serve", "parse"], 600), (["main", "serve", "render"], 400)])

    def test_two_owners_of_one_name_are_told_apart(self):
        screen = text(self.profile("main;visit(List);cell 600", "main;visit(Loop);cell 400"))
        self.assertRegex(screen, r"600 B  visit\(List\) .*\n.*400 B  visit\(Loop\)")

    def test_passes_over_recursion(self):
        self.assertEqual(self.owners("main;eval;split;obj 300", "main;eval;cond;eval;split;obj 300",
                                     "main;eval;each;eval;cond;eval;join;obj 400"),
                         [("split", 600), ("join", 400)])

    def test_passes_over_library_code(self):
        self.assertEqual(self.owners("main;std::sort;compare;key 500", "main;compare;key 200",
                                     "main;load;key 300"), [("compare", 700), ("load", 300)])

    def test_divides_a_large_owner_and_counts_a_functions_own_allocations(self):
        self.assertEqual(self.owners("main;load;nodes;cell 400", "main;load 300",
                                     "main;save;cell 300"),
                         [("load", 700), ("  nodes", 400), ("  load itself", 300), ("save", 300)])

    def test_replaces_an_owner_of_nearly_everything_by_its_parts(self):
        self.assertEqual(self.owners("main;work;nodes;cell 500", "main;work;edges;cell 400",
                                     "main;config;cell 100"),
                         [("nodes", 500), ("edges", 400), ("config", 100)])

    def test_names_the_function_below_which_the_memory_scatters(self):
        self.assertEqual(self.owners(*(f"main;optimise;pass{i} 100" for i in range(40))),
                         [("optimise", 4000)])

    def test_a_stack_that_was_cut_short_joins_its_usual_callers_as_an_estimate(self):
        def stack(names, size):
            return [f"0x{size + i}: {name} (a.c:1)" for i, name in enumerate(names.split())], size
        path = self.write("a.massif", massif(stack("cell expr parse main", 400),
                                             stack("cell term expr", 200),
                                             stack("cell emit main", 350)))
        first = data(path)["owners"][0]
        self.assertEqual((first["name"], first["value"], first["inferred"]), ("parse", 600, 200))
        self.assertIn("parse  (estimated)", text(path))

    def test_owners_never_overlap_and_fit_in_six_lines(self):
        generator, seen = random.Random(1), 0
        names = ["parse", "plan", "emit", "load", "sort", "merge", "scan", "fold"]
        for _ in range(25):
            stacks = [(generator.choices(names, k=generator.randint(1, 6)),
                       generator.randint(1, 30) ** 2) for _ in range(20)]
            summary = data(self.profile(*(f"main;{';'.join(s)} {n}" for s, n in stacks)))
            self.assertLessEqual(len(summary["owners"]), 5)
            left = [summary["total"], 0]
            for owner in summary["owners"]:
                seen += 1
                left[owner["level"]] -= owner["value"]
                self.assertGreaterEqual(min(left), 0)
                left[1] = left[1] if owner["level"] else owner["value"]
                self.assertLessEqual(owner["value"],
                                     sum(n for s, n in stacks if owner["name"] in s))
        self.assertGreater(seen, 50)


class Naming(Stacks):
    def first(self, chain):
        return self.owners(f"main;{chain};cell 600", "main;report;cell 400")[0][0]

    def test_skips_names_that_say_nothing(self):
        self.assertEqual(self.first("run;do_call;tokenize"), "tokenize")

    def test_prefers_a_word_that_recurs_in_the_branch(self):
        self.assertEqual(self.first("enqueue;walk;walk_stmt;walk_expr"), "walk")
        self.assertEqual(self.first("enqueue;scan_inlines;inline_text"), "scan_inlines")

    def test_prefers_the_outermost_of_equal_names(self):
        self.assertEqual(self.first("enqueue;prepare"), "enqueue")

    def test_skips_a_function_that_other_branches_use(self):
        self.assertEqual(self.owners("main;guard;tokenize;cell 600", "main;report;guard;cell 400"),
                         [("tokenize", 600), ("report", 400)])


class LeavingOut(Stacks):
    def test_where_one_site_says_it_all(self):
        path = self.profile("main;load;grow 940", "main;save;name 60")
        self.assertEqual(data(path)["owners"], [])
        self.assertNotIn("Owner", text(path))

    def test_where_the_owners_are_the_sites(self):
        self.assertEqual(self.owners("main;load 600", "main;save 400"), [])

    def test_unless_frames_are_functions(self):
        self.assertEqual(data(NEW, "--by", "line")["owners"], [])


class Outputs(Stacks):
    def test_the_summary_and_the_reports_overview_show_them(self):
        self.assertRegex(text(NEW), r"\n67\.4% +1001\.3 KiB  search::load_index +main\n"
                                    r"36\.9% +548\.5 KiB  ├─ search::Cache::insert\n")
        page = text("report", NEW, "-o", "-")
        overview = page[page.index('class="owners"'):].split("</section>")[0]
        self.assertIn("load_index", overview)

    def test_diff_gives_the_caller_of_sites_that_change_together(self):
        def build(name, each):
            return self.profile("main;config;table 9000",
                                *(f"main;serve;session;field{i} {each}" for i in range(30)),
                                name=name)
        old, new = build("old.folded", 100), build("new.folded", 300)
        self.assertEqual(brief(data("diff", old, new)["owners"], "change"), [("session", 6000)])
        self.assertEqual(brief(data("diff", new, old)["owners"], "change"), [("session", -6000)])
        self.assertRegex(text("diff", old, new), r"\+5\.9 KiB .* session +serve\n")
        self.assertEqual(data("diff", old, old)["owners"], [])

    def test_diff_names_an_owner_that_is_gone(self):
        old = self.profile("main;cache;cell 600", "main;index;cell 400", "main;keep 50")
        new = self.profile("main;keep 50", name="new.folded")
        self.assertEqual(brief(data("diff", old, new)["owners"], "change"),
                         [("cache", -600), ("index", -400)])
