"""Choose the experiments that are worth most within a budget."""

from collections.abc import Sequence

import numpy as np

from precog.core.errors import InputError, shown
from precog.planning.plans.advice import odds_of
from precog.planning.plans.config import Budget
from precog.planning.plans.results import ExperimentPlan, Spending

# The solver's tolerances are absolute, so the greatest worth and each limit are scaled to these sizes.
_WORTH_SCALE = 1e4
_LIMIT_SCALE = 1e6
# This bonus makes the solver take a free experiment of no worth too.
_BONUS = 1e-3
_TINY = 1e-12
_SOLVER_SECONDS = 5


def spend(plans: Sequence[ExperimentPlan], budget: Budget) -> list[Spending]:
    """Change the advice to `skip` for the experiments that the budget leaves out, and return what the rest spend.

    An experiment that starts with a pilot counts in full, since it may go on.
    """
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
    wanted = fits_alone & [plan.chosen for plan in plans]
    taken = _worth_most(np.array([plan.worth for plan in plans]), costs, most, wanted)
    for plan, is_taken, fits in zip(plans, taken, fits_alone, strict=True):
        if plan.chosen and not is_taken:
            cause = "the budget buys more elsewhere" if fits else "it costs more than the whole budget"
            plan.advice = "skip"
            plan.chosen = False
            plan.reason = f"{odds_of(plan.meets_goal, plan.goal)}, but {cause}."
    return [
        Spending.model_validate({"unit": unit, "limit": limits[unit], "spent": round(total, 4)})
        for unit, total in zip(limits, costs @ taken, strict=True)
    ]


def _worth_most(worths: np.ndarray, costs: np.ndarray, most: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Solve the knapsack problem among the `wanted`. `costs` has a row for each limit in `most`."""
    if (costs @ wanted <= most).all():
        return wanted
    from scipy.optimize import Bounds, LinearConstraint, milp

    gains = _WORTH_SCALE * worths / max(worths[wanted].max(), _TINY) + _BONUS
    shares = costs * wanted / np.maximum(most, _TINY)[:, None]
    solution = milp(
        -gains * wanted,
        integrality=np.ones(len(worths)),
        bounds=Bounds(0, wanted.astype(float)),
        constraints=LinearConstraint(_LIMIT_SCALE * shares, ub=_LIMIT_SCALE),
        options={"time_limit": _SOLVER_SECONDS},
    )
    return np.asarray(solution.x.round(), dtype=bool)
