"""Have student models answer questions, so that there are responses to judge, or a pilot to count.

Start at `answers.py`, which asks the questions, and `grading.py`, which has the oracle or a judge grade the answers.
`samples` draws a pilot's questions, `question_checks` runs before any call, and `answer_rows` and `answer_files` make
the tables that users get.
"""
