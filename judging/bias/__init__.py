"""Measure how far a judge is moved by things that ought to make no difference, such as order or padding.

Start at `audit.audit_biases`. `probes` has the ways of showing an item twice, `self_preference` the one effect that is
not paired, and `results` what is returned.
"""
