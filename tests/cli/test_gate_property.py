"""Whatever a profiler leaves out, `check` passes no budget that the truth breaks, and fails none
that it keeps. HPA_SEEDS=N tries more programs."""

import os
from collections import Counter
from random import Random

import simulation
from simulation import FUNCTIONS, truth
from support import Case, data, run

SEEDS = range(int(os.environ.get("HPA_SEEDS", 8)))
METRICS = ["peak-bytes", "bytes-at-peak", "total-bytes", "end-bytes"]


class Property(Case):
    def recordings(self, events, name):
        """(profiler, file, its metrics, the moments that it states as its precision)"""
        trace = self.write(f"{name}.trace", simulation.heaptrack(events))
        run("convert", trace, "-o", self.folder / f"{name}.hpz")
        moments = simulation.tree_moments(events)
        yield "trace", trace, METRICS, None
        yield "hpz", self.folder / f"{name}.hpz", METRICS, None
        for profiler, content, metrics, seen in [
            ("cut trace", simulation.heaptrack(events, depth=4), METRICS, None),
            ("crash", simulation.heaptrack(events, crashes=True), METRICS[::2] + METRICS[3:], None),
            ("massif", simulation.massif(events, depth=5), METRICS[:2], moments),
            ("dhat", simulation.dhat(events, depth=4), METRICS, None),
            ("lsan", simulation.leak_log(events, listed=3), METRICS[3:], None),
        ]:
            if profiler != "lsan" or truth(events, "end-bytes", bool):
                yield profiler, self.write(f"{name}.{profiler}", content), metrics, seen

    def results(self, path, metrics, options, budgets):
        """A budget that is surely exceeded makes `check` list those that it cannot decide."""
        result = data("check", path, *options, *budgets, "--max", f"{metrics[0]}=0", status=None)
        return {b["budget"].split()[1]: b["result"] for b in result["budgets"]}

    def visible(self, path, metrics, options=()):
        """Since a pattern that matches nothing is refused."""
        rows = data("blame", path, "--metric", metrics[0], *options)["functions"]
        return [row["name"] for row in rows if row["name"] in FUNCTIONS]

    def judge_sizes(self, events, recording, ignored, tally):
        profiler, path, metrics, moments = recording
        options = ["--keep-allocators", *(["--ignore", ignored] if ignored else [])]
        names = self.visible(path, metrics, options)
        if not names or (ignored and ignored not in self.visible(path, metrics)):
            return
        values = {}
        for metric in metrics:
            for name in names:
                values[f"{metric}:{name}"] = truth(
                    events, metric, lambda stack: name in stack and ignored not in stack, moments
                )
            values[f"{metric}:*"] = max(
                truth(events, metric, lambda s: s[0] == site and ignored not in s, moments)
                for site in FUNCTIONS
            )
        limits = [(key, limit) for key, v in values.items() for limit in {v - 1, v, v // 2, 3 * v}]
        limits = [(key, limit) for key, limit in limits if limit >= 0]
        budgets = [f"--max={key}={limit}" for key, limit in limits]
        if run("check", path, *options, "--max", f"{metrics[0]}=0", status=None).returncode != 1:
            return
        results = self.results(path, metrics, options, budgets)
        for key, limit in limits:
            right = "exceeded" if values[key] > limit else "kept"
            allowed = [right] if profiler == "trace" else [right, "undecided"]
            result = results[f"{key}={limit}"]
            self.assertIn(result, allowed, (profiler, ignored, key, limit, values[key]))
            tally[profiler, result] += 1

    def test_sizes(self):
        tally = Counter()
        for seed in SEEDS:
            random = Random(seed)
            events = simulation.program(random)
            for recording in self.recordings(events, "new"):
                with self.subTest(seed=seed):
                    self.judge_sizes(events, recording, random.choice([None, "f1"]), tally)
        # To refuse everything would be sound too, and useless.
        for profiler in ["hpz", "cut trace", "massif", "dhat", "lsan"]:
            self.assertGreater(
                min(tally[profiler, "kept"], tally[profiler, "exceeded"]), 0, profiler
            )
            self.assertGreater(tally[profiler, "undecided"], 0, profiler)
        self.assertEqual(tally["crash", "kept"], 0)

    def judge_growth(self, old_events, new_events, name, recordings):
        (profiler, old, metrics, old_moments), (_, new, _, new_moments) = recordings
        if profiler == "crash" or name not in self.visible(new, metrics):
            return 0
        limits = {}
        for metric in metrics:
            before = truth(old_events, metric, lambda stack: name in stack, old_moments)
            growth = truth(new_events, metric, lambda stack: name in stack, new_moments) - before
            # Massif states its precision: a change below its threshold goes unseen.
            slack = truth(new_events, "peak-bytes", bool) // 20 if profiler == "massif" else 0
            if growth > slack:
                limits[f"{metric}:{name}={growth - slack - 1}"] = growth
        budgets = [f"--max-growth={budget}" for budget in limits]
        results = self.results(new, metrics, ["--keep-allocators", "--baseline", old], budgets)
        for budget, growth in limits.items():
            self.assertNotEqual(results[budget], "kept", (profiler, budget, growth))
        return len(limits)

    def test_growth(self):
        judged = 0
        for seed in SEEDS:
            random = Random(seed)
            old, name = simulation.program(random), random.choice(FUNCTIONS)
            new = [(stack, size * 2 if name in stack else size) for stack, size in old]
            for pair in zip(self.recordings(old, "old"), self.recordings(new, "new")):
                with self.subTest(seed=seed):
                    judged += self.judge_growth(old, new, name, pair)
        self.assertGreater(judged, 5 * len(SEEDS))

    def test_an_unchanged_program_passes(self):
        for seed in SEEDS[:4]:
            events = simulation.program(Random(seed))
            for profiler, path, metrics, _ in self.recordings(events, "same"):
                if profiler == "crash":
                    continue
                # These two cannot tell a part's own peak, and say so.
                sound = metrics[1:] if profiler in ("hpz", "dhat") else metrics
                budgets = [
                    f"--max-growth={metric}:{name}=0"
                    for metric in sound
                    for name in [*self.visible(path, metrics), "*"]
                ]
                run("check", path, "--keep-allocators", "--baseline", path, *budgets)
