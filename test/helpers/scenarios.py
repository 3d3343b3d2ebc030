"""scenarios.py FOLDER: writes FOLDER/NAME.etl for each function below. The tests state what each must give."""
import pathlib
import random
import struct
import sys

from craft import DISK, FILE, GUIDS, IMAGE, PERF, REGISTRY, STACK, TCP, THREAD, UDP, Trace, guid, wide

SCENARIOS = {}
VOLUME = "\\Device\\HarddiskVolume1\\"


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


def machine(**header):
    trace = Trace(**header)
    trace.volume(VOLUME, "C:\\")
    trace.program(1, 3, 100, 101, "a.exe")
    return trace


def three_reads(**header):
    """Of 1, 2 and 4 bytes, at 10, 20 and 30 ms, each in a buffer of its own."""
    trace = machine(**header)
    for i in range(3):
        trace.flush()
        trace.disk(11 + 10 * i, 101, 1 << i)
    return trace


for label, settings in {
    "three_reads": {},
    "system_clock": {"clock": 2, "qpc": 3_000_000},
    "cycle_clock": {"clock": 3, "hz": 2_500_000_000, "qpc": 10_000_000},
    "odd_clock": {"hz": 3_579_000},
    "absurd_header": {"cpus": 0xFFFFFFFF, "start_time": 2**64 - 1, "end_time": 2**64 - 2},
    "never_closed": {"end_time": 0, "written": 1},
    "lossy": {"lost": 7},
    "no_clock": {"qpc": 0},
}.items():
    SCENARIOS[label] = lambda settings=settings: three_reads(**settings)


@scenario
def circular():
    return three_reads(mode=0x2002, max_size=20, written=900).bytes(order=[2, 3, 0, 1], first_sequence=896)


@scenario
def circular_not_full():
    return three_reads(mode=2, max_size=100)


@scenario
def preallocated():
    return three_reads(mode=0x21).bytes() + bytes(3 * 4096)


@scenario
def long_recording():
    trace = machine(hz=3_579_545)
    trace.disk(1000 * 3600 * 24 * 40, 101, 1, took=0)
    return trace


@scenario
def header_kinds():
    trace = machine(cpus=1)
    trace.disk(50, 101, 16, cpu=1500, counters=2)
    trace.disk(20, 101, 2, who=(100, 101), compact=True)
    trace.disk(10, 101, 1, who=(100, 101))
    trace.classic(30, "3d6fa8d4-fe05-11d0-9dda-00c04fd7ba7c", 10, 3, trace.disk_payload(4, 1, 1) + trace.pack("I", 101), instance=True)
    trace.pointer = "I"
    trace.disk(40, 101, 8)
    trace.disk(0, 101, 32, ticks=0)
    return trace


@scenario
def oddities():
    trace = machine()
    trace.event(2, "Own", 5, 0, b"\xAB\xCD")
    trace.kernel(3, 99, 1, 0, b"\1")
    trace.disk(11, 101, 1, version=9, extra=bytes(20))
    trace.process(12, 1, 200, 100, "new.exe", version=9, extra=bytes(40))
    trace.kernel(0, 99, 2, 0, b"", ticks=2**64 - 1, cpu=1)
    trace.disk(21, 101, 2)
    return trace


@scenario
def short_payload():
    trace = three_reads()
    trace.kernel(40, DISK, 10, 3, b"\1\2\3")
    trace.disk(51, 101, 8)
    return trace


@scenario
def reuse():
    trace = Trace()
    trace.volume(VOLUME, "C:\\")
    for start, image, path in (10, "first.exe", "one"), (30, "second.exe", "two"):
        trace.program(start, 1, 100, 101, image, key=start, command=image + " go")
        trace.name(start + 1, 32, 7, VOLUME + path)
        trace.read(start + 2, 101, 5, 9, 7, start)
        trace.disk(start + 4, 101, start, key=7, irp=5)
        if start == 30:
            trace.end(start + 5, 5, 25)
        trace.name(start + 6, 35, 7, VOLUME + path)
        trace.program(start + 7, 2, 100, 101, image, key=start, status=0)
    trace.process(40, 1, 300, 4, "third.exe")
    trace.read(41, 101, 6, 9, 0, 3, who=(300, 101))
    trace.end(42, 6, 3)
    trace.disk(44, 999, 4, key=0)
    return trace


@scenario
def names():
    trace = machine()
    trace.name(90, 36, 1, VOLUME + "rundown")
    trace.create(2, 101, 1, 20, VOLUME + "created")
    trace.create(3, 101, 2, 30, "\\Device\\HarddiskVolume10\\unmapped")
    trace.name(4, 32, 4, VOLUME + "before")
    trace.name(4, 32, 5, VOLUME + "draft")
    trace.name(4, 32, 6, VOLUME + "kept")
    trace.name(20, 35, 4, VOLUME + "before")
    trace.name(20, 32, 4, VOLUME + "after")
    for key, status in (5, 0), (6, 0xC0000022):
        trace.kernel(15 + key, FILE, 80, 3, trace.pack("PPPPII", 9, key * 10, key, 0, 101, 10) + wide(VOLUME + "final"))
        trace.end(15.5 + key, 9, 0, status)
    for ms, key in (10, 1), (11, 2), (12, 3), (13, 4), (14, 5), (30, 4), (31, 5), (32, 6):
        trace.read(ms, 101, 3, key * 10, key, 1)
        trace.end(ms + 0.5, 3, 1)
    trace.disk(41, 101, 1, key=5)
    return trace


def manifest_io(trace):
    trace.event(2, "KernelProcess", 1, 0, trace.pack("IQII", 200, 5, 4, 1) + wide(VOLUME + "m.exe"))
    trace.event(3, "KernelProcess", 3, 0, trace.pack("II7P", 200, 201, *[0] * 7))
    trace.event(4, "KernelFile", 10, 0, trace.pack("P", 1) + wide(VOLUME + "m"))
    trace.event(5, "KernelFile", 15, 1, trace.pack("QPPPIII", 0, 5, 9, 1, 201, 100, 2))
    trace.event(6, "KernelDisk", 10, 0, trace.disk_payload(512, 1, 1))
    trace.event(7, "KernelFile", 24, 0, trace.pack("PPI", 5, 60, 0))
    return trace


@scenario
def manifest_only():
    return manifest_io(Trace())


@scenario
def both_sources():
    trace = manifest_io(Trace())
    trace.program(2, 1, 200, 201, "m.exe")
    trace.read(5, 201, 5, 9, 1, 100)
    trace.disk(6, 201, 512)
    trace.end(7, 5, 60)
    return trace


@scenario
def hostile_text():
    trace = machine()
    trace.program(2, 1, 200, 201, "<script>", parent=100, command="=cmd|'/c calc'!A1 \x1b[31m\n\"x\",\t\ud800")
    trace.name(3, 32, 1, VOLUME + "<script>alert(1)</script>|*b*.txt")
    trace.disk(5, 201, 4096)
    return trace


@scenario
def registry():
    trace = machine()

    def operation(ms, opcode, handle, name, status=0):
        trace.kernel(ms, REGISTRY, opcode, 2, trace.pack("qIIP", trace.ticks(ms - 1), status, 0, handle) + wide(name), who=(100, 101))

    operation(3, 22, 7, "\\REGISTRY\\MACHINE\\A")
    operation(5, 11, 7, "B", 0xC0000034)
    operation(7, 16, 7, "Value")
    operation(8, 23, 7, "\\REGISTRY\\MACHINE\\A")
    operation(11, 14, 7, "Other")
    operation(13, 10, 0, "\\REGISTRY\\USER\\C")
    operation(15, 11, 8, "D")
    operation(20, 25, 7, "\\REGISTRY\\MACHINE\\Z")
    return trace


@scenario
def switches():
    trace = machine()
    for ms, new, old in (10, 101, 0), (12, 0, 101), (15, 101, 0):
        trace.kernel(ms, THREAD, 36, 2, trace.pack("II4xBBBB8x", new, old, 6, 0, 5, 0))
    packets = struct.pack("<HIQI", 10000 << 2, 2 | 1 << 2 | 4 << 9 | 20000 << 15, 3 | 30000 << 2 | 1 << 32 | 7 << 36, 1 | 40000 << 2)
    trace.kernel(40, THREAD, 37, 2, trace.pack("Q16I16x", trace.ticks(20), 0, 101, *[0] * 14) + packets, cpu=1)
    return trace


@scenario
def stacks():
    trace, kernel = machine(), 0xFFFF800000000000
    for pid, base, name in (100, 0x1000, "a.exe"), (0, kernel, "ntoskrnl.exe"):
        trace.kernel(2, IMAGE, 3, 2, trace.pack("PPIIIIP16x", base, 0x1000, pid, 0, 0, 0, 0) + wide(VOLUME + name))
    for ms in 10, 20, 30:
        trace.kernel(ms, PERF, 46, 2, trace.pack("PIHH", kernel + 1 if ms == 10 else 0x1010, 101, 1, 0))
    trace.kernel(11, STACK, 32, 2, trace.pack("QIIPP", trace.ticks(10), 100, 101, 0x1020, 0x9000), cpu=1)
    trace.kernel(12, STACK, 32, 2, trace.pack("QIIP", trace.ticks(10), 100, 101, kernel + 1), cpu=1)
    trace.kernel(15, STACK, 35, 2, trace.pack("PP", 77, 0x1555), cpu=1)
    trace.kernel(21, STACK, 38, 2, trace.pack("QIIP", trace.ticks(20), 100, 101, 77), cpu=1)
    trace.kernel(50, STACK, 36, 2, trace.pack("PPP", 77, 0x1010, 0x1030), cpu=1)
    return trace


@scenario
def network():
    trace = machine()
    ports = struct.pack(">HH", 53, 5000)
    trace.kernel(2, UDP, 11, 2, trace.pack("II", 100, 70) + bytes([10, 0, 0, 1, 10, 0, 0, 2]) + ports + bytes(12))
    for opcode in 27, 34:
        trace.kernel(3, TCP, opcode, 2, trace.pack("II", 100, 90) + b"\x20\x01\x0d\xb8" + bytes(11) + b"\1" + bytes(15) + b"\1" + ports + bytes(12))
    return trace


@scenario
def tracelogging():
    trace = Trace()
    trace.tracelogging(1, "Types", b"f\0\x0bd\0\x0cb\0\x0dbin\0\x0eg\0\x0ft\0\x11s\0\x13h\0\x14c\0\x16ip\0\x88\x08port\0\x86\x07u\0\x82\x23i\0\x09",
                       struct.pack("<fdIH2s", 0.1, -2.5, 1, 2, b"\xAB\xCD") + guid("Own") + struct.pack("<Q", 116444736000000001) +
                       b"\1\1\0\0\0\0\0\5\x12\0\0\0" + struct.pack("<IH", 255, 4) + "hi".encode("utf-16-le") + bytes([10, 0, 0, 1, 1, 187]) +
                       "é\0".encode() + struct.pack("<q", -2**63))
    trace.tracelogging(2, "Shapes", b"fixed\0\x24\2\0list\0\xd8\2x\0\4in\0\x98\1y\0\x44none\0\xd8\1z\0\4fixed\0\4",
                       b"\1\2" + b"\2\0" + b"\3\1\0\4" + b"\5\0\0" + b"\0\0" + b"\7")
    trace.tracelogging(3, "Unknown", b"a\0\4b\0\x1fc\0\4", b"\1\2\3")
    trace.tracelogging(4, "Misfit", b"a\0\x08", b"\1")
    return trace


@scenario
def hostile_schemas():
    trace = three_reads(buffer_size=65536)
    trace.tracelogging(40, "Deep", b"s\0\x98\1" * 5000 + b"x\0\4", b"\1")
    trace.tracelogging(41, "Endless", b"a\0\xb8\1\xff\xffb\0\xb8\1\xff\xffc\0\xb8\0\xff\xff", b"")
    laughs = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    trace.manifest(42, f'<!DOCTYPE m [<!ENTITY e0 "ha">{laughs}]><m><provider name="&e12;" guid="{GUIDS["Own"]}"/></m>')
    trace.event(43, "Own", 1, 0, b"\1")
    trace.classic(44, "MetaData", 32, 0, guid("Own") + bytes(16) + struct.pack("<H66xII4x", 2, 0x7FFFFFFF, 0x7FFFFFFF))
    trace.event(45, "Own", 2, 0, b"\2")
    return trace


def manifest_text(field):
    return f"""<instrumentationManifest xmlns="http://schemas.microsoft.com/win/2004/08/events"><instrumentation><events>
<provider name="Own-Provider" guid="{{{GUIDS["Own"].upper()}}}"><events>
<event value="1" version="2" task="Job" opcode="win:Start" template="t"/><event value="2" symbol="Bare"/></events>
<maps><valueMap name="v"><map value="0x2" message="$(string.two)"/></valueMap>
<bitMap name="b"><map value="1" message="$(string.one)"/><map value="2" message="$(string.two)"/></bitMap></maps>
<templates><template tid="t"><data name="{field}" inType="win:UInt8"/>
<struct name="Items" count="{field}"><data name="Kind" inType="win:UInt8" map="v"/><data name="Bits" inType="win:UInt8" map="b"/></struct>
<data name="Raw" inType="win:Binary" length="{field}"/><data name="Code" inType="win:UInt32" outType="win:HResult"/></template></templates>
</provider></events></instrumentation><localization><resources><stringTable>
<string id="one" value="One"/><string id="two" value="Two"/></stringTable></resources></localization></instrumentationManifest>"""


@scenario
def needs_manifest():
    trace = Trace()
    for pid in 4, 5:
        trace.event(pid, "Own", 1, 2, b"\2" + b"\2\3" + b"\3\5" + b"\xAA\xBB" + b"\5\0\7\x80", who=(pid, 8))
    trace.event(6, "Own", 2, 0, b"")
    return trace


@scenario
def own_manifests():
    trace = needs_manifest()
    trace.manifest(7, manifest_text("N"), pid=4, piece=300)
    trace.manifest(8, manifest_text("M"), pid=5)
    return trace


def metadata_payload():
    texts = ["Own-Provider", "Job", "Stop", "Len", "Text", "Pair", "X", "Y"]
    at = [112 + 5 * 24 + sum(len(wide(t)) for t in texts[:i]) for i in range(len(texts))]
    properties = [(0, at[3], 4, 0, 1, 1), (2, at[4], 1, 0, 1, 0), (0x21, at[5], 3, 2, 2, 0), (0, at[6], 16, 0, 1, 4), (0, at[7], 3, 0, 1, 1)]
    return (guid("Own") + bytes(16) + struct.pack("<H18xI12xII24xII4x", 1, at[0], at[1], at[2], 5, 3) +
            b"".join(struct.pack("<IIHH4xHH4x", *p) for p in properties) + b"".join(map(wide, texts)))


@scenario
def metadata():
    trace = Trace()
    trace.event(1, "Own", 1, 0, b"\2" + "hi".encode("utf-16-le") + trace.pack("PbPb", 16, -1, 32, 1))
    trace.classic(1, "MetaData", 32, 0, metadata_payload())
    return trace


@scenario
def later_session():
    trace = Trace(origin=1_050_000, start_time=133_000_000_000_050_000)
    trace.event(10, "Own", 9, 0, b"", who=(100, 101))
    return trace


@scenario
def next_file():
    trace = Trace()
    trace.flush()
    trace.disk(41, 101, 8)
    return trace


@scenario
def second_recorder():
    trace = Trace()
    trace.flush()
    trace.disk(21, 101, 2)
    return trace


@scenario
def process_extras():
    """The thread has used 4 ticks of the 15.625 ms timer at the start, and 10 at its end."""
    trace = Trace()
    trace.volume(VOLUME, "C:\\")
    trace.process(1, 3, 100, 4, "a.exe")
    trace.thread(1, 3, 100, 101, who=(100, 101), used=(1, 3))
    trace.image(2, 3, 100, 0x10000, 0x1000, VOLUME + "lib\\b.dll")
    trace.image(2, 3, 100, 0x20000, 0x1000, VOLUME + "bin\\a.exe")
    trace.thread(200, 2, 100, 101, who=(100, 101), used=(3, 7))
    trace.kernel(201, 3, 32, 2, trace.pack("4I11P", 100, 0, 0, 0, 9, 5000, 7000, *[0] * 8))
    return trace


@scenario
def path_events():
    """A rename told by its path event alone, one told by both events, and a delete."""
    trace = machine()
    trace.create(2, 101, 1, 20, VOLUME + "a")
    trace.end(3, 1)
    info = trace.pack("PPPPII", 1, 20, 55, 0, 101, 10)
    for ms, opcode, path in (4, 80, "b"), (6, 80, "c"), (8, 79, "c"):
        if ms == 6:
            trace.kernel(5.5, FILE, 71, 3, info)
        trace.kernel(ms, FILE, opcode, 3, info + wide(VOLUME + path))
        trace.end(ms + 1, 1)
    return trace


@scenario
def short_names():
    trace = machine()
    for ms, handle, path in (2, 20, "USERNA~1\\a.txt"), (6, 21, "OTHERN~1\\b.txt"):
        trace.create(ms, 101, 1, handle, VOLUME + path)
        trace.end(ms + 1, 1)
        trace.read(ms + 2, 101, 1, handle, handle + 30, 5)
        trace.end(ms + 3, 1, 5)
    trace.name(20, 36, 50, VOLUME + "User Name\\a.txt")
    return trace


@scenario
def terminated():
    trace = machine()
    trace.process(2, 1, 200, 100, "b.exe")
    for ms, pid in (5, 100), (6, 200):
        trace.kernel(ms, 3, 11, 2, trace.pack("I", pid))
    trace.process(7, 2, 200, 100, "b.exe")
    return trace


@scenario
def kernel_registry():
    trace = machine()
    for ms, number, payload in ((2, 2, trace.pack("PPII", 0, 7, 0, 0) + wide("") + wide("\\REGISTRY\\MACHINE")),
                                (3, 1, trace.pack("PPII", 7, 8, 0, 1) + wide("") + wide("Soft")),
                                (4, 5, trace.pack("PIII", 8, 0, 4, 4) + wide("") + wide("Size") + bytes(12))):
        trace.event(ms, "KernelRegistry", number, 0, payload, who=(100, 101))
    return trace


@scenario
def reloaded():
    trace = machine(buffer_size=65536)
    for ms in range(10, 30010, 3):
        trace.image(ms, 10, 100, 0x10000, 0x1000, VOLUME + "a;b.dll")
        trace.kernel(ms + 1, PERF, 46, 2, trace.pack("PIHBB", 0x10010, 101, 1, 0, 0))
        trace.image(ms + 2, 2, 100, 0x10000, 0x1000, VOLUME + "a;b.dll")
    return trace


RUNTIME, KERNEL_BASE = "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4", 0xFFFFF80000000000


def stack(trace, ms, of_ms, tid, *frames):
    trace.kernel(ms, STACK, 32, 2, trace.pack(f"QII{len(frames)}Q", trace.ticks(of_ms), 100, tid, *frames))


def method(trace, ms, number, address, name):
    trace.event(ms, RUNTIME, number, 0, trace.pack("QQQIII", 1, 9, address, 0x100, 0, 0) + wide("App") + wide(name) + wide(""), who=(100, 101))


@scenario
def managed():
    trace = machine()
    trace.image(1, 3, 0, KERNEL_BASE, 0x1000, VOLUME + "ntoskrnl.exe")
    trace.kernel(1, PERF, 73, 2, trace.pack("III", 0, 5000, 10000))
    trace.event(1, RUNTIME, 152, 0, trace.pack("QQII", 9, 0, 0, 0) + wide("C:\\app.dll") + wide(""), who=(100, 101))
    method(trace, 2, 143, 0x1000, "Main")
    method(trace, 2, 143, 0x2000, "Load")
    for ms, size in (10, 10), (12, 30):
        trace.read(ms, 101, 1, 1, 1, size)
        stack(trace, ms + 0.1, ms, 101, KERNEL_BASE + (0x10 if ms == 10 else 0x20))
        trace.end(ms + 1, 1, size)
    stack(trace, 14, 12, 101, 0x2010, 0x1010)
    trace.read(15, 101, 1, 1, 1, 5)
    trace.end(16, 1, 5)
    trace.kernel(17, DISK, 12, 3, trace.pack("PI", 1, 101), who=(100, 101))
    stack(trace, 17.1, 17, 101, KERNEL_BASE + 0x30)
    trace.disk(18, 101, 512)
    trace.event(19, RUNTIME, 1, 0, trace.pack("II", 1, 0), who=(100, 101))
    trace.event(19.1, RUNTIME, 82, 0, trace.pack("4xI3Q", 3, 0x2010, 0x1010, 0x1020), who=(100, 101))
    for ms in 20, 22, 24:
        trace.kernel(ms, PERF, 46, 2, trace.pack("PIH2x", 0x2010, 101, 1))
        if ms < 24:
            method(trace, ms + 1, 144 if ms == 20 else 143, 0x2000, "Load" if ms == 20 else "Save")
    return trace


@scenario
def reordered():
    trace = machine()
    trace.image(1, 3, 100, 0x10000, 0x8000, VOLUME + "old.dll")
    trace.classic(1, "b3e675d7-2554-4f18-830b-2762732560de", 36, 2, trace.pack("PI16sI", 0x10000, 100, bytes(range(16)), 3) + b"d:\\old.pdb\0")
    for ms, offset in enumerate([0x5004, 0x5024, 0x5044, 0x5091, 0x50A1, 0x5104]):
        trace.kernel(2 + ms, PERF, 46, 2, trace.pack("PIH2x", 0x10000 + offset, 101, 1))
    return trace


@scenario
def lender():
    trace = Trace()
    trace.manifest(1, f"""<instrumentationManifest><instrumentation><events><provider name="Own" guid="{GUIDS["Own"]}"><events>
        <event value="7" symbol="Query" template="t"/></events><templates><template tid="t"><data name="Rows" inType="win:UInt8"/>
        </template></templates></provider></events></instrumentation></instrumentationManifest>""")
    return trace


@scenario
def borrower():
    trace = Trace()
    trace.event(1, "Own", 7, 2, b"\x2A\1\2")
    return trace


def switch(trace, ms, old, new, state=5, reason=6, cpu=0):
    trace.kernel(ms, THREAD, 36, 2, trace.pack("II4xBxBx8x", new, old, reason, state), cpu=cpu)


@scenario
def lock():
    """Thread 101 waits for a lock that 201 holds, is woken, and is later preempted. One switch in of 201 is missing."""
    trace = machine()
    trace.program(1, 3, 200, 201, "holder.exe")
    switch(trace, 2, 0, 101, 2)
    switch(trace, 2, 0, 201, 2, cpu=1)
    switch(trace, 10, 101, 0, reason=27)
    trace.kernel(30, THREAD, 50, 2, trace.pack("I4x", 101), who=(200, 201), cpu=1)
    switch(trace, 33, 0, 101, 2)
    stack(trace, 33.1, 33, 101, 0x2010, 0x1010)
    switch(trace, 35, 201, 0, cpu=1)
    switch(trace, 40, 101, 0, state=1)
    switch(trace, 45, 0, 101, 2)
    switch(trace, 50, 201, 0, cpu=1)
    switch(trace, 60, 101, 0, state=4)
    return trace


def schedule(compact):
    """Six threads on three processors, at random."""
    trace, dice = machine(buffer_size=65536), random.Random(7)
    running, idle, batches = [0, 0, 0], list(range(101, 107)), [[], [], []]
    for tid in idle[1:]:
        trace.thread(1, 3, 100, tid)
    for step in range(3000):
        ms, cpu = 2 + step * 0.37, dice.randrange(3)
        old, running[cpu] = running[cpu], idle.pop(dice.randrange(len(idle)))
        idle += [old] if old else []
        batches[cpu].append((ms, old))
        if not compact:
            switch(trace, ms, old, running[cpu], cpu=cpu)
        for cpu, batch in enumerate(batches):
            if compact and batch and (len(batch) > 5 + 20 * cpu or step == 2999):
                times = [trace.ticks(at) for at, _ in batch]
                packets = [3 | (at - last) << 2 | max(tid - 100, 0) << 32 | 6 << 36 for at, last, (_, tid) in zip(times, times[:1] + times, batch)]
                trace.kernel(ms, THREAD, 37, 2, trace.pack(f"Q16I16x{len(packets)}Q", times[0], 0, *range(101, 116), *packets), cpu=cpu)
                batch.clear()
    return trace


@scenario
def busy():
    return schedule(False)


@scenario
def busy_compact():
    return schedule(True)


@scenario
def requests():
    trace = machine()
    for ms, name, tid, activity in [(1, "IdleStart", 101, 0), (10, "GetStart", 101, 1), (12, "GetStart", 101, 2), (13, "ParseStart", 101, 0),
                                    (14, "ParseStart", 101, 0), (15, "ParseStop", 101, 0), (16, "ParseStop", 101, 0), (20, "GetStop", 102, 1),
                                    (25, "GetStop", 101, 9), (30, "GetStop", 101, 2)]:
        schema = b"\0" + name.encode() + b"\0"
        trace.event(ms, "Own", 0, 0, b"", who=(100, tid), items=[(12, b"\6\0Own\0"), (11, struct.pack("<H", len(schema) + 2) + schema)],
                    opcode=1 if name.endswith("Start") else 2, activity=activity)
    return trace


@scenario
def renamed_activity():
    trace = machine()
    for ms, name, tid, opcode in [(10, "RequestStart", 101, 1), (30, "ResponseStop", 102, 2)]:
        schema = b"\0" + name.encode() + b"\0"
        trace.event(ms, "Own", 0, 0, b"", who=(100, tid), items=[(12, b"\6\0Own\0"), (11, struct.pack("<H", len(schema) + 2) + schema)],
                    opcode=opcode, activity=7)
    return trace


@scenario
def spinning():
    """Thread 101 gets a processor at 10 ms, and still has it when the trace ends at 5 s."""
    trace = machine()
    switch(trace, 10, 0, 101, 2)
    trace.program(5000, 4, 100, 101, "a.exe")
    return trace


@scenario
def ends_without_starts():
    trace = machine()
    trace.read(10, 101, 1, 1, 1, 100)
    for irp in 1, 2, 3:
        trace.end(10 + irp, irp, 100)
    return trace


if __name__ == "__main__":
    folder = pathlib.Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for label, make in SCENARIOS.items():
        made = make()
        (folder / f"{label}.etl").write_bytes(made if isinstance(made, bytes) else made.bytes())
    (folder / "own.man").write_text(manifest_text("N"), encoding="utf-8")
    (folder / "own.metadata").write_bytes(metadata_payload())
