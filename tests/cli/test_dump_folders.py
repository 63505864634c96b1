"""`growth` on a folder of dumps, of one process or of several."""

import json

from support import Case, data, error, run, text

MIB = 1 << 20


def dump(**sizes):
    def node(name, size, children):
        return {"callFrame": {"functionName": name, "url": "/a.js", "lineNumber": 5},
                "selfSize": size, "children": children}

    return json.dumps({"head": node("(root)", 0, [node(*site, []) for site in sizes.items()])})


class Folders(Case):
    def add_series(self, pattern, leak, count=6, cache=50):
        for number in range(1, count + 1):
            name = pattern % number
            (self.folder / name).parent.mkdir(exist_ok=True)
            self.write(name, dump(cache=cache * MIB, remember=number * leak * MIB))

    def test_a_folder_of_one_process_is_like_its_files(self):
        self.add_series("heap.%d.heapprofile", 10, 12)
        self.assertEqual(data("growth", self.folder), data("growth", *self.folder.iterdir()))

    def test_the_worker_that_leaks_is_shown_whatever_tells_the_workers_apart(self):
        for case, pattern in enumerate(["Heap.20260101.120000.%d.0.00%%d.heapprofile",
                                        "w%d.%%d.heapprofile", "w%d/dump-%%d.json"]):
            with self.subTest(pattern):
                (self.folder / str(case)).mkdir()
                for worker, leak, cache in [(71, 0, 900), (72, 10, 50), (73, 0, 50)]:
                    self.add_series(f"{case}/{pattern % worker}", leak, cache=cache)
                result = data("growth", self.folder / str(case))
                self.assertEqual(result["sites"][0]["name"], "remember")
                self.assertEqual(
                    [(row["dumps"], row.get("riser"), row["shown"]) for row in result["processes"]],
                    [(6, None, False), (6, "remember", True), (6, None, False)])
        self.assertRegex(text("growth", self.folder / "2"), r"grew\smost\sof\s3\sprocesses")

    def test_what_is_left_out_draws_a_warning(self):
        self.add_series("api-%d.json", 10)
        self.add_series("cron-%d.json", 10, 2)
        self.write("api-7.json", dump(cache=1)[:-9])
        self.write(".hidden", "")
        result = data("growth", self.folder)
        self.assertEqual([warning["code"] for warning in result["warnings"]],
                         ["skipped-files", "short-series"])
        self.assertEqual(len(result["times"]), 6)
        run("growth", self.folder, "--strict", status=3)

    def test_a_folder_without_a_series_is_refused(self):
        self.assertIn("no heap dump", error("growth", self.folder, status=3))
        self.add_series("heap-%d.json", 10, 3)
        self.assertIn("more than 3", error("growth", self.folder, status=2))

    def test_a_dump_is_never_written_over(self):
        self.add_series("heap-%d.json", 10)
        error("growth", self.folder, "-o", self.folder / "heap-1.json", status=2)
