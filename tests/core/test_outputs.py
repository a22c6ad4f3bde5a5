"""No command replaces a file that holds the user's own work."""

import os
import runpy

import pytest
from support.commands import LAW, ROOT
from support.server import sums

OWN_WORK = "id,note\n1,three days of labelling\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, sweep, write):
    monkeypatch.chdir(tmp_path)
    sweep()
    write("questions.jsonl", [{"question": row["question"], "reference": row["reference"]} for row in sums(4)])
    write("law.txt", LAW)
    write("plan.yaml", {"experiments": [{"name": "law", "description": LAW, "models": ["GPT-4o"]}]})


@pytest.fixture
def answer(cli, server):
    return lambda *flags: cli("judge", "answer", "questions.jsonl", "--model", server.engine(), *flags)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("judge answer questions.jsonl --model ENGINE", "answers.jsonl"),
        ("pilot law.txt questions.jsonl --model ENGINE -o mine.csv", "mine.csv"),
        ("judge report sweep.yaml --export mine.xlsx", "mine.xlsx"),
        ("judge report sweep.yaml", "sweep.html"),
        ("judge correct sweep.yaml --draw 5", "sample.csv"),
        ("judge cascade sweep.yaml", "cascade.json"),
        ("judge cascade sweep.yaml --report mine.html", "mine.html"),
        ("judge audit sweep.yaml --log mine.csv", "mine.csv"),
        ("judge audit sweep.yaml --report mine.html", "mine.html"),
        ("judge bias sweep.yaml --report mine.html", "mine.html"),
        ("plan plan.yaml --commit -o mine.md", "mine.md"),
        ("stream --from .", "stream.html"),
        ("evaluate --plot mine.png", "mine.png"),
        ("fit -o mine.npz", "mine.npz"),
        ("init sweep -o mine.yaml", "mine.yaml"),
    ],
)
def test_a_file_of_the_users_is_refused_before_any_work(cli, server, write, command, name):
    cli("init", "gates")
    path = write(name, OWN_WORK)
    cli(*command.replace("ENGINE", server.engine()).split()).failed(2, name, "left as it is", "--force")
    assert path.read_text() == OWN_WORK
    assert server.bodies == []
    assert cli("ledger", "--json").json["entries"] == []


def test_an_output_is_replaced_until_it_is_edited(answer, tmp_path):
    path = tmp_path / "answers.jsonl"
    assert answer("--limit", 2).status == 0
    assert answer("--limit", 3).status == 0
    assert len(path.read_text().splitlines()) == 3

    edited = path.read_text().replace("plus", "PLUS", 1)
    path.write_text(edited)
    answer().failed(2, "changed since precog wrote it")
    assert path.read_text() == edited

    assert answer("--force").status == 0
    assert len(path.read_text().splitlines()) == 4
    assert answer("--limit", 1).status == 0


def test_a_copy_of_an_output_is_the_users(answer, tmp_path):
    answer()
    (tmp_path / "kept.jsonl").write_bytes((tmp_path / "answers.jsonl").read_bytes())
    answer("-o", "kept.jsonl").failed(2, "no record")


def test_a_file_that_appears_during_the_run_is_kept(answer, server, tmp_path):
    def reply_and_save(body):
        (tmp_path / "answers.jsonl").write_text(OWN_WORK)
        return "100"

    server.script = reply_and_save
    assert answer().status == 2
    assert (tmp_path / "answers.jsonl").read_text() == OWN_WORK


def test_an_empty_file_holds_nothing_to_lose(answer, write):
    write("answers.jsonl", "")
    assert answer().status == 0


def test_force_replaces_neither_an_input_nor_a_pipe(answer, tmp_path):
    answer("-o", "questions.jsonl", "--force").failed(2, "file of questions")
    os.mkfifo(tmp_path / "pipe.jsonl")
    answer("-o", "pipe.jsonl", "--force").failed(2, "folder or a device")


def test_a_sample_that_has_grown_keeps_the_users_labels_safe(cli, answer, write):
    path = write("sample.jsonl", OWN_WORK)
    draw = ["judge", "correct", "sweep.yaml", "-o", path, "--draw"]
    assert cli(*draw, 3, "--force").status == 0
    path.write_text(path.read_text().replace('"label": null', '"label": true'))
    assert cli(*draw, 5, "--force").status == 0
    answer("-o", path).failed(2, "left as it is")
    assert path.read_text().count('"label": true') == 3


def test_a_report_replaces_its_own_page_and_export(cli):
    cli("judge", "run", "sweep.yaml")
    for _ in range(2):
        assert cli("judge", "report", "sweep.yaml", "--export", "judged.xlsx").status == 0


def test_force_replaces_a_starter(cli, tmp_path):
    assert cli("init", "plan", "--force").status == 0
    assert (tmp_path / "plan.yaml").read_text().startswith("#")


@pytest.mark.parametrize(
    "command", ["judge report sweep.yaml -o", "judge bias sweep.yaml --report", "stream --from . -o"]
)
def test_a_page_gets_no_tables_name(cli, command):
    cli(*command.split(), "new.csv", "--force").failed(2, "new.csv", "HTML")


def test_every_command_that_writes_a_file_takes_force():
    for name, command in runpy.run_path(ROOT / "scripts" / "reference.py")["commands"]():
        flags = {flag for parameter in command.params for flag in parameter.opts}
        writes = bool(flags & {"--output", "--report", "--export", "--log", "--plot"})
        assert ("--force" in flags) == writes, name
