"""`trend` finds the steps and drifts of a history, at their builds and sites, and nothing else."""

import csv
import io
import random
import re
import shlex

from support import TESTDATA, Case, data, error, run, text

MIB = 1 << 20
BASE = {"load": (10, 8 * MIB), "parse": (30, 3 * MIB), "cache_put": (50, MIB), "log": (70, 5000)}


def massif(sites, callers=None):
    """A profile of {function: (line, bytes)}. `callers` may split a function's bytes."""
    total = sum(size for _, size in sites.values())
    lines = ["desc: --threshold=0", "cmd: ./app", "time_unit: i", "#-", "snapshot=0", "#-"]
    lines += ["time=1", f"mem_heap_B={total}", "mem_heap_extra_B=0", "mem_stacks_B=0"]
    lines += ["heap_tree=peak", f"n{len(sites)}: {total} (heap allocation functions) malloc"]
    for name, (line, size) in sites.items():
        parts = (callers or {}).get(name, {"main": size})
        lines.append(f" n{len(parts)}: {size} 0x{line}: {name} (app.c:{line})")
        lines += [f"  n0: {part} 0x{len(by)}00: {by} (main.c:5)" for by, part in parts.items()]
    return "\n".join(lines) + "\n"


class Histories(Case):
    def history(self, count, added=lambda n: {}, noise=0.0, seed=1):
        """`added` gives what a build has beyond BASE, by function."""
        rng = random.Random(seed)
        paths = []
        for n in range(1, count + 1):
            sites = dict(BASE)
            for name, size in added(n).items():
                line, base = sites.get(name, (90, 0))
                sites[name] = (line, base + size)
            sites = {name: (line, round(size * rng.gauss(1, noise)))
                     for name, (line, size) in sites.items() if size}
            paths.append(self.write(f"{n:03}.massif", massif(sites)))
        return paths

    def changes(self, paths, *options):
        return [(c["kind"], c["build"], c["last-build"], c["site"])
                for c in data("trend", *paths, *options)["changes"]]


class Exact(Histories):
    def test_a_level_history_has_an_empty_list(self):
        paths = self.history(8)
        self.assertEqual(data("trend", *paths)["changes"], [])
        self.assertIn("No step or drift", text("trend", *paths))

    def test_every_step_is_found_however_many_there_are(self):
        levels = [0, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0, 0, 3, 3, 3, 3, 3]
        paths = self.history(20, lambda n: {"parse": levels[n - 1] * MIB})
        self.assertEqual(self.changes(paths), [("step", n, n, "parse") for n in (2, 5, 7, 12, 16)])
        for seed in range(5):
            rng = random.Random(seed)
            builds = sorted(rng.sample(range(2, 101), 30))
            sizes = [rng.choice([-1, 1]) * rng.randrange(20 * MIB, 50 * MIB) for _ in builds]
            added = [0]
            for size in sizes:
                added.append(added[-1] + (size if 0 <= added[-1] + size < 300 * MIB else -size))
            paths = self.history(100, lambda n: {"parse": added[sum(b <= n for b in builds)]})
            self.assertEqual(self.changes(paths), [("step", n, n, "parse") for n in builds])

    def test_a_figure_that_keeps_flipping_is_set_aside_in_words(self):
        paths = self.history(30, lambda n: {"parse": MIB * (n % 3 == 0)})
        self.assertEqual(self.changes(paths), [])
        self.assertIn("peak-bytes keeps flipping between levels in parse", text("trend", *paths))

    def test_numbered_files_are_ordered_by_number(self):
        paths = self.history(12, lambda n: {"parse": MIB * (n >= 7)})
        paths = [path.rename(self.folder / path.name.lstrip("0")) for path in paths]
        in_a_locale = sorted(paths, key=lambda path: path.name.replace(".", ""))
        for listed in (sorted(paths), in_a_locale):
            self.assertEqual(self.changes(listed), [("step", 7, 7, "parse")])
        (fall,) = data("trend", paths[8], paths[1], paths[2])["changes"]
        self.assertEqual((fall["run"], fall["size"]), (str(paths[1]), -MIB))

    def test_a_filtered_or_failed_build_is_left_out_with_a_warning(self):
        paths = self.history(6)
        filtered = self.folder / "003.hpz"
        run("convert", paths[2], "--ignore", "parse", "-o", filtered)
        paths[4].write_text(paths[4].read_text() + "#-\nsnapshot=1\n#-\ntime=2\n")
        result = data("trend", *paths[:2], filtered, *paths[3:])
        self.assertEqual((result["changes"], len(result["builds"])), ([], 4))
        warnings = {warning["code"]: warning["message"] for warning in result["warnings"]}
        self.assertRegex(warnings["filtered-build"], r"003.hpz is left out.*ignore parse")
        self.assertIn("005.massif is left out", warnings["failed-build"])
        self.assertEqual(len(data("trend", filtered, filtered)["builds"]), 2)

    def test_a_step_has_its_file_size_line_and_caller(self):
        paths = self.history(10, lambda n: {"cache_put": MIB * (n >= 6)})
        (step,) = data("trend", *paths)["changes"]
        self.assertEqual(
            [step[key] for key in ["run", "kind", "size", "before", "site", "line", "caller"]],
            [str(paths[5]), "step", MIB, 12 * MIB + 5000, "cache_put", 50, "main"],
        )

    def test_a_step_within_a_drift_and_a_fall(self):
        paths = self.history(13, lambda n: {
            "parse": 50000 * min(max(n - 2, 0), 7),
            "index": 2 * MIB * (n >= 5),
            "load": -MIB * (n >= 12),
        })
        result = data("trend", *paths)["changes"]
        self.assertEqual(
            [(c["kind"], c["build"], c["last-build"], c["site"], c["size"]) for c in result],
            [("drift", 3, 9, "parse", 350000), ("step", 5, 5, "index", 2 * MIB),
             ("step", 12, 12, "load", -MIB)],
        )

    def test_the_caller_is_the_one_that_changed(self):
        paths = [
            self.write(f"{n}.massif", massif({"put": (5, 9 * MIB + extra)},
                                             {"put": {"boot": 8 * MIB, "on_request": MIB + extra}}))
            for n, extra in enumerate([0, 0, 0, MIB, MIB])
        ]
        self.assertEqual([c["caller"] for c in data("trend", *paths)["changes"]], ["on_request"])

    def test_a_rename_is_no_change_and_its_site_goes_on(self):
        paths = []
        for n in range(1, 11):
            sites = {**BASE, "parse": (30, 3 * MIB + 60000 * min(max(n - 2, 0), 6))}
            if n >= 5:
                sites["read_all"], sites["parse_doc"] = sites.pop("load"), sites.pop("parse")
            paths.append(self.write(f"{n:03}.massif", massif(sites)))
        self.assertEqual(self.changes(paths), [("drift", 3, 8, "parse_doc")])
        self.assertIn({"build": 5, "run": str(paths[4]), "from": "load", "to": "read_all"},
                      data("trend", *paths)["renames"])

    def test_memory_that_changes_hands_is_no_change(self):
        paths = self.history(10, lambda n: {"load": -MIB * (n > 4), "parse": MIB * (n > 4)})
        self.assertEqual(self.changes(paths), [])

    def test_a_change_that_many_small_sites_share(self):
        paths = self.history(
            10, lambda n: {f"f{i}": 1000 + (n > 6) * (20000 + i) for i in range(30)}
        )
        self.assertEqual(self.changes(paths), [("step", 7, 7, "f29")])

    def test_the_threshold_sets_the_least_change(self):
        paths = self.history(8, lambda n: {"log": 40000 * (n > 4)})
        self.assertEqual(self.changes(paths), [])
        self.assertEqual(self.changes(paths, "--threshold", 0.1), [("step", 5, 5, "log")])

    def test_recorded_builds_in_every_metric(self):
        old, new = (TESTDATA / f"regression/{n}.heaptrack.zst" for n in ["old", "new"])
        result = data("trend", old, old, old, new, new)
        self.assertEqual([m["metric"] for m in result["metrics"]],
                         ["peak-bytes", "end-bytes", "total-bytes", "total-blocks"])
        self.assertEqual({c["build"] for c in result["changes"]}, {4})
        peak = result["changes"][0]
        self.assertRegex(peak["site"], "^search::Cache::insert")
        self.assertEqual(peak["line"], 57)
        self.assertEqual(result["builds"][3]["peak-bytes"], data(new)["total"])


class Noisy(Histories):
    def test_noise_alone_gives_none(self):
        for seed in range(8):
            self.assertEqual(self.changes(self.history(30, noise=0.03, seed=seed)), [], seed)

    def test_a_difference_that_the_noise_hides_is_still_told(self):
        added = [0, 3, 1, 5, 4]
        paths = self.history(5, lambda n: {"parse": added[n - 1] * MIB})
        self.assertIn("changed by +33.3% from the first build to the last", text("trend", *paths))

    def test_the_noise_is_measured(self):
        (metric,) = data("trend", *self.history(100, noise=0.02))["metrics"]
        self.assertAlmostEqual(metric["noise"] / (0.02 * MIB * 74 ** 0.5), 1, delta=0.25)

    def test_a_step_that_the_total_s_noise_would_hide(self):
        for seed in range(4):
            paths = self.history(30, lambda n: {"cache_put": MIB // 3 * (n >= 18)}, 0.03, seed)
            self.assertEqual(self.changes(paths), [("step", 18, 18, "cache_put")], seed)

    def test_a_drift(self):
        for seed in range(4):
            paths = self.history(40, lambda n: {"parse": 40000 * max(n - 15, 0)}, 0.01, seed)
            ((kind, first, last, site),) = self.changes(paths)
            self.assertEqual((kind, site), ("drift", "parse"))
            self.assertAlmostEqual(first, 16, delta=2)
            self.assertGreaterEqual(last, 38)


class Arbitrary(Histories):
    def test_any_history_gives_changes_that_lie_within_it(self):
        found = 0
        for seed in range(60):
            rng = random.Random(seed)
            count = 1 + seed % 12
            levels = [0, 0, 1, 5000, MIB, MIB, 2 * MIB, 1 << 40]
            added = [{name: rng.choice(levels) for name in rng.sample(["a", "b", "log"], seed % 4)}
                     for _ in range(count)]
            paths = self.history(count, lambda n: added[n // (1 + seed % 3) - 1],
                                 rng.choice([0, 0, 0.001, 0.2]), seed)
            for change in data("trend", *paths, "--threshold", seed % 2)["changes"]:
                self.assertTrue(1 < change["build"] <= change["last-build"] <= count, seed)
                self.assertNotEqual(change["size"], 0, seed)
                found += 1
        self.assertGreater(found, 30)


class Output(Histories):
    def setUp(self):
        super().setUp()
        self.paths = []
        for n, path in enumerate(self.history(6, lambda n: {"cache_put": MIB * (n >= 4)}), 1):
            self.paths.append(path.with_suffix(".hpz"))
            run("convert", path, "-o", self.paths[-1], "--label", f"commit=c{n}=x",
                "--label", "title=<b>|=1+1")

    def test_labels_are_stored_and_shown(self):
        self.assertEqual(data("trend", *self.paths)["changes"][0]["labels"],
                         {"commit": "c4=x", "title": "<b>|=1+1"})
        for form in ["text", "markdown", "html"]:
            self.assertRegex(text("trend", *self.paths, "--format", form), r"commit\\?=c4")

    def test_a_label_needs_a_key_and_a_value(self):
        for label in ["commit", "=x", "commit="]:
            message = error("convert", self.paths[0], "--to", "folded", "--label", label, status=2)
            self.assertIn("KEY=VALUE", message)

    def test_a_label_is_replaced_by_its_key_and_needs_hpz(self):
        again = self.folder / "again.hpz"
        run("convert", self.paths[0], "-o", again, "--label", "commit=other")
        self.assertEqual(data("trend", again)["builds"][0]["labels"],
                         {"commit": "other", "title": "<b>|=1+1"})
        for command in [["convert", again, "--to", "folded"], ["run"]]:
            program = ["--", "echo", "ran"] * (command == ["run"])
            self.assertIn("only hpz", error(*command, "--label", "a=b", *program, status=2))

    def test_csv_has_a_row_for_each_build(self):
        rows = list(csv.DictReader(io.StringIO(text("trend", *self.paths, "--format", "csv"))))
        self.assertEqual([row["label:commit"] for row in rows], [f"c{n}=x" for n in range(1, 7)])
        self.assertEqual(int(rows[3]["peak-bytes"]) - int(rows[2]["peak-bytes"]), MIB)
        self.assertEqual(rows[3]["changes"], "step of peak-bytes in cache_put")

    def test_the_suggested_command_shows_the_change(self):
        screen = text("trend", *self.paths, "--width", 999)
        command = shlex.split(screen.split("    hpanalyze ")[1].splitlines()[0])
        self.assertEqual(data(*command)["functions"][0]["name"], "cache_put")

    def test_the_page_is_offline_and_its_sites_share_a_scale(self):
        run("trend", *self.paths, "-o", self.folder / "trend.html")
        page = (self.folder / "trend.html").read_text()
        self.assertNotRegex(page, r'(src|href)="[^#d]')
        self.assertNotIn("<b>|", page)
        charts = re.findall(r'<figure class="by-build"><figcaption>.*?</figure>', page, re.DOTALL)
        self.assertIn("cache_put", charts[0])
        self.assertEqual(len(charts), 3)
        self.assertEqual({tuple(re.findall(r">(\d+ MiB)<", chart)) for chart in charts},
                         {("4 MiB", "8 MiB")})

    def test_a_filter_is_applied_and_named(self):
        result = data("trend", *self.paths, "--ignore", "cache_put")
        self.assertEqual(result["changes"], [])
        self.assertIn("cache_put", result["filter"])

    def test_a_build_from_a_pipe(self):
        for options in [[], ["--keep-allocators"]]:
            result = data("trend", *self.paths[:3], "-", *self.paths[4:], *options,
                          input=self.paths[3].read_bytes())
            self.assertEqual([c["line"] for c in result["changes"]], [50])

    def test_a_history_starts_with_one_build(self):
        result = data("trend", self.paths[0])
        self.assertEqual((result["changes"], len(result["builds"])), ([], 1))
        for form in ["text", "markdown", "html"]:
            self.assertIn("one build so far", text("trend", self.paths[0], "--format", form))

    def test_what_cannot_be_followed_is_refused(self):
        self.assertIn("indexer.xml",
                      error("trend", self.paths[0], TESTDATA / "memcheck/indexer.xml", status=2))
        self.assertIn("end-bytes", error("trend", *self.paths, "--metric", "end-bytes", status=2))
        self.assertIn("gone", error("trend", *self.paths, self.folder / "gone", status=3))

    def test_a_change_of_profiler_draws_a_warning(self):
        result = data("trend", *(TESTDATA / "regression" / n
                                 for n in ["old.heaptrack.zst", "old.massif"]))
        self.assertEqual([w["code"] for w in result["warnings"]], ["mixed-profilers"])
        self.assertEqual([m["metric"] for m in result["metrics"]], ["peak-bytes"])
