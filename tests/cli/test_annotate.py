"""`annotate`: figures by line, the extent of a function, and which files are believed."""

import os
import re
import unittest

from support import TESTDATA, Case, data, error, profiles, run, text

REGRESSION = TESTDATA / "regression"
NEW, OLD = REGRESSION / "new.heaptrack.zst", REGRESSION / "old.heaptrack.zst"


class AnnotateCase(Case):
    def profile(self, *stacks, name="p.massif"):
        """A Massif file. Each stack is its bytes and then "function file:line", innermost first."""
        tree = ""
        for size, *frames in stacks:
            for level, frame in enumerate(frames, 1):
                function, place = frame.rsplit(" ", 1)
                children = int(level < len(frames))
                tree += f"{' ' * level}n{children}: {size} 0x1: {function} ({place})\n"
        total = sum(stack[0] for stack in stacks)
        return self.write(
            name,
            "desc: x\ncmd: x\ntime_unit: i\nsnapshot=0\ntime=0\n"
            f"mem_heap_B={total}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
            f"n{len(stacks)}: {total} (heap allocation functions)\n{tree}",
        )

    def lines(self, *arguments, keys=("line", "self", "total")):
        rows = data("annotate", *arguments, cwd=self.folder)["lines"]
        return [tuple(row.get(key) for key in keys) for row in rows]

    def screen(self, *arguments):
        return text("annotate", *arguments, cwd=self.folder)


class Figures(AnnotateCase):
    def test_each_line_has_its_own_and_total_bytes_and_blocks(self):
        keys = ("line", "self", "self-blocks", "total", "total-blocks", "text")
        lines = self.lines(NEW, "log_progress", "--source-root", REGRESSION, "--strict", keys=keys)
        self.assertEqual(
            lines,
            [
                (
                    79,
                    2048,
                    8,
                    2048,
                    8,
                    "    char *line = static_cast<char *>(malloc(256));  // leaked",
                )
            ],
        )

    def test_a_recursive_stack_counts_once_for_a_line(self):
        profile = self.profile(
            (100, "f a.c:2", "f a.c:3", "f a.c:3", "main a.c:9"), (20, "f a.c:3", "main a.c:9")
        )
        self.assertEqual(self.lines(profile), [(2, 100, 100), (3, 20, 120), (9, 0, 120)])
        self.assertIn("own 120 B (100.0%), total 120 B (100.0%)", self.screen(profile))

    def test_own_figures_add_up_to_those_of_blame_in_every_format(self):
        for profile in {
            path.parent: path for path in profiles() if TESTDATA in path.parents
        }.values():
            with self.subTest(profile.name):
                functions = data("blame", profile)["functions"]
                expected = sum(function["self"] for function in functions if "kind" not in function)
                self.assertEqual(sum(own for own, in self.lines(profile, keys=["self"])), expected)

    def test_the_hottest_function_comes_first(self):
        names = re.findall(
            r"^(\S+) \(indexer.cpp\)",
            self.screen(NEW, "--source-root", REGRESSION, "--top", 3),
            re.M,
        )
        self.assertEqual(names, ["search::Cache::insert", "search::Index::add", "main"])

    def test_a_name_goes_before_a_pattern(self):
        profile = self.profile(
            (1, "ns::add(int) a.c:1"), (2, "ns::add_all() a.c:2"), (3, "pad a.c:3")
        )
        for name, lines in [("add", [1]), ("ns::add(int)", [1]), ("add_", [2]), ("ad", [3, 2, 1])]:
            self.assertEqual([line for line, in self.lines(profile, name, keys=["line"])], lines)
        self.assertIn("'typo'", error("annotate", profile, "typo", status=2))

    def test_without_source_the_lines_are_listed_with_their_calls(self):
        screen = self.screen(NEW, "load_index")
        self.assertIn("indexer.cpp, source not found", screen)
        self.assertRegex(screen, r"560\.6 KiB +398 +88 +\(call of search::Cache::insert\)")
        self.assertIn("--source-root", screen)


class Changes(AnnotateCase):
    KEYS = ("line", "old-line", "total-change")

    def test_a_line_that_moved_is_compared_with_its_old_self(self):
        self.assertRegex(
            self.screen(NEW, "--baseline", OLD, "--source-root", REGRESSION),
            r"560\.6 KiB +\+515\.5 KiB +54 +57 +recent\.push_back",
        )

    def test_lines_are_paired_across_an_insertion_and_a_removal(self):
        def calls(name, *lines):
            return self.profile(
                *[(size, f"{callee} b.c:1", f"main a.c:{line}") for line, callee, size in lines],
                name=name,
            )

        old = calls("old", (10, "load", 100), (11, "drop", 7), (12, "parse", 50), (13, "save", 30))
        new = calls(
            "new",
            (12, "load", 100),
            (13, "fresh", 900),
            (14, "more", 1),
            (15, "parse", 55),
            (16, "save", 30),
        )
        self.assertEqual(
            self.lines(new, "main", "--baseline", old, keys=self.KEYS),
            [(12, 10, 0), (13, None, 900), (14, None, 1), (15, 12, 5), (16, 13, 0), (None, 11, -7)],
        )

    def test_a_function_that_is_gone_is_listed_and_an_unchanged_one_is_not(self):
        old = self.profile((5, "gone a.c:1"), (9, "same a.c:5"), name="old")
        new = self.profile((9, "same a.c:5"))
        self.assertEqual(self.lines(new, "--baseline", old, keys=self.KEYS), [(None, 1, -5)])
        self.assertIn("No function changed", self.screen(new, "--baseline", new))


class Extents(AnnotateCase):
    # The function is on the lines that start with "|" or, if it allocates there, with ">".
    STYLES = {
        "kernel.c": " int a;\n \n|static void *\n|f(int n,\n|  int m)\n|{\n|\tif (n) {\n"
        ">\t\tg(n);\n|\t}\n|out:\n|#ifdef X\n|\tf(1);\n|#endif\n|}\n \n"
        " int z(void) {\n }",
        "class.hpp": " namespace n {\n class A : public B<int(int)> {\n public:\n"
        "|  template <class T>\n|  T f(T t) {\n|    // {\n>    return g(t);\n|  }\n"
        "   int z() { return 1; }\n };\n }",
        "one.cpp": " int a() { return 1; }\n>int f() { return g(); }\n int z() { return 1; }",
        "where.rs": " impl A {\n|    fn f<T>(\n|        t: T,\n|    ) -> T\n|    where\n"
        "|        T: Copy,\n|    {\n>        g(t)\n|    }\n \n     fn z() {}\n }",
        "nested.py": " class A(B):\n|    def f(self):\n|        if self:\n|            pass\n"
        "|        else:\n>            g()\n|\n|        return 1\n \n"
        "     def z(self):\n         pass",
        "macro.cc": " int a;\n|TEST(Suite, Case) {\n>  g();\n|}\n int z;",
    }

    def test_the_whole_function_is_shown_in_each_style(self):
        for name, marked in self.STYLES.items():
            with self.subTest(name):
                lines = marked.split("\n")
                self.write(name, "\ufeff" + "\r\n".join(line[1:] for line in lines))
                call = next(n for n, line in enumerate(lines, 1) if line[0] == ">")
                screen = self.screen(self.profile((100, f"f {name}:{call}")), "--strict")
                shown = re.findall(r"^(?:100 B +100 B)? +(\d+)\b", screen, re.M)
                self.assertEqual(
                    shown, [str(n) for n, line in enumerate(lines, 1) if line[0] != " "]
                )

    def test_a_long_function_is_cut_down_unless_it_is_asked_for(self):
        self.write(
            "a.c", "void f() {\n" + "".join(f"  step{n}();\n" for n in range(2, 100)) + "}\n"
        )
        profile = self.profile((1, "f a.c:50"))
        self.assertEqual(
            re.findall(r"step(\d+)", self.screen(profile)), ["2", *map(str, range(47, 54))]
        )
        self.assertEqual(self.screen(profile, "f").count("step"), 98)

    def test_source_stays_text(self):
        self.write("a.c", b'void f() { g("\x1b[31m\xff```</td><b>"); }\n')
        profile = self.profile((1, "f a.c:1"))
        self.assertIn(r"\x1b[31m\xff", self.screen(profile))
        self.assertIn("````text", self.screen(profile, "--format", "markdown"))
        self.assertIn("&lt;/td&gt;&lt;b&gt;", self.screen(profile, "--format", "html"))


class Doubts(AnnotateCase):
    def test_a_line_that_cannot_hold_the_call_gives_a_warning(self):
        self.write("a.c", "void f() {\n  g();\n\n  // g();\n#endif\n}\nvoid h() {\n  g();\n}\n")
        for line, says in [
            (3, "is blank"),
            (4, "is a comment"),
            (5, "starts with #"),
            (8, "is not in f"),
            (10, "past its end"),
        ]:
            warnings = data("annotate", self.profile((1, f"f a.c:{line}")), cwd=self.folder)[
                "warnings"
            ]
            self.assertEqual([warning["code"] for warning in warnings], ["source-differs"])
            self.assertRegex(warnings[0]["message"], f"^a.c seems not .*line {line}.*{says}")

    def test_one_moved_function_casts_doubt_on_the_others(self):
        self.assertIn(
            "indexer.cpp seems not",
            error("annotate", OLD, "load_index", "--source-root", REGRESSION, "--strict", status=3),
        )

    def test_another_projects_file_of_the_same_name_is_not_shown(self):
        self.write("util.c", "void ours() {\n  secret();\n}\n")
        screen = self.screen(self.profile((1, "inflate /opt/vendor/zlib/util.c:2")))
        self.assertIn("it has no inflate", screen)
        self.assertNotIn("secret", screen)


class Secrets(AnnotateCase):
    def test_only_visible_source_files_are_read(self):
        (self.folder / ".git").mkdir()
        names = [
            ".env",
            ".git/config",
            ".git/a.c",
            ".hidden.c",
            "id_rsa",
            "keys.json",
            "binary.c",
            "fine.c",
        ]
        for name in names:
            self.write(name, f"f() {{ SECRET({name}); }}\n" + "\0" * (name == "binary.c"))
        for link, target in [("link.c", ".env"), ("other.c", "keys.json"), ("open", ".git")]:
            os.symlink(target, self.folder / link)
        names += ["link.c", "other.c", "open/a.c", "/build/.env", "x/../.git/a.c"]
        profile = self.profile(*[(10, f"f {name}:1") for name in names])
        for command in ["annotate", "report"]:
            output = run(command, profile, "--source-root", self.folder, "--top", 0).stdout.decode()
            self.assertEqual(set(re.findall(r"SECRET\((.*?)\)", output)), {"fine.c"})


if __name__ == "__main__":
    unittest.main()
