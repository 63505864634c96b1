"""Charts and flame graphs as SVG and PNG."""

import struct
import xml.etree.ElementTree as ElementTree
import zlib

from markup import by_class, by_id, parse
from support import TESTDATA, Case, data, error, profiles, run, text

MASSIF = TESTDATA / "regression" / "new.massif"
STACKS = TESTDATA / "massif" / "stacks.massif"
SVG = "{http://www.w3.org/2000/svg}"


def picture(*arguments):
    return ElementTree.fromstring(run(*arguments, "--format", "svg").stdout)


def refusal(*arguments):
    return error("timeline", *arguments, "--format", "svg", status=2)


def bands(svg):
    """The named areas, lowest first: the colour and the corners of each."""
    found = {}
    for group in svg:
        area, title = group.find(SVG + "polygon"), group.find(SVG + "title")
        if area is not None and title is not None:
            corners = [tuple(map(float, pair.split(","))) for pair in area.get("points").split()]
            found[title.text] = area.get("fill"), corners
    return found


def boxes(svg):
    return {
        group[0].text.split(" · ")[0]: {key: float(value) for key, value in group[1].items()}
        for group in svg
        if group.find(SVG + "title") is not None
    }


def labels(svg):
    return [label.text for label in svg.iter(SVG + "text")]


def png_pixel(png, x, y):
    """The colour at a point of an 8-bit RGB picture, as SVG spells it."""
    stride, compressed, at = struct.unpack_from(">I", png, 16)[0] * 3 + 1, b"", 8
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        compressed += png[at + 8:at + 8 + length] if kind == b"IDAT" else b""
        at += length + 12
    lines, above = zlib.decompress(compressed), bytes(3 * x + 6)
    for start in range(0, stride * (y + 1), stride):
        row = bytearray(3) + lines[start + 1:start + 3 * x + 4]
        for i in range(3, len(row)):
            left, up, corner = row[i - 3], above[i], above[i - 3]
            paeth = min((left, up, corner), key=lambda near: abs(left + up - corner - near))
            row[i] = (row[i] + (0, left, up, (left + up) // 2, paeth)[lines[start]]) % 256
        above = row
    return "#" + above[-3:].hex()


class Timeline(Case):
    def test_time_and_bytes_are_to_scale(self):
        snapshots = data("timeline", STACKS)["snapshots"]
        layers = bands(picture("timeline", STACKS))
        self.assertEqual(list(layers), ["Heap", "Overhead", "Stacks"])
        top = layers["Stacks"][1][:len(snapshots)]
        left, floor = layers["Heap"][1][-1]
        sums = [s["heap-bytes"] + s["extra-bytes"] + s["stack-bytes"] for s in snapshots]
        width, height = top[-1][0] - left, floor - min(y for _, y in top)
        for (x, y), snapshot, total in zip(top, snapshots, sums):
            elapsed = snapshot["time"] / snapshots[-1]["time"]
            self.assertAlmostEqual(x - left, width * elapsed, delta=0.2)
            self.assertAlmostEqual(floor - y, height * total / max(sums), delta=0.2)

    def test_axes_peak_and_legend_in_stacking_order(self):
        svg = picture("timeline", MASSIF, "--detailed", "--title", "Nightly")
        shown = labels(svg)
        for label in ("Nightly", "1 MiB", "20 M", "Time (instructions)", "Peak heap 1.45 MiB"):
            self.assertIn(label, shown)
        self.assertEqual(shown[-len(bands(svg)):], list(bands(svg))[::-1])

    def test_the_threshold_chooses_the_bands(self):
        for threshold in ("--threshold=20.5", "--threshold=20.5%"):
            self.assertEqual(
                list(bands(picture("timeline", MASSIF, "--detailed", threshold))),
                ["search::Cache::insert", "search::Index::add", "(4 other sites)"],
            )

    def test_the_report_has_the_same_bands(self):
        plot = by_class(by_id(parse(text("report", MASSIF)), "timeline-sites"), "plot")[0]
        linked = {link[0].text: link[1][0].get("fill") for link in plot.iter("a")}
        alone = bands(picture("timeline", MASSIF, "--detailed"))
        self.assertEqual(linked, {name: alone[name][0] for name in list(alone)[:-1]})

    def test_a_long_series_is_thinned_but_keeps_its_spike(self):
        snapshots = "".join(
            f"#-----------\nsnapshot={i}\n#-----------\ntime={i}\n"
            f"mem_heap_B={9000 if i == 7777 else 10}\n"
            "mem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree=empty\n"
            for i in range(20000)
        )
        profile = self.write("long.massif", f"desc: (none)\ncmd: x\ntime_unit: i\n{snapshots}")
        corners = bands(picture("timeline", profile))["Heap"][1]
        self.assertLess(len(corners), 1100)
        self.assertEqual(len({y for _, y in corners}), 3)
        self.assertIn("detailed", refusal(profile, "--detailed"))

    def test_png_has_the_size_and_the_geometry_of_the_svg(self):
        options = ["timeline", MASSIF, "--detailed", "--size", "640x360"]
        result = run(*options, "-o", self.folder / "chart.png", status=None)
        if b"without cairo" in result.stderr:
            self.skipTest("built without cairo")
        png, svg = (self.folder / "chart.png").read_bytes(), picture(*options)
        self.assertEqual((png[1:4], struct.unpack_from(">II", png, 16)), (b"PNG", (640, 360)))
        self.assertEqual((svg.get("width"), svg.get("height")), ("640", "360"))
        colour, corners = bands(svg)["search::Index::add"]
        (x, top), (_, bottom) = corners[3], corners[-4]
        self.assertEqual(png_pixel(png, int(x), int(top + bottom) // 2), colour)

    def test_what_cannot_be_drawn_is_refused(self):
        dhat = TESTDATA / "dhat" / "cxx.json"
        self.assertIn("no timeline", refusal(dhat))
        self.assertIn("--size", refusal(MASSIF, "--size", "9x9"))


class Flame(Case):
    def test_boxes_stand_on_their_callers_and_are_as_wide_as_their_shares(self):
        profile = self.write("p.folded", "main;a;x&y 50\nmain;a 25\nmain;c 25\n")
        found = boxes(picture("flame", profile, "--size", "1040x300"))
        self.assertEqual(
            {name: (box["x"], box["width"] + 1) for name, box in found.items()},
            {"all": (20, 1000), "main": (20, 1000), "a": (20, 750),
             "x&y": (20, 500), "c": (770, 250)},
        )
        heights = [found[name]["y"] for name in ("all", "main", "a", "x&y")]
        self.assertEqual(heights, sorted(set(heights), reverse=True))
        self.assertEqual(found["a"]["y"], found["c"]["y"])

    def test_every_profile_gives_well_formed_pictures_that_stay_on_the_paper(self):
        for profile in profiles():
            with self.subTest(profile=profile):
                svg = picture("flame", profile)
                for box in boxes(svg).values():
                    self.assertLessEqual(box["x"] + box["width"], float(svg.get("width")))
                    self.assertGreaterEqual(box["y"], 0)
                result = run("timeline", profile, "--detailed", "--format", "svg", status=None)
                self.assertIn(result.returncode, (0, 2))
                if result.returncode == 0:
                    for _, corners in bands(ElementTree.fromstring(result.stdout)).values():
                        self.assertTrue(all(0 <= x <= 1200 and 0 <= y <= 600 for x, y in corners))
