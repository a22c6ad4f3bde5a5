"""Call engines. Start at `caller.Caller`, which is the only way that precog asks a model anything.

It answers from the `cache` where it can, keeps within `--max-calls`, counts the `usage`, reports `progress`, and in a
dry run estimates the calls that are left. `ray_cluster` spreads local models over machines, and `speeds` measures them.
"""
