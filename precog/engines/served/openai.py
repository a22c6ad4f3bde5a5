"""The `openai:` engine: any server that speaks OpenAI's chat completions."""

import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from httpx import codes

from precog.engines.model_files import ModelFiles
from precog.engines.protocol import NO_EFFORT, CallLimit, EngineError, Reply, Request
from precog.engines.served import refusals, wire
from precog.engines.served.connection import ServerConnection, ServerResponse
from precog.engines.served.retries import RateLimited, RetryPolicy, ServerFault
from precog.engines.served.threads import answer_in_threads
from precog.engines.served.unasked_thinking import MOST_QUICK_TOKENS, Remedies, remedied
from precog.engines.spec import EngineSpec

FIRST_PAUSE = 0.5
"""The longest wait before a call's first retry, in seconds. It doubles with each further one."""
_BUDGET_PARAMETERS = {"max_tokens", "max_completion_tokens"}


class ServerEngine:
    """Calls a server from several threads, and adapts its requests to what the server turns out to take."""

    def __init__(self, spec: EngineSpec, files: ModelFiles) -> None:
        self._spec = spec
        self._connection = ServerConnection(spec)
        self._retries = RetryPolicy(spec, FIRST_PAUSE)
        self._first_answered = threading.Event()
        self._remedies = Remedies()
        self._refused_parameters: frozenset[str] = frozenset()
        self._budgets_too_large: set[int] = set()
        self._least_budget = 0
        self._took_no_effort = False

    def replies(self, requests: Sequence[Request], allowance: CallLimit) -> Iterator[tuple[int, Reply]]:
        """Yield each request's position and its reply, in order of arrival. Every attempt counts as a call."""
        answer = partial(self._answer, allowance)
        return answer_in_threads(answer, requests, self._spec.concurrency, self._first_answered)

    def close(self) -> None:
        """Close the connections to the server."""
        self._connection.close()

    def _answer(self, allowance: CallLimit, request: Request, stop: threading.Event) -> Reply | None:
        """Return the reply, or `None` if the run stopped or the allowance ran out before there was one."""
        remedy = self._remedies.first(request)
        while True:
            sent = remedied(request, remedy)
            reply = self._call(sent, allowance, stop)
            if reply is None:
                return None
            if remedy and self._refuses_no_effort(sent, reply):
                self._refused_parameters |= {"reasoning_effort"}
                continue
            next_remedy = self._remedies.after(request, remedy, reply)
            if next_remedy is None:
                return replace(reply, remedy=remedy)
            remedy = next_remedy

    def _refuses_no_effort(self, sent: Request, reply: Reply) -> bool:
        """Return whether an unexplained refusal is due to a remedy's effort, as the request was taken without it."""
        is_suspect = sent.effort == NO_EFFORT and "reasoning_effort" not in reply.dropped and not self._took_no_effort
        return reply.refused and is_suspect and not refusals.says_filtered(reply.error or "")

    def _call(self, request: Request, allowance: CallLimit, stop: threading.Event) -> Reply | None:
        """Return one reply, after as many retries and adaptations as it takes."""
        left_out = set(_BUDGET_PARAMETERS) if request.max_tokens in self._budgets_too_large else set()

        def attempt() -> Reply | None:
            while True:
                self._retries.wait_out_retry_after(stop)
                if stop.is_set() or not allowance.take():
                    return None
                if reply := self._send(request, left_out):
                    return reply

        return self._retries.call(attempt, stop)

    def _send(self, request: Request, left_out: set[str]) -> Reply | None:
        """Send the request once. `None` means that it has been adapted, and is to be sent again at once.

        `left_out` holds the parameters that are omitted from this request alone, and may gain some.
        """
        refused = self._refused_parameters | left_out
        budget = max(request.max_tokens, self._least_budget)
        body, dropped = wire.body_of(self._spec, replace(request, max_tokens=budget), refused)
        if budget > request.max_tokens:
            dropped.append(f"max_tokens={request.max_tokens}")
        response = self._connection.post(body)
        status = refusals.status_of(response.status, response.content)
        if status == codes.OK:
            self._took_no_effort |= request.effort == NO_EFFORT
            return self._completion(request, response, dropped)

        complaint = refusals.complaint_in(response.content)
        cause = f"HTTP {status}: {self._connection.scrubbed(complaint)}"
        parameter = refusals.refused_parameter(complaint, body, refused)
        if status in refusals.FILTER_STATUSES and refusals.says_filtered(complaint):
            return Reply(finish="failed", error=cause, refused=True)
        if self._is_locked_out(status, complaint, parameter) or "insufficient_quota" in response.content:
            raise EngineError(f"{cause}; check the account, and name the key's variable in api_key_env")
        if status in (codes.NOT_FOUND, codes.METHOD_NOT_ALLOWED) or codes.is_redirect(status):
            raise EngineError(f"{cause}; check the model's name and the address, which usually ends in /v1")
        if status == codes.TOO_MANY_REQUESTS:
            if refusals.says_never_fits(complaint):
                return Reply(finish="too long", error=cause)
            raise RateLimited(cause, response.retry_after)
        if status == codes.BAD_REQUEST and refusals.says_budget_spent(complaint):
            return Reply(finish="length", seconds=round(response.seconds, 4), dropped=tuple(dropped))
        if not refusals.blames_the_request(status, parameter):
            raise ServerFault(cause, response.retry_after)

        least_budget = refusals.least_budget(complaint)
        is_too_long = status == codes.REQUEST_ENTITY_TOO_LARGE or refusals.says_too_long(complaint)
        can_lift_budget = request.max_tokens > MOST_QUICK_TOKENS and not left_out
        if least_budget > budget:
            self._least_budget = max(least_budget, self._least_budget)
        elif can_lift_budget and (is_too_long or refusals.says_budget_too_large(complaint)):
            # The prompt may fit though the whole budget doesn't. The server then caps the reply at what it can give.
            left_out |= _BUDGET_PARAMETERS
            if request.characters < request.max_tokens:  # with so short a prompt, no other will fit either
                self._budgets_too_large.add(request.max_tokens)
        elif is_too_long:
            return Reply(finish="too long", error=cause, dropped=dropped)
        elif parameter:
            self._refused_parameters |= {parameter}
        else:
            return Reply(finish="failed", error=cause, refused=True, dropped=dropped)
        return None

    def _completion(self, request: Request, response: ServerResponse, dropped: list[str]) -> Reply:
        try:
            return wire.reply_in(json.loads(response.content), request, dropped, response.seconds)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            quoted = self._connection.scrubbed(response.content)
            raise ServerFault(f"the reply is no chat completion: {quoted}") from None

    def _is_locked_out(self, status: int, complaint: str, parameter: str | None) -> bool:
        if status == codes.FORBIDDEN and parameter != "logprobs":
            # Once other calls have been answered, a 403 is about this one input unless it says otherwise.
            return not self._retries.replies or refusals.blames_the_account(complaint)
        return status in (codes.UNAUTHORIZED, codes.PAYMENT_REQUIRED)
