"""What measured scores add to a forecast.

Start at `posterior`, which joins all the evidence. `identification` and `lookalikes` find the known benchmarks that a
task is related to, `anchors` turns each into a hypothesis, and `mixtures` pools them. `joint` updates the description's
own forecasts by known scores and pilots, and `count_ranges` helps it with unfinished pilots. `inputs` allows for a
model that can't take the task's input.

`outlook` draws chances for several models at once, and `precedents` finds the most similar measured results.
"""
