"""Files large enough for threads give the same answer and the same error at any number of them."""

import gzip
import random
import subprocess

from support import PROGRAM, Case, data, run

STACKS = 500


def massif(dice):
    lines = ["desc: (none)", "cmd: ./app", "time_unit: i"]
    for snapshot in range(60):
        sizes = [dice.randrange(1, 5000) for _ in range(STACKS)]
        lines += [f"snapshot={snapshot}", f"time={snapshot}", f"mem_heap_B={sum(sizes)}"]
        lines += ["mem_heap_extra_B=0", "mem_stacks_B=0", "heap_tree=detailed"]
        lines += [f"n{STACKS}: {sum(sizes)} (heap allocation functions)"]
        for site, size in enumerate(sizes):
            lines += [f" n1: {size} 0x{site + 1:X}: site_number_{site} (app.c:{site})"]
            lines += [f"  n0: {size} 0xFFFF: main (app.c:1)"]
    return lines, "last-bytes", sum(sizes)


def dhat(dice):
    lines = ['{"dhatFileVersion":2', ',"mode":"heap","verb":"Allocated","bklt":false,"bkacc":false']
    lines += [',"tu":"instrs","Mtu":"Minstr","cmd":"./app","pid":1,"te":9', ',"pps":']
    sizes = [dice.randrange(1, 5000) for _ in range(40000)]
    for point, size in enumerate(sizes):
        frames = ",".join(str(dice.randrange(1, STACKS)) for _ in range(8))
        lines += [f' {"," if point else "["}{{"tb":{size},"tbk":1', f'  ,"fs":[{frames}]', "  }"]
    lines += [" ]", ',"ftbl":', ' ["[root]"']
    lines += [f' ,"0x{site + 1:X}: f{site} (app.c:{site})"' for site in range(STACKS)]
    return lines + [" ]", "}"], "total-bytes", sum(sizes)


def heaptrack(dice):
    lines, total = ["v 10400 3", "X ./app", "s 3 app"], 0
    for site in range(STACKS):
        lines += [f"s 4 f{site:03}", f"i {site + 1:x} 1 {site + 2:x}", f"t {site + 1:x} 0"]
        lines += [f"a {site + 1:x} {site + 1:x}"]
    for event in range(300000):
        kind = dice.randrange(STACKS)
        total += kind + 1
        lines += [f"+ {kind:x}"] + [f"- {kind:x}"] * (event % 3 > 0)
        lines += [f"c {event:x}"] * (event % 5000 == 0)
    return lines + ["# strings: 1"], "total-bytes", total


def raw_heaptrack(dice):
    lines, total = ["v 10400 3", "x 3 app", "X ./app", "I 1000 1000"], 0
    lines += [f"t {0x401000 + site:x} 0" for site in range(STACKS)]
    for event in range(60000):
        size, address = dice.randrange(1, 64) * 8, 0x7F0000000000 + 4096 * event
        total += size
        lines += [f"+ {size:x} {dice.randrange(STACKS) + 1:x} {address:x}"]
        lines += [f"- {address:x}"] * (event % 3 > 0)
        lines += [f"c {event:x}"] * (event % 5000 == 0)
    return lines + ["R 100"], "total-bytes", total


def tracemalloc(dice):
    sizes = [dice.randrange(1, 5000) for _ in range(50000)]
    lines = [
        f"0x{16 * block:08x} {size} site_number_{dice.randrange(STACKS)}+4; main+{block % 7}"
        for block, size in enumerate(sizes)
    ]
    return lines, "end-bytes", sum(sizes)


# A line that each reader refuses, where it replaces one that starts with the first text.
FAULTS = {
    massif: ("  n0", "  n0: 999999 0xFFFF: main (app.c:1)", "more bytes than their parent"),
    dhat: ('  ,"fs"', '  ,"fs":[0]', "expected a frame index from 1"),
    heaptrack: ("+", "+ fffff", "allocation fffff is not defined yet"),
    raw_heaptrack: ("+", "+ 8 fffff 10", "trace fffff is not defined yet"),
    tracemalloc: ("0x", "0x1 many", "expected a block"),
}


def content(lines, end="\n"):
    return (end.join(lines) + end).encode()


class Jobs(Case):
    def outcome(self, path):
        """The one result of all ways to read the file."""
        found = set()
        for jobs in [1, 2, 7]:
            with open(path, "rb") as file:
                result = run("convert", "-", "--to", "hpz", "--jobs", jobs, stdin=file, status=None)
            found.add((result.returncode, result.stdout, result.stderr.decode()))
        piped = run("convert", "-", "--to", "hpz", input=path.read_bytes(), status=None)
        self.assertEqual(found, {(piped.returncode, piped.stdout, piped.stderr.decode())})
        return found.pop()

    def test_whole_files(self):
        for write in FAULTS:
            with self.subTest(write.__name__):
                lines, metric, total = write(random.Random(1))
                self.assertGreater(len(content(lines)), 3 << 19)
                status, stored, said = self.outcome(self.write("plain", content(lines)))
                self.assertEqual((status, said), (0, ""))
                metrics = data("-", input=stored)["metrics"]
                self.assertEqual(metrics[metric], total)
                for saved in [content(lines, "\r\n"), gzip.compress(content(lines), 0)]:
                    self.assertEqual(self.outcome(self.write("saved", saved)), (0, stored, ""))

    def test_a_fault_is_reported_at_its_line(self):
        for write, (start, fault, words) in FAULTS.items():
            lines, _, _ = write(random.Random(1))
            for share in [0.01, 0.6]:
                with self.subTest(write.__name__, share=share):
                    first = int(len(lines) * share)
                    at = next(n for n in range(first, len(lines)) if lines[n].startswith(start))
                    broken = content(lines[:at] + [fault] + lines[at + 1:])
                    status, _, said = self.outcome(self.write("broken", broken))
                    self.assertEqual(status, 3)
                    self.assertRegex(said, f"standard input:{at + 1}: .*{words}")

    def test_cut_and_damaged_files(self):
        for write in FAULTS:
            with self.subTest(write.__name__):
                whole = content(write(random.Random(1))[0])
                packed = gzip.compress(whole, 0)
                for cut in [whole[:whole.index(b"\n", 1500000) + 2], packed[:1500000]]:
                    self.assertIn("cut off", self.outcome(self.write("cut", cut))[2])
                damaged = run(self.write("damaged", packed[:-1] + b"x"), status=3)
                self.assertIn(b"is damaged", damaged.stderr)

    def test_a_fault_ends_the_reading_of_a_pipe_that_stays_open(self):
        lines, _, _ = tracemalloc(random.Random(1))
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([PROGRAM, "-", "--jobs", "4"], **pipes) as reader:
            reader.stdin.write(content(lines[:20000] + ["0x1 many"]))
            reader.stdin.flush()
            self.assertEqual(reader.wait(timeout=120), 3)
            self.assertIn(b":20001: expected a block", reader.stderr.read())
