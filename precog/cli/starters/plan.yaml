# Proposed experiments. Run: precog plan plan.yaml
experiments:
  - name: dosing                      # name, description and models are all that is needed
    description: >
      Each item is a multiple-choice question with four options, written by nurses about drug dosing on a hospital
      ward. Most take two or three steps of arithmetic. Models answer zero-shot, and we report accuracy.
    models: [Llama-3.2-3B-Instruct, GPT-4o]
    items: 600
    goal: separate                    # or: unsaturated, pass 70, {separate: [A, B]}
    # known: {GPT-4o: 81.5}           # scores on this very task
    # pilot: {GPT-4o: 41/50}          # what `precog pilot` found
    # like: MedQA                     # a known benchmark that it is a variant of; `benchmark:` if it is that one
    # scored: {MMLU: 74, GSM8K: 91}   # these place a model of your own
    # overrides: {options: 10}        # corrections to what was read, or a change to try
    # value: 2                        # its worth beside the others; 1 by default
    # costs: {prompt_tokens: 250, completion_tokens: 10}   # for one item; or, in all, {money: 40, gpu_hours: 2}

  - name: school science
    description: >
      Grade-school science questions in English, multiple choice with four options. We report zero-shot accuracy.
    models: [GPT-4o, GPT-5.5]
    goal: unsaturated

  - name: spreadsheets
    description: >
      The model writes a spreadsheet formula from an accountant's request, and we run it on hidden sheets. We report
      pass@1.
    models: [Qwen3-8B]
    items: 400
    goal: pass 65

# These prices are made up; put in your own. A model that they don't cover gets the catalogue's price, in US dollars.
currency: USD                                             # with any other, only your own prices count
prices:
  GPT-4o: {input_price: 2.5, output_price: 10}            # for a million tokens
  GPT-5.5: {input_price: 5, output_price: 30}
  default: {tokens_per_second: 1500, hourly_price: 2}     # models that you run yourself
budget: {money: 50}                                       # also gpu_hours or tokens
