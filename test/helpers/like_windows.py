"""like_windows.py TRACE REAL...: each fixed field of the trace's headers has a value that one of the real ones has."""
import struct
import sys

import walk


def facts(path):
    found = set()
    for number, buffer in enumerate(walk.buffers(path)):
        size, saved, _, references, flushed, sequence, clock, _, logger, state, filled, flags, kind = struct.unpack("<4I3Q2H2I2H16x", buffer.header)
        found |= {("buffer", not number, name, value) for name, value in dict(
            saved=saved == filled, references=references, flushed=flushed > 0, sequence=sequence > 0, clock=clock, logger=logger, state=state,
            flags=flags & ~0x40, kind=kind, aligned=filled % 8).items()}
        if not number:
            first = buffer.records[0]
            names = "size version build cpus end resolution limit mode written start pointer".split()
            values = dict(zip(names, struct.unpack_from("<4IQ6I", first.payload)))
            clock = struct.unpack_from("<3Q2I", first.payload, 232 + 2 * values["pointer"])
            written = values.pop("written")
            values.update(build=values["build"] > 7000, cpus=values["cpus"] > 0, end=values["end"] > clock[2] > clock[0] > 0, hz=clock[1], clock=clock[3],
                          mode=values["mode"] & ~0x4000000, limit=0, marker=first.raw[:4], session=first.payload[264 + 2 * values["pointer"]:][:18])
            found |= {("header", *item) for item in values.items()}
        for record in buffer.records:
            if 11 in record.items:
                found.add(("tracelogging", record.raw[2:8], record.raw[43], tuple(record.items), record.raw[82:86], (record.raw[80] - len(record.items[12])) // 8))
        if number > 20:
            return found
    return found | {("complete", written == number + 1)}


ours, real = facts(sys.argv[1]), set().union(*map(facts, sys.argv[2:]), {("complete", True)})
assert ours <= real, ours - real
print(len(walk.records(sys.argv[1])))
