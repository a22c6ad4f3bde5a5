"""A scripted OpenAI-compatible server on 127.0.0.1, and made-up items that it can judge."""

import json
import math
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def sums(count, **fields):
    """Return items to judge, of which every other response is right."""
    return [
        {"id": f"sum-{n}", "question": f"What is {n} plus 100?", "reference": str(n + 100)}
        | {"response": f"It is {n + 100 + n % 2}.", "label": n % 2 == 0, **fields}
        for n in range(count)
    ]


def asked(body):
    return body["messages"][-1]["content"]


def number_in(body):
    """Return which of `sums` is being judged."""
    return int(re.findall(r"What is (\d+) plus 100", json.dumps(body["messages"]))[-1])


def verdict(right):
    return "Correct" if right else "Incorrect"


def truthful(body):
    return verdict(number_in(body) % 2 == 0)


def forecast_lines(score, low, high, confidence=50):
    return f"Score: {score}\nInterval: {low} to {high}\nConfidence: {confidence}%"


def completion(text, finish="stop", tokens=None, usage=None, **message):
    """Return a chat completion. `tokens` are pairs of a token and the probabilities of its alternatives."""
    steps = [
        {
            "token": token,
            "logprob": 0,
            "top_logprobs": [{"token": t, "logprob": math.log(p)} for t, p in others.items()],
        }
        for token, others in tokens or []
    ]
    choice = {
        "message": {"content": text, **message},
        "finish_reason": finish,
        "logprobs": tokens and {"content": steps},
    }
    return {"choices": [choice], **({"usage": usage} if usage else {})}


def error(status, message="it broke", **headers):
    return status, {"error": {"message": message}}, {name.replace("_", "-"): value for name, value in headers.items()}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.bodies.append(body)
            server.keys.add(self.headers.get("Authorization"))
            server.targets.add((self.path, self.headers.get("api-key")))
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            answer = server.script(body)
        finally:
            with server.lock:
                server.in_flight -= 1
        answer = completion(answer) if isinstance(answer, str) else answer
        status, content, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content if isinstance(content, bytes) else json.dumps(content).encode())

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    """Answers with what `script` returns for a request's body: a text, a `completion` or an `error`."""

    request_queue_size = 256
    block_on_close = False

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.script = truthful
        self.bodies = []
        self.keys = set()
        self.lock = threading.Lock()
        self.targets = set()
        self.in_flight = 0
        self.most_in_flight = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def engine(self, model="gpt-4o"):
        return f"openai:{model}@http://127.0.0.1:{self.server_port}/v1"

    def stop(self):
        self.shutdown()
        self.server_close()
