"""Audit whether a judge agrees with itself, and hold it to gates that were frozen before the first call.

Start at `audit.audit_judges`. `rounds` makes and logs the calls, `agreement` and `figures` turn the replies into
agreements, noise and gate results, `identity` checks what answered, and `results` holds what is returned.
"""
