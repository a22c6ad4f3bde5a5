"""Read what a judge concluded: a verdict, a score or a choice.

Start at `reader.ConclusionReader`, from which `verdicts`, `scores` and `choices` derive. `voice` first reduces a reply
to the judge's own words. `marks` then finds marked conclusions, and `prose` weighs unmarked ones.
"""
