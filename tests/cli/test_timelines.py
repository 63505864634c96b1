"""What a trace says over time: allocation rates, the RSS, lifetimes and spans."""

import struct
from xml.etree import ElementTree

from memray_capture import Capture
from support import TESTDATA, Case, data, error, run, text

SERVER = TESTDATA / "growth/server.heaptrack.zst"
MASSIF = TESTDATA / "growth/server.massif.zst"
PAGE, MIB = 4096, 1 << 20
SIZES = {"steady": 100, "burst": 10, "table": MIB}


def heaptrack(ticks):
    """A trace from a list of (events, RSS), 10 ms apart. An event is "+site" or "-site"."""
    lines = ["v 10400 3", "X ./app", f"I {PAGE:x} 1000", "s 3 app"]
    for number, (name, size) in enumerate(SIZES.items(), 1):
        lines += [f"s {len(name):x} {name}", f"i {number:x} 1 {number + 1:x}"]
        lines += [f"t {number:x} 0", f"a {size:x} {number:x}"]
    for number, (events, rss) in enumerate(ticks, 1):
        lines += [f"{event[0]} {list(SIZES).index(event[1:]):x}" for event in events]
        lines += [f"c {number * 10:x}", f"R {rss // PAGE:x}"]
    return "\n".join([*lines, "", "# strings: 4", "# ips: 3", ""])


def picture_words(*arguments):
    root = ElementTree.fromstring(text("timeline", *arguments, "--format", "svg"))
    return [node.text for node in root.iter("{http://www.w3.org/2000/svg}text")]


class Traces(Case):
    def trace(self, tick_at, count=40):
        return self.write("trace", heaptrack([tick_at(n) for n in range(count)]))

    def busy(self):
        """Each tick has 2 blocks that live for 30 ms; the one up to 210 ms has 50 more."""
        return self.trace(lambda n: (
            ["+steady"] * 2 + ["-steady"] * 2 * (n >= 3) + ["+burst", "-burst"] * 50 * (n == 20),
            8 * MIB,
        ))


class Rates(Traces):
    def test_each_interval_has_its_blocks_bytes_and_rate(self):
        for metric, usual, most in [("total-blocks", 200, 5200), ("total-bytes", 20000, 70000)]:
            result = data("timeline", self.busy(), "--metric", metric)
            self.assertEqual(result["rate-per"], "second")
            self.assertEqual([row["rate"] for row in result["intervals"][:39]],
                             [usual] * 20 + [most] + [usual] * 18)
        self.assertEqual(result["intervals"][20], {
            "start": 200, "end": 210, "total-blocks": 52, "total-bytes": 700, "rate": 70000,
        })

    def test_the_burst_of_the_server_stands_out_in_every_form(self):
        arguments = [SERVER, "--metric", "total-blocks", "--detailed"]
        result = data("timeline", *arguments)
        self.assertRegex(result["sites"][0]["name"], "^srv::compact")
        self.assertEqual(sum(row["site-blocks"][0] for row in result["intervals"]), 120000)
        self.assertEqual(sum(row["total-blocks"] for row in result["intervals"]), 838527)
        self.assertRegex(" ".join(text("timeline", *arguments).split()),
                         r"▼ highest rate.*from 1\.91 s to 2 s, 8\d\.\d% of it from srv::compact")
        self.assertLessEqual({"srv::compact", "964.6 k blocks per second"},
                             set(picture_words(*arguments)))
        png = run("timeline", *arguments, "--size", "640x320", "--format", "png").stdout
        self.assertEqual(struct.unpack(">II", png[16:24]), (640, 320))

    def test_a_filter_and_hpz_keep_the_rates(self):
        stored = self.folder / "trace.hpz"
        run("convert", self.busy(), "-o", stored)
        rows = data("timeline", stored, "--metric", "total-blocks", "--focus", "burst")["intervals"]
        self.assertEqual([(row["end"], row["total-blocks"]) for row in rows if row["rate"]],
                         [(210, 50)])

    def test_a_span_of_a_stack_with_hundreds_of_sizes_has_exact_rates_and_snapshots(self):
        """Block n has n bytes. Each tick allocates 20 blocks, and frees 10 of them."""
        capture = Capture()
        for tick in range(1, 41):
            capture.push("early" if tick <= 20 else "late")
            for size in range(20 * tick, 20 * tick + 20):
                capture.malloc(1024 * size, size)
                if size % 2:
                    capture.free(1024 * size)
            capture.pop()
            capture.tick(10 * tick)
        span = [self.write("app.bin", capture.finished()), "--between", "100ms..400ms"]
        result = data("timeline", *span, "--metric", "total-bytes", "--detailed")
        self.assertEqual([sum(row["site-bytes"]) for row in result["intervals"]],
                         [sum(range(20 * tick, 20 * tick + 20)) for tick in range(11, 41)])
        stored = self.folder / "span.hpz"
        run("convert", *span, "-o", stored)
        sites = data(stored, "--at", "300ms")["sites"]
        self.assertEqual({site["name"]: site["value"] for site in sites},
                         {"early": sum(range(20, 420, 2)), "late": sum(range(420, 620, 2))})

    def test_massif_has_none(self):
        self.assertIn("heaptrack", error("timeline", MASSIF, "--metric", "total-bytes", status=2))


class Rss(Traces):
    def finds_growth(self, tick_at):
        return "growing-rss" in [f["code"] for f in data(self.trace(tick_at))["findings"]]

    def test_it_stands_beside_the_heap(self):
        path = self.trace(lambda n: (["+table"] * (n == 0), (8 + n) * MIB))
        rows = data("timeline", path)["snapshots"]
        self.assertEqual((rows[39]["heap-bytes"], rows[39]["rss-bytes"]), (MIB, 47 * MIB))
        self.assertIn("peak RSS", text("timeline", path))
        self.assertLessEqual({"Peak heap 1.00 MiB", "Peak RSS 47.0 MiB"}, set(picture_words(path)))

    def test_a_part_of_the_heap_has_none(self):
        self.assertNotIn("RSS", text("timeline", SERVER, "--focus", "open_session"))

    def test_a_finding_when_it_grows_and_the_heap_does_not(self):
        self.assertTrue(self.finds_growth(lambda n: (["+table"] * (n == 0), (8 + n) * MIB)))

    def test_no_finding_where_the_heap_or_a_single_step_explains_it(self):
        for name, tick_at in {
            "the heap grows too": lambda n: (["+table"], (8 + n) * MIB),
            "blocks are touched late": lambda n: (["+table"] * 60 * (n == 0), (8 + n) * MIB),
            "warm-up": lambda n: (["+table"] * (n == 0), (8 + 5 * min(n, 7)) * MIB),
            "it has stopped": lambda n: (["+table"] * (n == 0), (8 + min(n, 30)) * MIB),
            "a step": lambda n: (["+table"] * (n == 0), (8 + 30 * (n > 20)) * MIB),
        }.items():
            self.assertFalse(self.finds_growth(tick_at), name)
        self.assertNotIn("growing-rss", [f["code"] for f in data(SERVER)["findings"]])


class Lifetimes(Traces):
    def test_each_site_has_its_mean(self):
        path = self.trace(lambda n: (
            ["+steady"] * (n < 30) + ["-steady"] * (3 <= n < 33) + ["+burst", "-burst"], MIB
        ))
        self.assertEqual({s["name"]: s["mean-lifetime"] for s in data("sites", path)["sites"]},
                         {"steady": 30, "burst": 0})
        self.assertRegex(text("sites", path), r"(?s)Mean life.* 30 ms  steady")


class Spans(Traces):
    def test_a_span_has_its_own_totals_peak_and_end(self):
        path = self.trace(lambda n: (
            ["+steady"] + ["+table"] * (n == 2) + ["-table"] * (n == 5), MIB
        ))
        for span in ["100ms..300ms", "24%..74%", "0.1s..300"]:
            metrics = data(path, "--between", span)["metrics"]
            self.assertEqual(
                [metrics[name] for name in
                 ["total-blocks", "total-bytes", "peak-bytes", "end-bytes", "surviving-bytes"]],
                [20, 2000, 3000, 3000, 2000], span,
            )

    def test_convert_stores_a_span(self):
        stored = self.folder / "late.hpz"
        run("convert", SERVER, "--between", "50%..100%", "-o", stored)
        self.assertEqual(data(stored)["metrics"]["total-blocks"], 476720)

    def test_massif_snaps_and_says_so(self):
        result = run(MASSIF, "--between", "50%..90%", "--metric", "surviving-bytes")
        self.assertIn(b"snaps to the detailed ones", result.stderr)
        self.assertRegex(result.stdout.decode(), r"Net rise  Site.*\n.*srv::open_session")

    def test_outside_or_reversed_gives_the_run_s_length(self):
        for span in ["5s..6s", "2s..1s", "end..peak"]:
            self.assertIn("lasts 3.82 s", error(SERVER, "--between", span, status=2))
