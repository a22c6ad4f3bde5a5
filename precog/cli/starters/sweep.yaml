# Every judge is run on every data set, at every budget. Run: precog judge run sweep.yaml --dry-run
judges:
  - hf:HuggingFaceTB/SmolLM2-1.7B-Instruct      # on this machine; needs the [local] extra, and 8 GB of memory
  # - hf:HuggingFaceTB/SmolLM3-3B               # a better judge, for twice the time and memory
  # - vllm:Qwen/Qwen3-8B                        # on a GPU; needs [gpu]
  # - {engine: "openai:my-judge@http://127.0.0.1:8000/v1", input_price: 0.2, output_price: 0.6}

datasets:
  - path: items.csv                   # columns: id, question, reference, response and, where you have it, label
    # columns: {response: model_output}     # your own names for them
    # description: Customer questions about invoices, with short answers.   # shown in the ledger
    # criteria: The reply answers the question and is polite.               # where there is no reference
    # label_file: sample.csv                # labels of a sample, as `precog judge correct` draws it

budgets: [10]                         # tokens for a reply: up to 16 is a one-word verdict, more asks for reasons
# strategies: [single, personas, vote, debate]
# limit: 100                          # only so many items of each data set
