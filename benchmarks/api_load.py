"""Load the server with 32 clients for a minute, who forecast, commit plans, settle them and read the ledger.

It fails on any error, on a lost ledger entry, and if memory grows by more than 5% in the second half.
"""

import itertools
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
from served import descriptions, served

CLIENTS = 32
SECONDS = 60
MOST_GROWTH = 1.05
MODELS = ["Qwen3-8B", "GPT-4o"]


def main() -> None:
    """Run the clients, and print the statuses, the state of the ledger and the server's memory."""
    texts = descriptions()
    lock = threading.Lock()
    statuses = []
    committed: dict[str, float | None] = {}

    def client(number: int) -> None:
        with httpx.Client(base_url=address, trust_env=False, timeout=120) as api:

            def answer(method: str, path: str, body: object = None) -> dict:
                response = api.request(method, path, json=body)
                statuses.append(response.status_code)
                return response.json()

            for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
                with lock:
                    question = {"description": next(texts), "models": MODELS}
                if (number + turn) % 4:
                    answer("POST", "/v1/forecasts", question)
                    continue
                plan = answer("POST", "/v1/plans?commit=true", [{"name": f"{number}-{turn}", **question}])
                settled, left_open = plan["experiments"][0]["entries"]
                answer("POST", f"/v1/ledger/{settled}/settle", {"score": number})
                committed.update({settled: number, left_open: None})
                answer("GET", "/v1/ledger?limit=10")

    with served() as (address, process), ThreadPoolExecutor(CLIENTS) as pool:
        end = time.monotonic() + SECONDS
        memory = []
        health = []
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        with httpx.Client(base_url=address, trust_env=False, timeout=120) as api:
            while time.monotonic() < end:
                time.sleep(1)
                memory.append(psutil.Process(process).memory_info().rss / 1e6)
                health.append(api.get("/healthz").elapsed.total_seconds())
            for finished in clients:
                finished.result()
            stored = {entry["id"]: entry["measured"] for entry in api.get("/v1/ledger?limit=10000").json()["entries"]}
    half = memory[len(memory) // 2]
    last = memory[-1]
    print(f"statuses: {dict(Counter(statuses))}; slowest /healthz: {1000 * max(health):.0f} ms")
    print(f"ledger: {len(committed):,} entries committed, {len(committed.items() & stored.items()):,} found intact")
    print(f"memory: {half:.0f} MB halfway, {last:.0f} MB at the end: {last / half:.3f}")
    raise SystemExit(set(statuses) != {200} or stored != committed or last > MOST_GROWTH * half)


if __name__ == "__main__":
    main()
