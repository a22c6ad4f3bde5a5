"""One small table, saved in many ways."""

import csv
import datetime
import io
import json

import openpyxl

HEADER = ["task", "description", "model", "score", "date", "lower_is_better"]

ROWS = [
    ["007", "Sort café invoices; we report accuracy.", "GPT-4o", "85.5", "2025-03-14", "false"],
    ["012", "Copy the date, exactly, out of tax letters.", "Qwen3-8B", "12", "2024-11-30", "true"],
]


def as_csv(rows=ROWS, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows])
    return text.getvalue()


def with_column(name, *cells):
    return [
        [cell if own == name else old for own, old in zip(HEADER, row, strict=True)]
        for row, cell in zip(ROWS, cells, strict=True)
    ]


def workbook():
    """With a title, and with numbers, dates and flags as a spreadsheet keeps them."""
    book = openpyxl.Workbook()
    for row in (["Results"], [], HEADER):
        book.active.append(row)
    for task, text, model, score, day, flag in ROWS:
        book.active.append(
            [int(task), text, model, float(score) / 100, datetime.date.fromisoformat(day), flag == "true"]
        )
        cells = book.active[book.active.max_row]
        cells[HEADER.index("task")].number_format = "000"
        cells[HEADER.index("score")].number_format = "0.0%"
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


TABLES = {
    "byte-order mark": as_csv().encode("utf-8-sig"),
    "UTF-16": as_csv(delimiter="\t").encode("utf-16"),
    "UTF-16 without a mark": as_csv().encode("utf-16-le"),
    "Windows-1252 and CRLF": as_csv(lineterminator="\r\n").encode("cp1252"),
    "semicolons and decimal commas": as_csv(with_column("score", "85,5", "12"), delimiter=";"),
    "a sep= line": "sep=;\n" + as_csv(delimiter=";"),
    "percent signs": as_csv(with_column("score", "85.5%", "12 %")),
    "a title and empty rows": "Our results, 2025\n\n" + as_csv([[], ROWS[0], [""] * 6, ROWS[1], []]),
    "headers in another case": as_csv(header=[name.replace("_", " ").title() + " " for name in HEADER]),
    "dates by day": as_csv(with_column("date", "14/03/2025", "30.11.2024")),
    "dates by month": as_csv(with_column("date", "3/14/2025", "2024-11-30 00:00:00")),
    "dates in words": as_csv(with_column("date", "March 14th, 2025", "Nov 2024")),
    "other flags": as_csv(with_column("lower_is_better", "0", "YES")),
    "a workbook": workbook(),
    "JSON": json.dumps({"results": [dict(zip(HEADER, row, strict=True)) for row in ROWS]}, indent=2),
}
