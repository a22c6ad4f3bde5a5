"""Choose the experiments that are worth most within a budget."""

from collections.abc import Sequence

import numpy as np

from precog.core.errors import InputError, shown
from precog.planning.plans.advice import odds_of
from precog.planning.plans.config import Budget
from precog.planning.plans.results import ExperimentPlan, Spending


def spend(plans: Sequence[ExperimentPlan], budget: Budget) -> tuple[list[ExperimentPlan], list[Spending]]:
    """Those that don't fit become `skip`. One that starts with a pilot counts in full, since it may go on."""
    limits = budget.model_dump(exclude_none=True)
    for plan in plans:
        if limits.keys() - {"tokens"} and plan.cost.money is None and plan.cost.gpu_hours is None:
            raise InputError(
                f"the budget needs the cost of {shown(plan.name)} ({plan.cost.basis});"
                " add `prices`, or give the experiment `costs: {money: 40}`"
            )
    costs = np.array([[getattr(plan.cost, unit) or 0 for plan in plans] for unit in limits]).reshape(-1, len(plans))
    most = np.array(list(limits.values()))
    fits_alone = np.asarray((costs <= most[:, None]).all(axis=0))
    taken = _worth_most(np.array([p.worth for p in plans]), costs, most, fits_alone & [p.chosen for p in plans])
    decided = []
    for plan, is_taken, fits in zip(plans, taken, fits_alone, strict=True):
        if plan.chosen and not is_taken:
            cause = "the budget buys more elsewhere" if fits else "it costs more than the whole budget"
            reason = f"{odds_of(plan.meets_goal, plan.goal)}, but {cause}."
            plan = plan.model_copy(update={"advice": "skip", "chosen": False, "reason": reason})
        decided.append(plan)
    spent = zip(limits.items(), costs @ taken, strict=True)
    return decided, [
        Spending.model_validate({"unit": unit, "limit": limit, "spent": round(total, 4)})
        for (unit, limit), total in spent
    ]


def _worth_most(worths: np.ndarray, costs: np.ndarray, most: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    if (costs @ wanted <= most).all():
        return wanted
    from scipy.optimize import Bounds, LinearConstraint, milp

    # Scaled, because the solver's tolerances are absolute. The small bonus takes a free experiment of no worth too.
    shares = costs * wanted / np.maximum(most, 1e-12)[:, None]
    solution = milp(
        -(1e4 * worths / max(worths[wanted].max(), 1e-12) + 1e-3) * wanted,
        integrality=np.ones(len(worths)),
        bounds=Bounds(0, wanted.astype(float)),
        constraints=LinearConstraint(1e6 * shares, ub=1e6),
        options={"time_limit": 5},
    )
    return np.asarray(solution.x > 0.5)
