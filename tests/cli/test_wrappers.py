"""The first row is the code to change, and every output says what was folded or filtered."""

import json
import re
import shlex

from support import CORPUS, TESTDATA, Case, data, error, run, text

SQLITE = TESTDATA / "wrappers/sqlite3.massif.zst"
PYTHON = TESTDATA / "wrappers/python3.massif.zst"
OLD, NEW = TESTDATA / "regression/old.massif", TESTDATA / "regression/new.massif"


def sites(*arguments):
    return [site for site in data(*arguments)["sites"] if "kind" not in site]


def names(*arguments):
    return [re.sub(r"(?<=\w)[(<].*", "", site["name"]) for site in sites(*arguments)]


def stderr(*arguments, **options):
    return run(*arguments, **options).stderr.decode()


class RealPrograms(Case):
    def test_the_first_rows_are_their_own_code(self):
        for folder in [TESTDATA / "wrappers", *CORPUS.glob("recorded/wrappers")]:
            for name, labels in json.loads((folder / "own-code.json").read_text()).items():
                with self.subTest(name):
                    first = names(folder / name)[:3]
                    self.assertNotIn(first[0], labels["plumbing"])
                    self.assertTrue(set(first) & set(labels["wanted"]), first)

    def test_constructors_stay_sites(self):
        self.assertLessEqual({"jvp_object_new", "jv_array_sized", "jv_string_sized"},
                             set(names(TESTDATA / "wrappers/jq.massif.zst")))
        self.assertNotIn("wrappers", data(TESTDATA / "wrappers/ninja.massif.zst"))

    def test_a_sanitizer_that_is_linked_in_is_folded_without_names(self):
        log = self.write("ci.log", """==7==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 64 byte(s) in 1 object(s) allocated from:
    #0 0x4a10  (/opt/demo/app+0x4a10)
    #1 0x5625  (/opt/demo/app+0x5625)

SUMMARY: AddressSanitizer: 64 byte(s) leaked in 1 allocation(s).
""")
        self.assertEqual(names(log), ["app+0x5625"])

    def test_a_frame_without_a_name_is_not_charged_to_another_module(self):
        summary = data(PYTHON, "--alloc-fn", "PyList_New", "--focus", "0x4FC4DCB: ???")
        site = summary["sites"][0]
        self.assertEqual((site["name"], site["value"]), ("??? (0x4FC4DCB)", 334544))
        self.assertIn("no-symbols", [finding["code"] for finding in summary["findings"]])


class SayingSo(Case):
    def test_the_row_a_line_and_json_name_the_wrapper(self):
        self.assertEqual(sites(SQLITE)[0]["through"], "sqlite3Realloc")
        line = r"Allocator wrappers folded: sqlite3Malloc, .* --keep-fn NAME keeps one\."
        for command in ["summary", "tree", "blame", "report"]:
            self.assertRegex(text(command, SQLITE), line)
        reasons = {each["name"]: each["reasons"] for each in data(SQLITE)["wrappers"]}
        self.assertEqual(reasons["sqlite3MemMalloc"], ["its name is an allocator's"])
        self.assertIn("its sizes vary", reasons["sqlite3Malloc"])

    def test_the_row_names_a_generic_container_and_keep_fn_shows_it(self):
        stacks = self.write("a.folded", "main;load;app::lib::dict<int>::at;std::vector::grow 9\n")
        self.assertEqual([(s["name"], s["through"]) for s in sites(stacks)],
                         [("load", "lib::dict")])
        self.assertEqual(sites(stacks, "--keep-fn", "*dict::at")[0]["name"],
                         "app::lib::dict<int>::at")

    def test_a_narrow_table_keeps_the_class_and_the_method(self):
        scope = "main;" + "some_very_long_namespace::" * 4 + "Wires::"
        arguments = "(" + "std::string const&, " * 5
        stacks = self.write("a.folded", f"{scope}connect 9\n{scope}add{arguments}int) 8\n"
                                        f"{scope}add{arguments}Wire*) 7\n")
        screen = text(stacks, "--width", 60)
        self.assertRegex(screen, r" …::some_very_long_namespace::Wires::connect\n")
        self.assertRegex(screen, r" …::Wires::add\(.*….* int\)")
        self.assertRegex(screen, r" …::Wires::add\(.*….* Wire\*\)")

    def test_keep_fn_undoes_a_fold(self):
        for name in ["sqlite3MemRealloc", "sqlite3Realloc"]:
            self.assertEqual(names(SQLITE, "--keep-fn", name)[:2], [name, "pcache1AllocPage"])
            folded = [each["name"] for each in data(SQLITE, "--keep-fn", name)["wrappers"]]
            self.assertNotIn(name, folded)

    def test_a_finding_offers_what_falls_short(self):
        path = self.write("a.folded", "".join(f"main;f{i};grab {100 + i}\n" for i in range(6)))
        self.assertEqual(names(path), ["grab"])
        finding = next(f for f in data(path)["findings"] if f["code"] == "possible-wrapper")
        self.assertEqual(names(*shlex.split(finding["command"])[1:])[0], "f5")
        self.assertNotIn("may be an allocator", text(path, "--keep-fn", "grab"))

    def test_a_pattern_or_budget_still_selects_the_stacks_of_a_wrapper(self):
        self.assertEqual(data(SQLITE, "--focus", "^sqlite3MemRealloc$")["total"], 1587464)
        run("check", SQLITE, "--max", "bytes-at-peak:sqlite3MemRealloc=1MiB", status=1)


class SeveralInputs(Case):
    def setUp(self):
        super().setUp()
        # json_malloc has too few callers to be folded in the old run alone.
        self.old = self.write("old.folded", "main;load;json_malloc 1000\n")
        self.new = self.write("new.folded", "main;load;json_malloc 1000\nmain;save;json_malloc 50")

    def test_each_alone_decides_differently(self):
        self.assertEqual((names(self.old), names(self.new)), (["json_malloc"], ["load", "save"]))

    def test_diff_and_check_see_only_the_change(self):
        for old, new, change in [(self.old, self.new, 50), (self.new, self.old, -50)]:
            changes = {f["name"]: f["change"] for f in data("diff", old, new)["functions"]}
            self.assertEqual({name: c for name, c in changes.items() if c}, {"save": change})
        verdict = text("check", self.new, "--baseline", self.old, "--max-growth", "total-bytes=1%",
                       status=1)
        self.assertRegex(verdict, r"save \(?\+50 B|\+50 B.* save")
        self.assertNotRegex(verdict, r"[+-]1,?000 B")

    def test_merge_and_report_fold_it_in_every_input(self):
        for old, piped in [(self.old, None), ("-", self.old.read_bytes())]:
            merged = text("merge", old, self.new, "--fold-allocators", "--to", "folded",
                          input=piped)
            self.assertEqual(sorted(merged.splitlines()), ["main;load 2000", "main;save 50"])
        run("report", self.old, self.new, "-o", f"{self.folder}/pages/")
        page = (self.folder / "pages/old.folded.html").read_text()
        self.assertIn("Allocator wrappers folded: json_malloc", page)

    def test_a_pattern_need_match_in_one_only(self):
        for command in [["diff"], ["merge", "--to", "folded"], ["report"], ["summary"]]:
            with self.subTest(command[0]):
                warnings = stderr(*command, self.old, self.new, "--hide", "save", "--hide", "svae")
                self.assertEqual(re.findall(r"'(\w+)' matches no", warnings), ["svae"])


class Patterns(Case):
    COMMANDS = [
        ["summary"], ["tree"], ["blame"], ["graph"], ["timeline"], ["growth"], ["flame"],
        ["report"], ["diff", OLD], ["convert", "--to", "folded"], ["merge", "--to", "folded"],
        ["check", "--max", "peak-bytes=1GiB"],
    ]

    def test_one_that_matches_nothing_gets_the_nearest_names(self):
        for command in self.COMMANDS:
            for option in ["--focus", "--hide", "--alloc-fn"]:
                with self.subTest(command[0], option=option):
                    self.assertRegex(stderr(*command, NEW, option, "Cahce", status=None),
                                     f"{option} 'Cahce' matches no function.*search::Cache::insert")
        for option in ["--ignore", "--keep-fn"]:
            self.assertEqual([each["code"] for each in data(NEW, option, "xyzzy")["warnings"]],
                             ["unmatched-pattern"])
        self.assertIn("matches no", error(NEW, "--hide", "xyzzy", "--strict", status=3))

    def test_filtered_output_says_so(self):
        others = [["tree", "--format", "csv"], ["graph", "--format", "dot"],
                  ["timeline", "--format", "svg"], ["flame", "--format", "svg"],
                  ["diff", OLD, "--format", "markdown"],
                  ["check", "--max", "peak-bytes=1GiB", "--format", "junit"]]
        for command in self.COMMANDS + others:
            with self.subTest(command):
                result = run(*command, NEW, "--focus", "Cache::")
                self.assertIn(b"selected stacks only", (result.stdout + result.stderr).lower())
        self.assertEqual(data("diff", OLD, NEW, "--focus", "Cache::")["filter"], "focus Cache::")
        self.assertNotIn("filter", data("diff", OLD, NEW))

    def test_a_name_on_the_screen_works_as_it_is(self):
        name = "(inlined) dictobject.c:632"
        self.assertEqual(data(PYTHON, "--focus", name)["total"], 1044592)
        for option in ["--hide", "--alloc-fn"]:
            self.assertEqual(names(PYTHON, "--focus", name, option, name)[0], "insert_to_emptydict")
        self.assertEqual(data(PYTHON, "--focus", "??? (0x4FC522F)")["total"], 720000)
        self.assertEqual(data(NEW, "--focus", "(library start-up)")["total"], 72704)
        self.assertIn("not a regular expression", error(NEW, "--focus", "a(b", status=2))

    def test_every_shown_name_selects_its_own_row(self):
        for path in [TESTDATA / "languages/rust.massif.zst", TESTDATA / "massif/stripped.massif",
                     TESTDATA / "pprof/go.pb.gz"]:
            for by in ["function", "line"]:
                table = text(path, "--by", by, "--top", 6, "--format", "markdown")
                rows = [row.split(" | ") for row in table.splitlines() if row.startswith("| ")]
                heading = next(row for row in rows if "Site" in row)
                shown = [row[heading.index("Site")] for row in rows[rows.index(heading):]
                         if "%" in row[0]]
                self.assertTrue(shown)
                for name in [re.sub(r"\\(.)|`", r"\1", name) for name in shown]:
                    if re.match(r"\((\d+ more|not attributed)", name):
                        continue
                    with self.subTest(path.name, name=name):
                        result = data(path, "--by", by, "--focus", name)
                        self.assertEqual(result["warnings"], [])
                        self.assertGreater(result["total"], 0)
