"""Turn a data set's rows into items that are ready to be judged, and join files of labels to them.

Start at `item_sets.read_item_set`, which checks the rows and infers the mode. `guesses` revises what was guessed about
columns, `label_files` matches labels to rows, and `draw_order` and `randomness` deal with samples.
"""
