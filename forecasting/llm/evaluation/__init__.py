"""Test a language model's forecasts on records that were held out from it.

`held_out` chooses the records and hides what would give them away. `rated_rows` has the model rate them.
`blend_fitting` learns the weights of its ratings and of its forecasts for `precog fit --llm`, and `scoring` compares
both with the default for `precog evaluate --llm`. `probe` asks the model whether it recognises a benchmark.
"""
