"""same_table.py EXPECTED ACTUAL [KNOWN]: the same rows in any order, in the columns of EXPECTED, with times to 0.0001.

KNOWN lists the cells in which the two readers disagree, with the reason. Each must have exactly the two listed values.
"""
import csv
import pathlib
import sys
from decimal import Decimal

TIMES = {"Time", "Start", "End", "Duration", "ServiceDuration", "IODuration"}


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def main():
    expected, actual = read(sys.argv[1]), read(sys.argv[2])
    assert expected, "nothing is expected"
    assert len(expected) == len(actual), f"{len(actual)} rows, not {len(expected)}"
    for known in read(sys.argv[3]) if len(sys.argv) > 3 else []:
        if known["Table"] == pathlib.Path(sys.argv[1]).name:
            for rows, value in (expected, known["Theirs"]), (actual, known["Ours"]):
                (row,) = [row for row in rows if row["Pid"] == known["Pid"] and row[known["Column"]] == value]
                row[known["Column"]] = "known to differ"
    exact = [name for name in expected[0] if name not in TIMES]
    timed = [name for name in expected[0] if name in TIMES]

    def shape(row):
        return [row[name] for name in exact], [Decimal(row[name] or "-1e30") for name in timed]

    for want, got in zip(sorted(map(shape, expected)), sorted(map(shape, actual))):
        close = all(abs(a - b) <= Decimal("0.0001") for a, b in zip(want[1], got[1]))
        assert want[0] == got[0] and close, f"expected {want}, got {got}"


main()
