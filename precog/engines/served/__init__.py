"""The `openai:` engine, for any server that speaks OpenAI's chat completions.

Start with `openai.py`, the engine. `wire.py` writes its requests and reads the replies, `connection.py` sends them,
`threads.py` runs many at once, and `retries.py` repeats those that fail. `refusals.py` interprets a server's errors,
and `unasked_thinking.py` deals with models that spend their whole budget on thinking.
"""
