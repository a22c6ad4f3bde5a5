"""Numerical tools that know nothing of tasks or models.

`logits` holds the scale on which scores are modelled, `gaussian_process` does regression and conditioning, and
`forest` keeps extra trees as plain arrays.
"""
