"""Write a plan's result as Markdown, HTML or JSON."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from precog.core.errors import InputError
from precog.core.io.outputs import check_output, write_output
from precog.core.io.pages import render
from precog.planning.plans import wording as plan_wording
from precog.planning.plans.results import PlanResult

_MARKUP = re.compile(r"[\\`*_\[\]<>|#~&$!]|(?<=\w):(?=//)|(?<=www)\.")


def check_report_path(path: Path, source: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: cannot write that kind of file; end the name in .md, .html or .json")
    if path.resolve() == source.resolve():
        raise InputError(f"{path}: this is the plan itself; give --output another name")
    check_output(path)


def write_report(path: Path, result: PlanResult) -> None:
    write_output(path, _WRITERS[path.suffix.lower()](result).encode("utf-8", "replace"))


def _markdown(result: PlanResult) -> str:
    blocks = ["# Plan", _table(plan_wording.HEADER, [*map(plan_wording.summary, result.experiments)])]
    blocks += plan_wording.spending(result)
    for plan in result.experiments:
        rows = [[f.model, f"{f.score:.0f}", f"{f.low:.0f} - {f.high:.0f}"] for f in plan.forecasts]
        blocks += [f"## {_text(plan.name)}", f"**{plan.advice.capitalize()}.** {_text(plan.reason)}"]
        blocks.append(_table(["model", "forecast", "80% interval"], rows))
        blocks.append("\n".join(f"- {label}: {_text(text)}" for label, text in plan_wording.details(plan)))
    if result.warnings:
        blocks += ["## Warnings", "\n".join(f"- {_text(warning)}" for warning in result.warnings)]
    return "\n\n".join(blocks) + "\n"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(_text, row))} |" for row in [header, ["---"] * len(header), *rows])


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


_WRITERS: dict[str, Callable[[PlanResult], str]] = {
    ".md": _markdown,
    ".html": lambda result: render(
        Path(__file__).parent / "templates" / "plan.html", result=result, wording=plan_wording
    ),
    ".json": lambda result: result.model_dump_json(indent=2) + "\n",
}
