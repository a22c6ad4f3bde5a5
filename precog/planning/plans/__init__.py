"""Advise which proposed experiments to run, pilot, redesign or skip.

Start at `service.plan`. It reads a plan (`config`) and forecasts each experiment. It then weighs the goal (`goals`,
`power`), the cost (`costs`), a pilot (`pilot_choice`) and changes to the design (`redesigns`), decides (`advice`), and
applies the budget (`budgets`). `sweep_advice` does the same for the cells of a judge sweep. `results` holds what is
returned, and `wording` and `reports` write it out.
"""
