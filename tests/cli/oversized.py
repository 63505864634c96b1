"""Inputs that go past one limit, for each format. Each is made piece by piece, so that it may be
larger than memory."""

import bz2
import gzip
import lzma
import struct
import subprocess
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from memray_capture import Capture
from protobuf import message, varint

Pieces = Iterable[bytes]
SERIAL = b"##########"


def repeated(unit: bytes, times: int) -> Iterator[bytes]:
    """`unit`, at least so many times. In each copy, SERIAL is replaced by another number."""
    per_block = max(1, min(times, (1 << 20) // len(unit), 10000))
    block = b"".join(unit.replace(SERIAL, b"######%04d" % n) for n in range(per_block))
    for number in range(-(-times // per_block)):
        yield block.replace(b"######", b"%06d" % (100000 + number)) if SERIAL in unit else block


def around(head: bytes, unit: bytes, tail: bytes = b"") -> Callable[[int], Pieces]:
    """For a limit that counts each `unit` once."""
    return lambda limit: chain([head], repeated(unit, limit + 1), [tail])


def zstd(content: bytes) -> bytes:
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


class Oversized(NamedTuple):
    format: str
    limit: str
    what: str
    make: Callable[[int], Pieces]  # takes the limit's value
    highest: int = 1 << 62  # the highest value that a file of a sensible size can go past


class StackList(NamedTuple):
    """A text format that lists whole stacks. A stack's `start` holds its first frame."""

    head: bytes
    start: bytes
    frame: bytes
    end: bytes


LSAN_HEAD = b"==1==ERROR: LeakSanitizer: detected memory leaks\n"
MASSIF_HEAD = b"cmd: a\ntime_unit: i\n"
MASSIF_SNAPSHOT = b"time=0\nmem_heap_B=8\nmem_heap_extra_B=0\nmem_stacks_B=0\nheap_tree="
MASSIF_TREE = MASSIF_HEAD + b"snapshot=0\n" + MASSIF_SNAPSHOT + b"detailed\n"
HEAPTRACK_HEAD = b"v 10400 3\ns 1 f\ni 1 0 1\n"
RAW_HEAD = b"v 10400 3\nx 6 absent\nI 1000 1\nm 1 x 0 0 ffffff\n"
DHAT_HEAD = b'{"dhatFileVersion":2,"mode":"heap","bklt":false,"bkacc":false,'
V8_NODE = b'{"callFrame":{},"selfSize":8,"children":['
MPATROL_HEAD = b"MPTL" + struct.pack("<5Q", 1, 10501, 32, 256, 2048)
TRACE_HEAD = b"MTRC" + struct.pack("<2Q", 1, 10501)
PPROF_HEAD = message((1, [(1, 1), (2, 2)]), (6, b""), (6, b"inuse_space"), (6, b"bytes"))
MEMRAY_HEAD = Capture().unfinished()

STACK_LISTS = {
    "folded": StackList(b"main 1\n", b"f" + SERIAL, b";f", b" 8\n"),
    "tracemalloc": StackList(b"0x10 8 f\n", b"0x" + SERIAL + b" 8 f" + SERIAL, b"; f", b"\n"),
    "jemalloc": StackList(
        b"heap_v2/1\n  t*: 0: 0 [0: 0]\n", b"@ 0x" + SERIAL, b" 0x1", b"\n  t*: 1: 8 [0: 0]\n"
    ),
    "gperftools": StackList(
        b"heap profile: 1: 8 [1: 8] @ heapprofile\n", b"1: 8 [1: 8] @ 0x" + SERIAL, b" 0x1", b"\n"
    ),
    "lsan": StackList(
        LSAN_HEAD,
        b"Direct leak of 8 byte(s) in 1 object(s) allocated from:\n#0 0x" + SERIAL + b" in f\n",
        b"#1000000 0x1 in f\n",
        b"\n",
    ),
    "memcheck-text": StackList(
        b"==1== HEAP SUMMARY:\n",
        b"==1== 8 bytes in 1 blocks are definitely lost in loss record "
        + SERIAL
        + b" of 9999999999\n==1==    at 0x"
        + SERIAL
        + b": f\n",
        b"==1==    by 0x1: f\n",
        b"==1== \n",
    ),
    "memcheck": StackList(
        b"<valgrindoutput><protocoltool>memcheck</protocoltool>",
        b"<error><kind>Leak_DefinitelyLost</kind><xwhat><leakedbytes>8</leakedbytes>"
        b"<leakedblocks>1</leakedblocks></xwhat><stack><frame><ip>0x" + SERIAL + b"</ip></frame>",
        b"<frame><ip>0x1</ip></frame>\n",
        b"</stack></error>\n",
    ),
    "dhat": StackList(DHAT_HEAD + b'"pps":[', b'{"tb":8,"tbk":1,"fs":[1', b",1", b"]},"),
}


def of_stack_list(name: str, form: StackList) -> list[Oversized]:
    def many_frames(limit: int) -> Pieces:
        stack = form.start + form.frame * 99 + form.end
        return chain([form.head], repeated(stack, limit // 100 + 1))

    return [
        Oversized(
            name,
            "depth",
            "one stack",
            around(form.head + form.start.replace(SERIAL, b"1"), form.frame, form.end),
        ),
        Oversized(name, "count", "stacks", around(form.head, form.start + form.end)),
        Oversized(name, "frames", "stacks", many_frames),
    ]


def depth_with_frames(limit: int) -> int:
    """A recursion that allocates at each of so many levels has more than `limit` frames."""
    return int((2 * limit) ** 0.5) + 2


def massif_chain(depth: int) -> Iterator[bytes]:
    yield MASSIF_TREE
    for level in range(depth + 1):
        yield b" " * level + b"n1: 8 0x1: f (a.c:1)\n"
    yield b" " * (depth + 1) + b"n0: 8 0x1: f (a.c:1)\n"


def massif_recursion(limit: int) -> Iterator[bytes]:
    depth = depth_with_frames(limit)
    yield MASSIF_TREE.replace(b"heap_B=8", b"heap_B=%d" % (depth + 1))
    for level in range(depth + 1):
        yield b" " * level + b"n%d: %d 0x1: f (a.c:1)\n" % (level < depth, depth + 1 - level)


def heaptrack_chain(depth: int) -> Iterator[bytes]:
    yield HEAPTRACK_HEAD + b"".join(b"t 1 %x\n" % n for n in range(depth + 1))
    yield b"a 8 %x\n" % (depth + 1)


def heaptrack_recursion(limit: int) -> Iterator[bytes]:
    levels = range(depth_with_frames(limit))
    yield HEAPTRACK_HEAD + b"".join(b"t 1 %x\na 8 %x\n" % (n, n + 1) for n in levels)


def mpatrol_chain(depth: int, records: int) -> Iterator[bytes]:
    """The innermost `records` nodes allocate."""
    yield MPATROL_HEAD + struct.pack("<2Q", 0, records)
    yield b"".join(struct.pack("<17Q", n + 1, 1, 0, 0, 0, 8, *[0] * 11) for n in range(records))
    yield struct.pack("<Q", depth)
    yield b"".join(
        struct.pack("<6Q", n + 1, n, 1, 0, 0, max(n + 1 - depth + records, 0)) for n in range(depth)
    )
    yield struct.pack("<2Q", 0, 0) + b"MPTL"


def mpatrol_name(limit: int) -> Pieces:
    head = MPATROL_HEAD + struct.pack("<12Q", 0, 0, 1, 1, 0, 1, 1, 1, 0, 1, 1, limit + 3)
    return [head, b"\0", b"x" * (limit + 1), b"\0MPTL"]


def mpatrol_blocks(limit: int) -> Pieces:
    return chain([TRACE_HEAD], (b"A" + varint(n) + b"\1\1\1\0\0\0" for n in range(limit + 1)))


def v8_chain(depth: int) -> Pieces:
    return [b'{"head":', V8_NODE * (depth + 2), b"]}" * (depth + 2), b"}"]


def pprof_sample(depth: int) -> bytes:
    return message((2, [(1, b"\1" * depth), (2, b"\10")]))


def memray_after(steps: Callable[[Capture], object]) -> tuple[bytes, bytes]:
    """A capture in which `steps` were taken once, and the bytes that take them again."""
    capture = Capture()
    steps(capture)
    head = capture.unfinished()
    steps(capture)
    return head, capture.unfinished()[len(head) :]


def memray_allocation(capture: Capture) -> None:
    capture.malloc(8 * capture.address + 16, 8)


def memray_level(capture: Capture) -> None:
    capture.push("f")
    memray_allocation(capture)


def hpz(*sections: tuple[bytes, bytes]) -> Pieces:
    payload = b"".join(
        varint(len(tag)) + tag + b"\1" + varint(len(content)) + content for tag, content in sections
    )
    return [b"\x89HPZ\r\n\x1a\n\2\0\0\0", zstd(payload)]


def hpz_stacks(count: int, depth: int) -> Pieces:
    """Each stack but the first is stored as a copy of the one before."""
    first = b"\0\0\0" + varint(depth) + b"\0" * depth
    copies = (b"\0" + varint(depth) + b"\0\0") * (count - 1)
    return hpz((b"frames", b"\1" + b"\0" * 9), (b"records", varint(count) + first + copies))


def bomb(compress: Callable[[bytes], bytes], head: bytes, unit: bytes, limit: int) -> Pieces:
    """Every one of these kinds of compressed stream may be followed by another."""
    block = unit * ((1 << 18) // len(unit))
    return chain([compress(head)], repeated(compress(block), limit // len(block) + 1))


def memray_in_lz4(limit: int) -> Pieces:
    """The frame's blocks are stored as they are, so no compressor is needed."""

    def block(content: bytes) -> bytes:
        return struct.pack("<I", len(content) | 1 << 31) + content

    head, unit = memray_after(lambda capture: (capture.malloc(16, 8), capture.free(16)))
    events = repeated(block(unit * 1000), limit // (len(unit) * 1000) + 1)
    return chain([b"\x04\x22\x4d\x18\x60\x40\x82", block(head)], events)


COMPRESSORS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd}
LINE_HEADS = {
    **{name: form.head for name, form in STACK_LISTS.items()},
    "memcheck": STACK_LISTS["memcheck"].head + b"<error><kind>",
    "dhat": DHAT_HEAD + b'"cmd":"',
    "massif": MASSIF_HEAD,
    "heaptrack": HEAPTRACK_HEAD,
    "mtrace": b"= Start\n",
    "mpatrol-trace": TRACE_HEAD + b"A\1\1\1\1\x81",
    "v8": b'{"head":{"selfSize":8,"callFrame":{"url":"',
    "memray": MEMRAY_HEAD + b"\x0a",
}

OVERSIZED = [
    *(
        Oversized(name, "line", "one line", around(head, b"xx", b'"'))
        for name, head in LINE_HEADS.items()
    ),
    Oversized("mpatrol", "line", "a name", mpatrol_name),
    Oversized("pprof", "line", "a string", lambda n: [PPROF_HEAD, message((6, b"x" * (n + 1)))]),
    Oversized(
        "hpz",
        "line",
        "a string",
        lambda n: hpz((b"suppressions", b"\1\1" + varint(n + 1) + b"x" * (n + 1))),
    ),
    Oversized("dhat", "nesting", "arrays", around(DHAT_HEAD + b'"x":', b"[")),
    Oversized("v8", "nesting", "arrays", around(b'{"head":{"selfSize":8,"x":', b"[")),
    Oversized("memcheck", "nesting", "elements", around(STACK_LISTS["memcheck"].head, b"<a>")),
    Oversized("lsan", "line", "nested JSON", around(LSAN_HEAD + b'{"log":', b"[", b"}\n")),
    *(case for name, form in STACK_LISTS.items() for case in of_stack_list(name, form)),
    # Massif indents each frame further, so a million of them would take 500 GB.
    Oversized("massif", "depth", "10,000 frames", massif_chain, highest=10000),
    Oversized("heaptrack", "depth", "one stack", heaptrack_chain),
    Oversized("mpatrol", "depth", "one stack", lambda n: mpatrol_chain(n + 1, 1)),
    Oversized("pprof", "depth", "one stack", lambda n: [PPROF_HEAD, pprof_sample(n + 1)]),
    Oversized("memray", "depth", "one stack", around(*memray_after(lambda c: c.push("f")))),
    Oversized("v8", "depth", "one stack", v8_chain),
    Oversized("hpz", "depth", "one stack", lambda n: hpz_stacks(1, n + 1)),
    Oversized(
        "massif",
        "count",
        "snapshots",
        around(MASSIF_HEAD, b"snapshot=" + SERIAL + b"\n" + MASSIF_SNAPSHOT + b"empty\n"),
    ),
    Oversized(
        "massif",
        "count",
        "frames",
        around(MASSIF_TREE + b"n2000000000: 8 root\n", b" n0: 0 0x" + SERIAL + b": f\n"),
    ),
    Oversized("heaptrack", "count", "strings", around(HEAPTRACK_HEAD, b"s 1 f\n")),
    Oversized("heaptrack", "count", "frames", around(HEAPTRACK_HEAD, b"i 1 0 1\n")),
    Oversized("heaptrack", "count", "sizes", around(HEAPTRACK_HEAD + b"t 1 0\n", b"a 8 1\n")),
    Oversized(
        "heaptrack",
        "count",
        "live blocks",
        around(RAW_HEAD + b"t 1 0\n", b"+ 8 1 " + SERIAL + b"0\n"),
    ),
    Oversized("mtrace", "count", "live blocks", around(b"= Start\n", b"+ 0x" + SERIAL + b" 0x8\n")),
    Oversized("lsan", "count", "processes", around(b"", LSAN_HEAD.replace(b"1", SERIAL))),
    Oversized(
        "jemalloc",
        "count",
        "threads",
        around(
            STACK_LISTS["jemalloc"].head + b"@ 0x1\n  t*: 1: 8 [0: 0]\n",
            b"  t" + SERIAL + b": 0: 0 [0: 0]\n",
        ),
    ),
    Oversized("mpatrol", "count", "bins", lambda n: [MPATROL_HEAD, struct.pack("<Q", n + 1)]),
    Oversized("mpatrol-trace", "count", "live blocks", mpatrol_blocks),
    Oversized("pprof", "count", "strings", around(PPROF_HEAD, message((6, b"")))),
    Oversized("pprof", "count", "samples", around(PPROF_HEAD, pprof_sample(1))),
    Oversized("memray", "count", "live blocks", around(*memray_after(memray_allocation))),
    Oversized("v8", "count", "nodes", around(b'{"head":' + V8_NODE, V8_NODE + b"]},")),
    Oversized("hpz", "count", "stacks", lambda n: hpz((b"records", varint(n + 1)))),
    Oversized("massif", "frames", "a recursion", massif_recursion),
    Oversized("heaptrack", "frames", "a recursion", heaptrack_recursion),
    Oversized("heaptrack", "frames", "traces", around(HEAPTRACK_HEAD, b"t 1 0\nt 1 1\n")),
    Oversized(
        "mpatrol",
        "frames",
        "a recursion",
        lambda n: mpatrol_chain(depth_with_frames(n), depth_with_frames(n)),
    ),
    Oversized(
        "pprof",
        "frames",
        "samples",
        lambda n: chain([PPROF_HEAD], repeated(pprof_sample(100), n // 100 + 1)),
    ),
    Oversized(
        "memray",
        "frames",
        "a recursion",
        lambda n: around(*memray_after(memray_level))(depth_with_frames(n)),
    ),
    Oversized("v8", "frames", "a recursion", lambda n: v8_chain(depth_with_frames(n))),
    Oversized("hpz", "frames", "stacks", lambda n: hpz_stacks(n // 1000 + 1, 1000)),
    *(
        Oversized(
            "heaptrack",
            "decompressed",
            f"events in {name}",
            partial(bomb, compress, HEAPTRACK_HEAD + b"t 1 0\na 8 1\n", b"+ 0\n- 0\n"),
        )
        for name, compress in COMPRESSORS.items()
    ),
    Oversized("lsan", "decompressed", "blank lines", partial(bomb, zstd, LSAN_HEAD, b"\n")),
    Oversized("lsan", "decompressed", "JSON lines", partial(bomb, zstd, LSAN_HEAD, b'{"a":"b"}\n')),
    Oversized("memray", "decompressed", "events in LZ4", memray_in_lz4),
]
