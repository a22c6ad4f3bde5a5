"""Turn the description of a task into a `Reading`: stated facts, estimated ratings and similarities to known cards.

Start at `reading`. `facts` reads stated facts, by the rules in `prose` and `languages`; `texts` embeds a description
and `card_index` compares it with the cards. `overrides` applies corrections, and `read_as` gives the words.
"""
