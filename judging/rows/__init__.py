"""Read the rows of a user's data set, whatever it calls its columns, and make an item of each.

Start at `sources.open_source` and `items.read_item`. `columns` and `usual_names` find the fields; `chats`, `options`
and `literals` read their cells; `unshown` names what no prompt shows; `tables` finds a file's header or a log's
samples; `unreadable` keeps the rows that can't be judged; and `hub` has the built-in sets.
"""
