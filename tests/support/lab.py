"""A made-up lab whose results follow a known law, so that what a fit should learn is known."""

import numpy as np

ABILITIES = {"Lab-Tiny": -1.2, "Lab-Small": -0.4, "Lab-Medium": 0.3, "Lab-Large": 1.1}
SUBJECTS = (
    "shipping invoices, tax letters, lab notebooks, repair manuals, insurance claims, flight logs, menus, leases, "
    "weather reports, court filings, payslips, customs forms, school reports, bank statements, patents"
).split(", ")
KINDS = {
    "Copy the date out of each of our {}; the answer is scored by exact match.": 1.3,
    "Sort our {} by the department that should handle them. We report accuracy.": 0.6,
    "Audit our {} against a long rule book and list every breach; all must be found for the item to score.": -0.7,
    "An agent must reconcile a year of our {} with a database, using tools. We report the success rate.": -1.4,
}


def results(seed=0, subjects=SUBJECTS, abilities=ABILITIES):
    """Return a row for each subject, kind of task and model, whose logit is easiness plus ability plus noise."""
    random = np.random.default_rng(seed)
    rows = []
    for month, subject in enumerate(subjects):
        for number, (template, easiness) in enumerate(KINDS.items()):
            level = easiness + random.normal(0, 0.5)
            rows += [
                {
                    "task": f"{subject} {number}",
                    "description": template.format(subject),
                    "model": model,
                    "score": round(100 / (1 + np.exp(-(level + ability + random.normal(0, 0.2)))), 2),
                    "date": f"{2024 + month // 12}-{month % 12 + 1:02}-15",
                }
                for model, ability in abilities.items()
            ]
    return rows
