"""Rebuild data/judge_results.csv, from which `fit_judges.py` fits the model of judges.

    python scripts/collect_judge_results.py SCORES_FOLDER JUDGING_FOLDER [--sweep SWEEP.yaml]

Published figures come from the first folder, and recorded verdicts and the items' facts from the second. The project's
own runs are kept as they are, unless `--sweep` names a sweep whose stored replies are to replace them.
"""

import argparse
import csv
import json
import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from precog.core.settings import shipped_data
from precog.engines.calls.caller import Caller
from precog.forecasting.judges.cells import ItemFacts
from precog.forecasting.judges.known_results import FILE, JudgeResult, read_results, write_results
from precog.judging.cells.runs import CellRun
from precog.judging.config.sweep_file import DatasetSpec
from precog.judging.datasets.item_sets import read_item_set
from precog.judging.rows.sources import open_source
from precog.judging.sweep.build import build_sweep
from precog.planning.sweeps.cell_cards import facts_of, judge_cell

_SOURCES = ("slmjury", "verifierbench", "llmbar", "reife", "judgebench", "rewardbench", "judge_bench")
# These tasks are means of others, or have more than two labels.
_LEFT_OUT = re.compile(
    r"overall$|slmjury/(?:mtbench|summeval)-|medical-safety|dices-(?:350-crowdsourced|990)|judgerbench"
)
_OTHER_STRATEGIES = re.compile(r"strategy=(?:persona|majority_vote|debate|chateval_debate)")
_QUICK = re.compile(r"budget=10;|strategy=(?:direct|vanilla|metrics|reference|rating|swap$)")
_FAMILIES = {"gsm_plus": "gsm8k", "mtbench-pairs": "mtbench", "arc_easy": "arc", "arc_challenge": "arc"}
# The items from which a published task's facts are taken: a data set, and its subsets if not all of them count.
_ITEMS = {
    r"slmjury/gsm": ("gsm8k_modern", ""),
    r"slmjury/math": ("math", ""),
    r"slmjury/winogrande": ("winogrande", ""),
    r"slmjury/mtbench": ("mtbench", ""),
    r"summeval": ("summeval", ""),
    r"qags": ("qags", ""),
    r"llmbar/mt-bench|reife/mtbench": ("mtbench_pairs", ""),
    r"llmbar-adversarial": ("llmbar", "neighbor gptinst gptout manual"),
    r"llmbar.(natural|neighbor|gptinst|gptout|manual)": ("llmbar", r"\1"),
    r"judgebench/(\w+)": ("judgebench", r"\1"),
    r"judgebench-opencompass": ("judgebench", ""),
}
_RECORDED = {
    "llmbar": "llmbar",
    "judgebench": "judgebench",
    "summeval": "summeval",
    "trust_or_escalate": "recorded/trust_or_escalate",
}
_REASONED_PROMPTS = ("cot", "arena_hard", None)
_REASONED_TOKENS = 1024
_FEWEST_ITEMS = 30


def lines_of(path: Path) -> list[dict[str, Any]]:
    """Return the objects of a JSON Lines file."""
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path: Path, rows: list[dict[str, Any]]) -> None:
    """Write a JSON Lines file."""
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def as_accuracy(row: dict[str, str]) -> tuple[str, float] | None:
    """Return a published figure's metric and the accuracy that it amounts to on balanced labels, if there is one."""
    metric = row["metric"]
    score = float(row["score"])
    if metric == "kappa" and row["task_id"].startswith("judge_bench/"):
        return metric, 50 + 50 * score
    if metric == "spearman" and row["task_id"].startswith("judge_bench/"):
        # Two normal variables with this correlation fall on the same side of their medians so often.
        return metric, 50 + 100 * math.asin(score) / math.pi
    if metric not in ("accuracy", "f1"):
        return None
    share = score if row["scale"] == "0-1" else score / 100
    if row["task_id"].startswith("judgebench/"):
        # Both orders had to be right. One is right between that often and, if the two are independent, its root.
        return "both orders", 50 * (share + math.sqrt(share))
    return metric, 100 * share


def mode_of(task: str, metric: str) -> str:
    """Return the mode that is most like a published task."""
    if metric == "spearman" or task in ("slmjury/mtbench", "slmjury/summeval"):
        return "score"
    if task.startswith(("slmjury/", "verifierbench/")):
        return "reference"
    if not task.startswith("judge_bench/") or "llmbar" in task:
        return "pairwise"
    return "evidence" if "qags" in task else "criteria"


@cache
def facts_in(path: Path, subsets: str) -> ItemFacts:
    """Return the facts of a data set, or of some of its subsets. A source's own share of each label is unknown."""
    rows = [row for row in lines_of(path) if not subsets or row["subset"].lower() in subsets.split()]
    with tempfile.TemporaryDirectory() as folder:
        write_lines(Path(folder) / "items.jsonl", rows)
        spec = DatasetSpec(path="items.jsonl")
        items = read_item_set(spec, open_source(spec, Path(folder), None, False, 0), Path(folder))
        return facts_of(items).model_copy(update={"accepted": None})


def published_facts(task: str, judging: Path) -> ItemFacts:
    """Return the facts of a published task, where its items or their like are at hand."""
    for pattern, (name, subsets) in _ITEMS.items():
        if found := re.search(pattern, task):
            return facts_in(judging / name / "items.jsonl", found.expand(subsets))
    return ItemFacts()


def published(scores: Path, judging: Path) -> Iterator[JudgeResult]:
    """Yield a result for each task, judge and kind of budget. Several prompts of one kind are averaged."""
    for source in _SOURCES:
        families = {task["task_id"]: task["family"] for task in lines_of(scores / source / "tasks.jsonl")}
        runs = defaultdict(list)
        with (scores / source / "scores.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                is_wanted = not _LEFT_OUT.search(row["task_id"]) and not _OTHER_STRATEGIES.search(row["prompting"])
                if is_wanted and (figure := as_accuracy(row)):
                    metric, accuracy = figure
                    runs[row["task_id"], row["model"], bool(_QUICK.search(row["prompting"])), metric].append(accuracy)
        for (task, judge, quick, metric), accuracies in runs.items():
            family = families[task].removeprefix("judge-")
            yield JudgeResult(
                origin="published",
                source=source,
                family=_FAMILIES.get(family, family),
                dataset=task,
                mode=mode_of(task, metric),
                judge=judge,
                quick=quick,
                metric=metric,
                accuracy=round(fmean(accuracies), 2),
                **published_facts(task, judging).model_dump(),
            )


def results_of(path: Path, origin: Literal["recorded", "own run"], source: str) -> Iterator[JudgeResult]:
    """Yield the result of each finished cell of a sweep. A data set's family is the first word of its name."""
    with Caller(is_dry_run=True) as caller:
        for cell in build_sweep(path, caller).cells:
            run = CellRun(cell, caller, len(cell.items))
            run.judge(range(len(cell.items)))
            result = run.finish()
            if result.error or result.accuracy is None or result.n < _FEWEST_ITEMS:
                continue
            facts = facts_of(cell.items)
            (seat,) = judge_cell(cell, "", facts, caller).seats
            yield JudgeResult(
                origin=origin,
                source=source,
                family=cell.items.name.split()[0],
                dataset=f"{source}/{cell.items.name}",
                mode=result.mode,
                judge=seat.model,
                quick=seat.quick,
                classifier=seat.classifier,
                **result.model_dump(include={"accuracy", "false_accepts", "false_rejects"}),
                items=result.n,
                **facts.model_dump(),
            )


def recorded(judging: Path) -> Iterator[JudgeResult]:
    """Yield the result of each recorded run, on the items that it judged."""
    for name, items in _RECORDED.items():
        log = (judging / "recorded" / name / "outputs.jsonl").resolve()
        rows = lines_of(judging / items / "items.jsonl")
        judged = defaultdict(set)
        for reply in lines_of(log):
            judged[reply["judge"], reply.get("prompt")].add(reply["id"])
        for (judge, prompt), ids in judged.items():
            sweep = {
                "judges": [f"recorded:{log}#{':'.join(filter(None, [judge, prompt]))}"],
                "datasets": [{"path": "items.jsonl", "name": name}],
                "budgets": [_REASONED_TOKENS if prompt in _REASONED_PROMPTS else "quick"],
            }
            with tempfile.TemporaryDirectory() as folder:
                write_lines(Path(folder) / "items.jsonl", [row for row in rows if row["id"] in ids])
                write_lines(Path(folder) / "sweep.yaml", [sweep])
                yield from results_of(Path(folder) / "sweep.yaml", "recorded", "recorded")


def main() -> None:
    """Rebuild the table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scores", type=Path, help="holds <source>/tasks.jsonl and scores.csv")
    parser.add_argument("judging", type=Path, help="holds <set>/items.jsonl and recorded/<set>/outputs.jsonl")
    parser.add_argument("--sweep", type=Path)
    arguments = parser.parse_args()
    table = shipped_data() / FILE
    if arguments.sweep:
        own = list(results_of(arguments.sweep, "own run", "precog"))
    else:
        own = [result for result in read_results(table) if result.origin == "own run"]
    results = [*own, *recorded(arguments.judging), *published(arguments.scores, arguments.judging)]
    write_results(table, results)
    print(f"wrote {len(results):,} results, of which {len(own):,} are the project's own runs")


if __name__ == "__main__":
    main()
