"""Test a language model's forecasts on records that were held out from it.

`held_out` chooses the records and hides what would give them away. `blend_fitting` learns the model's weight from them
for `precog fit --llm`, and `scoring` compares it with the default for `precog evaluate --llm`. `probe` asks the model
whether it recognises a benchmark.
"""
