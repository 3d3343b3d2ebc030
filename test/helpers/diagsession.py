"""diagsession.py packed|plain OUT TRACE...: writes an older Visual Studio's .diagsession, from the format's description."""
import struct
import sys
import zlib

END, FREE, OF_TABLE, SECTOR = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD, 512


def huffman(data):
    """[MS-XCA] 2.2 with nine bits for every symbol. A run of one byte becomes a match."""
    out, slots, bits, count, at = bytearray(b"\x99" * 256 + bytes(4)), [256, 258], 0, 0, 0

    def put(value, width):
        nonlocal bits, count
        bits, count = bits << width | value, count + width
        if count > 16:
            count -= 16
            struct.pack_into("<H", out, slots.pop(0), bits >> count)
            bits &= (1 << count) - 1
            slots.append(len(out))
            out.extend(bytes(2))

    while at < len(data):
        run = len(data) - at - len(data[at:].lstrip(data[at - 1:at])) if at and data[at] == data[at - 1] else 0
        if run < 3:
            put(data[at], 9)
            at += 1
            continue
        put(256 + min(run - 3, 15), 9)
        if run - 3 >= 15:
            out.extend(bytes([run - 18]) if run - 18 < 255 else struct.pack("<BH", 255, run - 3))
        at += run
    struct.pack_into("<H", out, slots[0], bits << (16 - count))
    return bytes(out)


def pieces(data, size):
    return [data[at:at + size] for at in range(0, len(data), size)]


def packed(data, pack=huffman):
    def block(plain):
        small = pack(plain)
        return struct.pack("<4I", zlib.crc32(plain), len(plain), zlib.crc32(small), len(small)) + small

    chunks = [(len(chunk), b"".join(map(block, pieces(chunk, 65536)))) for chunk in pieces(data, 1 << 20)]
    return b"".join(struct.pack("<II", size, len(blocks)) + blocks for size, blocks in chunks)


def compound(streams):
    """Streams under 4096 bytes lie in sectors of 64, inside the root's stream."""
    body, table, small_body, small_table = bytearray(), [], bytearray(), []

    def store(data, into, chain, size):
        first, count = len(chain), len(pieces(data, size))
        chain.extend([*range(first + 1, first + count), END][:count])
        into.extend(bytes(data).ljust(count * size, b"\0"))
        return first if count else END

    def entry(name, kind, first, size):
        return struct.pack("<64sHB1x12s36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, b"\xFF" * 12, first, size)

    entries = [entry(name, 2, store(data, *((small_body, small_table, 64) if len(data) < 4096 else (body, table, SECTOR))), len(data))
               for name, data in streams.items()]
    root = entry("Root Entry", 5, store(small_body, body, table, SECTOR), len(small_body))
    first_small = store(struct.pack(f"<{len(small_table)}I", *small_table), body, table, SECTOR)
    directory = store(root + b"".join(entries), body, table, SECTOR)
    places = range(len(table), len(table) + len(table) // 127 + 1)
    table += [OF_TABLE] * len(places)
    header = struct.pack("<8s16x5H10x8I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6, len(places), directory, 0, 4096, first_small, 1, END, 0)
    header += struct.pack("<109I", *places, *[FREE] * (109 - len(places)))
    return header + body + struct.pack(f"<{len(table)}I", *table).ljust(len(places) * SECTOR, b"\xFF")


def session(traces, pack=packed):
    return compound({"metadata.xml": b"<Package/>", **{f"E{number + 1}": pack(trace) for number, trace in enumerate(traces)}})


if __name__ == "__main__":
    open(sys.argv[2], "wb").write(session([open(path, "rb").read() for path in sys.argv[3:]], packed if sys.argv[1] == "packed" else bytes))
