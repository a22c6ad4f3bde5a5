"""Read the files that a user gives, and write the files that they ask for.

Start with `files`, which turns bytes into text and replaces a file in one step. `descriptions` and `yaml_files` read
those two kinds of input. `outputs` keeps a command from writing over the user's own work, and `pages` writes HTML.
"""
