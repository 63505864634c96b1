"""Writes small captures in version 12 of memray's format, for cases that are hard to record."""

import struct

MMAP, MUNMAP = 14, 15
TRAILER = b"\x01"


def varint(number):
    encoded = b""
    while number >= 0x80:
        encoded += bytes([number & 0x7F | 0x80])
        number >>= 7
    return encoded + bytes([number])


def zigzag(number):
    return varint(2 * number if number >= 0 else -2 * number - 1)


class Capture:
    def __init__(self, command="/venv/bin/memray run -o out.bin app.py", python=0x030D0000):
        self.parts = [
            b"memray\0",
            struct.pack("<II??4Q", 12, python, False, False, 0, 0, 0, 0),
            command.encode() + b"\0",
            struct.pack("<IQQB??", 7, 1, 0, 1, False, False),
        ]
        self.codes, self.recent = {}, []
        self.address = self.first_line = 0
        self.thread(1)

    def thread(self, number):
        self.parts.append(b"\x0c" + struct.pack("<Q", number))

    def name_thread(self, name):
        self.parts.append(b"\x0a" + name.encode() + b"\0")

    def push(self, function, file="app.py", line=1, table=b"\x80\x00", offset=0):
        key = function, file, line, table
        if key not in self.codes:
            self.codes[key] = len(self.codes) + 1
            self.parts.append(
                b"\x0e"
                + varint(self.codes[key])
                + f"{function}\0{file}\0".encode()
                + zigzag(line - self.first_line)
                + varint(len(table))
                + table
            )
            self.first_line = line
        self.parts.append(b"\x40" + varint(self.codes[key]) + zigzag(offset))

    def pop(self):
        self.parts.append(b"\x10")

    def call(self, allocator, address, size=None):
        self.parts.append(
            b"\xf8"
            + zigzag(address // 8 - self.address)
            + bytes([allocator])
            + (b"" if size is None else varint(size))
        )
        self.address = address // 8

    def compact_call(self, allocator, address, size=None):
        """As memray writes it: with a recent address by its place, and a small allocator's number
        in the token. It does not mix with `call`."""
        slot = self.recent.index(address) if address in self.recent else 15
        part = bytes([0x80 | slot << 3 | (allocator if allocator < 8 else 0)])
        if slot == 15:
            part += zigzag(address // 8 - self.address)
            self.address, self.recent = address // 8, [address, *self.recent[:14]]
        part += bytes([allocator] * (allocator >= 8))
        self.parts.append(part + (b"" if size is None else varint(size)))

    def malloc(self, address, size):
        self.call(6, address, size)

    def free(self, address):
        self.call(5, address)

    def tick(self, milliseconds, rss=1 << 20):
        self.parts.append(b"\x02" + varint(rss) + varint(milliseconds))

    def unfinished(self):
        return b"".join(self.parts)

    def finished(self):
        return self.unfinished() + TRAILER
