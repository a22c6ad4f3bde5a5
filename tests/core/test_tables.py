"""Cells stay as the user wrote them, on the way in and on the way out."""

import openpyxl
import pytest

from precog.core.tables.reading import read_table
from precog.core.tables.writing import write_table

LONG_ID = 2**53 + 1


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx", ".parquet"])
def test_text_that_looks_like_a_number_or_a_gap_survives(tmp_path, suffix):
    texts = ["007", "NA", "None", "1e5", " indented", "a;b", str(LONG_ID)]
    path = tmp_path / f"table{suffix}"
    write_table(path, ["id", "text"], [{"id": "x", "text": text} for text in texts])
    assert [row.values["text"] for row in read_table(path, ["id"])] == texts


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".xlsx", ".parquet"])
def test_a_long_number_survives_in_a_column_with_gaps(tmp_path, suffix):
    path = tmp_path / f"table{suffix}"
    write_table(path, ["name", "id"], [{"name": "a", "id": LONG_ID}, {"name": "b"}])
    assert [row.text("id") for row in read_table(path, ["name"])] == [str(LONG_ID), None]


def test_a_long_csv_has_one_header_and_one_byte_order_mark(tmp_path):
    path = tmp_path / "long.csv"
    write_table(path, ["id"], ({"id": number} for number in range(2500)))
    assert path.read_text("utf-8-sig").split() == ["id", *map(str, range(2500))]


def test_a_bad_csv_line_spoils_only_its_own_row(write):
    rows = read_table(write("rows.csv", 'id,text\n1,"a"b\n2,"two\nlines"\n3,too,many\n4,fine\n'), ["id"])
    assert [row.place.rpartition(", ")[2] for row in rows if row.error] == ["line 2", "line 5"]
    assert [row.text("id") for row in rows if not row.error] == ["2", "4"]


def test_a_merged_cell_belongs_to_each_of_its_rows_on_its_own_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    book.active.merge_cells("B2:B3")
    sheet = book.create_sheet("results")
    for row in (["model", "score"], ["GPT-4o", 50], [None, 60]):
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    book.save(tmp_path / "merged.xlsx")
    rows = read_table(tmp_path / "merged.xlsx", ["model", "score"])
    assert [dict(row.values) for row in rows] == [{"model": "GPT-4o", "score": score} for score in (50, 60)]
