"""`precog judge audit`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from precog.cli import output
from precog.cli.forecasting.llm_options import DryRun, MaxCalls
from precog.cli.judge.study_options import Budgets, Dataset, Judges, Report, SweepFile, study_for
from precog.core.errors import InputError, PrecogError

if TYPE_CHECKING:
    from precog.judging.reliability.results import GateResult, JudgeAudit


def command(
    context: typer.Context,
    sweep: SweepFile,
    gates: Annotated[Path, typer.Option(metavar="FILE", help="`precog init gates` writes one.")] = Path("gates.yaml"),
    judges: Judges = None,
    dataset: Dataset = None,
    budgets: Budgets = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Start another attempt. The ledger keeps the earlier ones.")
    ] = False,
    report: Report = None,
    log: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write every call, as a table.")] = None,
    dry_run: DryRun = False,
    max_calls: MaxCalls = None,
    as_json: output.Json = False,
) -> None:
    """Measure whether judges agree with themselves, against gates. Run it again on a later day for the replay."""
    from precog.core.io.yaml_files import read_document
    from precog.core.tables.writing import check_table_path
    from precog.judging.config.gates import AuditPlan
    from precog.judging.reliability.audit import audit_judges, write_log

    if not gates.exists():
        raise InputError(f"{gates}: no such file; `precog init gates` writes one to edit, and --gates names another")
    plan = read_document(AuditPlan, gates)
    if log:
        check_table_path(log)
    with study_for(context, report, log) as (study, agents):
        result = audit_judges(study, agents, plan, fresh)
    if result is None:
        return
    if report:
        result.write(report)
    if log:
        write_log(result, log)
    output.warn(result.warnings)
    if as_json:
        output.print_json(result.model_dump(mode="json"))
    else:
        for judge in result.judges:
            _show(judge)
        again = " These are the stored calls; --fresh starts another attempt." * (not result.new_calls)
        output.say(f"New calls: {result.new_calls:,}.{again}")
    if failed := [f"{j.audit.judge} failed {gate.gate}" for j in result.judges for gate in j.gates if not gate.passed]:
        raise PrecogError(f"{'; '.join(failed[:10])}; don't rest a claim on it until that is mended")


def _show(judge: "JudgeAudit") -> None:
    output.say(f"{judge.audit.judge} on {judge.items:,} items of {judge.audit.dataset}")
    output.table(["gate", "wanted", "found", "", "result", "reachable"], map(_gate, judge.gates), "<>><<<")
    output.say()
    conditions = list(dict.fromkeys(agreement.condition for agreement in judge.agreements))
    rows: dict[str, list[str]] = {}
    for a in judge.agreements:
        rows.setdefault(a.measure, [a.measure]).append(f"{a.value:.3f} [{a.interval[0]:.2f}, {a.interval[1]:.2f}]")
    output.table(["between repeats", *conditions], rows.values(), "<" + ">" * len(conditions))
    output.say()
    if (noise := judge.noise).floor is not None:
        output.say(
            f"Noise floor: {noise.floor:.2f} points. One call resolves a gap of {noise.item_gap:.2f} between two items,"
            f" and {noise.score_gap:.2f} between two scores."
        )
        output.say(f"Repeats needed for a gap of {noise.wanted_gap:g} between two scores: {noise.repeats_needed:,}.")
        output.say()
    output.table(["", "checklist", ""], ([c.number, c.item, c.answer] for c in judge.checklist), "><<")
    output.say()


def _gate(gate: "GateResult") -> list[str]:
    def shown(value: float | str | None) -> str:
        return "unmeasured" if value is None else value if isinstance(value, str) else f"{value:.4g}"

    reach = f"with {gate.repeats_needed:,} calls a reading" if (gate.repeats_needed or 1) > 1 else "yes"
    result = "passed" if gate.passed else "FAILED"
    return [
        gate.gate,
        shown(gate.wanted),
        shown(gate.found),
        gate.condition or "",
        result,
        reach if gate.reachable else "no",
    ]
