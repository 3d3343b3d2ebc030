"""Writes traces byte by byte from the format's description, sharing nothing with libetl's writer."""
import struct
import uuid

ORIGIN = 1_000_000
START_TIME = 133_000_000_000_000_000
GUIDS = {
    "SysConfigEx": "9b79ee91-b5fd-41c0-a243-4248e266e9d0",
    "MetaData": "bbccf6c1-6cd1-48c4-80ff-839482e37671",
    "KernelProcess": "22fb2cd6-0e7b-422b-a0c7-2fad1fd0e716",
    "KernelFile": "edd08927-9cc4-4e65-b970-c2560fb5c289",
    "KernelDisk": "c7bde69a-e1e0-4177-b6ef-283ad1525271",
    "KernelRegistry": "70eb4f03-c1de-4f73-a051-33d13d5413bd",
    "Own": "11111111-2222-3333-4444-555555555555",
}
DISK, PROCESS, FILE, THREAD, TCP, UDP, REGISTRY, PERF, IMAGE, STACK = 1, 3, 4, 5, 6, 8, 9, 15, 20, 24


def guid(name):
    return uuid.UUID(GUIDS.get(name, name)).bytes_le


def wide(text):
    return text.encode("utf-16-le", "surrogatepass") + b"\0\0"


def padded(data):
    return data + b"\0" * (-len(data) % 8)


class Trace:
    """Times are in milliseconds. Each call adds a record to its CPU's open buffer."""

    def __init__(self, hz=10_000_000, clock=1, buffer_size=4096, **header):
        self.hz, self.clock, self.buffer_size, self.header = hz, clock, buffer_size, header
        self.origin = START_TIME if clock == 2 else header.get("origin", ORIGIN)
        self.pointer, self.buffers, self.open = "Q", [], {}

    def ticks(self, ms):
        return self.origin + round(ms * self.hz / 1000)

    def pack(self, layout, *values):
        return struct.pack("<" + layout.replace("P", self.pointer), *values)

    def add(self, record, cpu=0):
        if len(self.open.get(cpu, b"")) + len(record) + 80 > self.buffer_size:
            self.flush(cpu)
        self.open[cpu] = self.open.get(cpu, b"") + padded(record)

    def flush(self, cpu=0):
        if self.open.get(cpu):
            self.buffers.append((cpu, self.open.pop(cpu)))

    def kernel(self, ms, group, opcode, version, payload, who=None, cpu=0, ticks=None, compact=False, counters=0, used=(0, 0)):
        stamp, big = self.ticks(ms) if ticks is None else ticks, self.pointer == "Q"
        kind, rest = 16, struct.pack("<Q", stamp)
        if who:
            kind, rest = 3 if compact else 1, struct.pack("<IIQ", who[1], who[0], stamp) + (b"" if compact else struct.pack("<II", *used))
        rest += b"\xEE" * 8 * counters + payload
        self.add(struct.pack("<BBBBHBB", version, counters, kind + big, 0xC0, 8 + len(rest), opcode, group) + rest, cpu)

    def classic(self, ms, name, opcode, version, payload, instance=False):
        kind = (11 if instance else 10) + 10 * (self.pointer == "Q")
        rest = guid(name) + bytes(32 if instance else 8) + payload
        self.add(struct.pack("<HBBBBHIIQ", 24 + len(rest), kind, 0xC0, opcode, 0, version, 8, 4, self.ticks(ms)) + rest)

    def event(self, ms, name, number, version, payload, who=(4, 8), items=(), opcode=0, activity=0, level=0, keywords=0):
        extra = b"".join(padded(struct.pack("<HHHH", 0, kind, i + 1 < len(items), len(data)) + data) for i, (kind, data) in enumerate(items))
        head = struct.pack("<HBBHHIIQ", 80 + len(extra + payload), 18 + (self.pointer == "Q"), 0xC0, bool(items), 0, who[1], who[0], self.ticks(ms))
        self.add(head + guid(name) + struct.pack("<HBxBB2xQ8xQ8x", number, version, level, opcode, keywords, activity) + extra + payload)

    def tracelogging(self, ms, name, fields, payload):
        schema = b"\0" + name.encode() + b"\0" + fields
        self.event(ms, "Own", 0, 0, payload, items=[(12, b"\6\0Own\0"), (11, struct.pack("<H", len(schema) + 2) + schema)])

    def manifest(self, ms, xml, pid=4, piece=1500):
        pieces = [xml[i:i + piece] for i in range(0, len(xml), piece)]
        for index, text in enumerate(pieces):
            self.event(ms, "Own", 0xFFFE, 1, struct.pack("<BBBBHH", 1, 1, 0, 0x5B, len(pieces), index) + text.encode(), who=(pid, 8))

    def process(self, ms, opcode, pid, parent, image, key=None, status=259, command="", extra=b"", version=4):
        sid = self.pack("PP", 1, 0) + b"\1\1\0\0\0\0\0\5\x12\0\0\0"
        payload = self.pack("PIIIIPI", key or pid, pid, parent, 1, status, 0, 0) + sid + image.encode("latin-1") + b"\0" + wide(command) + wide("") * 2
        self.kernel(ms, PROCESS, opcode, version, payload + extra, who=(4, 8))

    def thread(self, ms, opcode, pid, tid, who=(4, 8), **more):
        self.kernel(ms, THREAD, opcode, 3, self.pack("II7PI4B", pid, tid, *[0] * 12), who=who, **more)

    def program(self, ms, opcode, pid, tid, image, parent=4, **more):
        self.process(ms, opcode, pid, parent, image, **more)
        self.thread(ms, opcode, pid, tid)

    def image(self, ms, opcode, pid, base, size, path):
        self.kernel(ms, IMAGE, opcode, 2, self.pack("PPIIIIP16x", base, size, pid, 0, 0, 0, 0) + wide(path), who=(pid, 8))

    def name(self, ms, opcode, key, path):
        self.kernel(ms, FILE, opcode, 2, self.pack("P", key) + wide(path))

    def volume(self, nt, dos):
        self.classic(0, "SysConfigEx", 35, 0, wide(nt) + wide(dos))

    def disk_payload(self, size, key, took, irp=1, disk=0):
        return self.pack("IIIIQPPQ", disk, 0x60043, size, 0, 8192, key, irp, round(took * self.header.get("qpc", self.hz) / 1000))

    def disk(self, ms, tid, size, key=1, took=1, irp=1, opcode=10, version=3, extra=b"", **more):
        self.kernel(ms, DISK, opcode, version, self.disk_payload(size, key, took, irp) + self.pack("I", tid) + extra, **more)

    def create(self, ms, tid, irp, handle, path):
        self.kernel(ms, FILE, 64, 3, self.pack("PPIIII", irp, handle, tid, 0, 0, 0) + wide(path))

    def read(self, ms, tid, irp, handle, key, size, flags=0, **more):
        self.kernel(ms, FILE, 67, 3, self.pack("QPPPIII", 0, irp, handle, key, tid, size, flags), **more)

    def end(self, ms, irp, moved=0, status=0):
        self.kernel(ms, FILE, 76, 3, self.pack("PPI", irp, moved, status))

    def buffer(self, cpu, body, sequence):
        head = struct.pack("<I20xQ8xH6xIH18x", self.buffer_size, sequence, cpu, 72 + len(body), 0x20)
        return (head + body).ljust(self.buffer_size, b"\xFF")

    def bytes(self, order=None, first_sequence=1):
        for cpu in sorted(self.open):
            self.flush(cpu)
        get = self.header.get
        payload = struct.pack("<IBB2xIIQIIIIIIII16x176xQQQII", self.buffer_size, 10, 0, 22631, get("cpus", 2), get("end_time", START_TIME + 1), 156250,
                              get("max_size", 0), get("mode", 1), get("written", len(self.buffers) + 1), 1, 8, get("lost", 0), self.hz // 10**6, get("boot_time", 0),
                              get("qpc", self.hz), get("start_time", START_TIME), self.clock, 0) + wide("crafted") + wide("")
        first = struct.pack("<BBBBHBBIIQ8x", 2, 0, 2, 0xC0, 32 + len(payload), 0, 0, 8, 4, self.origin) + payload
        rest = [self.buffer(*self.buffers[i], first_sequence + i) for i in order or range(len(self.buffers))]
        return self.buffer(0, padded(first), 0) + b"".join(rest)
