"""Writes a small Massif profile, for the tests that need addresses, files or cut stacks."""


def massif(*stacks):
    """One snapshot. Each stack is a list of frames from the site outward, and its bytes."""
    total = sum(size for _, size in stacks)
    lines = ["desc: (none)", "cmd: app", "time_unit: i", "snapshot=0", "time=0",
             f"mem_heap_B={total}", "mem_heap_extra_B=0", "mem_stacks_B=0", "heap_tree=peak",
             f"n{len(stacks)}: {total} (heap allocation functions)"]
    for frames, size in stacks:
        lines += [f"{' ' * level}n{int(level < len(frames))}: {size} {frame}"
                  for level, frame in enumerate(frames, 1)]
    return "\n".join(lines) + "\n"
