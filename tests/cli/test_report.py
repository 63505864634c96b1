"""The HTML report, as markup. tests/browser has what needs a browser."""

import os
import re

from markup import by_class, by_id, parse, rows, words
from support import TESTDATA, Case, data, error, run, text

REGRESSION = TESTDATA / "regression"
MASSIF = REGRESSION / "new.massif"
DHAT = REGRESSION / "new.dhat.json.zst"
OLD_DHAT = REGRESSION / "old.dhat.json.zst"
FOLDED = TESTDATA / "folded" / "parser.folded"
LARGEST = 5_000_000


def report(*arguments):
    return parse(text("report", *arguments))


def sections(page):
    return [section.get("id") for section in page.iter("section")]


def entries(page):
    """The blame table's entries, by the name shown."""
    found = by_id(page, "blame").iter("tbody")
    return {words(by_class(entry, "fn")[0]): entry for entry in found}


def figure(cell):
    return int(cell.text.replace(",", ""))


def massif_at(places):
    """A profile with a site of 100 bytes at each of the places."""
    total = 100 * len(places)
    sites = "".join(f" n0: 100 0x{i + 1}: f{i} ({place})\n" for i, place in enumerate(places))
    return (
        "desc: (none)\ncmd: x\ntime_unit: i\n#-----------\nsnapshot=0\n#-----------\ntime=0\n"
        f"mem_heap_B={total}\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=peak\n"
        f"n{len(places)}: {total} (heap allocation functions)\n{sites}"
    )


class ReportCase(Case):
    def assert_linked(self, page):
        ids = [element.get("id") for element in page.iter() if element.get("id")]
        self.assertEqual(len(ids), len(set(ids)))
        targets = {link.get("href")[1:] for link in page.iter("a") if link.get("href")[:1] == "#"}
        self.assertEqual(targets - set(ids), set())


class Contents(ReportCase):
    def test_each_part_only_where_the_profile_has_the_data(self):
        self.assertEqual(
            sections(report(MASSIF)),
            "overview timeline growth top flame spacetime tree blame help".split(),
        )
        self.assertEqual(
            sections(report(DHAT)),
            ["overview", "top", "flame", "tree", "bins", "sites", "leaks", "blame", "help"],
        )

    def test_a_profile_without_allocations_has_no_empty_charts(self):
        page = report(TESTDATA / "massif" / "no-allocations.massif")
        self.assertEqual(sections(page), ["overview", "top", "help"])
        self.assertIn("No stack holds anything at the peak.", words(page))

    def test_same_input_same_bytes(self):
        self.assertEqual(text("report", DHAT), text("report", DHAT, env={"LC_ALL": "C.UTF-8"}))

    def test_blame_has_the_figures_of_the_blame_command(self):
        shown = entries(report(DHAT, "--full-names"))
        for column, metric in ((1, "peak-bytes"), (3, "total-bytes")):
            functions = data("blame", DHAT, "--metric", metric)["functions"]
            self.assertGreater(len(functions), 8)
            for function in (f for f in functions if f["total"]):
                entry = shown[function["name"]]
                self.assertEqual(figure(entry[0][column]), function["total"])
                self.assertEqual(figure(entry[0][column + 1]), function["total-blocks"])
                for side, key in (("caller", "ancestors"), ("callee", "descendants")):
                    edges = {words(r[0][-1]): figure(r[column]) for r in by_class(entry, side)}
                    self.assertEqual(
                        {name: value for name, value in edges.items() if value},
                        {edge["name"]: edge["value"] for edge in function[key] if edge["value"]},
                    )

    def test_anchors_hold_from_one_run_to_the_next(self):
        old, new = entries(report(REGRESSION / "old.massif")), entries(report(MASSIF))
        self.assertEqual(new["main"].get("id"), "f-main")
        for name in ("search::Cache::insert", "search::Index::add", "search::load_index"):
            self.assertEqual(old[name].get("id"), new[name].get("id"))

    def test_names_that_spell_alike_get_anchors_of_their_own(self):
        names = ["a::b", "a.b", "a-b", "a b", "é", "è", "f(int)", "f(long)", "top"]
        page = report(self.write("alike.folded", "".join(f"{name} 5\n" for name in names)))
        self.assertEqual(len(entries(page)), len(names) + 1)
        self.assert_linked(page)

    def test_what_is_cut_is_counted_and_still_adds_up(self):
        stacks = "".join(f"main;site{i} {i + 1}\n" for i in range(1000))
        profile = self.write("wide.folded", stacks)
        page = report(profile)
        callees = by_class(entries(page)["main"], "callee")
        self.assertEqual(sum(figure(row[1]) for row in callees), 1000 * 1001 // 2)
        self.assertEqual(words(callees[-1][0]), f"calls ({1001 - len(callees)} more functions)")
        self.assertIn("of 1,001; --threshold 0 shows all", words(by_id(page, "blame")))
        self.assert_linked(page)
        self.assertEqual(len(entries(report(profile, "--threshold", "0"))), 1002)
        self.assertEqual(len(entries(report(profile, "--top", "3"))), 4)

    def test_the_chosen_metric_or_snapshot_comes_first(self):
        for profile, options, key in (
            (DHAT, ["--metric", "read-bytes"], "read-bytes"),
            (MASSIF, ["--snapshot", "95"], "live-bytes"),
        ):
            first = by_class(by_id(report(profile, *options), "top"), "pane")[0]
            self.assertEqual((first.get("data-key"), first.get("open")), (key, ""))

    def test_dhat_orders_and_access_counts(self):
        page = report(TESTDATA / "dhat" / "access.json")
        for order in ("read-bytes", "tiny", "short-lived", "zero-access", "high-access"):
            self.assertIsNotNone(by_id(page, f"tree-{order}"), order)
        self.assertIn("access 0-99: 20, 100-999: 0", words(by_id(page, "tree-total-bytes")))

    def test_findings_link_to_their_evidence(self):
        page = report(DHAT)
        finding = page.find(".//li[@data-code='never-read']")
        context, function = (link.get("href")[1:] for link in finding.iter("a"))
        self.assertIn("551.2 KiB", words(finding[0]))
        self.assertRegex(words(by_id(page, context)), r"^37\.0% 551\.2 KiB search::Cache::insert")
        self.assertEqual(function, entries(page)["search::Cache::insert"].get("id"))

    def test_a_remainder_of_edges_stops_at_the_total_in_every_format(self):
        stack = "".join(f"f;c{i};" for i in range(12))
        profile = self.write("recursive.folded", f"{stack}f {2**63}\n")
        self.assertRegex(text("blame", profile), rf"{2**63:,} +← \(5 more callers\)")
        function = data("blame", profile, "--top", "1")["functions"][1]
        self.assertEqual(function["descendants"][-1]["value"], 2**63)
        page = parse(text("blame", profile, "--top", "1", "--format", "html"))
        self.assertEqual(figure(by_class(page, "callee")[-1][1]), 2**63)

    def test_title_notes_and_warnings(self):
        notes = self.write("notes.md", "# Build *7*\n\nbell\a\n")
        cut = TESTDATA / "massif" / "case-cut-off.massif"
        page = report(cut, "--title", "A <b> title", "--notes", notes)
        self.assertEqual(words(page.find(".//h1")), "A <b> title")
        self.assertEqual(words(by_id(page, "notes").find(".//h3")), "Build 7")
        self.assertIn(r"bell\x07", words(by_id(page, "notes")))
        self.assertEqual(len(by_class(page, "warning")), 1)
        self.assertIn("none.md", error("report", MASSIF, "--notes", "none.md", status=3))

    def test_a_view_as_html_is_just_that_part(self):
        for view in ("blame", "tree", "bins", "sites", "leaks", "graph", "flame"):
            page = parse(text(view, DHAT, "--format", "html"))
            self.assertEqual(sections(page), [view])
            self.assert_linked(page)
        page = parse(text("diff", OLD_DHAT, DHAT, "--format", "html"))
        self.assertIn(data("diff", OLD_DHAT, DHAT)["message"], words(by_id(page, "diff")))


class Size(ReportCase):
    def assert_small(self, content):
        html = text("report", "--from", "folded", self.write("huge.folded", content))
        self.assertLess(len(html.encode()), LARGEST)
        page = parse(html)
        self.assert_linked(page)
        return page

    def test_names_that_grow_when_escaped(self):
        name = '\x01"' * 700
        stacks = (";".join(f"{name}{i}-{j}{name}" for j in range(20)) for i in range(90))
        self.assert_small("".join(f"{stack} 1\n" for stack in stacks))

    def test_small_rising_sites_keep_their_entries_and_their_source(self):
        names = [f"flat{i}" for i in range(500)] + [f"rising{i}" for i in range(6)]
        source = "".join(f"void {name}() {{\n" + "    get();\n" * 18 + "}\n" for name in names)
        self.write("a.c", source)
        profile = "cmd: x\ntime_unit: i\n"
        for n in range(20):
            sizes = [30_000_000] * 500 + [1_000_000 * (n + 1)] * 6
            profile += (
                f"snapshot={n}\ntime={n}\nmem_heap_B={sum(sizes)}\nmem_heap_extra_B=0\n"
                f"mem_stacks_B=0\nheap_tree=detailed\nn506: {sum(sizes)} root\n"
            )
            for i, (name, size) in enumerate(zip(names, sizes)):
                profile += f" n0: {size} 0x{i + 1}: {name} (a.c:{20 * i + 2})\n"
        page = report(self.write("a.massif", profile), "--source-root", self.folder)
        self.assert_linked(page)
        self.assertEqual(
            sorted(words(link) for link in by_id(page, "growth").iter("a")),
            sorted(names[500:] + [f"a.c:{20 * i + 2}" for i in range(500, 506)]),
        )

    def test_a_stack_of_100000_frames(self):
        page = self.assert_small(";".join(f"f{i}" for i in range(100_000)) + " 8\n")
        self.assertIn("f99999", entries(page))
        self.assertIn("more frames", words(by_id(page, "flame")))
        self.assertIn("more frames", words(by_id(page, "tree")))

    def test_a_dense_call_graph(self):
        self.assert_small("".join(f"f{i};f{j} 1\n" for i in range(300) for j in range(300)))


class Baseline(ReportCase):
    def test_every_table_has_the_change(self):
        page = report(DHAT, "--baseline", OLD_DHAT)
        culprit = data("diff", OLD_DHAT, DHAT)["functions"][0]
        change = f"+{(culprit['new-self'] - culprit['old-self']) / 1024:.1f} KiB"
        changes = {row["Site"]: row["Change"] for row in rows(by_id(page, "top-peak-bytes"))}
        self.assertEqual(changes["search::Cache::insert"], change)
        self.assertEqual(changes["search::Index::add"], "0")
        for part in ("bins", "sites", "leaks"):
            self.assertIn("Change", rows(by_id(page, part))[0])
        entry = entries(page)["search::Cache::insert"]
        self.assertEqual([words(by_class(row[1], "bad")[0]) for row in entry], [change] * 3)
        self.assertIn(change, words(by_id(page, "c-peak-bytes-1")))
        self.assert_linked(page)

    def test_flame_and_tree_compare_stacks_not_functions(self):
        old = self.write("old.folded", "main;a;leaf 100\nmain;b;leaf 400\nmain;c 50\nmain;d 70\n")
        new = self.write("new.folded", "main;a;leaf 400\nmain;b;leaf 100\nmain;c 50\n")
        page = report(new, "--baseline", old)
        boxes = [(box[0].text, box[1][0].get("fill")) for box in by_class(page, "flame")[0][0]]
        self.assertEqual(
            [re.sub(r" · .*\(", " (", title) for title, _ in boxes],
            [
                "all (-70 B)",
                "main (-70 B)",
                "a (+300 B)",
                "leaf (+300 B)",
                "b (-300 B)",
                "leaf (-300 B)",
                "c (0)",
            ],
        )
        self.assertEqual(len({boxes[i][1] for i in (3, 5, 6)}), 3)
        amounts = [words(amount) for amount in by_class(by_id(page, "tree"), "amount")]
        self.assertEqual(amounts, ["550 B -70 B", "500 B", "400 B +300 B", "100 B -300 B", "50 B"])

    def test_a_profile_against_itself_shows_no_change(self):
        others = ["massif/deep.massif", "languages/rust.massif.zst", "heaptrack/sqlite3.zst"]
        for profile in (MASSIF, DHAT, *(TESTDATA / name for name in others)):
            html = text("report", profile, "--baseline", profile)
            page = parse(html)
            self.assertEqual(by_class(page, "bad") + by_class(page, "good"), [], profile)
            self.assertEqual(set(re.findall(r"%\)? \(([^()]*)\)</title>", html)), {"0"}, profile)

    def test_frames_that_cannot_be_matched_claim_no_change(self):
        old = massif_at(["in /lib/z.so"] * 2).replace("f0", "???").replace("f1", "???")
        new = old.replace("0x", "0x7")
        html = text("report", self.write("new", new), "--baseline", self.write("old", old))
        self.assertEqual(by_class(parse(html), "bad") + by_class(parse(html), "good"), [])
        self.assertIn("50.0% (change unknown)", html)

    def test_timelines_are_overlaid_and_unlike_clocks_are_told(self):
        for old, legend in (
            ("old.massif", "Baseline heap"),
            ("old-again.massif", "Baseline heap, stretched: its clock differs"),
        ):
            timeline = by_id(report(MASSIF, "--baseline", REGRESSION / old), "timeline")
            self.assertEqual(len(timeline.findall(".//polyline[@stroke-dasharray]")), 2)
            self.assertEqual(words(by_class(timeline, "dashed")[0]), legend)

    def test_profiles_that_share_nothing_are_refused(self):
        leaks = TESTDATA / "memcheck" / "indexer.xml"
        self.assertIn("share no metric", error("report", MASSIF, "--baseline", leaks, status=2))


class Source(ReportCase):
    def excerpts(self, places, *options):
        """The number and text of each line of source that has a figure."""
        page = report(self.write("p.massif", massif_at(places)), *options)
        rows = by_id(page, "source").findall(".//tr[@id]")
        return [(words(row[2]), words(row[3])) for row in rows]

    def links(self, places, *options):
        page = report(self.write("p.massif", massif_at(places)), *options)
        links = by_id(page, "top-peak-bytes").findall(".//a[@class='place']")
        return [link.get("href") for link in links]

    def setUp(self):
        super().setUp()
        self.root = self.folder / "root"
        for name in ("src/a.c", "src/twin.c", "lib/twin.c"):
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(f"f0 f1 f2 f3\n\t<two> of {name}\nthree")

    def test_files_are_found_by_the_end_of_their_path_or_by_a_unique_name(self):
        places = ["/build/x/lib/twin.c:2", "a.c:3", "twin.c:2", "a.c:4", "/usr/include/a.c:1"]
        self.assertEqual(
            self.excerpts(places, "--source-root", self.root),
            [("2", "<two> of lib/twin.c"), ("3", "three")],
        )

    def test_nothing_outside_the_root_is_read(self):
        outside = self.write("root-outside.c", "private\n")
        os.symlink(outside, self.root / "link.c")
        os.symlink(self.folder, self.root / "up")
        os.mkfifo(self.root / "pipe.c")
        names = [outside, "../root-outside.c", "link.c", "up/root-outside.c", "pipe.c"]
        self.assertEqual(self.excerpts([f"{n}:1" for n in names], "--source-root", self.root), [])

    def test_urls_are_filled_and_encoded(self):
        url = ["--source-url", "https://example.org/blob/{file}#L{line}"]
        self.assertEqual(
            self.links(["dir/a b#?.c:7", "x/../../y.c:1"], *url),
            ["https://example.org/blob/dir/a%20b%23%3F.c#L7"],
        )
        profile = self.write("p.massif", massif_at(["a.c:2", "stdio.h:9"]))
        self.assertEqual(
            re.findall(
                r'href="(http.*?)"', text("report", profile, *url, "--source-root", self.root)
            ),
            ["https://example.org/blob/src/a.c#L2"],
        )
        self.assertEqual(
            self.links(["//host/a.c:1", "javascript:a.c:1"], "--source-url", "{file}"),
            ["host/a.c", "javascript%3Aa.c"],
        )

    def test_a_site_links_to_its_whole_function_and_that_to_its_callers(self):
        page = report(DHAT, "--source-root", REGRESSION, "--baseline", OLD_DHAT)
        link = by_id(page, "top-peak-bytes").find(".//a[@class='place']")
        row = by_id(page, link.get("href")[1:])
        self.assertEqual([words(cell) for cell in row[2:]], ["57", "recent.push_back(doc.text);"])
        function = next(fold for fold in by_class(page, "annotated") if row in fold.iter("tr"))
        numbers = [words(line[2]) for line in function.findall(".//tbody/tr")]
        self.assertEqual(numbers, ["56", "57", "58", "59", "60", "61"])
        caller = by_class(function, "callers")[0].find("a[@class='place']")
        self.assertEqual(words(by_id(page, caller.get("href")[1:])[3]), "cache.insert(doc);")
        self.assertEqual(by_class(page, "warning"), [])

    def test_each_metric_has_the_figures_of_annotate(self):
        page = report(DHAT, "--source-root", REGRESSION)
        panes = by_class(by_id(page, "top"), "pane")
        self.assertGreater(len(panes), 2)
        for index, pane in enumerate(panes):
            screen = text(
                "annotate",
                DHAT,
                "--metric",
                pane.get("data-key"),
                "--top",
                0,
                "--source-root",
                REGRESSION,
            )
            in_page = []
            for row in by_id(page, "source").findall(".//tr[@id]"):
                for total in row[1].findall(f"span[@data-metric='{index}']/b"):
                    in_page.append(words(row[2]))
                    self.assertRegex(screen, rf"{total.text} +[\d,]* +{words(row[2])}  ")
            lines = data("annotate", DHAT, "--metric", pane.get("data-key"))["lines"]
            expected = [str(line["line"]) for line in lines if line.get("file") == "indexer.cpp"]
            self.assertCountEqual(in_page, expected)

    def test_a_file_that_was_edited_gets_a_warning(self):
        source = by_id(report(OLD_DHAT, "--source-root", REGRESSION), "source")
        self.assertRegex(words(by_class(source, "warning")[0]), "^indexer.cpp seems not to be")

    def test_bad_options_are_refused(self):
        for template in ("javascript:{file}", "https://example.org/{name}", "https://example.org/"):
            message = error("report", MASSIF, "--source-url", template, status=2)
            self.assertIn("--source-url", message)
        self.assertIn("--source-root", error("report", MASSIF, "--source-root", MASSIF, status=3))


class Outputs(ReportCase):
    def test_a_directory_has_nothing_that_jenkins_blocks(self):
        run("report", MASSIF, "-o", f"{self.folder}/a/b/")
        site = self.folder / "a" / "b"
        self.assertEqual(sorted(os.listdir(site)), ["index.html", "report.css", "report.js"])
        page = parse((site / "index.html").read_text())
        self.assertEqual(page.findall(".//style") + page.findall(".//*[@style]"), [])
        self.assertNotIn("url(", (site / "report.css").read_text())

    def test_several_profiles_get_an_index_and_a_page_each(self):
        twin = self.write("index", FOLDED.read_bytes())
        run("report", MASSIF, MASSIF, twin, "-o", self.folder)
        index = by_id(parse((self.folder / "index.html").read_text()), "profiles")
        links = [link.get("href") for link in index.iter("a")]
        self.assertEqual(links, ["new.massif.html", "new.massif-2.html", "index-2.html"])
        self.assertEqual([row["Peak"] for row in rows(index)], ["1.45 MiB", "1.45 MiB", ""])
        for link in links:
            self.assertIn("blame", sections(parse((self.folder / link).read_text())))

    def test_several_profiles_in_one_file_are_an_index_without_links(self):
        result = run("report", MASSIF, DHAT)
        index = by_id(parse(result.stdout.decode()), "profiles")
        self.assertEqual((len(rows(index)), index.findall(".//a")), (2, []))
        self.assertIn(b"-o DIR/", result.stderr)

    def test_inputs_are_never_written_over(self):
        profile = self.write("index.html", MASSIF.read_bytes())
        for target in (profile, self.folder):
            self.assertIn("refusing", error("report", profile, "-o", target, status=2))
        self.assertEqual(profile.read_bytes(), MASSIF.read_bytes())

    def test_a_failure_leaves_the_old_report(self):
        old = self.write("report.html", "old")
        refusal = error("report", MASSIF, "--metric", "end-bytes", "-o", old, status=2)
        self.assertIn("end-bytes", refusal)
        self.assertEqual((old.read_text(), os.listdir(self.folder)), ("old", ["report.html"]))
