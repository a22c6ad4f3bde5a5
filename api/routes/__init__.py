"""The routes under `/v1`.

`forecasts`, `comparisons`, `choices`, `descriptions`, `vocabulary` and `ledger` define them. `requests` and `responses`
hold their models, and `schema` and `examples` describe them in OpenAPI.
"""
