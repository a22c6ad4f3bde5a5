"""The former place of `hashed`."""

from precog.judging.strategies.cascade_file import hashed as hashed
