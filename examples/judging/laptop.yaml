# Every mode and strategy, on two small models. The items and their labels are model-written.
#   precog judge run examples/judging/laptop.yaml
judges:
  - {engine: "hf:HuggingFaceTB/SmolLM2-135M-Instruct", name: 135M}
  - {engine: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", name: 360M}
datasets:
  - answers.jsonl
  - pairs.jsonl
  - claims.jsonl
  - path: support.csv
    name: support, pass or fail
    columns: {id: ticket, question: customer, response: agent, label: approved}
    criteria: [It is polite., It tells the customer what to do next.]
  - path: support.csv
    name: support, scored
    columns: {id: ticket, question: customer, response: agent}
    rubric:
      scale: [1, 5]
      dimensions: {helpfulness: The customer should be able to solve the problem with this reply alone.}
budgets: [10]
strategies:
  - single
  - {budgets: [48], datasets: [answers.jsonl]}
  - {persona: [strict, lenient], judges: [360M], datasets: [answers.jsonl]}
  - {vote: [135M, 360M, {judge: 360M, budget: 48}], datasets: [answers.jsonl]}
  - {debate: [135M], rounds: 1, budgets: [48], datasets: [claims.jsonl]}
