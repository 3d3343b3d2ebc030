"""decoded.py FOLDER REFERENCE: the share of records with named fields, among those whose schema can be known.

Whether it can is judged apart from the decoder: an event that has a name has a schema, and one that has only a number
has one if the reference lists that number for its class, or a MetaData record in the trace describes that version of it.
"""
import collections
import json
import pathlib
import re
import subprocess
import sys


def listed_in(reference):
    listed, table = set(), None
    for line in reference.splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if len(cells) == 5 and cells[1] == "Ver":
            table = cells[0].replace("Kernel-", "Microsoft-Windows-Kernel-")
        elif len(cells) == 5:
            listed |= {(table, number) for number in re.findall(r"(?<![/\w])\d+", cells[0])}
    assert ("DiskIo", "10") in listed
    return listed


def rows(*arguments):
    return json.loads(subprocess.run(["etl2csv", "-q", "-f", "json", *arguments], stdout=subprocess.PIPE, check=True).stdout)


def main():
    listed = listed_in(pathlib.Path(sys.argv[2]).read_text(encoding="utf-8"))
    known = {"e13c0d23": "Microsoft-Windows-DotNETRuntime", "a669021c": "Microsoft-Windows-DotNETRuntimeRundown"}
    for trace in sorted(pathlib.Path(sys.argv[1]).glob("*.etl")):
        described = {(known.get(row["Fields"]["ProviderGuid"][:8], row["Fields"]["ProviderGuid"]), str(row["Fields"]["Id"]), row["Fields"]["Version"])
                     for row in rows("--event", "MetaData/EventInfo", trace)}
        counts = rows("-t", "counts", "-c", "+Decoded", trace)
        events = rows("-c", "Provider,Event,EventVersion", trace) if described else []
        with_metadata = collections.Counter((row["Provider"], row["Event"]) for row in events if tuple(row.values()) in described)
        possible = 0
        for row in counts:
            kind = row["Provider"], row["Event"]
            # Kind by kind, so that what is decoded beyond expectation cannot make up for what is not.
            possible += row["Count"] if not row["Event"].isdigit() or kind in listed else max(with_metadata[kind], row["Decoded"])
        decoded = sum(row["Decoded"] for row in counts)
        print(f"# {trace.stem}: {100 * decoded / possible:.2f}% of {possible} records with a schema, of {sum(row['Count'] for row in counts)}")
        assert decoded >= 0.99 * possible


main()
