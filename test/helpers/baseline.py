"""baseline.py TRACE BASELINE: compares etl2csv's events with the output of Microsoft's TraceEvent.

The two name events differently, so each event that the baseline samples is found by its time and CPU.
That pairs the names, whose counts are then compared, and the events, whose fields are.
"""
import collections
import json
import lzma
import re
import subprocess
import sys

# Each kind of difference, and why.
COUNTS_DIFFER = {
    "Windows Kernel/PerfInfo/Sample": "TraceEvent leaves out most samples of the idle thread",
    "Microsoft-Windows-DotNETRuntime/Method/LoadVerbose": "it leaves out the compiler's helpers, whose MethodFlags is 16",
}
FIELDS_DIFFER = {
    "IrpFlags": "TraceEvent names the bits, after taking the priority out",
    "FileName": "TraceEvent adds drive letters; -t events shows the payload as it is",
    "ProcessName": "TraceEvent shows its own name for the service's process in place of the payload's",
    "keywords": "the manifest has one name, Default, for the bits that TraceEvent lists one by one",
    "stacks": "the same",
    "CreateOptions": "TraceEvent moves the top byte to a field of its own",
    "Flags": "the trace's value map names bits that TraceEvent prints as a number",
    "AppDomainFlags": "the same",
    "ModuleFlags": "TraceEvent names a bit that the runtime's manifest does not",
    "PdoName": "TraceEvent does not read it in version 3, where the payload has it",
    "IRQNum": "TraceEvent reads IRQGroup in its place, and so gives 0 for the IDE channels' 14 and 15",
    "ProcessID": "for an ImageId record, TraceEvent gives 0 where the payload and the Image event beside it say 4",
}
EVENT = re.compile(r"EVENT ([\d,.]+): (.+?) PID=(-?\d+); TID=(-?\d+); PName=.*?; ProceNum=(\d+); DataLen=\d+; (.*)")


def same_value(theirs, ours):
    """True, False, or None where the two show a value in ways that cannot be compared."""
    if isinstance(ours, bool):
        return theirs == str(ours)
    number = int(ours, 16) if isinstance(ours, str) and re.fullmatch("0x[0-9A-F]+", ours) else ours
    if isinstance(number, (int, float)):
        if not re.fullmatch(r"-?[\d,]+(\.\d+)?|0x[0-9a-f]+", theirs):
            return None  # TraceEvent has names for these values built in, and the trace has none.
        value = int(theirs, 16) if theirs.startswith("0x") else float(theirs.replace(",", "")) if "." in theirs else int(theirs.replace(",", ""))
        # It reads many unsigned fields as signed.
        return any(abs(number - wrap - value) < 0.001 for wrap in (0, 2**8, 2**16, 2**32, 2**64))
    if not isinstance(ours, str):
        return None  # An array or a struct, which it prints as a type's name.
    # It cuts text at 20 characters, and spells a value map's names in its own way.
    plain = [re.sub(r"\\[nrt]|[^a-z0-9]", "", text.lower()) for text in (theirs.removesuffix("..."), ours)]
    return plain[1].startswith(plain[0]) if theirs.endswith("...") else plain[0] == plain[1]


def agreement(line, event):
    ours = {name.lower(): value for name, value in event["Fields"].items()}
    theirs = dict(re.findall(r"(\w+)=(.*?); (?=\w+=|$)", line))
    return {name: (same_value(value, ours[name.lower()]), value, ours[name.lower()])
            for name, value in theirs.items() if name.lower() in ours and name not in FIELDS_DIFFER}


def provider_matches(theirs, ours):
    classic = theirs.split("/")[0] in ("Windows Kernel", "KernelTraceControl", "MSNT_SystemTrace")
    return "-" not in ours and "." not in ours and ours != "PerfView" if classic else theirs.startswith(ours + "/")


def words(name):
    return set(re.findall(r"[a-z]+|[A-Z]+[a-z]*", name))


def main():
    output = subprocess.run(["etl2csv", "-f", "jsonl", sys.argv[1]], stdout=subprocess.PIPE, check=True).stdout
    at, counts = collections.defaultdict(list), collections.Counter()
    for event in map(json.loads, output.splitlines()):
        at[event["Cpu"], round(event["Time"] * 1000)].append(event)
        counts[event["Provider"], event["Event"]] += 1
    with lzma.open(sys.argv[2], "rt", encoding="utf-8-sig") as file:
        lines = file.read().splitlines()
    their_counts = {name: int(count) for name, count in (line[6:].rsplit(":", 1) for line in lines if line.startswith("COUNT "))}
    paired, wrong, compared = collections.defaultdict(collections.Counter), [], 0
    for time, name, _, _, cpu, fields in (found.groups() for found in map(EVENT.match, lines) if found):
        micros = round(float(time.replace(",", "")) * 1000)
        near = [event for shift in (0, -1, 1) for event in at[int(cpu), micros + shift] if provider_matches(name, event["Provider"])]
        assert near, f"no event at {time} for {name}"
        event = max(near, key=lambda e: (counts[e["Provider"], e["Event"]] == their_counts[name],
                                         e["Event"].endswith(name.rsplit("/", 1)[1]) and not e["Fields"],
                                         sum({True: 1, False: -1, None: 0}[result[0]] for result in agreement(fields, e).values()),
                                         len(words(name) & words(e["Event"]))))
        paired[name][event["Provider"], event["Event"]] += 1
        results = agreement(fields, event)
        compared += sum(result[0] is True for result in results.values())
        wrong += [f"{name} at {time}: {field} is {ours!r}, not {theirs!r}" for field, (same, theirs, ours) in results.items() if same is False]
    for name, own in paired.items():
        ours = sum(counts[key] for key in own)
        # TraceEvent has the .NET runtime's schemas built in; without one in the trace, we have only numbers.
        carried = not any(event.isdigit() for _, event in own)
        if carried and ours != their_counts[name] and name not in COUNTS_DIFFER:
            wrong.append(f"{name}: {their_counts[name]} events, but {ours} of {list(own)}")
    print(f"# {len(paired)} kinds of event and {compared} field values agree")
    assert not wrong and compared > 500, "\n".join(wrong)


main()
