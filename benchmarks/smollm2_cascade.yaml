# The cascade of real judges in docs/cascades.md. Run it from the folder that holds the data sets.
judges:
  - {engine: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", name: 360M}
  - {engine: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", name: 1.7B}
datasets:
  - {path: halueval_qa/items.jsonl, name: halueval, limit: 120}
shuffle: true
