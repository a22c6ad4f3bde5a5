"""The commands `precog forecast`, `precog evaluate` and `precog fit`.

Start at `forecast`. `batch` handles its `--batch`, `view` prints its result, and `llm_options` holds the flags that
name a language model.
"""
