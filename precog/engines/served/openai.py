"""The `openai:` engine: any server that speaks OpenAI's chat completions."""

import json
import os
import queue
import random
import re
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote, urlsplit

import httpx

from precog.core.address_keys import keys_in, without_keys
from precog.core.errors import first_line
from precog.core.network import is_this_machine, seconds_to_wait
from precog.engines.model_files import ModelFiles
from precog.engines.protocol import NO_EFFORT, CallLimit, EngineError, Reply, Request
from precog.engines.served import refusals, wire
from precog.engines.served.unasked_thinking import Remedies, remedied
from precog.engines.spec import EngineSpec

_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_WAIT = 0.5, 30.0, 600.0
_MOST_RATE_LIMITS = 20
_CAPS = {"max_tokens", "max_completion_tokens"}
_AT_AZURE = re.compile(r"\.azure(?:-api)?\.\w+(?:[:/]|$)|/openai/(?:deployments/|v1)|[?&]api-version=")
_SIGNED_TOKEN = "eyJ"


@dataclass(frozen=True)
class _Setback:
    """A failure that another attempt may not meet."""

    cause: str
    wait: float | None = None
    rate_limit: bool = False
    unreachable: bool = False


def _key_for(spec: EngineSpec) -> str | None:
    """OpenAI's key goes to no other address, unless the user names its variable."""
    at_openai = spec.address.startswith("https://api.openai.com/")
    variable = spec.api_key_env or ("OPENAI_API_KEY" if at_openai else None)
    if variable is None:
        return None
    if not (key := os.environ.get(variable, "").strip()) or not (key.isascii() and key.isprintable()):
        raise EngineError(f"the environment variable {variable} holds no key; set it")
    return key


def _completions_url(address: str) -> str:
    """The path grows, and a query such as Azure's `api-version` stays at the end."""
    parts = urlsplit(address)
    base = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=f"{base}/chat/completions", fragment="").geturl()


def _headers(address: str, key: str | None) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
        # Azure takes a resource's key in a header of its own, and only a signed token as a bearer's.
        if _AT_AZURE.search(address) and not key.startswith(_SIGNED_TOKEN):
            headers["api-key"] = key
    return headers


class ServerEngine:
    """Calls a server from several threads, and adapts its requests to what the server turns out to take."""

    def __init__(self, spec: EngineSpec, files: ModelFiles) -> None:
        self._spec, self._key = spec, _key_for(spec)
        self._url = _completions_url(spec.address_to_call)
        self._client = httpx.Client(
            headers=_headers(spec.address, self._key),
            timeout=httpx.Timeout(spec.timeout, connect=min(spec.timeout, 15)),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=spec.concurrency),
            trust_env=not is_this_machine(spec.address),
        )
        self._refused: frozenset[str] = frozenset()
        self._too_large: set[int] = set()
        self._least_budget = 0
        self._remedies = Remedies()
        self._took_the_switch = False
        self._answered = threading.Event()
        self._paused_until, self._replies = 0.0, 0

    def close(self) -> None:
        self._client.close()

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        waiting, stop = iter(range(len(requests))), threading.Event()
        arrivals: queue.SimpleQueue[tuple[int, Reply] | Exception | None] = queue.SimpleQueue()
        # A slot is free again once its reply is stored, so a kill loses no more than the calls in flight.
        slots = threading.Semaphore(self._spec.concurrency)

        def work(leads: bool) -> None:
            try:
                if not leads:  # the first call goes alone, so that what the server refuses is learned once
                    self._answered.wait(2)
                while slots.acquire() and not stop.is_set() and (place := next(waiting, None)) is not None:
                    if (reply := self._answer(requests[place], allowance, stop)) is None:
                        break
                    self._answered.set()
                    arrivals.put((place, reply))
            except Exception as error:
                stop.set()
                arrivals.put(error)
            finally:
                self._answered.set()
                slots.release()
                arrivals.put(None)

        running, fault = min(self._spec.concurrency, len(requests)), None
        for number in range(running):  # daemons, so that Ctrl-C needn't wait for slow calls
            threading.Thread(target=work, args=(number == 0,), daemon=True).start()
        try:
            while running:
                arrival = arrivals.get()
                if isinstance(arrival, tuple):
                    yield arrival
                    slots.release()
                elif arrival is None:
                    running -= 1
                else:
                    fault = fault or arrival
        finally:
            stop.set()
            slots.release(self._spec.concurrency)
        if fault:
            raise fault

    def _answer(self, request: Request, allowance: CallLimit, stop: threading.Event) -> Reply | None:
        """`None` if the run stopped, or the allowance ran out, before there was an answer."""
        remedy = self._remedies.first(request)
        while reply := self._call(remedied(request, remedy), allowance, stop):
            if remedy and reply.refused and self._gives_up_the_switch(remedied(request, remedy), reply):
                continue
            next_remedy = self._remedies.after(request, remedy, reply)
            if next_remedy is None:
                return replace(reply, remedy=remedy)
            remedy = next_remedy
        return None

    def _gives_up_the_switch(self, sent: Request, refusal: Reply) -> bool:
        """The server took requests until the switch for thinking was added, so an unexplained refusal is of that."""
        if sent.effort != NO_EFFORT or "reasoning_effort" in refusal.dropped or self._took_the_switch:
            return False
        if refusals.says_filtered(refusal.error or ""):
            return False
        self._refused |= {"reasoning_effort"}
        return True

    def _call(self, request: Request, allowance: CallLimit, stop: threading.Event) -> Reply | None:
        """One reply, after as many attempts as it takes. Each attempt counts against the allowance."""
        failures, rate_limits, replies = 0, 0, self._replies
        left_out = set(_CAPS) if request.max_tokens in self._too_large else set()
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0 and not stop.wait(pause):
                pass
            if stop.is_set() or not allowance.take():
                return None
            outcome = self._attempt(request, left_out)
            if isinstance(outcome, Reply):
                self._replies += 1
                return outcome
            if outcome is None:
                continue
            if replies != self._replies:  # other calls are getting through, so this one is only queueing
                rate_limits, replies = 0, self._replies
            failures, rate_limits = failures + (not outcome.rate_limit), rate_limits + outcome.rate_limit
            if (outcome.wait or 0) > _LONGEST_WAIT:
                raise EngineError(f"the server asks for a wait of {outcome.wait:,.0f} s; run this again after it")
            if rate_limits > _MOST_RATE_LIMITS:
                raise EngineError(f"the server keeps limiting the rate ({outcome.cause}); lower `concurrency`")
            if failures > self._spec.retries:
                if outcome.unreachable:
                    raise EngineError(
                        f"cannot reach {self._spec.address} ({outcome.cause}); check that the server is up"
                    )
                return Reply(finish="failed", error=outcome.cause)
            if outcome.wait is not None:
                self._paused_until = max(self._paused_until, time.monotonic() + outcome.wait)
            else:
                stop.wait(
                    min(_FIRST_PAUSE * 2 ** (failures + rate_limits - 1), _LONGEST_PAUSE) * random.uniform(0.5, 1)
                )

    def _attempt(self, request: Request, left_out: set[str]) -> Reply | _Setback | None:
        """`None` means that the request has been adapted, and is to be sent again at once."""
        refused = self._refused | left_out
        budget = max(request.max_tokens, self._least_budget)
        body, dropped = wire.body_of(self._spec, replace(request, max_tokens=budget), refused)
        if budget > request.max_tokens:
            dropped.append(f"max_tokens={request.max_tokens}")
        started = time.monotonic()
        try:
            status, wait, content = self._post(body, started + self._spec.timeout)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            return _Setback(self._scrubbed(first_line(error)), unreachable=True)
        except httpx.TimeoutException:
            return _Setback(f"no reply within {self._spec.timeout:g} s")
        except httpx.HTTPError as error:
            return _Setback(self._scrubbed(first_line(error)))
        if status == 200:
            status = refusals.status_in(content) or status
        if status == 200:
            self._took_the_switch |= request.effort == NO_EFFORT
            try:
                return wire.reply_in(json.loads(content), request, dropped, time.monotonic() - started)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                return _Setback(f"the reply is no chat completion: {self._scrubbed(content)}")
        complaint = refusals.complaint_in(content)
        cause = f"HTTP {status}: {self._scrubbed(complaint)}"
        parameter = refusals.refused_parameter(complaint, body, refused)
        if status in (400, 403, 422, 451) and refusals.says_filtered(complaint):
            return Reply(finish="failed", error=cause, refused=True)
        # Once other calls have been answered, a 403 is about this one input unless it says otherwise.
        is_locked_out = status == 403 and (not self._replies or refusals.blames_the_account(complaint))
        if status in (401, 402) or (is_locked_out and parameter != "logprobs") or "insufficient_quota" in content:
            raise EngineError(f"{cause}; check the account, and name the key's variable in api_key_env")
        if status in (404, 405) or 300 <= status < 400:
            raise EngineError(f"{cause}; check the model's name and the address, which usually ends in /v1")
        if status == 429 and refusals.says_never_fits(complaint):
            return Reply(finish="too long", error=cause)
        if status == 400 and refusals.says_budget_spent(complaint):
            return Reply(finish="length", seconds=round(time.monotonic() - started, 4), dropped=tuple(dropped))
        # llama.cpp refuses tools with a 500.
        if status not in (400, 403, 413, 422, 501) and (status, parameter) != (500, "tools"):
            return _Setback(cause, wait, rate_limit=status == 429)
        if (least := refusals.least_budget(complaint)) > budget:
            self._least_budget = max(least, self._least_budget)
            return None
        too_long = status == 413 or refusals.says_too_long(complaint)
        # The prompt may fit though the whole budget doesn't. The server then caps the reply at what it can give.
        if (too_long or refusals.says_budget_too_large(complaint)) and request.max_tokens > 32 and not left_out:
            left_out |= _CAPS
            if request.characters < request.max_tokens:  # with so short a prompt, no other will fit either
                self._too_large.add(request.max_tokens)
        elif too_long or not parameter:
            return Reply(
                finish="too long" if too_long else "failed", error=cause, refused=not too_long, dropped=dropped
            )
        else:
            self._refused |= {parameter}
        return None

    def _post(self, body: object, deadline: float) -> tuple[int, float | None, str]:
        """httpx times each read alone, so a server that trickles would never time out."""
        with self._client.stream("POST", self._url, content=json.dumps(body, default=str)) as response:
            pieces = []
            for piece in response.iter_bytes():
                pieces.append(piece)
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("too slow")
            return response.status_code, seconds_to_wait(response.headers), b"".join(pieces).decode(errors="replace")

    def _scrubbed(self, text: str) -> str:
        """Some servers repeat the key in their errors, or the address that holds one."""
        for key in filter(None, [self._key, *keys_in(self._spec.address_to_call)]):
            for spelling in (key, unquote(key), quote(key, safe="")):
                text = text.replace(spelling, "[key]")
        return " ".join(without_keys(text).split())[:200]
