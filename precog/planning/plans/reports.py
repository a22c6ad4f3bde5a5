"""Write a plan's result as Markdown, HTML or JSON."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from precog.core.errors import InputError
from precog.core.io.outputs import check_output, write_output
from precog.core.io.pages import render
from precog.planning.plans import wording
from precog.planning.plans.results import PlanResult

_TEMPLATE = Path(__file__).parent / "templates" / "plan.html"
_MARKUP = re.compile(r"[\\`*_\[\]<>|#~&$!]|(?<=\w):(?=//)|(?<=www)\.")


def check_report_path(path: Path, source: Path) -> None:
    """Raise `InputError` unless a report on the plan at `source` can be written to `path`."""
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: cannot write that kind of file; end the name in .md, .html or .json")
    if path.resolve() == source.resolve():
        raise InputError(f"{path}: this is the plan itself; give --output another name")
    check_output(path)


def write_report(path: Path, result: PlanResult) -> None:
    """Write the result to `path`, in the format that its suffix names."""
    write_output(path, _WRITERS[path.suffix.lower()](result).encode("utf-8", "replace"))


def _markdown(result: PlanResult) -> str:
    blocks = ["# Plan", _table(wording.HEADER, [*map(wording.summary, result.experiments)])]
    blocks += wording.spending(result)
    for plan in result.experiments:
        rows = [
            [each.model, each.basis, f"{each.score:.0f}", f"{each.low:.0f} - {each.high:.0f}"]
            for each in plan.forecasts
        ]
        blocks += [f"## {_escaped(plan.name)}", f"**{plan.advice.capitalize()}.** {_escaped(plan.reason)}"]
        blocks.append(_table(["model", "basis", "forecast", "80% interval"], rows))
        blocks.append("\n".join(f"- {label}: {_escaped(text)}" for label, text in wording.details(plan)))
    if result.warnings:
        blocks += ["## Warnings", "\n".join(f"- {_escaped(warning)}" for warning in result.warnings)]
    return "\n\n".join(blocks) + "\n"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(_escaped, row))} |" for row in [header, ["---"] * len(header), *rows])


def _escaped(text: str) -> str:
    """Return a user's text on one line, so that Markdown makes no markup and no link of it."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


_WRITERS: dict[str, Callable[[PlanResult], str]] = {
    ".md": _markdown,
    ".html": lambda result: render(_TEMPLATE, result=result, wording=wording),
    ".json": lambda result: result.model_dump_json(indent=2) + "\n",
}
