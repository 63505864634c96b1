"""The next question in a script: `blame FILE FUNCTION`, clipped names, and suggested commands."""

import re
import shlex

from support import TESTDATA, Case, data, error, profiles, run, text

SCREEN_LINES = 45
LONG = "storage::detail::PartitionedWriteAheadLog::appendRecordWithChecksumAndFlush"


class OneFunction(Case):
    def setUp(self):
        super().setUp()
        lines = [f"main;caller{n};Cache::insert;callee{n} {100 + n}" for n in range(300)]
        lines += ["main;Cache::insert 7", "main;insert 5", "main;Index::insert 9"]
        self.path = self.write("wide.folded", "\n".join(lines) + "\n")

    def test_its_callers_and_callees_fit_a_screen(self):
        screen = text("blame", self.path, "Cache::insert")
        self.assertLessEqual(len(screen.splitlines()), 24)
        self.assertRegex(screen, r"73\.1 KiB +Cache::insert\n.* 399 B +← caller299\n")
        self.assertRegex(screen, r"← \(293 more callers\)\n.* 7 B +• \(allocates itself\)\n")
        self.assertRegex(screen, r"399 B +→ callee299\n(.*\n){7}.*→ \(292 more callees\)\n")

    def test_top_sets_how_many_are_listed(self):
        self.assertIn("(299 more callers)", text("blame", self.path, "Cache::insert", "--top", 2))
        self.assertIn("← caller0\n", text("blame", self.path, "Cache::insert", "--top", 0))

    def test_programs_get_every_caller(self):
        (function,) = data("blame", self.path, "Cache::insert")["functions"]
        self.assertEqual((function["self"], function["total"]), (7, 74857))
        self.assertEqual((len(function["ancestors"]), len(function["descendants"])), (301, 300))

    def test_the_exact_name_comes_first_and_other_matches_are_listed(self):
        self.assertRegex(
            text("blame", self.path, "insert"),
            r"5 B +insert\n(.*\n)+Other functions that match\n.*\n"
            r".* Cache::insert\n.* Index::insert\n",
        )
        self.assertLessEqual(len(text("blame", self.path, ".").splitlines()), SCREEN_LINES)

    def test_an_unknown_function_is_an_error(self):
        self.assertIn(
            "no function that matches 'absent'", error("blame", self.path, "absent", status=2)
        )


class ClippedNames(Case):
    def test_a_name_that_a_screen_clipped_works_as_a_pattern(self):
        overloads = [
            f"store::Table::find(store::VeryLongKeyOfTheTable const&, {kind} const*)"
            for kind in ("FirstKindOfComparator", "OtherKindOfOrdering")
        ]
        names = [
            LONG,
            "one_long_name_of_a_function_in_c_without_any_scope_at_all_in_it",
            *overloads,
        ]
        path = self.write(
            "long.folded",
            "main;other 1\n"
            + "".join(f"main;{name} {900 - 100 * n}\n" for n, name in enumerate(names)),
        )
        for width in 50, 64:
            rows = re.findall(r"(\d00) B  (\S.*?)(?:  |$)", text(path, "--width", width), re.M)
            self.assertEqual(len(rows), len(names))
            for size, clipped in rows:
                with self.subTest(clipped):
                    self.assertIn("…", clipped)
                    self.assertEqual(data(path, "--focus", clipped)["total"], int(size))
                    self.assertEqual(data(path, "--ignore", clipped)["total"], 3001 - int(size))
                    self.assertIn(
                        {"main": int(size)},
                        [
                            {site["name"]: site["value"]}
                            for site in data(path, "--alloc-fn", clipped)["sites"]
                        ],
                    )
                    (function,) = data("blame", path, clipped)["functions"]
                    self.assertEqual(function["total"], int(size))

    def test_a_template_keeps_the_name_of_its_function(self):
        of_class = "store::Table<store::VeryLongKeyOfTheTable, %s>::find()"
        of_function = "store::Table::make_node<store::VeryLongKeyOfTheTable, %s>()"
        for name, function in (of_class, "::find"), (of_function, "::make_node"):
            path = self.write("long.folded", "".join(
                f"main;{name % kind} {size}\n" for kind, size in [("int", 900), ("char", 800)]))
            rows = re.findall(r"(\d00) B  (\S.*?)(?:  |$)", text(path, "--width", 60), re.M)
            self.assertEqual(len(rows), 2)
            for size, clipped in rows:
                self.assertIn("…", clipped)
                self.assertIn(function, clipped)
                self.assertGreaterEqual(data(path, "--focus", clipped)["total"], int(size))

    def test_both_ends_must_match(self):
        path = self.write("long.folded", f"main;{LONG} 5\n")
        for pattern in "detail…Flush", "storage…Checksum", "stor(…Flush":
            self.assertIn(b"matches no function", run(path, "--focus", pattern).stderr)


class SuggestedCommands(Case):
    def test_none_prints_more_than_two_screens(self):
        # Many branches, of which the profiler left a large share below its threshold.
        tree = ["n51: 10000 (heap allocation functions) malloc/new/new[], --alloc-fns, etc."]
        for site in range(50):
            tree += [
                f"{' ' * level}n{int(level < 9)}: 140 0x{site + 1}0{level}: f{site}_{level} "
                "(a.c:1)"
                for level in range(1, 10)
            ]
        tree += [" n0: 3000 in 90 places, all below massif's threshold (1.00%)"]
        bushy = self.write(
            "bushy.massif",
            "\n".join(
                [
                    "desc: (none)",
                    "cmd: ./app",
                    "time_unit: i",
                    "snapshot=0",
                    "time=1",
                    "mem_heap_B=10000",
                    "mem_heap_extra_B=0",
                    "mem_stacks_B=0",
                    "heap_tree=peak",
                    *tree,
                    "",
                ]
            ),
        )
        seen = set()
        for path in [bushy, *(path for path in profiles() if TESTDATA in path.parents)]:
            for command in {finding.get("command") for finding in data(path)["findings"]} - {None}:
                words = shlex.split(command)[1:]
                seen.add(words[0])
                with self.subTest(command):
                    lines = text(*words, "--width", 80).splitlines()
                    self.assertLessEqual(len(lines), 2 * SCREEN_LINES)
        self.assertLessEqual({"tree", "timeline", "summary", "growth", "leaks", "bins"}, seen)
