"""Changes to an experiment that the forecaster expects to bring it nearer its goal."""

from collections.abc import Iterator
from dataclasses import replace

from precog.forecasting.description.overrides import overridden
from precog.forecasting.description.reading import Reading
from precog.forecasting.evidence.outlook import draw_scores
from precog.forecasting.inquiry import Inquiry
from precog.forecasting.variations import varied
from precog.planning.plans.goals import Prospect
from precog.planning.plans.power import count_of, items_to_separate_all
from precog.planning.plans.results import Redesign

_LEAST_GAIN, _MOST_SHOWN = 0.03, 3
_MOST_GROWTH, _WANTED_ODDS = 20, 0.75
# A task that is made too hard stays unsaturated, and is no better for it.
_MOST_FLOOR = 0.3


def redesigns(inquiry: Inquiry, prospect: Prospect) -> list[Redesign]:
    """The best first. It may join several changes."""
    now = prospect.chances()

    def tried(change: str, overrides: dict[str, str]) -> Redesign:
        variant = overridden(inquiry.reading, overrides)
        belief = replace(inquiry.belief, predictions=varied(inquiry, variant))
        chances = replace(prospect, reading=variant, scores=draw_scores(belief, variant)).chances()
        forecasts = inquiry.case.forecasts(inquiry.names, belief.predictions)
        return Redesign(change=change, overrides=overrides, forecasts=forecasts, **chances.model_dump())

    def helps(redesign: Redesign, chance: float) -> bool:
        return redesign.meets_goal >= chance + _LEAST_GAIN and redesign.at_floor <= max(now.at_floor, _MOST_FLOOR)

    # Making the task easier is no way to pass a score.
    changes = [*_of_setup(inquiry.reading), *(() if prospect.kind == "pass" else _of_task(inquiry.reading))]
    singles = [tried(change, {key: value}) for change, key, value in changes]
    helpful = sorted((r for r in singles if helps(r, now.meets_goal)), key=lambda r: -r.meets_goal)
    joined = helpful[:1]
    for other in helpful[1:4]:
        if not other.overrides.keys() & (last := joined[-1]).overrides.keys() and len(joined) < 3:
            both = tried(f"{last.change.replace(' and ', ', ')} and {other.change}", last.overrides | other.overrides)
            joined += [both] if helps(both, last.meets_goal) else []
    found = [*joined[1:][-1:], *helpful, *(r for r in _more_items(inquiry, prospect) if helps(r, now.meets_goal))]
    return sorted(found, key=lambda redesign: -redesign.meets_goal)[:_MOST_SHOWN]


def _of_setup(reading: Reading) -> Iterator[tuple[str, str, str]]:
    """Each is the change in words, a key of the overrides, and its value."""
    setup = reading.facts.setup
    yield ("no examples in the prompt", "shots", "0") if setup.shots else ("five examples in the prompt", "shots", "5")
    yield ("direct answers", "cot", "no") if setup.chain_of_thought else ("step-by-step reasoning", "cot", "yes")


def _of_task(reading: Reading) -> Iterator[tuple[str, str, str]]:
    if reading.format == "choice":
        options = reading.options or 4
        yield "free answers", "options", "none"
        more = 10 if options < 8 else min(2 * options, 100_000)
        yield f"{more} options", "options", str(more)
        if options > 4:
            yield "4 options", "options", "4"
    elif reading.format == "short":
        yield "multiple choice with 4 options", "options", "4"
    for name, harder, easier in (
        ("expertise", "more expert items", "less expert items"),
        ("steps", "more steps an item", "fewer steps an item"),
    ):
        level = reading.demand(name)
        if level < 4.5:
            yield harder, name, f"{min(level + 1.5, 5):.1f}"
        if level > 0.5:
            yield easier, name, f"{max(level - 1.5, 0):.1f}"


def _more_items(inquiry: Inquiry, prospect: Prospect) -> Iterator[Redesign]:
    if prospect.kind != "separate":
        return
    needed = count_of(items_to_separate_all(prospect.named_scores, prospect.experiment.correlation), _WANTED_ODDS)
    if needed and prospect.items < needed <= max(_MOST_GROWTH * prospect.items, 5000):
        step = 10 ** max(len(str(needed)) - 2, 0)
        items = -(-needed // step) * step
        chances = replace(prospect, experiment=prospect.experiment.model_copy(update={"items": items})).chances()
        yield Redesign(
            change=f"{items:,} items", overrides={}, items=items, forecasts=inquiry.forecasts(), **chances.model_dump()
        )
