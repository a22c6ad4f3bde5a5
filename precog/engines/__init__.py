"""Language models behind one protocol. Judging and LLM forecasts need them; the default forecast needs none.

Start with `protocol.py`, which defines a request, a reply and an engine. `spec.py` holds an engine's name and settings,
and `kinds.py` lists the kinds of engine and says how to add one. The engines themselves are in `local/`, `served/` and
`recorded/`. The rest of precog asks them through `calls/`, which caches the replies and counts the calls.
"""
