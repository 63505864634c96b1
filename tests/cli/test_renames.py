"""`diff` tells a renamed or moved function from one that is new and one that is gone."""

from zlib import crc32

from support import Case, data, text


def massif(*stacks):
    """One snapshot. Each stack is (bytes, "f a.c:1", "its caller a.c:9", ...)."""
    nodes = ""
    for size, *frames in stacks:
        for level, frame in enumerate(frames, 1):
            name, place = frame.split()
            address = f"0x{crc32(frame.encode()):X}"
            nodes += (
                f"{' ' * level}n{int(level < len(frames))}: {size} {address}: {name} ({place})\n"
            )
    total = sum(stack[0] for stack in stacks)
    return (
        f"cmd: ./a\ntime_unit: i\nsnapshot=0\ntime=0\nmem_heap_B={total}\nmem_heap_extra_B=0\n"
        f"mem_stacks_B=0\nheap_tree=peak\nn{len(stacks)}: {total} (heap)\n{nodes}"
    )


OLD = massif((9000, "load a.c:10", "main a.c:50"), (1000, "keep a.c:30", "main a.c:51"))


class Renames(Case):
    def files(self, new, old=OLD):
        return self.write("old", old), self.write("new", new)

    def sites(self, new, old=OLD):
        return {
            f["name"]: (f["status"], f.get("renamed-from") or f.get("moved-from"))
            for f in data("diff", *self.files(new, old))["functions"]
            if f["name"] not in ("main", "keep")
        }

    def test_a_rename_in_place(self):
        new = OLD.replace("load", "fetch")
        self.assertEqual(self.sites(new), {"fetch": ("unchanged", "load")})
        shown = text("diff", *self.files(new))
        self.assertIn("Peak is unchanged", shown)
        self.assertIn("renamed from load", shown)

    def test_a_rename_that_shifted_with_its_file_and_grew(self):
        new = massif((12000, "fetch a.c:17", "main a.c:57"), (1000, "keep a.c:37", "main a.c:58"))
        self.assertEqual(self.sites(new), {"fetch": ("grew", "load")})
        self.assertIn("2.9 KiB of it in fetch (a.c:17)", data("diff", *self.files(new))["message"])

    def test_a_caller_renamed_with_its_callee(self):
        old = massif((9000, "load a.c:10", "start a.c:20", "main a.c:50"))
        new = massif((9000, "fetch a.c:10", "begin a.c:20", "main a.c:50"))
        self.assertEqual(
            self.sites(new, old), {"fetch": ("unchanged", "load"), "begin": ("unchanged", "start")}
        )

    def test_a_move_to_another_file(self):
        for name in ["load", "db::load()"]:
            old = OLD.replace("load", name)
            new = old.replace("a.c:10", "store.c:70")
            self.assertEqual(self.sites(new, old), {name: ("unchanged", "a.c")})
            self.assertIn("moved from a.c", text("diff", *self.files(new, old)))

    def test_other_code_is_not_taken_for_a_rename(self):
        keep = (1000, "keep a.c:30", "main a.c:51")
        for stack in [
            (5000, "fetch a.c:40", "main a.c:50"),  # elsewhere in the file
            (9000, "fetch a.c:10", "keep a.c:31", "main a.c:51"),  # under another caller
            (9000, "fetch b.c:10", "main a.c:50"),  # in another file
        ]:
            with self.subTest(stack):
                self.assertEqual(
                    self.sites(massif(stack, keep)),
                    {"fetch": ("appeared", None), "load": ("vanished", None)},
                )

    def test_two_equal_candidates_make_no_pair(self):
        old = massif((9000, "load a.c:10", "main m.c:5"))
        new = massif((4000, "head a.c:12", "main m.c:5"), (5000, "tail a.c:20", "main m.c:6"))
        self.assertEqual(self.sites(new, old)["load"], ("vanished", None))
