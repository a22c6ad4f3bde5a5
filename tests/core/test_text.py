"""Bytes become the text that the user wrote, or are refused."""

import random
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precog import InputError
from precog.core.io import files
from precog.core.parsing.dates import parse_date

PIECES = [
    "é",
    "€",
    "Привет",
    "법률",
    "漢字",
    "مرحبا",
    "👨‍👩‍👧",
    "\u200b",
    "√±→",
    "id,score",
    "charset=cp1252",
    " ",
    "\n",
]
CHARACTERS = st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | CHARACTERS, max_size=12).map("".join))
def test_valid_utf_8_is_never_misread(text):
    assert files.decode(text.encode(), "file") == text


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", ["Müller", "id;price\n1;85,5 €\n", "Évaluer les élèves à l'école.", "plain words"])
def test_short_western_text_is_read_in_each_encoding(text, encoding):
    assert files.decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize(
    "content",
    [bytes(100), b"%PDF-1.7\n", b"\x01\x02\x03 a table", b"a NUL \0 in a line", random.Random(0).randbytes(500)],
    ids=["zeros", "PDF", "control bytes", "one NUL", "noise"],
)
def test_a_binary_file_is_refused(content):
    with pytest.raises(InputError, match=r"^file.*binary"):
        files.decode(content, "file")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Вопросы о праве.", "cp1251"), ("日本の法律に関する五択の問題です。", "cp932"), ("법률 문제입니다.", "cp949")],
)
def test_text_in_another_encoding_is_refused(text, encoding):
    with pytest.raises(InputError, match="UTF-8"):
        files.decode(text.encode(encoding), "file")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
def test_a_streamed_file_may_show_its_encoding_late(write, encoding):
    text = ("plain words, and more " * 500 + "\n") * 100 + "the café is open\n"
    assert "".join(files.read_lines(write("late.csv", text.encode(encoding)))) == text


@pytest.mark.parametrize("shift", range(3))
def test_a_streamed_file_may_have_a_character_across_two_chunks(write, shift):
    text = " " * shift + ("법률" * 5000 + "\n") * 40
    assert "".join(files.read_lines(write("korean.csv", text))) == text


@pytest.mark.parametrize("text", ["March 14th, 2025", "14-Mar-25", "2025 Mar 14", "20250314", "Friday, 14 March 2025"])
def test_a_spelled_date_is_read(text):
    assert parse_date(text) == date(2025, 3, 14)


def test_a_spelled_month_is_its_last_day_unless_it_is_a_limit():
    assert parse_date("Feb 2024") == date(2024, 2, 29)
    assert parse_date("Feb 2024", first_day=True) == date(2024, 2, 1)


@pytest.mark.parametrize("text", ["01/02/2025", "1/2/25", "March 14", "Mar-25", "1-3 March 2025", "31 Feb 2025"])
def test_no_date_is_guessed(text):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        parse_date(text)
