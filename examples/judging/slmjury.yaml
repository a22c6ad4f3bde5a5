# The sweep of SLMJury (Laddha, Pradhan and Srivastava, arXiv 2606.07810), for one GPU of 40 GB or more.
# It needs the [gpu] and [judge] extras, and a hub login for the Llama models. It is millions of calls:
#   precog judge run examples/judging/slmjury.yaml --dry-run
# Add `limit: 200` for a first look at a random sample. A later, larger run reuses those replies.
judges:
  - &judge {engine: "vllm:microsoft/phi-4", name: Phi-4, context: 16384, memory_share: 0.92}
  - {<<: *judge, engine: "vllm:microsoft/Phi-4-reasoning", name: Phi-4-reasoning}
  - {<<: *judge, engine: "vllm:microsoft/Phi-4-reasoning-plus", name: Phi-4-reasoning-plus}
  - {<<: *judge, engine: "vllm:microsoft/Phi-4-mini-instruct", name: Phi-4-mini}
  - {<<: *judge, engine: "vllm:microsoft/Phi-4-mini-reasoning", name: Phi-4-mini-reasoning}
  - {<<: *judge, engine: "vllm:Qwen/Qwen3-14B", name: Qwen3-14B}
  - {<<: *judge, engine: "vllm:Qwen/Qwen3-8B", name: Qwen3-8B}
  - {<<: *judge, engine: "vllm:Qwen/Qwen3-4B", name: Qwen3-4B}
  - {<<: *judge, engine: "vllm:Qwen/Qwen3-1.7B", name: Qwen3-1.7B}
  - {<<: *judge, engine: "vllm:Qwen/Qwen3-0.6B", name: Qwen3-0.6B}
  - {<<: *judge, engine: "vllm:Qwen/Qwen2.5-7B-Instruct", name: Qwen2.5-7B}
  - {<<: *judge, engine: "vllm:Qwen/Qwen2.5-3B-Instruct", name: Qwen2.5-3B}
  - {<<: *judge, engine: "vllm:Qwen/Qwen2.5-1.5B-Instruct", name: Qwen2.5-1.5B}
  - {<<: *judge, engine: "vllm:meta-llama/Llama-3.1-8B-Instruct", name: Llama-3.1-8B}
  - {<<: *judge, engine: "vllm:meta-llama/Llama-3.2-3B-Instruct", name: Llama-3.2-3B}
  - {<<: *judge, engine: "vllm:meta-llama/Llama-3.2-1B-Instruct", name: Llama-3.2-1B}
students:
  - {engine: "vllm:Qwen/Qwen2.5-32B-Instruct-GPTQ-Int8", name: Qwen2.5-32B, context: 4096, memory_share: 0.95}
  - {engine: "vllm:meta-llama/Llama-3.1-8B-Instruct", name: Llama-3.1-8B-student, context: 4096}
datasets:
  # The paper's judges see no examples.
  - {path: gsm8k, shots: 0}
  - {path: gsm_plus, shots: 0}
  - {path: math, shots: 0}
  - {path: arc_easy, shots: 0}
  - {path: arc_challenge, shots: 0}
  - {path: hellaswag, shots: 0}
  - {path: winogrande, shots: 0}
  - {path: truthfulqa, shots: 0}
  - summeval
  # These chats come without ratings, so their cells give mean scores. The paper has two large models rate them.
  - mtbench
budgets: [10, 8192]
strategies:
  - datasets: &closed [gsm8k, gsm_plus, math, arc_easy, arc_challenge, hellaswag, winogrande, truthfulqa]
  - {datasets: [summeval, mtbench], budgets: [8192]}
  - {persona: all, judges: [Phi-4, Qwen3-14B, Qwen3-4B, Phi-4-mini, Llama-3.1-8B], datasets: *closed}
  # The paper tries all ten trios of its best five; this is the best of them. Votes make no new calls.
  - {vote: [Phi-4, Qwen3-14B, {judge: Phi-4-reasoning-plus, budget: 8192}], budgets: [10], datasets: *closed}
  - {debate: [Qwen3-4B], datasets: *closed}
  - {debate: [Qwen3-4B, Qwen2.5-3B, Qwen3-1.7B], datasets: *closed}
