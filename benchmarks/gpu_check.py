"""Check and time precog's local engines on a GPU, with random weights of a 4B judge's shape. Nothing is downloaded.

    python benchmarks/gpu_check.py [--toy]

It compares `hf:` with a plain loop over `generate`, runs a small sweep that is stopped and resumed, and times vLLM
where that is installed. The weights take 9 GB of the temporary folder, and about 16 GB of the GPU's memory are needed.
`--toy` runs a tiny model, on the processor if there is no GPU. The exit status is 1 if a check fails.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import transformers
from quick_verdicts import time_engine, time_plain
from tokenizers import Tokenizer, models, pre_tokenizers

from precog.engines.calls.caller import Caller
from precog.engines.local.hf import best_device, best_precision, free_memory
from precog.engines.protocol import Request
from precog.judging.sweep.build import build_sweep
from precog.planning.sweeps.service import run_sweep

FULL_SHAPE = {
    "vocab_size": 151_936,
    "hidden_size": 2560,
    "intermediate_size": 9728,
    "num_hidden_layers": 36,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
}
TOY_SHAPE = {
    "vocab_size": 2048,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 16,
}
FULL_ITEMS = 200
TOY_ITEMS = 12
CONTEXT = 2048
REASONED_TOKENS = 24
END = "<end>"
UNKNOWN = "<unknown>"
TEMPLATE = (
    "{% for message in messages %}{{ message.role }} : {{ message.content }} <end> {% endfor %}"
    "{% if add_generation_prompt %}assistant :{% endif %}"
)
LABEL_LOGIT = 20
"""Both labels are about this far ahead of every other token."""
MARGIN_DEVIATION = 2
# A margin may differ from the plain loop's by so much. A wrong mask or position moves it by about its deviation.
EXACT_TOLERANCE = 0.02
ROUNDED_TOLERANCE = 1.0
CALIBRATION_ITEMS = 32


def write_sweep(folder: Path, count: int, judge: dict[str, Any]) -> Path:
    """Write made-up sums of many lengths, and a sweep that judges them with and without reasons."""
    draw = random.Random(0)
    with (folder / "items.jsonl").open("w", encoding="utf-8") as file:
        for number in range(count):
            terms = [draw.randrange(10) for _ in range(draw.randrange(10, 90))]
            item = {
                "question": f"What is {' + '.join(map(str, terms))}?",
                "response": f"It is {sum(terms) + number % 2}.",
                "reference": str(sum(terms)),
                "label": number % 2 == 0,
            }
            file.write(json.dumps(item) + "\n")
    path = folder / "sweep.yaml"
    path.write_text(json.dumps({"judges": [judge], "datasets": ["items.jsonl"], "budgets": [1, REASONED_TOKENS]}))
    return path


def quick_requests(sweep: Path) -> list[Request]:
    """Return the requests of the sweep's quick cell."""
    with Caller(is_dry_run=True) as caller:
        cell = next(cell for cell in build_sweep(sweep, caller).cells if cell.is_quick)
    (agent,) = cell.agents
    parts = [cell.items.mode.parts(cell.items.item(place))[0] for place in range(len(cell.items))]
    return [cell.request(agent, cell.first_messages(agent, part), "never") for part in parts]


def word_tokenizer(requests: list[Request], size: int) -> Any:
    """Return a tokenizer with a token for each word of the prompts, filled up to this size."""
    splitter = pre_tokenizers.Whitespace()
    texts = (f"{role} : {content}" for request in requests for role, content in request.messages)
    words = [END, UNKNOWN, *sorted({word for text in texts for word, _ in splitter.pre_tokenize_str(text)})]
    words += [f"filler{number}" for number in range(size - len(words))]
    backend = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, unk_token=UNKNOWN))
    backend.pre_tokenizer = splitter
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token=END, unk_token=UNKNOWN, chat_template=TEMPLATE
    )


@torch.no_grad()
def write_model(folder: Path, shape: dict[str, int], requests: list[Request], device: str, precision: str) -> None:
    """Write a model of random weights, whose last layer is set so that it replies with one label or the other."""
    tokenizer = word_tokenizer(requests, shape["vocab_size"])
    config = transformers.Qwen3Config(**shape, max_position_embeddings=CONTEXT, eos_token_id=tokenizer.eos_token_id)
    torch.manual_seed(0)
    with torch.device(device):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=getattr(torch, precision))
    states = []
    for request in requests[:CALIBRATION_ITEMS]:
        chat = [message._asdict() for message in request.messages]
        inputs = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt", return_dict=True)
        states.append(model.model(inputs["input_ids"].to(device)).last_hidden_state[0, -1].float().cpu())
    last_states = torch.stack(states)
    mean = last_states.mean(dim=0)
    common = mean / mean.dot(mean)
    # The margin lies along the direction in which the items differ most, where rounding matters least.
    departures = last_states - torch.outer(last_states @ common, mean)
    direction = torch.linalg.svd(departures, full_matrices=False).Vh[0]
    margin = MARGIN_DEVIATION * direction / (departures @ direction).std()
    accept, reject = tokenizer.convert_tokens_to_ids(list(requests[0].labels))
    model.lm_head.weight[accept] = (LABEL_LOGIT * common + margin / 2).to(device)
    model.lm_head.weight[reject] = (LABEL_LOGIT * common - margin / 2).to(device)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def passes(is_right: bool, finding: str) -> bool:
    """Print one check's finding, and return whether it passed."""
    print(f"{'ok' if is_right else 'FAILED'}: {finding}", flush=True)
    return is_right


def agrees(timed: dict[str, Any], plain: dict[str, Any], precision: str) -> bool:
    """Check an engine's margins against the plain loop's, and print its speed."""
    moved = max(abs(ours - theirs) for ours, theirs in zip(timed["margins"], plain["margins"], strict=True))
    return passes(
        moved <= (EXACT_TOLERANCE if precision == "float32" else ROUNDED_TOLERANCE),
        f"{timed['fingerprint']} gave {len(plain['margins']) / timed['seconds']:.1f} verdicts a second,"
        f" {plain['seconds'] / timed['seconds']:.1f} times the plain loop; margins differ by at most {moved:.3f}",
    )


def resumes(sweep: Path, count: int) -> bool:
    """Check that a sweep which is stopped halfway through a cell makes every call once, and none when it is done."""
    started = time.perf_counter()
    results = []
    for most_calls in (count // 2, None, None):
        with Caller(max_calls=most_calls) as caller:
            results.append(run_sweep(sweep, caller))
    stopped, resumed, repeated = results
    wanted = sum(cell.rows for cell in resumed.cells)
    checks = [
        not stopped.finished,
        resumed.finished,
        stopped.new_calls + resumed.new_calls == wanted,
        repeated.new_calls == 0,
        [cell.accuracy for cell in repeated.cells] == [cell.accuracy for cell in resumed.cells],
        all(cell.readable == 100 for cell in resumed.cells if cell.quick),
    ]
    errors = "".join(f"; {cell.error}" for cell in resumed.cells if cell.error)
    return passes(
        all(checks),
        f"a sweep of {wanted} calls made {stopped.new_calls}, then {resumed.new_calls}, then {repeated.new_calls},"
        f" in {time.perf_counter() - started:.1f} s with loading{errors}",
    )


def check(folder: Path, is_toy: bool, device: str) -> bool:
    """Run every check in this folder, and return whether all of them passed."""
    precision = "float32" if device == "cpu" else best_precision(device)
    count = TOY_ITEMS if is_toy else FULL_ITEMS
    weights = folder / "judge"
    weights.mkdir()
    judge = {"engine": f"hf:{weights}", "device": device, "precision": precision}
    sweep = write_sweep(folder, count, judge)
    requests = quick_requests(sweep)
    write_model(weights, TOY_SHAPE if is_toy else FULL_SHAPE, requests, device, precision)
    free_memory()
    plain = time_plain(requests, str(weights), device, precision)
    free_memory()
    outcomes = [agrees(time_engine(requests, judge), plain, precision), resumes(sweep, count)]
    if find_spec("vllm") and device == "cuda":
        served = {"engine": f"vllm:{weights}", "precision": precision, "options": {"enforce_eager": True}}
        outcomes.append(agrees(time_engine(requests, served), plain, precision))
    else:
        print("skipped: vLLM, which needs the [gpu] extra and CUDA")
    return all(outcomes)


def main() -> int:
    """Run the checks with an empty home, and return the exit status."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--toy", action="store_true", help="use a tiny model")
    arguments = parser.parse_args()
    device = best_device()
    if device != "cuda" and not arguments.toy:
        parser.error("PyTorch finds no CUDA device; --toy runs without one")
    print(torch.cuda.get_device_name() if device == "cuda" else device, f"with PyTorch {torch.__version__}")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PRECOG_HOME=str(Path(folder) / "home"), VLLM_NO_USAGE_STATS="1", DO_NOT_TRACK="1")
        return 0 if check(Path(folder), arguments.toy, device) else 1


if __name__ == "__main__":
    sys.exit(main())
