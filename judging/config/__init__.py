"""The YAML files that a user writes, as pydantic models: sweeps, rubrics, and the gates of an audit.

Start at `sweep_file.read_sweep`.
"""
