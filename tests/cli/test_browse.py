"""`browse` and `run --browse`, in a real terminal."""

import os
import re
import select
import shlex
import signal
import subprocess

from support import FORMAT_FOLDERS, TESTDATA, Case, data, error, expectations, text
from terminal import PATIENCE, Terminal

SOURCE = """\
void *parse_row(int size)
{
    return malloc(size); /* a row */
}
void handle(void) { malloc(100); }
void load(void) { parse_row(1000), pack_block(5000); }
void serve(void) { handle(), parse_row(10), pack_block(50); }
int main(void) { load();
    serve(); }
"""
TABS = ["Sites", "Tree", "Flame", "Timeline", "Growth", "Sizes", "RSS", "Summary"]
COLOUR = r"\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])[;m]"


def trace(rows=10, handler="handle"):
    """A heaptrack trace with a tick every 10 ms.

    In each of four ticks, `load` gets `rows` blocks of 1,000 B from parse_row and one of 5,000 B
    from libpack: 60,000 B at the peak. The fifth frees the rows. In each of five more, `serve` gets
    three blocks of 100 B from `handle`, two of 10 B from parse_row and one of 50 B from libpack."""
    strings = [
        "/opt/app",
        "/usr/lib/libpack.so.1",
        "app.c",
        "pack.c",
        "main",
        "load",
        "serve",
        "parse_row",
        handler,
        "pack_block",
    ]
    lines = ["v 10400 3", "X ./app --password=hunter2"]
    lines += [f"s {len(string.encode()):x} {string}" for string in strings]
    # The module, function, file and line of: main twice, load, serve, and the three sites.
    places = [
        (1, 5, 3, 8),
        (1, 5, 3, 9),
        (1, 6, 3, 6),
        (1, 7, 3, 7),
        (1, 8, 3, 3),
        (1, 9, 3, 5),
        (2, 10, 4, 7),
    ]
    lines += [
        f"i {0x1000 + n:x} {m:x} {f:x} {s:x} {at:x}" for n, (m, f, s, at) in enumerate(places)
    ]
    lines += ["t 1 0", "t 2 0", "t 3 1", "t 4 2", "t 5 3", "t 7 3", "t 6 4", "t 5 4", "t 7 4"]
    lines += [f"a {size:x} {5 + n:x}" for n, size in enumerate([1000, 5000, 100, 10, 50])]
    loading, serving = ["+ 0"] * rows + ["+ 1"], ["+ 2"] * 3 + ["+ 3"] * 2 + ["+ 4"]
    for tick, events in enumerate([loading] * 4 + [["- 0"] * 4 * rows] + [serving] * 5, 1):
        lines += [*events, f"c {10 * tick:x}"]
    return "\n".join([*lines, "", "# strings: 10", "# ips: 7", ""])


class Browsing(Case):
    def setUp(self):
        super().setUp()
        self.write("app.trace", trace())
        self.write("app.c", SOURCE)
        self.keys = 0

    def start(self, script, ready="q quit", **options):
        self.terminal = Terminal(self.folder, script, **options)
        self.addCleanup(self.terminal.close)
        return self.terminal.wait_for(ready)

    def browse(self, *arguments, **options):
        return self.start(shlex.join(["hpanalyze", "browse", *map(str, arguments)]), **options)

    def press(self, keys, expected):
        """Presses the keys, and returns the screen once it matches."""
        self.keys += len(keys.split())
        self.terminal.press(*keys.split())
        return self.terminal.wait_for(expected)

    def go_to_tab(self, number):
        self.terminal.press(str(number))
        self.terminal.wait_for(rf"\x1b\[(\d+;)*7m(\x1b\[\d+m)* ?{number} ", styled=True)
        return self.terminal.screen()

    def command(self):
        """The words after `hpanalyze` of the command for what is on the screen."""
        screen = self.press("p", "Escape close")
        self.press("Escape", r"\A(?![\s\S]*Escape close)")
        line = re.search(r"^hpanalyze (.*\\\n)*.*", screen, re.MULTILINE)[0]
        return shlex.split(line.replace("\\\n", ""))[1:]

    def assert_rows(self, screen, *rows):
        """Each is a row's text, with single blanks, and they come in this order."""
        pattern = r"[\s\S]*".join(rf"\s{re.escape(row)}(?=\s)" for row in rows)
        self.assertRegex(re.sub(" +", " ", screen), pattern)


class Questions(Browsing):
    def test_five_questions_take_one_browse_and_under_twenty_keys(self):
        self.assert_rows(
            self.browse("app.trace"),
            "58.6 KiB at the peak",
            "66.7% 39.1 KiB 40 parse_row app.c:3",
            "33.3% 19.5 KiB 4 pack_block",
        )
        with self.subTest("who calls this"):
            self.assert_rows(self.press("Enter", "called from"), "66.7% 39.1 KiB 40 ← load")
        with self.subTest("the source"):
            self.assert_rows(self.press("s", "a row"), "39.1 KiB 3 return malloc(size);")
        with self.subTest("by count after the peak"):
            self.assert_rows(
                self.press("4 [ m c 1", "Site +Where"),
                "30 blocks allocated in the span · from 40 ms to 101 ms",
                "15 blocks handle",
                "10 blocks parse_row",
                "5 blocks pack_block",
            )
        with self.subTest("without one library"):
            screen = self.press("G I", "ignore libpack.so.1")
            self.assert_rows(screen, "25 blocks allocated in the span, 83.3% of all")
            self.assertNotIn("pack_block", screen)
        with self.subTest("in a span"):
            self.assert_rows(
                self.press("4 G h h ] 1", r"to 90 ms[\s\S]*Total blocks"),
                "12 blocks handle",
                "8 blocks parse_row",
            )
        self.assertLess(self.keys, 20)

    def test_backspace_goes_back_through_the_functions_that_were_opened(self):
        self.browse("app.trace")
        self.assert_rows(
            self.press("Enter Down Enter", "← main"),
            "100.0% 58.6 KiB 44 load",
            "← main",
            "39.1 KiB 40 → parse_row",
            "19.5 KiB 4 → pack_block",
        )
        self.assertIn("─ load ─", self.press("BSpace", "← load"))
        self.press("BSpace", "Site +Where")

    def test_a_search_follows_the_typing_and_also_finds_libraries(self):
        self.browse("app.trace")
        self.assertNotIn("parse_row", self.press("/ L I B P", "Search: LIBP$"))
        self.press("z", "No function, file or library with 'LIBPz'")
        self.press("BSpace Enter", r"pack_block.*\n.*← load")
        self.press("/ q Escape", "← load")

    def test_long_lists_end_in_a_row_that_shows_more(self):
        self.write("wide.folded", "".join(f"main;f{n};leaf {1000 - n}\n" for n in range(300)))
        self.browse("wide.folded")
        self.press("Enter", r"\(288 more callers\)")
        self.press("G k Enter G", r"\(252 more callers\)")
        self.assert_rows(self.press("1 x G", r"\(240 more sites\)"), "Share Total Site", "f59")
        self.press("Enter G", r"\(60 more sites\)")
        self.assertIn("─ f241 ─", self.press("k j j", "759 B +f241"))


class Steps(Browsing):
    def test_each_key_filters_and_each_step_is_undone(self):
        self.browse("app.trace")
        for keys, line, rows in [
            ("f", "39.1 KiB at the peak, 66.7% of all · focus parse_row", ["40 parse_row"]),
            ("i", "19.5 KiB at the peak, 33.3% of all · ignore parse_row", ["4 pack_block"]),
            ("x", "58.6 KiB at the peak · hide parse_row", ["40 load", "4 pack_block"]),
            ("a", "58.6 KiB at the peak · allocator parse_row", ["40 load", "4 pack_block"]),
            ("j F", "19.5 KiB at the peak, 33.3% of all · focus libpack.so.1", ["4 pack_block"]),
            ("j X", "58.6 KiB at the peak · hide libpack.so.1", ["40 parse_row", "4 load"]),
            ("c", "44 blocks at the peak", ["40 blocks parse_row"]),
            ("m", "60.4 KiB over the whole run", ["39.2 KiB 50 parse_row"]),
        ]:
            with self.subTest(keys):
                self.assert_rows(self.press(keys, f"^{line}$"), *rows)
                self.press("u g", "^58.6 KiB at the peak$")
        self.press("u", "There is nothing to undo")
        self.press("x x c U", "^58.6 KiB at the peak$")

    def test_a_new_focus_replaces_the_earlier_one(self):
        self.browse("app.trace", "--focus", "load")
        self.press("f", "^39.1 KiB at the peak, 66.7% of all · focus parse_row$")

    def test_a_focus_tells_a_function_from_its_overload(self):
        self.write("two.folded", "main;Pool::get(int) 300\nmain;Pool::get(char) 200\nmain;get 1\n")
        self.browse("two.folded")
        self.press("j f", r"^200 B over the whole run, .* focus Pool::get\(char\)$")

    def test_a_key_that_cannot_work_says_why_and_changes_nothing(self):
        self.browse("app.trace")
        self.assert_rows(self.press("X", "not a shared library"), "58.6 KiB at the peak")
        self.press("2 g f", "Move the cursor to a function first")
        self.press("4 G [", "No span starts at the end of the run")
        self.press("u", "There is nothing to undo")

    def test_a_moment_is_shown_by_every_tab_that_measures(self):
        self.browse("app.trace")
        self.press("4 h h Enter", r"^29.3 KiB in snapshot \d+, after 20 ms$")
        self.assert_rows(self.go_to_tab(1), "19.5 KiB parse_row", "9.8 KiB pack_block")
        self.assert_rows(self.go_to_tab(2), "29.3 KiB (all)", "19.5 KiB parse_row")
        self.assertIn("29.3 KiB (100.0%)", self.go_to_tab(3))
        self.press("m", "^58.6 KiB at the peak$")

    def test_a_span_from_the_command_line_can_be_widened(self):
        self.browse(
            "app.trace", "--between", "60ms..80ms", "--metric", "total-blocks", ready="^12 blocks"
        )
        self.press("4 G ]", "^24 blocks allocated in the span · from 60 ms to 101 ms")

    def test_under_a_filter_the_peak_is_still_the_heaps(self):
        self.browse("app.trace", "--focus", "serve", ready="No site has anything at the peak")


class Tabs(Browsing):
    def test_the_tree_opens_closes_and_turns_over(self):
        self.browse("app.trace", "--metric", "total-blocks")
        self.assert_rows(
            self.go_to_tab(2),
            "44 blocks ▾ load",
            "40 blocks │ parse_row",
            "30 blocks ▾ serve",
            "15 blocks │ handle",
        )
        self.assertNotIn("40 blocks", self.press("j Left", "▸ load"))
        self.press("l", "40 blocks")
        self.assert_rows(
            self.press("t", "from the allocation site"),
            "50 blocks ▾ parse_row",
            "40 blocks │ ▾ load",
            "10 blocks │ ▾ serve",
        )

    def test_a_long_run_of_calls_is_one_line_until_it_is_opened(self):
        self.write("deep.folded", "main;a;b;c;d;e 990\nmain;a;b;side 10\nmain;z 500\n")
        self.browse("deep.folded")
        self.assert_rows(self.go_to_tab(2), "1000 B ▾ a", "(through 3 calls)", "990 B │ e")
        self.assert_rows(
            self.press("j j Enter", "side"), "▾ a", "b", "990 B │ ▾ c", "d", "e", "10 B │ side"
        )

    def test_a_box_of_the_flame_graph_is_as_wide_as_its_share(self):
        self.browse("app.trace", size=(90, 24))
        self.assertRegex(self.go_to_tab(3), r"\n▏parse_row {50}▏pack_block")
        self.assertIn("─ pack_block ─", self.press("G Right", r"19.5 KiB \(33.3%\)"))
        self.press("Space", "^▏pack_block")
        self.press("Space t", r"^▏\(all\)\n▏parse_row +▏pack_block\n▏load")

    def test_growth_sizes_and_the_rss_show_their_commands_tables(self):
        for tab, command, path in [
            (5, "growth", TESTDATA / "growth/server.heaptrack.zst"),
            (6, "bins", self.folder / "app.trace"),
            (7, "rss", TESTDATA / "surveys/pinned.hpz"),
        ]:
            with self.subTest(command):
                self.browse(path, size=(200, 90))
                screen = self.go_to_tab(tab)
                printed = text(*self.command(), "--width", 200).splitlines()[1:]
                self.assertEqual(self.command()[0], command)
                self.assertGreater(len(printed), 5)
                for line in printed:
                    if "hpanalyze" not in line:
                        self.assertIn(line, screen)

    def test_a_baseline_shows_changes(self):
        self.write("old.trace", trace(rows=5))
        screen = self.browse("app.trace", "--baseline", "old.trace")
        self.assertIn("Peak grew 50.0% (+19.5 KiB)", screen)
        self.assertIn("Peak grew 50.0% (+19.5 KiB)", text(*self.command(), cwd=self.folder))
        self.assert_rows(
            self.press("Enter", "← load"),
            "39.1 KiB +19.5 KiB 40 parse_row",
            "+19.5 KiB 3 return malloc(size);",
        )
        self.assert_rows(self.go_to_tab(1), "40 +19.5 KiB parse_row", "4 0 pack_block")
        self.assert_rows(
            self.go_to_tab(2),
            "+19.5 KiB 44 (all)",
            "+19.5 KiB 40 parse_row",
            "33.3% 19.5 KiB 4 pack_block",
        )


class Formats(Browsing):
    def test_every_format_fills_each_tab_or_the_tab_says_why_not(self):
        samples = {}
        for path, expected in expectations():
            if path.parent.parent == TESTDATA and any(expected.get("metrics", {}).values()):
                samples.setdefault(path.parent.name, path)
        self.assertCountEqual(samples, FORMAT_FOLDERS)
        filled = {
            "Sites": "Share .* Site",
            "Tree": r"\(all\)",
            "Flame": r"▏\(all\)",
            "Timeline": "At the cursor",
            "Growth": "Growth over",
            "Sizes": "Size +.*[Bb]locks",
            "RSS": "RSS .* at|pages",
            "Summary": "Share",
        }
        for name, path in samples.items():
            self.browse(path, "--quiet", size=(150, 60))
            for number, tab in enumerate(TABS, 1):
                with self.subTest(name, tab=tab):
                    page = " ".join(self.go_to_tab(number).splitlines()[3:-3])
                    lacks = "" if number in (1, 2, 3, 8) else "|[Rr]ecord (with|a )|[Gg]ive "
                    self.assertRegex(page, filled[tab] + lacks)
            self.press("1 Enter", "called from, → calls")

    def test_dumps_of_one_process_are_one_timeline(self):
        (self.folder / "dumps").mkdir()
        for n in range(1, 5):
            self.write(
                f"dumps/app.000{n}.heap",
                (
                    f"heap profile: {n}: {n}000 [{n}: {n}000] @ heapprofile\n"
                    f"{n}: {n}000 [{n}: {n}000] @ 0x1001 0x2001\n"
                ),
            )
        for operand in "dumps/*", "dumps":
            with self.subTest(operand):
                self.assertIn("4 dumps", self.start(f"hpanalyze browse {operand}"))
                self.press("4 h h Enter", "^2.0 KiB in snapshot")
                self.assertIn("growing", self.go_to_tab(5))
                self.assertEqual(self.command(), ["growth", "dumps/app.*.heap"])

    def test_dumps_without_an_order_of_their_own_go_by_their_names(self):
        self.assertIn("4 dumps", self.browse(*TESTDATA.glob("v8/series.*")))
        self.assertRegex(self.go_to_tab(5), "growing .* trackVisit")
        self.press("4 h Enter 1", "Site +Where")
        command = self.command()
        self.assertEqual((command[0], command[-2:]), ("browse", ["--snapshot", "2"]))

    def test_other_files_are_shown_one_at_a_time_and_the_largest_first(self):
        self.write("small.trace", trace(rows=5))
        self.assertRegex(self.browse("small.trace", "app.trace"), "file 2 of 2.*app.trace")
        self.press("f >", "^19.5 KiB at the peak, 50.0% of all · focus parse_row")
        self.assertEqual(self.command()[1], "small.trace")

    def test_a_profile_from_a_pipe(self):
        self.start("cat app.trace | hpanalyze browse -")
        self.press("4 [ m c", "^30 blocks")
        self.press("p", "No file holds this")

    def test_a_warning_stays_in_sight(self):
        self.write("cut.trace", trace().split("# strings")[0][:-3])
        self.assertIn("Warning: cut.trace", self.browse("cut.trace"))


class Sharing(Browsing):
    def test_the_command_line_gives_the_figures_on_the_screen(self):
        self.browse(TESTDATA / "growth/server.heaptrack.zst", size=(140, 50))
        for keys, selected in [
            ("x", "hide"),
            ("4 h h h [ m", "allocated in the span"),
            ("1 j i", "ignore"),
            ("c", "blocks allocated"),
            ("4 h Enter", "in snapshot"),
            ("1 a", "allocator"),
            ("f", "focus"),
        ]:
            with self.subTest(keys):
                self.press(keys, rf"\A.*\n.*\n(.*\n)?.*{selected}")
                rows = re.findall(r"^ *[\d.]+% +[\d.,]+ \w+", self.go_to_tab(1), re.MULTILINE)[:3]
                printed = text(*self.command(), "--top", 3, "--width", 140)
                self.assertTrue(rows)
                self.assert_rows(printed, *(" ".join(row.split()) for row in rows))

    def test_the_commands_of_a_function_and_a_tree(self):
        self.browse("app.trace")
        self.press("4 [ m c 1 j Enter", "10 blocks +← serve")
        (function,) = data(*self.command(), cwd=self.folder)["functions"]
        self.assertEqual((function["name"], function["total"]), ("parse_row", 10))
        self.press("2 t", "from the allocation site")
        tree = data(*self.command(), cwd=self.folder)
        self.assertEqual((tree["direction"], tree["total"]), ("bottom-up", 30))

    def test_the_command_is_printed_after_quitting(self):
        self.browse("app.trace")
        self.press("f p q", "exit 0, modes restored")
        self.assertIn(
            "hpanalyze summary app.trace --focus '^parse_row$' --metric peak-bytes\n",
            self.terminal.history(),
        )

    def test_a_report_has_the_selection_and_no_arguments(self):
        self.browse("app.trace")
        self.assertIn("--password", self.press("4 [ 1 f w Enter", "Wrote report.html"))
        written = (self.folder / "report.html").read_text()
        self.assertNotIn("hunter2", written)
        self.assertEqual(written, text("report", *self.command()[1:], cwd=self.folder))
        self.press("w", "report-2.html$")

    def test_a_report_replaces_a_file_only_if_told_to_and_never_the_input(self):
        self.browse("app.trace")
        self.press("w C-u a p p . c Enter", "Replace it")
        self.press("n w C-u a p p . t r a c e Enter y", "refusing to write over the input")
        self.assertEqual((self.folder / "app.c").read_text(), SOURCE)
        self.assertEqual((self.folder / "app.trace").read_text(), trace())
        self.press("w C-u a p p . c Enter y", "Wrote app.c")


class TheTerminal(Browsing):
    def test_the_list_of_keys_fits_and_escape_closes_it(self):
        self.browse("app.trace")
        self.assertNotIn("more ─", self.press("?", "q +Quit"))
        self.press("Escape", "Site +Where")

    def test_it_follows_the_size_of_the_window_in_every_tab(self):
        self.browse("app.trace", COLUMNS="80", LINES="24")
        for number in range(1, len(TABS) + 1):
            self.go_to_tab(number)
            for columns, rows in (132, 40), (10, 4), (30, 10), (80, 24):
                self.terminal.resize(columns, rows)
                self.terminal.wait_for(
                    rf"\A(.*\n){{{rows - 3}}}─.{{{columns - 2}}}─\n.*\n.*q quit\n\Z"
                    if rows > 4
                    else "Too small"
                )

    def test_no_color_leaves_out_colours_but_not_the_cursor(self):
        for variables, is_coloured in ({}, True), ({"NO_COLOR": "1"}, False):
            self.browse("app.trace", **variables)
            self.assertRegex(self.terminal.screen(styled=True), r"7m(\x1b\[\d+m)*66.7%")
            for number in 1, 3, 4:
                self.go_to_tab(number)
                self.assertEqual(bool(re.search(COLOUR, self.terminal.screen(True))), is_coloured)

    def test_the_c_locale_gets_ascii(self):
        self.write("app.trace", trace(handler="größe"))
        self.assertIn("gr??e", self.browse("app.trace", "--metric", "total-blocks", LANG="C"))
        self.assertIn("< load", self.press("Enter", "called from"))
        for number in range(2, len(TABS) + 1):
            screen = self.go_to_tab(number).replace("gr??e", "").replace("? keys", "")
            self.assertRegex(screen, r"\A[ ->@-~\n]+\Z")

    def test_control_characters_stay_off_the_screen(self):
        self.write("app.trace", trace(handler="a\x1b]2;title\x07\x1b[2J\u202e\u009bz"))
        self.write("app.c", SOURCE.replace("a row", "\x1b]2;title\x07"))
        spelt = r"a\x1b]2;title\x07\x1b[2J\u202e\u009bz"
        self.browse("app.trace", "--metric", "total-blocks", size=(240, 40))
        self.press("Enter", re.escape(r"/* \x1b]2;title\x07 */"))
        self.press("1 j f", "focus " + re.escape(spelt))
        for number in 1, 2, 3, 4, 8:
            self.assertIn(spelt, self.go_to_tab(number).split("\n", 3)[3])
        self.assertIn("printf", self.press("p q", "exit 0"))
        self.assertNotEqual(self.terminal.state("pane_title"), "title")

    def assert_restored(self, status):
        self.terminal.wait_for(f"exit {status}, modes restored")
        self.assertEqual(
            [
                self.terminal.state(name)
                for name in ("alternate_on", "cursor_flag", "keypad_cursor_flag")
            ],
            ["0", "1", "0"],
        )

    def browse_with_pid(self):
        self.start("sh -c 'echo $$ >pid; ulimit -c 0; exec hpanalyze browse app.trace'")
        self.assertEqual(self.terminal.state("alternate_on"), "1")
        return int((self.folder / "pid").read_text())

    def test_quitting_and_signals_restore_the_terminal(self):
        for key, status in ("q", 0), ("C-c", 130), ("C-\\", 131):
            with self.subTest(key):
                self.browse_with_pid()
                self.terminal.press(key)
                self.assert_restored(status)
        for number in signal.SIGTERM, signal.SIGHUP:
            with self.subTest(number):
                os.kill(self.browse_with_pid(), number)
                self.assert_restored(128 + number)

    def test_it_can_be_suspended_and_resumed(self):
        self.start("PS1=ready: sh -i", ready="ready:")
        self.terminal.press("hpanalyze browse app.trace", "Enter")
        self.terminal.wait_for("q quit")
        self.press("C-z", "Stopped")
        self.assertEqual(self.terminal.state("alternate_on"), "0")
        self.press("fg Enter", "q quit")
        self.terminal.wait_until(lambda _: self.terminal.state("keypad_cursor_flag") == "1", "keys")
        self.press("Down Enter", r"pack_block.*\n.*← load")

    def test_it_ends_with_its_terminal_even_if_it_ignores_the_hangup(self):
        os.mkfifo(self.folder / "ended")
        terminal = Terminal(self.folder, "trap '' HUP; exec hpanalyze browse app.trace 3>ended")
        with open(self.folder / "ended") as ended:
            terminal.wait_for("q quit")
            terminal.close()
            self.assertEqual(select.select([ended], [], [], PATIENCE)[0], [ended])

    def test_without_a_terminal_it_says_which_command_to_use(self):
        self.assertIn(
            "`hpanalyze blame app.trace FUNCTION`",
            error("browse", "app.trace", status=2, cwd=self.folder),
        )
        self.browse("app.trace", TERM="dumb", ready=r"needs a terminal[\s\S]*exit 2")
        self.browse("app.trace", TERM="nonesuch", ready=r"no description[\s\S]*exit 2")

    def test_a_wrong_option_is_an_error_before_the_screen_opens(self):
        self.browse("app.trace", "--between", "1s..2s", ready=r"outside the[\s\S]*exit 2")


class Recording(Browsing):
    def test_run_opens_the_browser_on_the_new_recording(self):
        program = self.write(
            "app.c",
            "#include <stdlib.h>\n"
            + SOURCE.split("void handle")[0]
            + "int main(void) { return !parse_row(3 << 20); }\n",
        )
        subprocess.run(["gcc", "-g", program, "-o", self.folder / "app"], check=True)
        self.start("hpanalyze run --browse -o app.hpz -- ./app")
        self.assert_rows(self.press("Enter", "← main"), "3.00 MiB 4 return malloc(size);")
        self.assertEqual(data(*self.command(), cwd=self.folder)["functions"][0]["total"], 3 << 20)
        self.press("q", "exit 0, modes restored")

    def test_without_a_terminal_the_program_is_not_run(self):
        self.assertIn(
            "needs a terminal",
            error("run", "--browse", "--", "touch", self.folder / "ran", status=2),
        )
        self.assertFalse((self.folder / "ran").exists())
