"""Repeat a call that a server has failed or has put off."""

import threading
import time
from collections.abc import Callable
from typing import cast

import tenacity

from precog.engines.protocol import EngineError, Reply
from precog.engines.spec import EngineSpec

_LONGEST_PAUSE = 30.0
_LONGEST_RETRY_AFTER = 600.0
_MOST_RATE_LIMITS = 20


class Setback(Exception):
    """A failure that another attempt may not meet. `retry_after` is the wait that the server asks for, in seconds."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class RateLimited(Setback):
    """The server asks for fewer calls. This uses up none of the engine's `retries`."""


class ServerFault(Setback):
    """The server failed, timed out, or sent something that is no reply."""


class ServerUnreachable(ServerFault):
    """No connection could be made."""


class RetryPolicy:
    """Decides, for all of an engine's threads, when a call is attempted again and when it is given up."""

    def __init__(self, spec: EngineSpec, first_pause: float) -> None:
        self.replies = 0
        """How many calls have been answered."""
        self._spec = spec
        self._paused_until = 0.0
        # Half of each pause is random, so that calls which failed together don't return together.
        half = {"multiplier": first_pause / 2, "max": _LONGEST_PAUSE / 2}
        self._backoff = tenacity.wait_exponential(**half) + tenacity.wait_random_exponential(**half)

    def call(self, attempt: Callable[[], Reply | None], stop: threading.Event) -> Reply | None:
        """Return what `attempt` returns, repeating it while it raises a `Setback`. Setting `stop` ends any pause.

        A call that uses up its retries gives a failed reply. If no other call could succeed either, `EngineError` is
        raised.
        """
        replies_seen = self.replies

        def restart_count_if_queueing(state: tenacity.RetryCallState) -> None:
            nonlocal replies_seen
            if replies_seen != self.replies:  # other calls are getting through, so this one only waits for its turn
                replies_seen = self.replies
                state.attempt_number = 1

        through_faults = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(ServerFault),
            stop=tenacity.stop_after_attempt(self._spec.retries + 1),
            wait=self._pause_after,
            sleep=cast(Callable[[float], None], stop.wait),
            reraise=True,
        )
        through_rate_limits = through_faults.copy(
            retry=tenacity.retry_if_exception_type(RateLimited),
            stop=tenacity.stop_after_attempt(_MOST_RATE_LIMITS + 1),
            after=restart_count_if_queueing,
        )
        try:
            reply: Reply | None = through_faults(through_rate_limits, attempt)
        except RateLimited as error:
            raise EngineError(f"the server keeps limiting the rate ({error}); lower `concurrency`") from None
        except ServerUnreachable as error:
            raise EngineError(f"cannot reach {self._spec.address} ({error}); check that the server is up") from None
        except ServerFault as error:
            return Reply(finish="failed", error=str(error))
        if reply:
            self.replies += 1
        return reply

    def wait_out_retry_after(self, stop: threading.Event) -> None:
        """Block until every wait that the server has asked of any thread is over, or until `stop` is set."""
        while self._paused_until > time.monotonic() and not stop.is_set():
            stop.wait(self._paused_until - time.monotonic())

    def _pause_after(self, state: tenacity.RetryCallState) -> float:
        """Return the seconds until this call's next attempt. A server's `Retry-After` holds back the others too."""
        wait = cast(Setback, state.outcome and state.outcome.exception()).retry_after
        if wait is None:
            return self._backoff(state)
        if wait > _LONGEST_RETRY_AFTER:
            raise EngineError(f"the server asks for a wait of {wait:,.0f} s; run this again after it")
        self._paused_until = max(self._paused_until, time.monotonic() + wait)
        return wait
