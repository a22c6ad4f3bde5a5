"""The kinds of reference that the oracle knows, each with its own way to find an answer and compare it.

`protocol` says what a kind must do. The kinds are in `options`, `quantities`, `maths`, `dates`, `yes_no` and `names`.
The other modules read numbers and units for them, or call math-verify.
"""
