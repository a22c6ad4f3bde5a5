"""Turn a data set's rows into items that are ready to be judged, and join files of labels to them.

Start at `item_sets.read_item_set`, which checks the rows and infers the mode. `inferred_columns` reads unusual
names with `column_words`, and `guesses` revises what was guessed. `label_files` matches labels to rows, with
`alike_rows` for those that it can't tell apart, and `draw_order` and `randomness` deal with samples.
"""
