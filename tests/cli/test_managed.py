"""Python, Node and Java: the readers of memray and V8, and the names of those languages."""

import json
import random
import shutil
import subprocess
import unittest

from memray_capture import MMAP, MUNMAP, Capture
from support import CORPUS, TESTDATA, Case, data, error, run, text, undecided

MIB = 1 << 20
PACKAGES = "/venv/lib/python3.12/site-packages"


def codes(summary):
    return [warning["code"] for warning in summary["warnings"]]


def sites(*arguments, **options):
    return data("summary", *arguments, **options)["sites"]


def picked(row, *keys):
    return tuple(row.get(key) for key in keys)


def recordings():
    folders = [TESTDATA / name for name in ("memray", "v8", "java")]
    for folder in folders + sorted(CORPUS.parent.glob("managed/*")):
        for name, expected in json.loads((folder / "expected.json").read_text()).items():
            if expected.get("format") != "jfr":
                yield folder / name, expected


class Recordings(Case):
    def test_each_gives_its_producers_figures_and_the_programs_own_line(self):
        for path, expected in recordings():
            with self.subTest(path):
                if expected.get("error"):
                    self.assertIn(expected["says"], error(path, status=3).split(path.name)[-1])
                    continue
                summary = data(path)
                self.assertEqual(
                    picked(summary["metrics"], *expected["metrics"]),
                    tuple(expected["metrics"].values()),
                )
                self.assertEqual(summary.get("peak-rss-bytes"), expected.get("highest-rss"))
                if "first" in expected:
                    self.assertEqual(
                        picked(summary["sites"][0], "name", "file", "line"),
                        picked(expected["first"], "function", "file", "line"),
                    )
                if "leak" in expected:
                    leak = expected["leak"]
                    (site,) = (
                        site
                        for site in sites(path, "--metric", "end-bytes")
                        if site.get("name") == leak["function"]
                    )
                    self.assertEqual(
                        picked(site, "line", "value"),
                        (leak["line"], leak.get("end-bytes", site["value"])),
                    )

    def test_a_conversion_keeps_the_languages_rules(self):
        for name in ["memray/v13.bin", "v8/node26.heapprofile.zst", "java/jfrconv-lines.folded"]:
            keys = "name", "line", "value", "through", "called-from"
            for target in ["hpz", "pprof", "dhat"]:
                with self.subTest(name, target=target):
                    run("convert", TESTDATA / name, "--to", target, "-o", self.folder / "copy")
                    self.assertEqual(
                        picked(sites(self.folder / "copy")[0], *keys),
                        picked(sites(TESTDATA / name)[0], *keys),
                    )

    def test_other_files_of_these_runtimes_are_refused_by_name_whatever_from_says(self):
        for content, name, advice in [
            (b'{"snapshot":{"meta":{"node_fields":[', "heap snapshot", "--heap-prof"),
            (b'{"nodes":[{"callFrame":{"functionName":"f"},"hitCount":0', "CPU", "--heap-prof"),
            (b"\x80\x05\x95\x8c\x0btracemalloc\x94\x8c\x08Snapshot", "Python's", "memray run"),
            (b"FLR\0\0\2\0\1", "Flight Recorder", "jfrconv --alloc"),
            (b"JAVA PROFILE 1.0.2\0", ".hprof", "asprof"),
            (b"Nettrace\x14\0\0\0!FastSerialization.1", ".nettrace", "pprof"),
            (b"\x14\0\0\0!FastSerialization.1", ".gcdump", "pprof"),
        ]:
            for options in [[], ["--from", "tracemalloc"], ["--from", "lsan"]]:
                with self.subTest(name, options=options):
                    message = error("-", *options, input=content, status=3)
                    self.assertIn(name, message)
                    self.assertIn(advice, message)


class Lookalikes(Case):
    def test_a_function_may_be_named_like_the_signature_of_a_binary_format(self):
        for name in ("NettraceReader.Main", "JAVA PROFILE 1.0.2"):
            self.assertEqual(data("-", input=f"{name};load 7\n".encode())["total"], 7)


class Memray(Case):
    def started(self, *arguments, **options):
        capture = Capture(*arguments, **options)
        capture.push("load")
        return capture

    def test_what_munmap_leaves_is_live_but_is_not_allocated_again(self):
        capture = self.started()
        capture.call(MMAP, 0x10000, 0x8000)
        capture.call(MMAP, 0x18000, 0x8000)
        capture.call(MUNMAP, 0x11000, 0x1000)  # splits the first
        capture.call(MUNMAP, 0x17000, 0x2000)  # spans both
        capture.call(MUNMAP, 0x90000, 0x1000)  # was mapped before the tracking began
        metrics = data("-", input=capture.finished())["metrics"]
        self.assertEqual(
            picked(metrics, "peak-bytes", "total-bytes", "total-blocks", "end-bytes", "end-blocks"),
            (0x10000, 0x10000, 2, 0xD000, 3),
        )

    def test_zeros_after_a_crash_do_not_complete_a_record(self):
        capture = self.started()
        capture.malloc(0x1000, 100)
        capture.malloc(0x2000, 300)
        summary = data("-", input=capture.unfinished()[:-1] + bytes(4096))
        self.assertEqual((summary["metrics"]["total-bytes"], codes(summary)), (100, ["cut-off"]))
        hole = capture.unfinished() + bytes(4096) + b"\x01"
        self.assertIn("damaged", error("-", input=hole, status=3))

    def test_a_thread_has_its_own_stack_and_its_last_name(self):
        capture = self.started()
        capture.thread(2)
        capture.push("index")
        capture.malloc(0x1000, 300)
        capture.name_thread("indexer")
        capture.thread(1)
        capture.malloc(0x2000, 100)
        for by, expected in [
            ("function", [("index", 300), ("load", 100)]),
            ("thread", [("indexer", 300), ("MainThread", 100)]),
        ]:
            rows = sites("-", "--by", by, input=capture.finished())
            self.assertEqual([picked(row, "name", "value") for row in rows], expected)

    def test_lines_before_python_3_10(self):
        for offset, line in [(4, 10), (6, 12), (14, 11)]:
            capture = Capture(python=0x03090000)
            capture.push("load", line=10, table=bytes([6, 2, 8, 255]), offset=offset)
            capture.malloc(0x1000, 100)
            self.assertEqual(sites("-", input=capture.finished())[0]["line"], line)

    def test_only_a_capture_of_the_whole_run_passes_a_budget(self):
        budget = ["--max", "peak-bytes=1MiB"]
        for command, caller, reason in [
            ("/venv/bin/memray run app.py", "app.py", None),
            ("app.py run fast", "app.py", "from its start"),
            ("memray run app.py", "/lib/python3.12/multiprocessing/popen_fork.py", "processes"),
        ]:
            with self.subTest(command, caller=caller):
                capture = self.started(command)
                capture.push("_launch", caller)
                capture.malloc(0x1000, 100)
                path = self.write("out.bin", capture.finished())
                if reason:
                    self.assertIn(reason, undecided(path, *budget))
                else:
                    run("check", path, *budget)

    def test_a_forked_child_is_no_repeat_of_its_parent(self):
        capture = self.started("memray run --follow-fork -o out.bin app.py")
        capture.malloc(0x1000, 700000)
        files = [self.write(name, capture.finished()) for name in ("out.bin", "out.bin.7")]
        self.assertIn("--files-are", undecided(*files, "--max", "peak-bytes=1MiB"))
        self.assertEqual(data(files[0])["command"], "app.py")

    def test_arenas_are_mentioned_where_they_hold_much_of_the_peak(self):
        for others, warnings in [(MIB, ["python-arenas"]), (50 * MIB, [])]:
            capture = self.started()
            capture.call(MMAP, 16 * MIB, MIB)
            capture.malloc(0x1000, others)
            self.assertEqual(codes(data("-", input=capture.finished())), warnings)

    def test_figures_stay_exact_with_ever_new_sizes(self):
        chance, capture, live = random.Random(1), Capture(), {}
        heap = peak = total = 0
        for number in range(300_000):
            if number % 1000 == 0:
                capture.parts.append(b"\x10" if number else b"")
                capture.push(f"f{number // 1000 % 3}")
                capture.tick(number)
            address = 8 * chance.randrange(1, 500)
            if address in live:
                capture.free(address)
                heap -= live.pop(address)[1]
            size = chance.randrange(1, 1 << 22)
            capture.malloc(address, size)
            live[address] = f"f{number // 1000 % 3}", size
            heap, total = heap + size, total + size
            if heap > peak:
                peak, at_peak = heap, list(live.values())
        summary = data("-", input=capture.finished())
        self.assertEqual(
            picked(summary["metrics"], "peak-bytes", "total-bytes", "end-bytes"),
            (peak, total, heap),
        )
        for site in summary["sites"]:
            sizes = [size for name, size in at_peak if name == site["name"]]
            self.assertEqual(picked(site, "value", "blocks"), (sum(sizes), len(sizes)))

    def test_every_snapshot_stays_exact_with_very_many_stacks(self):
        chance, capture, live, held = random.Random(2), Capture(), {}, {}
        # Some addresses and sizes take more bytes than the fast decoder reads at once.
        addresses = [8 * chance.getrandbits(chance.choice([20, 44, 60])) for _ in range(3000)]
        for number in range(90_000):
            site = f"f{number % 3}"
            for function in f"a{chance.randrange(300)}", f"b{chance.randrange(300)}", site:
                capture.push(function)
            address, size = chance.choice(addresses), chance.getrandbits(chance.choice([6, 14, 33]))
            if address in live and number % 100:  # now and then a free is missing
                capture.compact_call(5, address)
                held[live[address][0]] -= live[address][1]
            capture.compact_call(chance.choice([6, 8]), address, size + 1)
            live[address] = site, size + 1
            held[site] = held.get(site, 0) + size + 1
            capture.parts.append(b"\x12")
            if number == 80_000:
                capture.tick(1000)
                at_tick = dict(held)
        capture.tick(2000)
        path = self.folder / "capture"
        path.write_bytes(capture.finished())
        for options, expected in [(["--at", "1s"], at_tick), (["--metric", "end-bytes"], held)]:
            self.assertEqual(
                {site["name"]: site["value"] for site in sites(path, *options)}, expected
            )


def node(name, url, line, size=0, children=(), script="5"):
    frame = {
        "functionName": name,
        "scriptId": script,
        "url": url,
        "lineNumber": line - 1,
        "columnNumber": 4,
    }
    return {"children": list(children), "selfSize": size, "callFrame": frame}


def heap_profile(*children, samples=(32800,) * 20):
    return json.dumps(
        {
            "samples": [{"size": size, "nodeId": 1, "ordinal": 1} for size in samples],
            "head": node("(root)", "", 0, 0, children, "0"),
        },
        indent=0,
    ).encode()


class V8(Case):
    def test_a_file_as_users_save_it(self):
        plain = heap_profile(node("load", "file:///srv/my%20shop/a.mjs", 3, 5000))
        for content in [
            plain,
            b"\xef\xbb\xbf\r\n" + plain.replace(b"\n", b"\r\n"),
            b"after the deployment\n" + plain,
            b'{"id": 2, "result": {"profile": %s}}' % plain,
        ]:
            self.assertEqual(
                picked(sites("-", input=content)[0], "name", "file", "line", "value"),
                ("load", "/srv/my shop/a.mjs", 3, 5000),
            )

    def test_bad_input(self):
        plain = heap_profile(node("load", "/a.js", 3, 5000))
        for content, reason in [
            (plain[:-1], "cut off"),
            (plain + plain, "more text"),
            (plain.replace(b"5000", b"-5"), '"selfSize" has a value'),
            (plain.replace(b'"selfSize": 5000,', b""), "lacks"),
        ]:
            self.assertIn(reason, error("-", input=content, status=3))

    def test_stacks_count_against_the_limit_on_depth_and_not_on_nesting(self):
        path = TESTDATA / "v8/node26.heapprofile.zst"
        run(path, "--limit", "nesting=4")
        self.assertIn("--limit depth=N", error(path, "--limit", "depth=100", status=3))

    def test_the_margin_follows_the_smallest_sample(self):
        def margin(*samples):
            profile = heap_profile(node("load", "/a.js", 3, 64 * MIB), samples=samples)
            return sites("-", input=profile)[0]["margin"]

        self.assertAlmostEqual(margin(32800, 9 * MIB) / (1.96 * (64 * MIB * 32768) ** 0.5), 1, 3)
        self.assertAlmostEqual(margin(64 * MIB) / margin(32800), 4, 3)  # Node's default, 512 KiB

    def test_a_profile_with_collected_objects_is_a_total_if_the_user_says_so(self):
        profile = heap_profile(node("load", "/a.js", 3, 5000))
        self.assertEqual(
            data("-", "--input-metric", "total-bytes", input=profile)["metrics"],
            {"total-bytes": 5000},
        )
        error("-", "--input-metric", "peak-bytes", input=profile, status=2)

    def test_a_series_shows_the_leak(self):
        first = data("growth", *sorted(TESTDATA.glob("v8/series.*")))["sites"][0]
        self.assertEqual(picked(first, "name", "shape"), ("trackVisit", "growing"))

    def test_a_verdict_says_that_buffers_are_not_counted(self):
        said = text("check", TESTDATA / "v8/node26.heapprofile.zst", "--max", "end-bytes=1GiB")
        self.assertIn("does not count the contents of Buffers", said)

    def test_what_v8_allocates_for_the_profile_is_not_the_programs(self):
        listener = node("emit", "node:events", 9, 0, [node("flush", "/app/a.js", 7, 100)])
        leave = node("exit", "node:internal/process/per_thread", 173, 900, [listener])
        content = heap_profile(node("main", "/app/a.js", 2, 10, [leave]))
        self.assertEqual(
            [picked(site, "name", "value") for site in sites("-", input=content)],
            [("(V8's profiler)", 900), ("flush", 100), ("main", 10)],
        )

    def test_nodes_own_start_is_told_from_another_collected_script(self):
        prepare = node("prepare", "node:internal/process/pre_execution", 51, 900)
        content = heap_profile(node("", "", 0, 0, [prepare]), node("", "", 0, 100, script="6"))
        self.assertEqual(
            [site["name"] for site in sites("-", input=content)], ["prepare", "(collected script)"]
        )

    def test_anonymous_functions_are_told_apart_and_survive_a_moved_line(self):
        def routes(shift, size):
            return heap_profile(
                node("", "/app/server.js", 10 + shift, 90 * MIB),
                node("", "/app/server.js", 20 + shift, size),
            )

        old, new = self.write("old", routes(0, MIB)), self.write("new", routes(3, 60 * MIB))
        self.assertEqual([site["line"] for site in sites(old)], [10, 20])
        focused = data(old, "--focus", r"^\(anonymous\) server\.js:20$")
        self.assertEqual(focused["metrics"], {"end-bytes": MIB})
        moved = self.write("moved", routes(3, MIB))
        run("check", moved, "--baseline", old, "--max-growth", "end-bytes:*=20%,500k")
        self.assertIn("server.js:23", text("diff", old, new).split("\n\n")[0])


class Names(Case):
    def site(self, *frames, keys=("name", "file", "line", "through")):
        return picked(sites("-", input=(";".join(frames) + " 100\n").encode())[0], *keys)

    def test_the_runtime_and_dependencies_fold_into_the_programs_line(self):
        for frames, expected in [
            (
                [
                    "<module> (app.py:3)",
                    "load (app.py:9)",
                    f"read ({PACKAGES}/pandas/io.py:5)",
                    "loads (/usr/lib/python3.12/json/__init__.py:7)",
                ],
                ("load", "app.py", 9, "pandas"),
            ),
            (
                [
                    "<module> (app.py:3)",
                    "_load (<frozen importlib._bootstrap>:9)",
                    f"<module> ({PACKAGES}/numpy/__init__.py:1)",
                ],
                ("<module>", "app.py", 3, "numpy"),
            ),
            (
                [r"load (C:\app\a.py:9)", r"sub (C:\Python312\Lib\re\__init__.py:2)"],
                ("load", r"C:\app\a.py", 9, "re"),
            ),
            (
                [
                    "JS:~load /app/a.js:9:21",
                    "JS:*parse /app/node_modules/@acme/csv/index.js:1:1",
                    "JS:^read node:internal/fs/utils:4:2",
                ],
                ("load", "/app/a.js", 9, "@acme/csv"),
            ),
            (
                ["py::load:/app/a.py", "py::dumps:/usr/lib/python3.12/json/__init__.py"],
                ("load", "/app/a.py", None, "json"),
            ),
            (
                [
                    "com/shop/Cart$Line.<init>:7_[j]",
                    "com/fasterxml/Mapper.read_[i]",
                    "java/util/HashMap.put_[0]",
                ],
                ("com.shop.Cart$Line.<init>", "com/shop/Cart.java", 7, "com.fasterxml.Mapper"),
            ),
        ]:
            with self.subTest(frames[-1]):
                self.assertEqual(self.site(*frames), expected)

    def test_a_callback_under_a_dependency_stays_the_site(self):
        self.assertEqual(
            self.site("main (app.py:1)", f"run ({PACKAGES}/flask/app.py:2)", "view (app.py:7)")[:3],
            ("view", "app.py", 7),
        )

    def test_without_a_caller_of_the_programs_own_the_innermost_package_is_the_site(self):
        self.assertEqual(
            self.site(
                "<module> (/venv/bin/shop:8)",
                f"main ({PACKAGES}/shop/cli.py:2)",
                f"load ({PACKAGES}/shop/db.py:5)",
                "sub (/usr/lib/python3.12/re.py:2)",
                keys=("name", "through"),
            ),
            ("load", "re"),
        )
        self.assertEqual(self.site("JS:~flow node:stream:4:2", "JS:~read node:fs:9:2")[0], "read")

    def test_the_code_that_loads_modules_is_no_site_if_anything_called_it(self):
        self.assertEqual(
            self.site(
                "locate (/usr/lib/python3.12/pydoc.py:2)",
                "_compile_bytecode (<frozen importlib._bootstrap_external>:7)",
                keys=("name", "through"),
            ),
            ("locate", "import"),
        )

    def test_one_file_in_two_packages_is_two_functions(self):
        stacks = "".join(
            f"JS:~load /app/node_modules/{package}/lib/index.js:1:1 {size}\n"
            for package, size in [("csv", 1), ("yaml", 2)]
        ).encode()
        self.assertEqual([site["value"] for site in sites("-", input=stacks)], [2, 1])
        self.assertIn("yaml/lib/index.js", text("-", input=stacks))

    def test_the_rules_for_native_code_do_not_apply(self):
        for name in ["opendir", "_Z3foov", "clone", "<lambda>", "f.<locals>.g"]:
            self.assertEqual(self.site("main (app.py:1)", f"{name} (app.py:2)")[0], name)

    def test_names_that_only_look_like_these_languages_are_left_alone(self):
        for name in ["main.Server.Run", "net/http.Server.Serve", "f (a.c:3)", "copy_[k]"]:
            self.assertEqual(self.site("start", name), (name, None, None, None))

    def test_a_method_is_one_function_however_it_was_compiled(self):
        stacks = (
            b"A.main_[j];A.f([BI)V_[j] 1\nA.main_[0];A.f([BI)V_[i] 2\n"
            b"A.main_[j];A$$Lambda$14/0x0008.run_[j];A.f([BI)V@5_[1] 4\n"
        )
        self.assertEqual(
            [picked(site, "name", "value") for site in sites("-", input=stacks)], [("A.f([BI)V", 7)]
        )

    def test_one_name_in_two_folders_is_two_functions(self):
        stacks = b"get (/app/users/views.py:3) 1\nget (/app/orders/views.py:3) 2\n"
        self.assertEqual([site["value"] for site in sites("-", input=stacks)], [2, 1])

    def test_a_class_is_a_type_and_a_thread_is_a_label(self):
        stacks = b"[pool-1 tid=7];A.f_[j];java.lang.String_[i] 3\n[tid=8];A.f_[j];byte[]_[k] 2\n"
        spied = b'process 5:"python a.py";thread (9): MainThread;f (a.py:1) 1\n'
        for content, by, names in [
            (stacks, "function", ["A.f"]),
            (spied, "thread", ["MainThread"]),
            (stacks, "type", ["java.lang.String", "byte[]"]),
            (stacks, "thread", ["pool-1", "8"]),
        ]:
            self.assertEqual([row["name"] for row in sites("-", "--by", by, input=content)], names)


PYTHON_PROGRAM = """import json
def load():
    return json.loads(json.dumps(["x" * 2000] * 1000))
def cache():
    return [bytes(%d) for _ in range(1000)]
kept = load(), cache()
"""
NODE_PROGRAM = """const load = () => Array.from({length: 2000}, () => new Array(1000).fill(1));
function cache() {
  const rows = [];
  for (let i = 0; i < 2000; i++) rows.push(new Array(%d).fill(1));
  return rows;
}
globalThis.kept = [load, load(), cache()];
"""


class FreshRecordings(Case):
    def record(self, file, source, *command):
        self.write(file, source)
        subprocess.run([*command, file], cwd=self.folder, check=True, capture_output=True)

    def verdict(self, metric):
        old, new = self.folder / "old", self.folder / "new"
        budget = ["--baseline", old, "--max-growth", f"{metric}=20%"]
        run("check", old, *budget)
        return " ".join(text("check", new, *budget, status=1).split("\n\n")[1].split())

    @unittest.skipUnless(shutil.which("memray"), "needs memray")
    def test_python(self):
        for name, size in [("old", 1000), ("new", 9000)]:
            self.record("app.py", PYTHON_PROGRAM % size, "memray", "run", "-o", name)
        subprocess.run(
            ["memray", "stats", "--json", "-o", "stats.json", "new"],
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        stats = json.loads((self.folder / "stats.json").read_text())
        metrics = data(self.folder / "new")["metrics"]
        self.assertEqual(
            picked(metrics, "total-bytes", "total-blocks", "peak-bytes"),
            (
                stats["total_bytes_allocated"],
                stats["total_num_allocations"],
                stats["metadata"]["peak_memory"],
            ),
        )
        self.assertIn("(app.py:5)", self.verdict("peak-bytes"))

    def test_node(self):
        for name, size in [("old", 100), ("new", 2000)]:
            self.record(
                "app.js",
                NODE_PROGRAM % size,
                "node",
                "--heap-prof",
                "--heap-prof-interval=16384",
                f"--heap-prof-name={name}",
            )
        total, nodes = 0, [json.loads((self.folder / "new").read_text())["head"]]
        for each in nodes:
            total += each["selfSize"]
            nodes += each["children"]
        self.assertEqual(data(self.folder / "new")["metrics"], {"end-bytes": total})
        self.assertIn("in cache (app.js:2)", self.verdict("end-bytes"))
