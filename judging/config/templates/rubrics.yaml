# The dimensions of SummEval (arXiv 2007.12626) and the grade of MT-Bench (arXiv 2306.05685), in our words.
summeval:
  scale: [1, 5]
  dimensions:
    coherence: The summary should read as one ordered account, not as a heap of sentences.
    consistency: Every statement in the summary should follow from the source text.
    fluency: Each sentence of the summary should be grammatical and easy to read.
    relevance: The summary should keep what matters most in the source text, and leave out the rest.
mtbench:
  scale: [1, 10]
  dimensions:
    overall: Weigh how correct, useful and thorough the last reply is, and how well it does what was asked.
