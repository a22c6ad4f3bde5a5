"""Read small values from text, as people and papers write them.

Each module reads one kind of value: `dates`, `numbers`, `score_scales` (fractions and percentages), `verdict_words`,
`setups` (shots, reasoning and tools), `metrics`, `direction` (whether lower is better), benchmarks' `names` and
`arxiv_ids`. `negation` tells whether a mention is denied. None of them opens a file.
"""
