"""A made-up program's true events, and the files that each profiler would make of them."""

import json
from collections import Counter, defaultdict

from protobuf import pprof

FUNCTIONS = [f"f{number}" for number in range(7)]


def program(random):
    """Events (stack, bytes), the site first in a stack and the bytes negative for a free."""
    stacks = [
        (*random.sample(FUNCTIONS, random.randint(1, 6)), "main")
        for _ in range(random.randint(8, 25))
    ] + [("f0", "main")]
    events, live = [], []
    for _ in range(random.randint(2, 5)):
        busy = random.sample(stacks, 5) + stacks[-1:]
        for _ in range(random.randint(20, 50)):
            if live and random.random() < 0.3:
                stack, size = live.pop(random.randrange(len(live)))
                events.append((stack, -size))
            else:
                live.append((random.choice(busy), random.choice([8, 40, 300, 2000, 9000])))
                events.append(live[-1])
        while live and random.random() < 0.93:
            stack, size = live.pop()
            events.append((stack, -size))
    return events


def heaps(events):
    """Live bytes by stack after each event."""
    live = Counter()
    for stack, size in events:
        live[stack] += size
        yield +live


def truth(events, metric, is_in, moments=None):
    """`moments` limits a peak to the events after which the profiler took a tree."""

    def held(heap):
        return sum(size for stack, size in heap.items() if is_in(stack))

    if metric == "total-bytes":
        return sum(size for stack, size in events if size > 0 and is_in(stack))
    seen = [heap for index, heap in enumerate(heaps(events)) if not moments or index in moments]
    if metric == "bytes-at-peak":
        return held(max(seen, key=lambda heap: sum(heap.values())))
    return held(seen[-1]) if metric == "end-bytes" else max(map(held, seen))


def heaptrack(events, depth=99, crashes=False):
    names = [*FUNCTIONS, "main"]
    lines = ["v 10400 3", "X ./app", "I 1000 1000", "s 3 app"]
    for number, name in enumerate(names):
        lines += [f"s {len(name):x} {name}", f"i {number + 1:x} 1 {number + 2:x}"]
    traces, kinds = {(): 0}, {}
    for index, (stack, size) in enumerate(events[: len(events) * 2 // 3] if crashes else events):
        stack = stack[:depth]
        for start in reversed(range(len(stack))):
            if stack[start:] not in traces:
                lines.append(f"t {names.index(stack[start]) + 1:x} {traces[stack[start + 1:]]:x}")
                traces[stack[start:]] = len(traces)
        if (stack, abs(size)) not in kinds:
            lines.append(f"a {size:x} {traces[stack]:x}")
            kinds[stack, size] = len(kinds)
        if index % 30 == 29:
            lines.append(f"c {index:x}")
        lines.append(f"{'+' if size > 0 else '-'} {kinds[stack, abs(size)]:x}")
    if not crashes:
        lines += [f"c {len(events):x}", "R 10"]
    return "\n".join([*lines, "", "# strings: 9", "# ips: 8", ""])


def tree_moments(events):
    """Massif takes a tree at every tenth snapshot, and at the peak."""
    totals = [sum(heap.values()) for heap in heaps(events)]
    return {*range(9, len(events), 10), totals.index(max(totals))}


def massif_nodes(heap, least, indent):
    children = defaultdict(Counter)
    for stack, size in heap.items():
        if stack:
            children[stack[0]][stack[1:]] += size
    nodes, hidden = [], 0
    for name, rest in children.items():
        if rest.total() < least:
            hidden += rest.total()
            continue
        count, lines = massif_nodes(rest, least, indent + " ")
        address = [*FUNCTIONS, "main"].index(name) + 1
        nodes.append(f"{indent}n{count}: {rest.total()} 0x{address}: {name} ({name}.c:1)\n{lines}")
    if hidden:
        nodes.append(f"{indent}n0: {hidden} in 2 places, all below massif's threshold (5.00%)\n")
    return len(nodes), "".join(nodes)


def massif(events, depth=99):
    text, moments = "desc: --threshold=5\ncmd: ./app\ntime_unit: i\n", tree_moments(events)
    for index, heap in enumerate(heaps(events)):
        text += f"snapshot={index}\ntime={index}\nmem_heap_B={heap.total()}\n"
        text += "mem_heap_extra_B=0\nmem_stacks_B=0\n"
        if index not in moments:
            text += "heap_tree=empty\n"
            continue
        cut = Counter()
        for stack, size in heap.items():
            cut[stack[:depth]] += size
        count, lines = massif_nodes(cut, heap.total() * 0.05, " ")
        text += f"heap_tree=detailed\nn{count}: {heap.total()} (heap)\n{lines}"
    return text


def dhat(events, depth=99):
    """Valgrind's own: a stack's maximum is noted only at a new peak of the whole heap."""
    names, points, peak = [*FUNCTIONS, "main"], defaultdict(Counter), 0
    for stack, size in events:
        point = points[stack[:depth]]
        point.update(eb=size, ebk=1 if size > 0 else -1, tb=max(size, 0), tbk=int(size > 0))
        heap = sum(other["eb"] for other in points.values())
        if heap > peak:
            peak, point["mb"], point["mbk"] = heap, point["eb"], point["ebk"]
            for other in points.values():
                other["gb"], other["gbk"] = other["eb"], other["ebk"]
    keys = ["tb", "tbk", "tl", "mb", "mbk", "gb", "gbk", "eb", "ebk"]
    return json.dumps(
        {
            "dhatFileVersion": 2,
            "mode": "heap",
            "verb": "Allocated",
            "bklt": True,
            "bkacc": False,
            "tu": "instrs",
            "Mtu": "Minstr",
            "tuth": 500,
            "cmd": "./app",
            "pid": 1,
            "te": 9,
            "tg": 5,
            "pps": [
                {
                    **{key: point[key] for key in keys},
                    "fs": [names.index(name) + 1 for name in stack],
                }
                for stack, point in points.items()
            ],
            "ftbl": [
                "[root]",
                *(f"0x{n + 1}: {name} ({name}.c:1)" for n, name in enumerate(names)),
            ],
        }
    )


def leak_log(events, listed):
    """LeakSanitizer under max_leaks: the largest leaks, and the total of all."""
    leaks = [*heaps(events)][-1].most_common()
    text = "==1==ERROR: LeakSanitizer: detected memory leaks\n\n"
    if len(leaks) > listed:
        text += f"The {listed} top leak(s):\n"
    for stack, size in leaks[:listed]:
        text += f"Direct leak of {size} byte(s) in 1 object(s) allocated from:\n"
        for level, name in enumerate(stack):
            text += f"    #{level} 0x{[*FUNCTIONS, 'main'].index(name) + 1} in {name} {name}.c:1\n"
        text += "\n"
    if len(leaks) > listed:
        text += f"Omitting {len(leaks) - listed} more leak(s).\n"
    total = sum(size for _, size in leaks)
    return (
        f"{text}SUMMARY: AddressSanitizer: {total} byte(s) leaked in {len(leaks)} allocation(s).\n"
    )


def snapshots(*trees, command="./a"):
    """A Massif file. Each tree is {label: bytes}, or just the bytes of a snapshot without one."""
    content = f"cmd: {command}\ntime_unit: i\n"
    for number, tree in enumerate(trees):
        total = tree if isinstance(tree, int) else sum(tree.values())
        content += f"snapshot={number}\ntime={number}\nmem_heap_B={total}\nmem_heap_extra_B=0\n"
        content += f"mem_stacks_B=0\nheap_tree={'empty' if tree is total else 'detailed'}\n"
        if tree is not total:
            content += f"n{len(tree)}: {total} (heap)\n"
            content += "".join(f" n0: {size} {label}\n" for label, size in tree.items())
    return content


def memcheck_xml(pid, parent, leaked, stack=("f0", "main")):
    frames = "".join(f"<frame><ip>0x1</ip><fn>{name}</fn></frame>" for name in stack)
    leak = (
        f"<error><kind>Leak_DefinitelyLost</kind><xwhat><text>in loss record 1 of 1</text>"
        f"<leakedbytes>{leaked}</leakedbytes><leakedblocks>1</leakedblocks></xwhat>"
        f"<stack>{frames}</stack></error>"
    )
    return (
        '<?xml version="1.0"?>\n<valgrindoutput>\n<protocolversion>4</protocolversion>\n'
        f"<protocoltool>memcheck</protocoltool><pid>{pid}</pid><ppid>{parent}</ppid><args>"
        "<vargv><arg>--leak-check=full</arg><arg>--show-leak-kinds=all</arg></vargv>"
        "<argv><exe>./app</exe></argv></args><status><state>FINISHED</state></status>"
        f"{leak if leaked else ''}</valgrindoutput>\n"
    )


def jemalloc_dump(heap, names=(), period=1, stack_top=0):
    """`heap` has bytes by stack. A stack is a tuple of functions, of which only those in `names`
    get a symbol, or a number for a lone address. `stack_top` tells address spaces apart."""
    stacks = {stack if isinstance(stack, tuple) else (stack,): size for stack, size in heap.items()}
    functions = sorted({frame for stack in stacks for frame in stack} | set(FUNCTIONS), key=str)
    address = {name: (number + 1) << 12 for number, name in enumerate(functions)}
    # jeprof lists each caller's address less one, as the frames of a stack are looked up.
    symbols = "".join(
        f"0x{address[name] - back:016x} {name}\n"
        for name in names
        if name in address
        for back in (0, 1)
    )
    text = f"--- symbol\nbinary=app\n{symbols}---\n--- heap\n" if symbols else ""
    text += f"heap_v2/{period}\n  t*: {len(stacks)}: {sum(stacks.values())} [0: 0]\n"
    for stack, size in stacks.items():
        text += f"@ {' '.join(hex(address[name]) for name in stack)}\n  t*: 1: {size} [0: 0]\n"
    top = 0x7FFC00000000 + (stack_top << 20)
    return f"{text}\nMAPPED_LIBRARIES:\n{top - 4096:x}-{top:x} rw-p 00000000 00:00 0 [stack]\n"


def go_dump(second, allocated, in_use):
    """Go's profile of one function, with every block sampled."""
    return pprof(
        "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes",
        [("main.main;main.keep", [allocated >> 10, allocated, in_use >> 10, in_use], {})],
        extra=[(9, (1700000000 + second) * 10**9), (12, 1)],
    )
