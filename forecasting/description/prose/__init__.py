"""Rules that read a description's prose.

`samples` sets sample items apart, and `scope` sets aside what is not about the task, with the help of `english`.
`options`, `lengths`, `tools`, `modality`, `sizes` and `scoring` each read one fact from what is left, and `counts`
reads numbers for them.
"""
