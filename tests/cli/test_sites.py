"""The top sites are the program's own code, in every language and under every profiler."""

import re
import shlex

from support import TESTDATA, Case, data, run, text

PROFILERS = ["massif", "dhat", "heaptrack"]
OWN_FILES = r"(indexer\.cpp|shop\.rs|g\.c|q\.cpp)$"


def recording(program, profiler):
    folder = TESTDATA / ("regression" if program in ("old", "new") else "languages")
    return next(folder.glob(f"{program}.{profiler}*"))


def own_sites(path):
    summary = data(path, "--threshold", 0)
    sites = [site for site in summary["sites"] if re.search(OWN_FILES, site.get("file", ""))]
    return sites, summary["total"]


class OwnCode(Case):
    def test_holds_about_nine_tenths_of_the_peak(self):
        for program in ["old", "new", "libcxx", "rust", "glib", "qt"]:
            for profiler in PROFILERS:
                with self.subTest(program, profiler=profiler):
                    sites, total = own_sites(recording(program, profiler))
                    self.assertGreater(sum(site["value"] for site in sites) / total, 0.885)

    def test_top_sites_agree_between_profilers(self):
        for program in ["old", "new", "libcxx", "rust", "glib", "qt"]:
            places = [
                [site["line"] for site in own_sites(recording(program, profiler))[0][:3]]
                for profiler in PROFILERS
            ]
            with self.subTest(program):
                self.assertEqual(len(places[0]), 3)
                # Qt's third and fourth sites are within 1% of each other.
                count = 2 if program == "qt" else 3
                self.assertEqual([top[:count] for top in places], [places[0][:count]] * 3)

    def test_a_reallocated_block_has_two_owners(self):
        owners = [data(recording("realloc", p))["sites"][0]["name"] for p in PROFILERS]
        self.assertEqual(owners, ["grow", "create", "grow"])

    def test_a_row_names_its_container_and_callers(self):
        for profiler in PROFILERS:
            site = data(recording("new", profiler))["sites"][0]
            self.assertEqual(
                [site["name"], site["line"], site["through"], site["called-from"]],
                [
                    "search::Cache::insert(search::Document const&)",
                    57,
                    "std::string in list",
                    "load_index < main",
                ],
            )

    def test_alloc_fn_and_keep_allocators_adjust_it(self):
        path = recording("new", "massif")
        top = data(path, "--alloc-fn", "search::Cache::*")["sites"][0]
        self.assertTrue(top["name"].startswith("search::load_index"))
        self.assertEqual(data(path, "--keep-allocators")["sites"][0]["name"], "allocate")

    def test_names_are_short_unless_asked_for_in_full(self):
        path = recording("new", "massif")
        self.assertNotIn("Document const&", text(path))
        self.assertIn("search::Cache::insert(search::Document const&)", text(path, "--full-names"))


class Findings(Case):
    def codes(self, name):
        return {finding["code"]: finding for finding in data(TESTDATA / name)["findings"]}

    def test_each_is_found_with_its_figure(self):
        for name, code, words in [
            ("regression/new.massif", "growing-site", "from 63.7 KiB to 548.5 KiB"),
            ("massif/no-peak.massif", "peak-without-tree", "has no tree"),
            ("massif/stacks.massif", "marked-peak-differs", "11.9 KiB"),
            ("massif/stripped.massif", "no-symbols", "without symbols"),
            ("dhat/access.json", "never-written", "97.7 KiB, of which nothing is ever written"),
            ("regression/new.dhat.json.zst", "never-read", "551.2 KiB that this run never reads"),
            ("regression/new.heaptrack.zst", "repeated-reallocation", "9,859 allocations"),
            ("regression/new.heaptrack.zst", "short-lived", "24,000 blocks"),
        ]:
            with self.subTest(name, code=code):
                self.assertIn(words, self.codes(name)[code]["message"])

    def test_a_bounded_cache_is_not_called_growing(self):
        self.assertNotIn("growing-site", self.codes("regression/old.massif"))

    def test_much_below_the_threshold(self):
        original = (TESTDATA / "massif/case-heaptrack-with-frames.massif").read_text()
        profile = original.replace("n0: 30 in", "n0: 1030 in").replace("n0: 1000 0x", "n0: 0 0x", 1)
        findings = data("-", input=profile.encode())["findings"]
        self.assertIn("hidden-by-threshold", [finding["code"] for finding in findings])

    def test_stacks_that_end_in_the_allocator(self):
        self.assertIn(
            "--num-callers", text("-", input=b"std::vector<int>::reserve(int);malloc 9\nf 1\n")
        )

    def test_their_commands_run(self):
        for name in ["regression/new.massif", "languages/rust.dhat.json.zst", "dhat/cxx.json"]:
            for finding in self.codes(name).values():
                self.assertTrue(run(*shlex.split(finding["command"])[1:]).stdout)
