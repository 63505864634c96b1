"""Grouping and selecting by thread and by label."""

from protobuf import pprof
from support import TESTDATA, Case, data, error, run

THREADS = """heap_v2/1
  t*: 0: 0 [0: 0]
  t0: 0: 0 [0: 0]
  t1: 0: 0 [0: 0] io worker
  t2: 0: 0 [0: 0] io worker
  t10: 0: 0 [0: 0]
@ 0x1010
  t*: 7: 7168 [0: 0]
  t0: 1: 1024 [0: 0]
  t1: 2: 2048 [0: 0]
  t2: 4: 4096 [0: 0]
@ 0x1020
  t*: 3: 384 [0: 0]
  t1: 1: 128 [0: 0]
  t10: 2: 256 [0: 0]

MAPPED_LIBRARIES:
"""
LABELS = pprof(
    "inuse_space/bytes",
    [
        ("main;parse", [100], {"tenant": "acme", "shard": 1}),
        ("main;parse", [20], {"tenant": "zenith", "shard": 1}),
        ("main;store", [3], {}),
    ],
)


def sites(path, *options):
    return {site["name"]: site["value"] for site in data(path, *options)["sites"]}


class Labels(Case):
    def setUp(self):
        super().setUp()
        self.threads, self.labels = self.write("threads", THREADS), self.write("labels", LABELS)

    def test_threads_of_one_name_are_one_group(self):
        groups = {"io worker": 6272, "t0": 1024, "t10": 256}
        self.assertEqual(sites(self.threads, "--by", "thread"), groups)
        for target in ["hpz", "pprof"]:
            copy = self.write("copy", run("convert", self.threads, "--to", target).stdout)
            self.assertEqual(sites(copy, "--by", "thread"), groups)
        self.assertIn(b"threads and labels", run("convert", self.threads, "--to", "folded").stderr)

    def test_sampled_threads_add_up_to_the_dump(self):
        path = TESTDATA / "jemalloc/accum.heap"
        groups = sites(path, "--by", "thread")
        self.assertEqual(list(groups), ["night shift", "t2", "t0"])
        self.assertEqual(sum(groups.values()), data(path)["total"])

    def test_the_thread_of_an_mpatrol_trace(self):
        path = TESTDATA / "mpatrol-trace/forest.trace"
        self.assertEqual(list(sites(path, "--by", "thread").values()), [data(path)["total"]])

    def test_by_one_label_or_all(self):
        self.assertEqual(
            sites(self.labels, "--by", "label:tenant"),
            {"acme": 100, "zenith": 20, "(no tenant)": 3},
        )
        self.assertEqual(
            sites(self.labels, "--by", "label"),
            {"shard=1, tenant=acme": 100, "shard=1, tenant=zenith": 20, "(no labels)": 3},
        )

    def test_conditions(self):
        for path, conditions, total in [
            (self.threads, ["thread=io worker"], 6272),
            (self.threads, ["thread=t*"], 1280),
            (self.threads, ["thread=t0|io*"], 7296),
            (self.threads, ["thread!=t0"], 6528),
            (self.labels, ["shard=1", "tenant!=acme"], 20),
            (self.labels, ["tenant="], 3),
        ]:
            with self.subTest(conditions):
                options = [f"--where={condition}" for condition in conditions]
                self.assertEqual(data(path, *options)["total"], total)
                copy = run("convert", path, "--to", "hpz", *options).stdout
                self.assertEqual(data("-", input=copy)["total"], total)

    def test_a_gate_on_one_thread(self):
        budget = ["check", self.threads, "--max", "end-bytes=2000", "--where"]
        run(*budget, "thread=t0")
        run(*budget, "thread=io*", status=1)
        self.assertIn("there are t0, io worker, t10", error(*budget, "thread=oi*", status=2))

    def test_mistakes(self):
        for arguments, says in [
            ([self.labels, "--by", "thread"], "no label 'thread'; it has shard, tenant"),
            ([self.labels, "--where", "tenant"], "KEY=VALUE"),
            ([TESTDATA / "dhat/heap.json", "--where", "a=b"], "records no threads or labels"),
        ]:
            with self.subTest(says):
                self.assertIn(says, error(*arguments, status=2))
        self.assertIn(b"matches no thread", run(self.threads, "--where", "thread=t1").stderr)
