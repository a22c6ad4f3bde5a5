"""Rules that read a description's prose.

`scope` sets aside what is not about the task, with the help of `english`. `options`, `lengths` and `tools` each read
one fact from what is left.
"""
