# This replaces parts of reference.yaml for one-word verdicts. It was chosen by measurement, on small judges.
system: >-
  You are a strict judge. Compare the student's final answer with the reference answer. If they differ, the student
  is wrong. {reply_format}
quick: "Reply with one word: Incorrect or Correct."
