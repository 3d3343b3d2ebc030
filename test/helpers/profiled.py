"""profiled.py IMAGE TRACE [AGE_CHANGE]: writes a trace with one sample at each offset on standard input."""
import struct
import sys

from craft import PERF, Trace

image = open(sys.argv[1], "rb").read()
header = struct.unpack_from("<I", image, 60)[0]
stamp, size = struct.unpack_from("<I", image, header + 8)[0], struct.unpack_from("<I", image, header + 80)[0]
record = image[image.index(b"RSDS") + 4:]
age = struct.unpack_from("<I", record, 16)[0] + int(sys.argv[3] if len(sys.argv) > 3 else 0)
BASE, IMAGE_ID = 0x400000, "b3e675d7-2554-4f18-830b-2762732560de"

t = Trace(buffer_size=65536)
t.program(0, 3, 100, 101, "app.exe")
t.classic(0, IMAGE_ID, 0, 2, t.pack("PPII2x", BASE, size, 100, stamp))
t.classic(0, IMAGE_ID, 36, 2, t.pack("PI16sI", BASE, 100, record[:16], age) + record[20:record.index(b"\0", 20) + 1])
t.image(0, 3, 100, BASE, size, "\\app\\" + sys.argv[1].split("/")[-1])
for number, line in enumerate(sys.stdin):
    t.kernel(1 + number, PERF, 46, 2, t.pack("PIH2x", BASE + int(line, 0), 101, 1))
open(sys.argv[2], "wb").write(t.bytes())
