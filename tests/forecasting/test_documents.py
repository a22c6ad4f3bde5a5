import sys

import pytest
from support import paper_samples

import precog
from precog.core.errors import InputError, PrecogError
from precog.forecasting.documents.opening import read_description

TASK = "Each question shows a lock keeper's notice in Dutch and has six options."
README = f"""---
license: mit
---
# LockQuiz
[![Build](https://example.org/b.svg)](https://example.org) | [Video](https://example.org/v)

LockQuiz is a **multiple-choice** test of [canal rules](docs/rules.md).

## Task
{TASK}

## Installation
```bash
# with tools
pip install lockquiz
```
### Docker
Pull the image first.

## Scores
| Model | Accuracy |
|---|---|
| GPT-4o | 61.5 |
"""
FILLER = "Canals were dug over several centuries, and their history is long. " * 50
BODY = rf"""
\section{{Related Work}} Each question in earlier quizzes has a photograph \cite{{old}}.
\section{{The Benchmark}} {FILLER}

{TASK} {FILLER}

We report zero-shot accuracy.
\section{{Results}} The model must have liked the videos.
"""


def read(path):
    notes = []
    return read_description(path, notes.append), notes


def test_a_readme_is_read_without_badges_steps_and_results(tmp_path):
    (tmp_path / "README.md").write_text(README)
    text, notes = read(tmp_path)
    assert text == f"LockQuiz is a multiple-choice test of canal rules.\n\n{TASK}"
    assert notes == [f'{tmp_path / "README.md"} was read from its opening and the text under "Task" (21 words)']


def test_markdown_with_nothing_to_leave_out_is_read_as_written(tmp_path):
    written = f"# LockQuiz\n\n## Task\n*{TASK}*"
    (tmp_path / "task.md").write_text(written)
    assert read(tmp_path / "task.md") == (written, [])


def test_a_readme_without_a_task_is_refused(tmp_path):
    (tmp_path / "README.md").write_text("# LockQuiz\n\n## Installation\nUse pip.\n")
    with pytest.raises(InputError, match="no part of it describes a task"):
        read(tmp_path / "README.md")


@pytest.mark.parametrize("name", ["paper/main.tex", "paper", "paper.tar.gz", "2601.00001"])
def test_a_source_is_read_as_its_abstract_and_the_sentences_on_its_task(tmp_path, name):
    pytest.importorskip("pylatexenc")
    source = paper_samples.latex(BODY)
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/main.tex").write_text(source)
    for archive in ("paper.tar.gz", "2601.00001"):
        (tmp_path / archive).write_bytes(paper_samples.archive({"main.tex": source}))
    text, notes = read(tmp_path / name)
    assert text.split("\n\n")[1:] == [paper_samples.ABSTRACT, TASK, "We report zero-shot accuracy."]
    assert 'its abstract and sentences under "The Benchmark"' in notes[0]


@pytest.fixture
def proposal(tmp_path):
    pytest.importorskip("pypdfium2")
    path = tmp_path / "proposal.pdf"
    path.write_bytes(paper_samples.pdf())
    return path


def test_the_command_forecasts_from_a_pdf_and_says_what_it_used(cli, proposal):
    result = cli("forecast", proposal, "--model", "gpt-4o", "--json")
    assert result.json["read_as"]["options"] == 4
    assert "was read from its abstract" in result.err


def test_a_pdf_needs_the_papers_extra(proposal, monkeypatch):
    monkeypatch.setitem(sys.modules, "precog.corpus.papers.formats.pdf", None)
    with pytest.raises(PrecogError, match=r"needs the \[papers\] extra"):
        read(proposal)


def test_python_forecasts_from_a_path(tmp_path):
    (tmp_path / "README.md").write_text(README)
    result = precog.forecast(tmp_path / "README.md", "gpt-4o")
    assert (result.read_as.options, result.read_as.modality) == (6, "text")
    assert "was read from its opening" in result.warnings[0]
