"""Whatever the files of a build are, and in whatever order they come, `check` passes no budget that
the truth breaks, and passes one that has room to spare. HPA_SEEDS=N tries more programs."""

import os
from collections import Counter
from random import Random

import simulation
from simulation import FUNCTIONS, truth
from support import Case, data

SEEDS = range(int(os.environ.get("HPA_SEEDS", 12)))


def interleaved(random, processes):
    """The events of all processes, in one of the orders in which they can have happened. What a
    process still holds goes when it exits."""
    queues = [
        [*events, *((stack, -size) for stack, size in [*simulation.heaps(events)][-1].items())]
        for events in processes
    ]
    stays = random.choice([0, 0.9, 1])
    merged, queue = [], queues[0]
    while any(queues):
        if not queue or random.random() >= stays:
            queue = random.choice([queue for queue in queues if queue])
        merged.append(queue.pop(0))
    return merged


def scaled(events, factor):
    return [(stack, size * factor) for stack, size in events]


class Property(Case):
    def results(self, random, paths, budgets, *options):
        paths = random.sample(paths, len(paths))
        rows = data("check", *paths, *options, *budgets, status=None)["budgets"]
        return [row["result"] for row in rows]

    def assert_sound(self, random, paths, key, true, spare, *options):
        """A limit below the truth does not pass, one at it does not fail, and `spare` passes."""
        limits = sorted({max(true - 1, 0), true // 2, true, spare})
        results = self.results(random, paths, [f"--max={key}={n}" for n in limits], *options)
        for limit, result in zip(limits, results):
            self.assertNotEqual(result, "kept" if limit < true else "exceeded", (key, limit, true))
        self.assertEqual(results[-1], "kept", (key, spare, true))
        return Counter(results)

    def test_processes_of_one_run(self):
        tally = Counter()
        for seed in SEEDS:
            random = Random(seed)
            processes = [simulation.program(random) for _ in range(random.randint(2, 4))]
            peak = truth(interleaved(random, processes), "peak-bytes", bool)
            total = sum(truth(events, "total-bytes", bool) for events in processes)
            peaks = sum(truth(events, "peak-bytes", bool) for events in processes)
            paths = [
                self.write(f"{n}", simulation.dhat(events).replace("./app", f"./app {n}"))
                for n, events in enumerate(processes)
            ]
            for options in [[], ["--files-are", "processes"]]:
                with self.subTest(seed=seed, options=options):
                    tally += self.assert_sound(random, paths, "peak-bytes", peak, peaks, *options)
                    tally += self.assert_sound(random, paths, "total-bytes", total, total, *options)
        self.assertEqual(set(tally), {"kept", "exceeded", "undecided"})

    def test_repeats_with_an_outlier(self):
        for seed in SEEDS:
            random = Random(seed)
            events = simulation.program(random)
            factors = [1] * random.randint(2, 4) + [random.randint(2, 9)]
            paths = [
                self.write(f"{n}", simulation.dhat(scaled(events, factor)))
                for n, factor in enumerate(factors)
            ]
            worst = truth(events, "peak-bytes", bool) * factors[-1]
            with self.subTest(seed=seed):
                self.assert_sound(random, paths, "peak-bytes", worst, worst)
                growth = ["--max-growth=peak-bytes=1%"]
                growth += ["--baseline", paths[0]]
                self.assertEqual(self.results(random, paths, growth), ["kept"])
                # Once the commands differ, nothing shows that the outlier is only noise.
                paths[-1].write_text(paths[-1].read_text().replace("./app", "./app --large"))
                self.assertNotEqual(self.results(random, paths, growth), ["kept"])

    def dumps(self, lives, names, shorten):
        """Each life of a service is a list of heaps. A restart keeps the process id, as in a
        container, and numbers its dumps anew under another prefix."""
        paths = []
        for life, heaps in enumerate(lives):
            for number, heap in enumerate(heaps):
                recorded = Counter()
                for stack, size in heap.items():
                    recorded[shorten(stack)] += size
                dump = simulation.jemalloc_dump(recorded, names, stack_top=life)
                paths.append(self.write(f"life{life}.1.{number}.i{number}.heap", dump))
        return paths

    def test_restarts_missing_symbols_and_short_stacks(self):
        tally = Counter()
        for seed in SEEDS:
            random = Random(seed)
            lives = []
            for _ in range(random.randint(1, 3)):
                heaps = [heap for heap in simulation.heaps(simulation.program(random)) if heap]
                lives.append([heaps[i] for i in sorted(random.sample(range(len(heaps)), 5))])
            lost = set(random.sample(FUNCTIONS[1:], 2))
            for fault, names, shorten in [
                ("none", FUNCTIONS, lambda stack: stack),
                ("symbols", set(FUNCTIONS) - lost, lambda stack: stack),
                ("short", FUNCTIONS, lambda stack: stack[: 1 if lost & set(stack) else None]),
            ]:
                paths = self.dumps(lives, [*names, "main"], shorten)
                everything = max(heaps[-1].total() for heaps in lives)
                with self.subTest(seed=seed, fault=fault):
                    self.assert_sound(random, paths, "end-bytes", everything, everything)
                    # A pattern also stands for the functions whose names were lost.
                    for members in [{"f0"}, {"f0", *lost}]:
                        if not any("f0" in shorten(s) for life in lives for h in life for s in h):
                            continue
                        true = max(
                            sum(size for stack, size in heaps[-1].items() if members & set(stack))
                            for heaps in lives
                        )
                        key = f"end-bytes:{'|'.join(sorted(members))}"
                        spare = true if fault == "none" else everything
                        for result in self.assert_sound(random, paths, key, true, spare):
                            tally[fault, result] += 1
        self.assertEqual(tally["none", "undecided"], 0)
        self.assertGreater(min(tally["symbols", "undecided"], tally["short", "undecided"]), 0)
