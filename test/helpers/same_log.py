"""same_log.py TABLE LOG EXPORT: a .pml gives the rows of Process Monitor's own export, but for the differences below."""
import csv
import io
import ipaddress
import subprocess
import sys

table, log, export = sys.argv[1:]
ours, theirs = (list(csv.DictReader(io.StringIO(subprocess.check_output(
    ["procmon2csv", "-q", "-t", table, *([] if table == "processes" else ["-c", "+CommandLine"]), path], encoding="utf-8"), newline=""))) for path in (log, export))


def is_address(text):
    try:
        return bool(ipaddress.ip_address(text))
    except ValueError:
        return False


def explained(column, own, other, is_mapping):
    if column.endswith(("Address", "Port")):
        return not (is_address(other) or other.isdigit())  # the export has a host's or a service's name
    if column == "Size" and other == "0" and not own:
        return is_mapping  # only the export says whether a mapping is of code, or only a lock
    if column == "ParentInstance" and not own:
        return True  # only the log shows that the holder of the parent's PID is younger than the child
    return table == "processes" and column in ("Start", "End", "Duration", "ParentInstance") and not other  # the log knows more


if table == "processes":
    assert len(ours) >= len(theirs)  # the log also lists those that did nothing
    ours = ours[:len(theirs)]
else:
    # The export has no name for some operations, and so no row.
    known = {(row["Time"], row["Tid"]) for row in theirs}
    with subprocess.Popen(["xz", "-dcf", export], stdout=subprocess.PIPE) as text:
        unnamed = text.stdout.read().count(b'"<Unknown>"') * (table == "file")
    kept = [row for row in ours if (row["Time"], row["Tid"]) in known]
    assert len(ours) - len(kept) <= unnamed
    ours = kept
assert len(ours) == len(theirs), (len(ours), len(theirs))
for own, other in zip(ours, theirs):
    assert all(own[column] == other[column] or explained(column, own[column], other[column], own.get("Type") == "Map") for column in own), (own, other)
print(len(ours))
