"""Turn a sweep's YAML file, or a table and a few settings, into cells that are ready to run.

Start at `jobs.py`, where either becomes a job. `build` reads its data sets, and has `grid` make the cells. `estimates`
and `previews` serve a dry run, and `studies` opens one data set for a cascade's fit or an audit.
"""
