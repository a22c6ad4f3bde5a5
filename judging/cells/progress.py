"""The former place of `Progress`."""

from precog.engines.calls.progress import Progress

Silent = Progress
