"""Turn a sweep's YAML file into cells that are ready to run.

Start at `build.py`, which reads the `file` and its data sets, and has `grid` make the cells. `estimates` and `previews`
serve a dry run, and `studies` opens one data set of a sweep for a cascade's fit or an audit.
"""
