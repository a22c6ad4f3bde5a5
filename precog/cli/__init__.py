"""The command line. It reads flags, calls the same functions as the Python API, and prints their results.

Start at `main`, which lists every command and turns errors into exit statuses. The commands are grouped in
`forecasting`, `planning`, `judge` and `corpus`, and print through `output`. A command imports what it needs only when
it runs, so that `--help` stays quick.
"""
