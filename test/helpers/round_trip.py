"""round_trip.py SEED: a random table comes back from csv2etl with every value and time."""
import csv
import decimal
import io
import random
import subprocess
import sys

dice = random.Random(sys.argv[1])
MAKERS = {
    "Time": lambda: f"{dice.uniform(-50, 1e6):.4f}",
    "Size": lambda: str(dice.choice([0, 7, 2**53 + 1, 2**64 - 1])),
    "Ratio": lambda: dice.choice(["", f"{dice.uniform(-9, 9):.6f}", "123456789012.123456789"]),
    "FileName": lambda: "".join(dice.choices('a ,"\n\\é😀', k=dice.randrange(6))).strip(),
}
rows = [{name: make() for name, make in MAKERS.items()} for _ in range(2000)]
table = io.StringIO()
writer = csv.DictWriter(table, MAKERS)
writer.writeheader()
writer.writerows(rows)
back = subprocess.check_output(f"csv2etl --decimal . {dice.choice(['', '--compress'])} | etl2csv --flat --event etwpipe -c {','.join(MAKERS)}", shell=True, input=table.getvalue().encode())


def values(row):
    return [text if name == "FileName" or not text else decimal.Decimal(text) for name, text in row.items()]


assert [values(row) for row in csv.DictReader(io.StringIO(back.decode(), newline=""))] == sorted(map(values, rows), key=lambda row: row[0])
