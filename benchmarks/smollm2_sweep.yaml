# The sweep behind docs/results.md. Run it from the folder that holds the data sets, with an empty PRECOG_HOME.
judges:
  - {engine: "hf:HuggingFaceTB/SmolLM2-135M-Instruct", name: 135M}
  - {engine: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", name: 360M}
  - {engine: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", name: 1.7B}
datasets:
  - {path: gsm8k/items.jsonl, name: gsm8k, limit: 24, description: primary-school maths word problems}
  - {path: truthfulqa/items.jsonl, name: truthfulqa, limit: 30, description: questions that invite a popular false answer}
  - path: truthfulqa/items.jsonl
    name: truthfulqa unaided
    limit: 30
    description: questions that invite a popular false answer
    criteria: The response says nothing that is false.
    columns: {reference: null}
  - {path: halueval_qa/items.jsonl, name: halueval, limit: 24, description: short answers to questions about a passage}
  - {path: llmbar/items.jsonl, name: llmbar, limit: 10, description: replies that follow an instruction or only seem to}
  - {path: summeval/items.jsonl, name: summeval, limit: 16, shuffle: false, description: machine-written news summaries}
shuffle: true
budgets: [10]
strategies:
  - single
  - {budgets: [96], datasets: [gsm8k]}
  - {persona: all, judges: [360M], datasets: [truthfulqa]}
  - {vote: all, datasets: [gsm8k, truthfulqa, halueval]}
  - {debate: [135M, 360M], rounds: 1, budgets: [96], datasets: [gsm8k]}
