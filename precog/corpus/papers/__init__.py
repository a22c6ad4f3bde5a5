"""Read the scores in a paper, each with a description of its task that gives nothing away.

Start with `extraction.py`. `loader.py` finds a paper, `formats` turns it into the plain `Paper` of `paper.py`,
`tables` and `abstracts.py` find its scores, `descriptions.py` describes their tasks with the help of `names`, and
`storing.py` stores the records. All of this follows rules; `assistant.py` adds a language model if asked.
"""
