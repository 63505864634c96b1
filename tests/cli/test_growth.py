"""`growth` names the slow leak, in one run and in a series of dumps."""

import csv
import io
import math
import random
import shlex
import subprocess
import unittest

from support import PROGRAM, TESTDATA, Case, data, error, run, text, undecided
from test_production import PRODUCTION

SERVERS = [TESTDATA / "growth" / name for name in ["server.heaptrack.zst", "server.massif.zst"]]


def sites(*arguments):
    return {site["name"].split("(")[0]: site for site in data("growth", *arguments)["sites"]}


def growing(path):
    return [finding for finding in data(path)["findings"] if finding["code"] == "growing-site"]


def massif(snapshots):
    """A timeline from a list of {"function[:line][<caller]": bytes}, a second apart."""
    lines = ["desc: --threshold=0", "cmd: ./app", "time_unit: ms"]
    for number, sizes in enumerate(snapshots):
        held = {name: int(size) for name, size in sizes.items() if size >= 1}
        total = sum(held.values())
        lines += ["#-", f"snapshot={number}", "#-", f"time={number * 1000}", f"mem_heap_B={total}"]
        lines += ["mem_heap_extra_B=0", "mem_stacks_B=0", "heap_tree=detailed"]
        lines += [f"n{len(held)}: {total} (heap allocation functions) malloc/new/new[]"]
        for name, size in held.items():
            site, _, caller = name.partition("<")
            function, _, line = site.partition(":")
            line = line or 1
            lines.append(f" n{bool(caller):d}: {size} 0x{line}: {function} (app.c:{line})")
            lines += [f"  n0: {size} 0x2: {caller} (main.c:2)"] * bool(caller)
    return "\n".join(lines) + "\n"


class Server(Case):
    def test_the_slow_leak_is_first_and_the_rest_have_their_shapes(self):
        for path in SERVERS:
            with self.subTest(path.name):
                found = sites(path)
                self.assertEqual(list(found)[:2], ["srv::open_session", "srv::audit"])
                self.assertEqual(found["srv::open_session"]["line"], 28)
                for name, shape in [
                    ("open_session", "growing"), ("audit", "growing"), ("warm_up", "burst"),
                    ("load_dictionary", "levelled"), ("remember", "levelled"),
                ]:
                    self.assertEqual(found[f"srv::{name}"]["shape"], shape, name)

    def test_the_summary_names_it_first_and_no_other(self):
        for path in SERVERS:
            with self.subTest(path.name):
                self.assertEqual([f["message"].split()[0] for f in growing(path)],
                                 ["srv::open_session"])
                self.assertRegex(text(path), r"\n\n! srv::open_session \(server.cpp:28\) grows")

    def test_hpz_gives_the_same(self):
        stored = self.folder / "server.hpz"
        run("convert", SERVERS[0], "-o", stored)
        self.assertEqual(sites(stored), sites(SERVERS[0]))
        self.assertIn("srv::open_session", sites(stored))

    def test_rows_have_the_keys_of_the_summary_s(self):
        for path in SERVERS:
            self.assertLessEqual(set(data(path)["sites"][0]) - {"blocks"},
                                 set(sites(path)["srv::remember"]))

    def test_every_format_names_it(self):
        for form in ["text", "markdown", "html"]:
            self.assertIn("srv::open_session", text("growth", SERVERS[0], "--format", form))
        rows = list(csv.DictReader(io.StringIO(text("growth", SERVERS[0], "--format", "csv"))))
        self.assertEqual((rows[0]["shape"], rows[0]["line"]), ("growing", "28"))

    def test_top_folds_the_rest(self):
        rows = data("growth", SERVERS[0], "--top", 1)["sites"]
        self.assertEqual([row.get("kind") for row in rows], [None, "remainder"])


class Timelines(Case):
    def timeline(self, sizes_at, count=40):
        return self.write("app.massif", massif([sizes_at(n) for n in range(count)]))

    def test_the_rate_is_per_second_and_the_exit_is_left_out(self):
        path = self.timeline(lambda n: {"leak": 5000 * n, "base": 9e6} if n < 38 else {"base": 10})
        result = data("growth", path)
        leak = result["sites"][0]
        self.assertEqual((leak["name"], leak["first"], leak["last"]), ("leak", 5000, 185000))
        self.assertEqual((leak["rate"], leak["steadiness"]), (5000, 1))
        self.assertEqual(result["rate-unit"], "bytes/s")

    def test_a_site_that_alone_is_freed_at_the_exit(self):
        path = self.timeline(lambda n: {"leak": 5000 * n * (n < 38), "base": 9e6})
        self.assertEqual(sites(path)["leak"]["last"], 185000)
        self.assertTrue(growing(path)[0]["urgent"])

    def test_risers_are_ordered_by_rate_and_not_by_size(self):
        path = self.timeline(lambda n: {"large": 9e6 + 100 * n, "steep": 900 * n, "level": 2e7,
                                        "saw": 500 * n + 9000 * (n % 5), "step": 1e6 * (n > 20)})
        self.assertEqual(
            [(name, site["shape"]) for name, site in sites(path).items()],
            [("steep", "growing"), ("saw", "sawtooth"), ("large", "growing"), ("step", "step"),
             ("level", "levelled")],
        )

    def test_the_line_is_the_one_that_rises(self):
        path = self.timeline(lambda n: {"handle:10": 9e6, "handle:20": 5000 * n})
        self.assertEqual(sites(path)["handle"]["line"], 20)

    def test_a_leak_that_shares_its_site_with_data_that_comes_and_goes(self):
        rng = random.Random(1)
        path = self.timeline(lambda n: {"copy<store": rng.uniform(8e6, 9e6), "copy<get": 3000 * n})
        site = sites(path)["copy"]
        self.assertEqual([site[key] for key in ["shape", "under", "called-from", "rate", "last"]],
                         ["growing", "get", "get", 3000, 117000])
        self.assertGreater(site["whole-site"], 8e6)
        self.assertRegex(text("growth", path),
                         r"(?s)part grows.*! copy .* under get grows.*focus \W*get")
        budget = data("check", path, "--max", "rise-bytes=64KiB", status=1)["budgets"][0]
        self.assertEqual((budget["value"], budget["caller"]), (117000, "get"))

    def test_a_stack_that_takes_over_from_another_is_no_leak(self):
        path = self.timeline(lambda n: {"put<load": 9e6 - 9e4 * n + n % 2, "put<update": 9e4 * n})
        self.assertEqual(sites(path)["put"]["shape"], "levelled")

    def test_chance_among_many_stacks_is_no_leak(self):
        rng, sizes = random.Random(1), {f"copy<f{n}": 1e5 for n in range(300)}

        def wander(_):
            sizes.update({name: size + rng.gauss(0, 2000) for name, size in sizes.items()})
            return {**sizes, "copy<batch": rng.uniform(0, 9e6)}
        for count in [6, 12, 24]:
            self.assertEqual(data("growth", self.timeline(wander, count))["steady-risers"], 0)

    def test_a_dip_at_the_very_end_is_no_slowing(self):
        path = self.timeline(lambda n: {"leak": 5000 * (n if n < 39 else 26), "base": 9e6})
        self.assertEqual([f["urgent"] for f in growing(path)], [True])

    def test_many_snapshots(self):
        path = self.timeline(lambda n: {"leak": 300 * n, "spike": 1e8 * (n == 501)}, 1000)
        self.assertEqual([(name, site["shape"]) for name, site in sites(path).items()],
                         [("leak", "growing"), ("spike", "burst")])

    def test_a_program_that_builds_its_data_gets_a_calm_remark(self):
        path = self.timeline(lambda n: {"parse": 90000 * n, "index": 40000 * n})
        self.assertEqual(growing(path), [])
        (remark,) = data("growth", path)["findings"]
        self.assertFalse(remark["urgent"])
        self.assertIn("cannot tell that from a leak", remark["message"])

    def test_a_late_rise_is_first_but_no_alarm(self):
        path = self.timeline(lambda n: {"late": 90000 * (n - 26), "base": 9e6})
        self.assertEqual(sites(path)["late"]["shape"], "growing")
        self.assertRegex(text("growth", path), r"• late [^!]* only\s+31%\s+of\s+the\s+run")

    def test_a_site_that_slows_down_is_told_by_growth_alone(self):
        path = TESTDATA / "regression/new.massif"
        self.assertEqual([f["code"] for f in data(path)["findings"]], ["growing-site"])
        self.assertRegex(data("growth", path)["findings"][1]["message"],
                         "Index::add grows from 209.6 KiB to 452.8 KiB .* ever more slowly")

    def test_too_few_points_and_how_to_record_more(self):
        message = error("growth", TESTDATA / "growth/later-maximum.massif", status=2)
        self.assertRegex(message, "too few points.* 2 detailed snapshots.*--detailed-freq=1")
        self.assertIn("no timeline", error("growth", TESTDATA / "dhat/heap.json", status=2))

    def test_a_trace_of_events(self):
        result = data("growth", TESTDATA / "mpatrol-trace/forest.trace")
        self.assertEqual(result["rate-unit"], "bytes/event")
        self.assertTrue(result["sites"])


class Budget(Case):
    def verdict(self, path, budget, status, *options):
        return data("check", path, "--max", budget, *options, status=status)["budgets"][0]

    def test_it_needs_no_baseline_and_names_the_site(self):
        for path in SERVERS:
            with self.subTest(path.name):
                verdict = self.verdict(path, "rise-bytes=64KiB", 1)
                self.assertIn("srv::open_session (server.cpp:28)", verdict["message"])
                self.assertEqual(self.verdict(path, "rise-bytes:remember=0", 0)["value"], 0)
                self.verdict(path, "rise-bytes=64KiB", 0, "--ignore", "open_session")
                self.verdict(path, "peak-bytes:open_session=100KiB", 1)

    def test_only_steady_risers_count(self):
        path = self.write("app.massif", massif([
            {"leak": 5000 * n, "drip": 10 * n, "cache": 1e6 * min(n, 9), "step": 1e6 * (n > 20)}
            for n in range(41)
        ]))
        self.assertEqual(self.verdict(path, "rise-bytes=200400", 0)["value"], 200400)
        self.assertEqual(self.verdict(path, "rise-bytes=200399", 1)["site"], "leak")
        self.assertEqual(self.verdict(path, "rise-bytes:drip=1KiB", 0)["value"], 400)

    def test_a_rise_without_a_stack_may_be_the_pattern_s(self):
        timeline = massif([{"cache": 1e6, "hidden": 50 * n + 1} for n in range(41)])
        path = self.write("app.massif", timeline.replace("--threshold=0", "(none)").replace(
            "0x1: hidden (app.c:1)", "in 3 places, all below massif's threshold (1.00%)"
        ))
        self.assertIn("--threshold=0", undecided(path, "--max=rise-bytes:cache=1k"))
        self.verdict(path, "rise-bytes:cache=2k", 0)

    def test_a_profile_that_cannot_show_growth_does_not_pass(self):
        for name, says in [("growth/later-maximum.massif", "too few points"),
                           ("dhat/heap.json", "no timeline")]:
            self.assertIn(says, error("check", TESTDATA / name, "--max=rise-bytes=1GiB", status=2))


class Series(Case):
    PERIOD = 65536

    def jemalloc(self, sequence, samples, pid=77):
        """A symbolised dump with so many samples of small blocks for each function."""
        names = "".join(f"0x{(n + 1) << 12:016x} {name}\n" for n, name in enumerate(samples))
        stacks = "".join(
            f"@ {(n + 1) << 12:#x}\n  t*: {count}: {count * 64} [0: 0]\n"
            for n, count in enumerate(samples.values())
        )
        total = sum(samples.values())
        return self.write(
            f"jeprof.{pid}.{sequence}.i{sequence}.heap",
            f"--- symbol\nbinary=app\n{names}---\n--- heap\nheap_v2/{self.PERIOD}\n"
            f"  t*: {total}: {total * 64} [0: 0]\n{stacks}\nMAPPED_LIBRARIES:\n",
        )

    def leaking(self):
        return [self.jemalloc(n, {"cache": 500, "leak": 30 * (n - 6)}) for n in range(7, 13)]

    def tracemalloc(self, name, leaked):
        blocks = ["4000 table; main"] + ["100 leak; main"] * leaked
        return self.write(name, "".join(f"0x{n + 1:x}0 {b}\n" for n, b in enumerate(blocks)))

    def test_dumps_are_ordered_by_their_sequence(self):
        dumps = self.leaking()
        for order in [sorted(dumps), dumps[::-1]]:
            result = data("growth", *order)
            leak = result["sites"][0]
            self.assertEqual((leak["name"], leak["shape"]), ("leak", "growing"))
            self.assertAlmostEqual(leak["rate"] / (30 * self.PERIOD), 1, places=2)
            self.assertEqual(result["rate-unit"], "bytes/dump")
            snapshots = data("timeline", *order)["snapshots"]
            self.assertEqual([s["heap-bytes"] for s in snapshots],
                             [data(dump)["total"] for dump in dumps])

    def test_a_missing_dump_does_not_change_the_rate(self):
        dumps = self.leaking()
        rate = sites(*dumps[:2], *dumps[3:])["leak"]["rate"]
        self.assertAlmostEqual(rate / (30 * self.PERIOD), 1, places=2)

    def test_the_report_is_one_page_that_names_the_leak(self):
        page = text("report", *sorted(self.leaking()))
        self.assertRegex(page, r"leak[^\n]{0,40} grows from .*? over 6 dumps")

    def test_the_suggested_command_names_the_whole_series(self):
        dumps = self.leaking()
        for given, snapshots in [(dumps, 6), (dumps[1:], 5)]:
            screen = text("growth", *given, "--width", 999)
            command = screen.split("    hpanalyze ")[1].split("\n")[0]
            self.assertEqual("*" in command, given is dumps)
            output = subprocess.check_output(
                f"{shlex.quote(str(PROGRAM))} {command} --format csv", shell=True
            )
            self.assertEqual(len(output.splitlines()), snapshots + 1)

    def test_sampling_noise_is_not_growth(self):
        rng = random.Random(1)
        means = {f"site{n}": rng.choice([2, 10, 100]) for n in range(300)}
        dumps = [
            self.jemalloc(n, {name: max(1, round(rng.gauss(mean, math.sqrt(mean))))
                              for name, mean in means.items()} | {"lucky": 3 + n})
            for n in range(5)
        ]
        self.assertEqual(data("growth", *dumps)["steady-risers"], 0)

    def test_dumps_without_a_sequence_go_by_the_numbers_in_their_names(self):
        dumps = [self.tracemalloc(f"dump{n}.txt", n * 10) for n in range(8, 13)]
        leak = sites(*sorted(dumps))["leak"]
        self.assertEqual((leak["shape"], leak["rate"]), ("growing", 1000))

    def test_or_else_in_the_order_given(self):
        dumps = [self.tracemalloc(name, n * 10 + 5) for n, name in enumerate("dcba")]
        self.assertEqual(sites(*dumps)["leak"]["sizes"], [500, 1500, 2500, 3500])

    def test_what_is_no_series_is_refused(self):
        dumps = self.leaking()
        other = self.jemalloc(1, {"cache": 5}, pid=78)
        self.assertIn("process 78", error("growth", *dumps, other, status=2))
        self.assertIn("both dump 7", error("growth", *dumps, dumps[0], status=2))
        self.assertIn("`trend`", error("growth", *SERVERS, status=2))
        self.assertIn("one format", error("growth", dumps[0], self.tracemalloc("a", 1), status=2))
        self.assertRegex(error("growth", *dumps[:3], status=2), "3 dumps.*take more")

    def test_the_report_lists_dumps_of_two_processes(self):
        result = run("report", *self.leaking(), self.jemalloc(1, {"cache": 5}, pid=78))
        self.assertIn(b"not shown as one timeline", result.stderr)
        self.assertIn(b"jeprof.78.1.i1.heap", result.stdout)

    def verdict(self, status, *arguments):
        return data("check", *arguments, status=status)["budgets"][0]

    def test_a_gate_takes_the_series_as_one_run_and_not_its_median(self):
        dumps = self.leaking()
        sizes = [data(dump)["total"] for dump in dumps]
        for metric in ["end-bytes", "peak-bytes"]:
            verdict = self.verdict(1, *sorted(dumps), "--max", f"{metric}:leak=7MiB")
            self.assertEqual(verdict["site"], "leak")
            verdict = self.verdict(0, *sorted(dumps), "--max", f"{metric}=1GiB")
            self.assertEqual(verdict["value"], sizes[-1])
        self.assertIn(b"count as one run", run("check", *dumps, "--max", "end-bytes=1GiB").stderr)

    def test_a_gate_on_the_rise_of_a_series(self):
        unnumbered = [self.tracemalloc(f"dump{n}.txt", n * 10) for n in range(8, 17)]
        for dumps in [self.leaking(), unnumbered]:
            self.assertEqual(self.verdict(1, *dumps, "--max", "rise-bytes=1k")["site"], "leak")
        budget = ["--max", "rise-bytes=6k"]
        self.assertEqual(self.verdict(1, *unnumbered, *budget)["value"], 8000)
        half = self.verdict(0, *unnumbered, *budget, "--between", "50%..100%")
        self.assertEqual(half["value"], 4000)

    def test_a_limit_holds_for_each_process(self):
        dumps = [self.jemalloc(n, {"cache": pid * n}, pid) for pid in (7, 70, 700) for n in (1, 2)]
        verdict = self.verdict(0, *dumps, "--max", "end-bytes=1GiB")
        self.assertEqual(verdict["value"], data(dumps[5])["total"])

    def test_a_series_as_the_baseline(self):
        dumps = self.leaking()
        baselines = [word for dump in dumps for word in ("--baseline", dump)]
        again = self.jemalloc(1, {"cache": 500, "leak": 180}, pid=78)
        verdict = self.verdict(0, again, *baselines, "--max-growth", "end-bytes=30%")
        self.assertEqual(verdict["baseline"], verdict["value"])

    def test_whole_runs_stay_runs_under_a_budget_on_the_rise(self):
        alone = self.verdict(1, SERVERS[0], "--max", "rise-bytes=1k")
        twice = self.verdict(1, SERVERS[0], SERVERS[0], "--max", "rise-bytes=1k")
        self.assertEqual(twice["value"], alone["value"])

    def test_dumps_that_do_not_name_their_process_need_to_be_declared(self):
        dumps = [dump.rename(self.folder / f"heap{n}") for n, dump in enumerate(self.leaking())]
        budget = ["--max", "end-bytes=60MiB"]
        self.assertIn("--files-are", undecided(*dumps, *budget))
        declared = run("check", *dumps, *budget, "--files-are", "dumps")
        self.assertIn(b"6 dumps", declared.stderr)

    @unittest.skipUnless(PRODUCTION.is_dir(), "no folder of production profiles")
    def test_recorded_series(self):
        binary = self.folder / "relay"
        subprocess.run(["zstd", "-dq", PRODUCTION / "bin/relay.zst", "-o", binary], check=True)
        for producer in ["jemalloc", "gperftools"]:
            with self.subTest(producer):
                dumps = sorted((PRODUCTION / producer / "series").iterdir(), reverse=True)
                found = sites(*dumps, "--symbols", binary)
                risers = [name for name, site in found.items() if site["shape"] == "growing"]
                self.assertEqual(risers[0], "relay::Audit::remember")
                self.assertEqual(found["relay::Routes::load"]["shape"], "levelled")
