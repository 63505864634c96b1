"""Noise in `check` and `diff`: between runs, and from sampling."""

import math
import re
from random import Random

from simulation import snapshots
from support import Case, data, error, run, text, undecided

PERIOD, BLOCK = 524288, 4096


class Runs(Case):
    def runs(self, name, *sizes):
        """In each run `noisy` has one of the sizes, and `steady` 1,000 B or a pair's second."""
        (self.folder / name).mkdir()
        paths = []
        for number, size in enumerate(sizes):
            noisy, steady = size if isinstance(size, tuple) else (size, 1000)
            tree = {"0x1: noisy (a.c:1)": noisy, "0x2: steady (a.c:9)": steady}
            paths.append(self.write(f"{name}/{number}", "desc: --threshold=0\n" + snapshots(tree)))
        return paths

    def baselines(self, *sizes):
        return [word for path in self.runs("old", *sizes) for word in ("--baseline", path)]

    def test_check_judges_medians_and_prints_the_spread(self):
        growth = [*self.baselines(9000, 9100, 500), "--max-growth", "peak-bytes=5%"]
        new = self.runs("new", 9200, 90000, 9300)
        budget = data("check", *new, *growth)["budgets"][0]
        self.assertEqual((budget["baseline"], budget["value"]), (10000, 10300))
        self.assertEqual((budget["baseline-least"], budget["value-most"]), (1500, 91000))
        self.assertIn("Medians of 3 old and 3 new runs", text("check", *new, *growth))
        self.assertIn("±43.0%", text("check", *new, *growth))
        self.assertIn(
            "noisy", text("check", *self.runs("worse", 9600, 100, 9700), *growth, status=1)
        )

    def test_a_folder_of_baselines(self):
        self.runs("old", 1000, 3000)
        growth = ["--baseline", self.folder / "old", "--max-growth", "peak-bytes=0"]
        self.assertEqual(
            data("check", *self.runs("new", 2000), *growth)["budgets"][0]["limit"], 3000
        )

    def test_a_wildcard_after_baseline_is_refused(self):
        arguments = ["--baseline", *self.runs("old", 1, 1, 1), *self.runs("new", 9000)]
        message = error("check", *arguments, "--max-growth", "peak-bytes=5%", status=2)
        self.assertIn("named like the baseline", message)

    def test_the_command_line_replaces_a_configured_baseline(self):
        (old,), (other,), (new,) = self.runs("a", 100), self.runs("b", 9000), self.runs("c", 9000)
        config = ["--config", self.write("conf", f"baseline = {old}\nmax-growth = peak-bytes=0\n")]
        run("check", new, *config, status=1)
        run("check", new, *config, "--baseline", other)
        self.assertEqual(data("diff", other, new, *config)["old"], 10000)

    def test_a_budget_tighter_than_the_noise_draws_a_workable_one(self):
        arguments = ["check", *self.runs("new", 9000), *self.baselines(8800, 9000, 9200)]
        warning = run(*arguments, "--max-growth", "peak-bytes=1%").stderr.decode()
        workable = re.search(r"tighter than the noise between runs.* (\S+%) would work", warning)[1]
        self.assertEqual(workable, "9.9%")  # 4 * 200 * sqrt(pi / 6 + 1) of 10,000
        self.assertNotIn(b"tighter", run(*arguments, f"--max-growth=peak-bytes={workable}").stderr)

    def test_diff_folds_a_noisy_site_and_names_a_steady_one(self):
        old = self.baselines(9000, 12000, 6000)
        new = self.runs("new", (11000, 1500), (8000, 1500), (14000, 1500))
        result = data("diff", *old, *new)
        statuses = {f["name"]: (f["status"], f["change"]) for f in result["functions"]}
        self.assertEqual(statuses["noisy"], ("within-precision", 2000))
        self.assertEqual(statuses["steady"], ("grew", 500))
        self.assertEqual((result["old"], result["new"], result["site"]), (10000, 12500, "steady"))
        self.assertIn("1 change within the noise between runs", text("diff", *old, *new))
        self.assertIn("--baseline", error("diff", *new, status=2))


def dump(random, blocks):
    """jemalloc's sample of sites that each hold so many blocks."""
    chance = -math.expm1(-BLOCK / PERIOD)
    samples = [sum(random.random() < chance for _ in range(count)) for count in blocks]
    lines = [f"heap_v2/{PERIOD}", f"  t*: {sum(samples)}: {sum(samples) * BLOCK} [0: 0]"]
    for site, count in enumerate(samples):
        if count:
            lines += [f"@ 0x{site + 1:x}000", f"  t*: {count}: {count * BLOCK} [0: 0]"]
    return "\n".join([*lines, "", "MAPPED_LIBRARIES:", ""])


class Sampling(Case):
    SERVICE = [12000, 6000, 3000, 1500, 400, 100]  # 90 MiB, in about 180 samples

    def dumps(self, seed, blocks):
        random = Random(seed)
        return self.write("old", dump(random, self.SERVICE)), self.write(
            "new", dump(random, blocks)
        )

    def test_a_budget_within_the_noise_is_undecided_and_says_what_would_work(self):
        old, new = self.dumps(0, self.SERVICE)
        growth = [new, "--baseline", old, "--max-growth"]
        message = undecided(*growth, "end-bytes=5%")
        self.assertIn("every 2.0 KiB in place of every 512.0 KiB", message)
        workable = re.search(r"A budget of (\S+) would work", message)[1]
        run("check", *growth, f"end-bytes={workable}")

    def test_a_small_heap_that_doubles_never_passes(self):
        for seed in range(20):
            random = Random(seed)
            old = self.write("old", dump(random, [900]))
            new = self.write("new", dump(random, [1800]))
            result = run("check", new, "--baseline", old, "--max-growth=end-bytes=5%", status=None)
            self.assertIn(result.returncode, [1, 2])

    def test_two_dumps_of_an_unchanged_service_keep_a_budget_above_the_noise(self):
        for seed in range(12):
            old, new = self.dumps(seed, self.SERVICE)
            budgets = ["--max-growth", "end-bytes=70%", "--max-growth", "end-bytes:*=50MiB"]
            run("check", new, "--baseline", old, "--by", "address", *budgets)
            functions = data("diff", old, new, "--by", "address")["functions"]
            self.assertLessEqual(
                {f["status"] for f in functions}, {"unchanged", "within-precision"}
            )
        self.assertIn("within the sampling noise", text("diff", old, new))

    def test_a_leak_beyond_the_noise_fails_and_is_named(self):
        old, new = self.dumps(0, [*self.SERVICE[:-1], 15000])
        growth = ["--baseline", old, "--by", "address", "--max-growth"]
        budget = data("check", new, *growth, "end-bytes=5%", status=1)["budgets"][0]
        self.assertRegex(budget["site"], "0x(6000|5FFF)")
        self.assertIn("sample more often", undecided(new, *growth, "end-bytes=60%"))

    def test_a_size_within_the_noise_is_undecided(self):
        _, new = self.dumps(0, self.SERVICE)
        for limit, status in [("50MiB", 1), ("90MiB", 2), ("130MiB", 0)]:
            run("check", new, "--max", f"end-bytes={limit}", status=status)
