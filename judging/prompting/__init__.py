"""Turn an item into the messages that a judge is sent, and a judge's reply into a value.

`modes` has the five kinds of judging, and `prompts.Prompts` fills in the files under `templates`, or the user's.
"""
