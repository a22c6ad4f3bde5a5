"""Have lm-evaluation-harness and Inspect write the logs in `tests/logs/`, offline and with scripted models.

Run it in an environment of its own, after `pip install lm_eval inspect_ai`. It doesn't import precog.
Every task asks for the double of each number below 40, so the right scores can be worked out by hand.
"""

import json
import os
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

LOGS = Path(__file__).resolve().parent.parent / "tests" / "corpus" / "logs"
NUMBERS = range(40)
ANSWERED_RIGHTLY = 30


def fraction_bleu(references: list[str], predictions: list[str]) -> float:
    """Stand in for the `evaluate` library's BLEU, which is a fraction and can't be loaded offline."""
    return 0.31


def by_length(document: dict[str, Any], replies: list[str]) -> dict[str, float]:
    """Report a score for each context length as RULER does, with -1 for a length that was not run."""
    return {"4096": float(replies[0] == document["sentence"]), "8192": -1.0, "retrieval_score": 0.5}


def harness_tasks() -> list[dict[str, Any]]:
    """Return the configurations of the small tasks that lm-evaluation-harness is run on."""
    common = {
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": "doubles.jsonl"}},
        "test_split": "test",
        "doc_to_text": "Double {{number}}.",
    }
    written = common | {"output_type": "generate_until", "doc_to_target": "sentence"}
    chosen = common | {"output_type": "multiple_choice", "doc_to_choice": ["right", "wrong"], "doc_to_target": 0}
    own_bleu = {"metric": fraction_bleu, "aggregation": "mean", "higher_is_better": True}
    lengths = [
        {"metric": name, "aggregation": "mean", "higher_is_better": True}
        for name in ("4096", "8192", "retrieval_score")
    ]
    # The harness names a metric after its function.
    fraction_bleu.__name__ = "bleu"
    return [
        chosen | {"task": "doubles_choice", "metric_list": [{"metric": "acc"}]},
        written | {"task": "doubles_sacrebleu", "metric_list": [{"metric": "bleu"}, {"metric": "ter"}]},
        written | {"task": "doubles_own_bleu", "metric_list": [own_bleu]},
        written | {"task": "doubles_long", "process_results": by_length, "metric_list": lengths},
    ]


def write_harness_log(revision: str, answered_rightly: int) -> None:
    """Run the harness on a scripted model that gets this many items right, and keep its log."""
    from lm_eval import simple_evaluate
    from lm_eval.api.registry import register_model
    from lm_eval.loggers import EvaluationTracker
    from lm_eval.models.dummy import DummyLM

    def knows(request: Any) -> bool:
        return bool(request.doc["number"] < answered_rightly)

    @register_model(f"scripted-{revision}")
    class Scripted(DummyLM):
        def loglikelihood(self, requests: list[Any]) -> list[tuple[float, bool]]:
            return [(-1.0 if ("right" in request.args[1]) == knows(request) else -2.0, False) for request in requests]

        def generate_until(self, requests: list[Any]) -> list[str]:
            return [request.doc["sentence"] if knows(request) else "I cannot say" for request in requests]

    rows = [{"number": number, "sentence": f"the double is {2 * number}"} for number in NUMBERS]
    Path("doubles.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tracker = EvaluationTracker(output_path=revision)
    results = simple_evaluate(
        model=f"scripted-{revision}",
        model_args=f"pretrained=Qwen/Qwen3-1.7B,revision={revision}",
        tasks=harness_tasks(),
        num_fewshot=2,
        bootstrap_iters=0,
        log_samples=False,
        evaluation_tracker=tracker,
    )
    results["pretty_env_info"] = "left out, as it describes the machine"
    tracker.save_results_aggregated(results=results, samples=None)
    (written,) = Path(revision).rglob("results_*.json")
    shutil.copy(written, LOGS / "lm-eval" / f"results_{revision}.json")


def write_inspect_logs() -> None:
    """Run Inspect on a scripted model, and keep a log of each kind that the importer must read."""
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput
    from inspect_ai.scorer import Score, accuracy, grouped, match, mean, scorer, stderr
    from inspect_ai.solver import solver

    def is_right(state: Any) -> bool:
        return int(state.input_text) < ANSWERED_RIGHTLY

    @solver
    def scripted(failing_from: int = len(NUMBERS)) -> Any:
        async def solve(state: Any, generate: Any) -> Any:
            if int(state.input_text) >= failing_from:
                raise RuntimeError("the sandbox stopped")
            state.output = ModelOutput.from_content("mockllm/model", state.target.text if is_right(state) else "no")
            return state

        return solve

    @scorer(metrics={"solved": [mean(), stderr()], "incorrect": [mean()], "steps": [mean()]})
    def several() -> Any:
        async def score(state: Any, target: Any) -> Score:
            return Score(value={"solved": int(is_right(state)), "incorrect": int(not is_right(state)), "steps": 0.5})

        return score

    @scorer(metrics=[mean(), stderr()])
    def check_flag() -> Any:
        async def score(state: Any, target: Any) -> Score:
            return Score(value=int(is_right(state)))

        return score

    @scorer(metrics=[mean()])
    def stars() -> Any:
        async def score(state: Any, target: Any) -> Score:
            return Score(value=4 if is_right(state) else 2)

        return score

    samples = [
        Sample(input=str(number), target=str(2 * number), metadata={"level": "low" if number < 20 else "high"})
        for number in NUMBERS
    ]
    runs: dict[str, dict[str, Any]] = {
        "plain": {},
        "epochs": {"epochs": 2},
        "mostly_failed": {"solver": scripted(failing_from=3)},
        "partly_failed": {"solver": scripted(failing_from=32)},
        "one_failed": {"solver": scripted(failing_from=39)},
        "grouped": {"metrics": [grouped(accuracy(), "level"), grouped(stderr(), "level")]},
        "grouped_spread_first": {"metrics": [grouped(stderr(), "level"), grouped(accuracy(), "level")]},
        "grouped_label": {"metrics": [grouped(accuracy(), "level", all_label="everything")]},
        "dictionary": {"scorer": several()},
        "mean": {"scorer": check_flag()},
        "rating": {"scorer": stars()},
    }
    for name, changes in runs.items():
        parts = {"solver": scripted(), "scorer": match()} | changes
        log_format = "eval" if name == "plain" else "json"
        (log,) = inspect_ai.eval(
            inspect_ai.Task(dataset=samples, name=f"doubles_{name}", **parts),
            model="mockllm/model",
            fail_on_error=False,
            log_samples=False,
            log_format=log_format,
            log_dir="logs",
            display="none",
        )
        shutil.copy(log.location, LOGS / "inspect" / f"{name}.{log_format}")
    # Without their indentation, the logs are a third of the size.
    for path in (LOGS / "inspect").glob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_text())) + "\n")


def main() -> None:
    """Write all the sample logs, offline and from a scratch folder."""
    os.environ.update(HF_HUB_OFFLINE="1", HF_DATASETS_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1")
    for tool in ("lm-eval", "inspect"):
        (LOGS / tool).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ.update(HF_HOME=scratch, XDG_DATA_HOME=scratch, XDG_CACHE_HOME=scratch)
        write_inspect_logs()
        write_harness_log("step0", answered_rightly=10)
        write_harness_log("main", answered_rightly=ANSWERED_RIGHTLY)


if __name__ == "__main__":
    main()
