"""Files as people save them give the clean file's result, or a line that names the cause."""

import csv
import io
import resource
import zipfile

import openpyxl
import pytest
from support.commands import LAW, started
from support.table_samples import HEADER, TABLES, as_csv, with_column, workbook

RUSSIAN = "Вопросы по русскому праву с пятью вариантами ответа. " * 6


@pytest.fixture
def imported(cli, write, monkeypatch, tmp_path):
    def call(content):
        monkeypatch.setenv("PRECOG_HOME", str(tmp_path / f"home-{hash(content)}"))
        outcome = cli("corpus", "import", write("results.xlsx" if content[:2] == b"PK" else "results.csv", content))
        return outcome if outcome.status else cli("corpus", "export", "--own-only").lines

    return call


@pytest.mark.parametrize("way", TABLES)
def test_a_table_gives_the_clean_files_records(imported, way):
    clean = imported(as_csv())
    assert sorted((row["name"], row["score"]) for row in clean) == [("007", 85.5), ("012", 12)]
    assert imported(TABLES[way]) == clean


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (as_csv(with_column("date", "01/02/2025", "")), ["line 2", "day-first or month-first"]),
        (as_csv(with_column("date", "45730", "")), ["line 2", "count of days"]),
        (as_csv().replace("85.5", "85,5"), ["line 2", "quote"]),
        (as_csv(header=[*HEADER[:5], "Score"]), ["two columns"]),
        (as_csv(with_column("description", RUSSIAN, RUSSIAN)).encode("cp1251"), ["UTF-8"]),
        (b"\xd0\xcf\x11\xe0" + bytes(100), [".xls"]),
        (workbook()[:2000], ["damaged workbook"]),
    ],
    ids=range(7),
)
def test_what_is_ambiguous_or_damaged_is_named(imported, content, words):
    imported(content).failed(2, "results.", *words)


SAVED = {
    "UTF-16 and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "a byte-order mark and a fence": lambda text: f"```text\n{text}```\n".encode("utf-8-sig"),
}


@pytest.mark.parametrize("way", SAVED)
def test_descriptions_and_yaml_go_through_the_same_reader(cli, write, way):
    plan = "experiments:\n\xa0\xa0- name: 007\n    description:\xa0Sort café menus.\n    models: [GPT-4o]\n"
    for command, name, text in (("forecast", "task.txt", LAW + "No café.\n"), ("plan", "plan.yaml", plan)):
        clean = cli(command, write(name, text.replace("\xa0", " ")), "--json").json
        assert cli(command, write(name, SAVED[way](text)), "--json").json == clean
    assert clean["experiments"][0]["name"] == "007"
    cli("plan", write("plan.yaml", "experiments:\n\t- name: a")).failed(2, "line 2", "not tabs")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_holds_no_formula_and_can_be_judged_again(cli, sweep, server, tmp_path, suffix):
    texts = ["=1+1", "+SUM(A1)", "@cmd", "-2+3", "-4", "'=quoted'"]
    server.script = lambda body: "=Correct"
    items = [
        {"id": f"00{n}", "question": "Q", "reference": "1", "response": text, "=note": text}
        for n, text in enumerate(texts)
    ]
    path = sweep(items)
    export = tmp_path / f"judged{suffix}"
    cli("judge", "run", path)
    assert cli("judge", "report", path, "-o", tmp_path / "page.html", "--export", export).status == 0
    if suffix == ".csv":
        cells = [cell for row in csv.reader(io.StringIO(export.read_text("utf-8-sig"))) for cell in row]
        assert [cell for cell in cells if cell.startswith(("=", "+", "@", "-"))] == ["-4", "-4"]
    else:
        rows = list(openpyxl.load_workbook(export).active)
        assert all(cell.data_type != "f" for row in rows for cell in row)
        assert rows[1][0].value == "000"
    assert cli("judge", "run", sweep(dataset={"path": export.name}), "--json").json["new_calls"] == 0


def bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        for _ in range(513):
            part.write(bytes(1 << 20))


def sparse(path):
    with path.open("wb") as file:
        file.truncate(2 << 30)


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))
PAST_THE_LIMITS = {
    "a huge table": (["corpus", "import"], "big.csv", sparse, "larger than"),
    "a huge description": (["forecast"], "big.txt", sparse, "50,000 characters"),
    "too many rows": (["corpus", "import"], "rows.csv", "model,score\n" + "m,1\n" * 2_000_001, "2,000,000 rows"),
    "too many columns": (["corpus", "import"], "wide.csv", "model,score" + ",x" * 20_000, "columns"),
    "deep JSON": (["corpus", "import"], "deep.jsonl", '{"a":' * 100_000, "nested"),
    "a workbook that unpacks": (["corpus", "import"], "bomb.xlsx", bomb, "unpacks"),
    "YAML's aliases": (["plan"], "plan.yaml", ALIASES, "aliases"),
    "deep YAML": (["plan"], "plan.yaml", "- " * 100_000, "YAML"),
}


# Each case starts a process, so only the refusals that cost least to reach are in the quick tests.
QUICK_LIMITS = {"a huge table", "too many columns", "YAML's aliases"}


@pytest.mark.parametrize(
    "case", [case if case in QUICK_LIMITS else pytest.param(case, marks=pytest.mark.slow) for case in PAST_THE_LIMITS]
)
def test_past_a_limit_comes_a_refusal_within_a_cap_on_memory_and_time(tmp_path, monkeypatch, case):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    command, name, content, words = PAST_THE_LIMITS[case]
    if isinstance(content, str):
        (tmp_path / name).write_text(content)
    else:
        content(tmp_path / name)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # it reserves memory for each
    with started(*command, tmp_path / name, preexec_fn=capped) as process:
        (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 2, line
    assert name in line
    assert words in line
