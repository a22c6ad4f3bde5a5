"""Recognise the names in a paper, and take them out of descriptions.

`benchmarks.py` finds the names of benchmarks, `model_mentions.py` those of models, and `labels.py` those of metrics
and setups. `masking.py` removes names and results from sentences. `lexicon.py` holds what they all know of words.
"""
