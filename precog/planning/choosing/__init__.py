"""Choosing a model: the cheapest one that is likely enough to reach a score.

`service.choose` is the way in. `candidates` decides which models are considered, and `settling` finds the pilot that
is most likely to change the choice.
"""
