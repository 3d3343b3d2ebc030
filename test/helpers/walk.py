"""A trace reader made from the format's description, which shares nothing with libetl.

walk.py sum TRACE GROUP OPCODES OFFSET: adds up a u32 of some kernel events' payloads.
"""
import collections
import pathlib
import struct
import sys

Buffer = collections.namedtuple("Buffer", "header cpu records")
Record = collections.namedtuple("Record", "kind source number version ticks items payload raw")


def xpress(data, size):
    out, at, flags, left, half = bytearray(), 0, 0, 0, None
    while len(out) < size:
        if not left:
            flags, left, at = int.from_bytes(data[at:at + 4], "little"), 32, at + 4
        literals = left - (flags & (1 << left) - 1).bit_length()
        out += data[at:at + literals]
        at, left = at + literals, left - literals
        if not left or len(out) >= size:
            continue
        word, at, left = data[at] | data[at + 1] << 8, at + 2, left - 1
        length, distance = word & 7, (word >> 3) + 1
        if length == 7:
            if half is None:
                length, half, at = 7 + (data[at] & 15), data[at] >> 4, at + 1
            else:
                length, half = 7 + half, None
            if length == 22:
                length, at = 22 + data[at], at + 1
                if length == 277:
                    length, at = struct.unpack_from("<H", data, at)[0], at + 2
                    if not length:
                        length, at = struct.unpack_from("<I", data, at)[0], at + 4
        assert distance <= len(out)
        piece = out[-distance:len(out) - distance + length + 3]
        out += (piece * ((length + 3) // len(piece) + 1))[:length + 3]
    return bytes(out[:size])


def record_at(body, at):
    kind = body[at + 2] if body[at + 3] == 0xC0 else None
    kernel = kind in (1, 2, 3, 4, 16, 17)
    raw = body[at:at + struct.unpack_from("<H", body, at + 4 * kernel)[0]]
    if kernel:
        head = (16 if kind > 4 else 24 if kind > 2 else 32) + 8 * ((raw[1] & 7) + (raw[1] >> 7))
        return Record("kernel", raw[7], raw[6], raw[0], struct.unpack_from("<Q", raw, 8 if kind > 4 else 16)[0], {}, raw[head:], raw)
    if kind is None:
        assert raw[3] == 0x90
        return Record("wpp", None, 0, 0, 0, {}, b"", raw)
    ticks = struct.unpack_from("<Q", raw, 16)[0]
    if kind not in (18, 19):
        return Record("classic", raw[24:40], raw[4], raw[6], ticks, {}, raw[{10: 48, 20: 48, 11: 72, 21: 72}[kind]:], raw)
    items, head, more = {}, 80, raw[4] & 1
    while more:
        _, item, more, size = struct.unpack_from("<4H", raw, head)
        items[item], head, more = raw[head + 8:head + 8 + size], head + 8 + (size + 7) // 8 * 8, more & 1
    return Record("event", raw[24:40], struct.unpack_from("<H", raw, 40)[0], raw[42], ticks, items, raw[head:], raw)


def buffers(path):
    data, at = pathlib.Path(path).read_bytes(), 0
    while at < len(data) and any(data[at:at + 72]):
        size, cpu, filled, flags = struct.unpack_from("<I36xH6xIH", data, at)
        assert 72 <= size <= len(data) - at
        body = xpress(data[at + 72:at + size], filled - 72) if flags & 0x40 else data[at + 72:at + filled]
        found, inner = [], 0
        while inner + 8 <= len(body) and body[inner:inner + 4] != b"\xFF" * 4:
            found.append(record_at(body, inner))
            assert len(found[-1].raw) >= 8
            inner += (len(found[-1].raw) + 7) // 8 * 8
        yield Buffer(data[at:at + 72], cpu & (0x7FF if flags & 0x20 else 0xFF), found)
        at += size


def records(path):
    return [record for buffer in buffers(path) for record in buffer.records]


if __name__ == "__main__":
    _, _, trace, group, opcodes, offset = sys.argv
    print(sum(struct.unpack_from("<I", record.payload, int(offset))[0] for record in records(trace)
              if record.source == int(group) and str(record.number) in opcodes.split(",")))
