"""Take the description of a task from a file, which may be a paper or a README.

Start at `opening`. `markdown` reads a README as a paper, and `excerpt` picks the part that describes the task.
"""
