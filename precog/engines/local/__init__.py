"""The engines that load a model's weights into this process: `hf:` in `hf.py`, and `vllm:` in `vllm.py`.

Both build their prompts with `chat_format.py` and recheck narrow verdicts with `close_calls.py`. The `hf:` engine has
its own generation loop, in `batches.py`, `decoder.py` and `sampling.py`, so that a prefix which many prompts share is
computed once.
"""
