"""payloads.py FILE: wraps each public payload in a trace, and compares the decoded fields with the file's."""
import ipaddress
import json
import subprocess
import sys

from craft import Trace

# Their names for a field, and ours.
NAMES = {
    "TThreadId": "ThreadId", "TTID": "IssuingThreadId", "IrpPtr": "Irp", "BaseAddress": "ImageBase", "ModuleSize": "ImageSize",
    "ImageCheckSum": "ImageChecksum", "ImageFileName": "ImageName FileName", "OpenPath": "FileName", "FileObject": "FileKey",
    "Stack": "Frames", "StackProcess": "ProcessId", "StackThread": "ThreadId", "PID": "ProcessId", "daddr": "DestAddr",
    "saddr": "SourceAddr", "dport": "DestPort", "sport": "SourcePort", "startime": "StartTime", "Flag": "Flags",
    "ReservedFlags": "ClockType", "SessionNameString": "SessionName", "LogFileNameString": "LogFileName", "UserSID": "UserSid",
    **{f"GroupMask{i + 1}": f"Mask{i}" for i in range(8)},
}
# Padding, and pointers that mean nothing in a file, are not shown.
NOT_SHOWN = {"LoggerName", "LogFileName", "Padding", "StandardDate", "DaylightDate"}


def as_theirs(name, value):
    if isinstance(value, list):
        return [as_theirs(name, item) for item in value]
    if name in ("daddr", "saddr"):
        return int.from_bytes(ipaddress.ip_address(value).packed, "little")
    if name in ("dport", "sport"):
        return int.from_bytes(value.to_bytes(2, "big"), "little")
    return int(value, 16) if isinstance(value, str) and value.startswith("0x") else value


def compare(case, ours):
    theirs = {**case["fields"], **case["fields"].get("TimeZoneInformation", {})}
    ours = {name.lower(): value for name, value in ours.items()}
    assert "payload" not in ours, f"{case['name']} is not decoded"
    for name, value in theirs.items():
        if name in NOT_SHOWN or name == "TimeZoneInformation":
            continue
        found = [ours[own.lower()] for own in [name, *NAMES.get(name, "").split()] if own.lower() in ours]
        if not found and name.startswith("Reserved"):
            continue
        value = value["Sid"] if name == "UserSID" else value
        assert found and as_theirs(name, found[0]) == value, f"{case['name']}: {name} is {found}, not {value}"


def main():
    with open(sys.argv[1], encoding="utf-8") as file:
        cases = [json.loads(line) for line in file]
    trace = Trace(buffer_size=65536)
    for number, case in enumerate(cases):
        trace.pointer = "Q" if case["pointer_size"] == 8 else "I"
        trace.classic(number + 1, case["provider"], case["opcode"], case["version"], bytes.fromhex(case["payload"]))
    done = subprocess.run(["etl2csv", "-f", "json", "--from", "1"], input=trace.bytes(), stdout=subprocess.PIPE, check=True)
    events = json.loads(done.stdout)
    assert len(events) == len(cases) > 0
    for case, event in zip(cases, events):
        compare(case, event["Fields"])


main()
