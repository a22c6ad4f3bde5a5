"""The former way to ask for every reply. `Caller.ask_all` replaces it."""

from collections.abc import Callable
from functools import partial

from precog.engines.calls.caller import Caller
from precog.engines.calls.progress import ProgressLines
from precog.engines.calls.usage import CallEstimate as CallEstimate
from precog.engines.spec import EngineSpec


class Asker:
    """One engine of a `Caller`."""

    def __init__(self, spec: EngineSpec, caller: Caller, report: Callable[[str], None]) -> None:
        caller.start_afresh()
        caller.progress = ProgressLines(report)
        self.spec = spec
        self.estimate = caller.estimate
        self.is_dry_run = caller.is_dry_run
        self.replies = partial(caller.ask_all, spec)
        self._caller = caller

    @property
    def thinks(self) -> str:
        return self._caller.thinks(self.spec)
