"""tiny_pdb.py FILE: a PDB of a reordered image with an incremental-link thunk, which lld does not make."""
import struct
import sys

GUID, AGE = bytes(range(16)), 3


def record(kind, body):
    body += b"\0" * (-len(body) % 4)
    return struct.pack("<HH", len(body) + 2, kind) + body


def procedure(name, offset, size):
    return record(0x1110, struct.pack("<12xI12xIHx", size, offset, 1) + name + b"\0")


def make():
    module = b"\4\0\0\0" + procedure(b"first", 0x100, 0x20) + procedure(b"second", 0x200, 0x20)
    module += record(0x112C, struct.pack("<HHIIHH", 0, 5, 0x10, 0x200, 1, 1))
    section = struct.pack("<8sII20xI", b".text", 0x400, 0x1000, 0x60000020)
    omap = struct.pack("<10I", 0x5000, 0x1200, 0x5020, 0x1100, 0x5040, 0, 0x5080, 0x1000, 0x5100, 0x1300)
    modules = struct.pack("<34xHI24x", 4, len(module)) + b"m\0m\0"
    debug = struct.pack("<11H", *[0xFFFF] * 3, 6, *[0xFFFF] * 6, 5)
    dbi = struct.pack("<iII6H8I2H4x", -1, 19990903, AGE, 0xFFFF, 0, 8, 0, 7, 0, len(modules), 0, 0, 0, 0, 0, len(debug), 0, 0, 0x14C) + modules + debug
    publics = record(0x110E, struct.pack("<IIH", 2, 0x300, 1) + b"_third@8\0")
    thunks = struct.pack("<4IH2xIII", 0, 0, 1, 5, 1, 0x20, 0, 0x1100)
    streams = [b"", struct.pack("<III", 20000404, 0, AGE + 1) + GUID, b"", dbi, module, section, omap, publics, thunks]
    filled = [stream for stream in streams if stream]
    directory = struct.pack(f"<{1 + len(streams) + len(filled)}I", len(streams), *map(len, streams), *range(3, 3 + len(filled)))
    head = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0" + struct.pack("<6I", 512, 1, 3 + len(filled), len(directory), 0, 1)
    return b"".join(block.ljust(512, b"\0") for block in [head, b"\2", directory, *filled])


if __name__ == "__main__":
    open(sys.argv[1], "wb").write(make())
