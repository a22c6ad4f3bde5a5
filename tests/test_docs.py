"""The guides' commands are run by `journeys/`, and those that need no model here. The rest must at least exist."""

import re
import runpy
import shlex

import pytest
from support.commands import ROOT

REFERENCE = runpy.run_path(ROOT / "scripts" / "reference.py")
COMMANDS = dict(REFERENCE["commands"]())
PAGES = [ROOT / "README.md", *(page for page in sorted((ROOT / "docs").rglob("*.md")) if page.name != "commands.md")]


def test_the_command_reference_is_current():
    assert REFERENCE["PAGE"].read_text() == REFERENCE["page"](), "run: python scripts/reference.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_flags_and_links_exist(page):
    text = page.read_text()
    blocks = re.findall(r"(?m)^    .*|^```sh\n(?s:.*?)^```|`precog [^`]*`", text)
    for line in re.findall(r"\bprecog [a-z][^`#&|\n]*", "\n".join(blocks)):
        name = max((name for name in COMMANDS if f"{line} ".startswith(f"{name} ")), key=len)
        assert name != "precog" or line.split()[1] in ("judge", "corpus", "index"), line
        flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts} | {"--help"}
        assert set(re.findall(r"(?<=[ \[])--?[a-z][a-z-]*", line)) <= flags, line
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        titles = re.findall(r"(?m)^#+ (.*)", linked.read_text()) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles], (
            anchor
        )


def words_and_figures(line):
    """Split a line of output into its words and its figures, without the drawn interval or any decimal point."""
    words = re.sub(r"[|o-]{2,}$", "", line).split()
    figures = [word for word in words if re.fullmatch(r"\d+(\.\d+)?", word)]
    return tuple(word for word in words if word not in figures), [int(word.replace(".", "")) for word in figures]


def test_the_readme_shows_real_output(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    examples = re.findall(r"(?s)\n\$ (precog forecast [^\n]*)\n(.*?)(?=\n\$ |```)", (ROOT / "README.md").read_text())
    assert examples
    for command, shown in examples:
        printed = dict(map(words_and_figures, cli(*shlex.split(command)[1:]).out.splitlines()))
        for words, figures in map(words_and_figures, shown.replace("...\n", "").splitlines()):
            assert printed[words] == pytest.approx(figures, abs=1), "another CPU may round the last digit otherwise"


@pytest.mark.parametrize(
    "page",
    [
        "forecasting.md",
        "evidence.md",
        "choosing.md",
        "notebooks.md",
        "planning.md",
        "pilots.md",
        "readers.md",
        "cascades.md",
    ],
)
def test_examples_that_need_no_model_run(cli, write, tmp_path, monkeypatch, page):
    text = (ROOT / "docs" / page).read_text()
    description = write("description.txt", (ROOT / "examples" / "korean-law.txt").read_text())
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    lines = re.findall(
        r"(?m)^(?:    )?precog ((?:forecast|scores|choose|init|plan|ledger) .*|pilot .*--dry-run.*)", text
    )
    programs = re.findall(r"(?s)```python\n(.*?)```", text)
    assert lines or programs
    for line in lines:
        outcome = cli(*shlex.split(line, comments=True))
        assert outcome.status == 0, (line, outcome.err)
    names = {"text": description.read_text()}
    for program in programs:
        exec(program, names)
