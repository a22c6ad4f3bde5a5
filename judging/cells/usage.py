"""The former place of `Usage`."""

from precog.engines.calls.usage import Usage as Usage
