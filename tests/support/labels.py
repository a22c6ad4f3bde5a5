"""Fill in a drawn sample of labels, as its user would."""

import csv


def fill_in(path, truth, rows=None, dialect="excel"):
    with path.open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file))
    for row in table[:rows]:
        row["label"] = "TRUE" if truth(row) else "no"
    with path.open("w", encoding="utf-16", newline="") as file:
        writer = csv.DictWriter(file, table[0], dialect=dialect)
        writer.writeheader()
        writer.writerows(row | {"id": row["id"].lstrip("0")} for row in table)
    return table


def is_right(row):
    return row["reference"] in row["response"]
