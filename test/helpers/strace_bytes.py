"""strace_bytes.py FOLDER: bytes by type and file, from the logs of strace -ff -y."""
import collections
import pathlib
import re
import sys

sums = collections.Counter()
for log in pathlib.Path(sys.argv[1]).iterdir():
    for line in log.read_text(errors="replace").splitlines():
        call = re.fullmatch(r"(\w+)\(\d+<([^>]*)>(.*) += (\d+)", line)
        if call and call[1] == "copy_file_range":
            sums["Read", call[2]] += int(call[4])
            sums["Write", re.search(r"<([^>]*)>", call[3])[1]] += int(call[4])
        elif call:
            sums["Read" if "read" in call[1] else "Write", call[2]] += int(call[4])
print("Type,FileName,Size")
for (kind, name), size in sums.items():
    if name.startswith("/"):
        print(f"{kind},{name},{size}")
