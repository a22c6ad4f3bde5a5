"""Time a warm `POST /v1/forecasts` against the embedding of its text alone. It fails at over 1.5 times as long.

A description is embedded twice, by the plain encoder and by the tuned one, so the ratio to each is given.
"""

import http.client
import itertools
import json
import statistics
import time
from collections.abc import Callable

from served import descriptions, served

from precog.retrieval.embedders import get_embedder
from precog.retrieval.tuned_encoder import tuned_encoder

WARM_UP = 20
REQUESTS = 300
MOST_RATIO = 1.5


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """Return how long one call takes."""
    time.sleep(0.02)  # the other process's threads have stopped spinning
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main() -> None:
    """Print the median times and their ratios."""
    with served() as (address, _):
        connection = http.client.HTTPConnection(address.removeprefix("http://"))

        def request(text: str) -> None:
            body = json.dumps({"description": text, "models": ["Qwen3-8B", "Llama-3.1-70B", "GPT-4o"]}).encode()
            connection.request("POST", "/v1/forecasts", body, {"Content-Type": "application/json"})
            assert json.load(connection.getresponse())["forecasts"]

        rows = [
            (seconds(request, text), seconds(get_embedder().embed, [text]), seconds(tuned_encoder().embed, [text]))
            for text in itertools.islice(descriptions(), WARM_UP + REQUESTS)
        ]
    whole, plain, tuned = (1000 * statistics.median(column) for column in zip(*rows[WARM_UP:], strict=True))
    print(f"request: {whole:.1f} ms; plain encoder: {plain:.1f} ms; tuned encoder: {tuned:.1f} ms")
    print(f"ratio: {whole / (plain + tuned):.2f} to both, {whole / plain:.2f} to the plain one (limit: {MOST_RATIO})")
    raise SystemExit(whole > MOST_RATIO * (plain + tuned))


if __name__ == "__main__":
    main()
