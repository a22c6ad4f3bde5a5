"""What an experiment would cost: tokens, and money or machine hours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from precog.corpus.models.catalogue import Catalogue, ModelMatch
from precog.engines.calls.speeds import Speed, measured_speeds
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.protocol import Question
from precog.planning.plans.config import Experiment, Price
from precog.planning.plans.goals import USUAL_ITEMS
from precog.planning.plans.results import Cost

# Round guesses, in tokens an item, for plans that give none.
_PROMPT, _EXAMPLE, _MEDIA = 300, 200, 1000
_VERDICT, _ANSWER, _THINKING = 10, 400, 3000
_TURNS_WITH_TOOLS = 10
_READS_FASTER = 10  # a prompt's tokens are computed together, and a reply's one after another


class PriceList:
    """The plan's prices, and the speeds that this machine has shown."""

    def __init__(self, prices: Mapping[str, Price], catalogue: Catalogue) -> None:
        self.catalogue, self._default = catalogue, prices.get("default", Price())
        self._as_written = prices
        self._prices = {catalogue.resolve(name).model.name: prices[name] for name in prices if name != "default"}

    def price(self, name: str) -> Price:
        return self._as_written.get(name) or self._prices.get(self.catalogue.resolve(name).model.name, self._default)

    @cached_property
    def _measured(self) -> list[tuple[ModelMatch, Speed]]:
        return [(self.catalogue.resolve(name), speed) for name, speed in measured_speeds().items()]

    def speed(self, name: str) -> tuple[Speed, str] | None:
        """With what it rests on. A model that is paid for by the token takes none of this machine's time."""
        price, model = self.price(name), self.catalogue.resolve(name).model
        if rate := price.tokens_per_second:
            return Speed(1 / rate / _READS_FASTER, 1 / rate), "your speeds"
        if price.input_price is not None or price.output_price is not None:
            return None
        if own := next((speed for match, speed in self._measured if match.model.name == model.name), None):
            return own, "this machine's measured speed"
        size = model.active_b or model.size_b
        others = [
            (size / s, speed) for m, speed in self._measured if size and (s := m.model.active_b or m.model.size_b)
        ]
        if not others:
            return None
        ratio, speed = min(others, key=lambda other: max(other[0], 1 / other[0]))
        return Speed(ratio * speed.prompt, ratio * speed.completion), "this machine's speed, scaled by model size"


@dataclass(frozen=True)
class Costing:
    experiment: Experiment
    reading: Reading
    tariff: PriceList

    def whole(self) -> Cost:
        """Models with a known score aren't run again."""
        stated, experiment = self.experiment.costs, self.experiment
        cost = self.of_run(self.to_run, experiment.items or USUAL_ITEMS)
        if stated.money is not None or stated.gpu_hours is not None:
            return Cost(tokens=cost.tokens, money=stated.money, gpu_hours=stated.gpu_hours, basis="your figure")
        assumed = f"{USUAL_ITEMS:,} items assumed; " if experiment.items is None else ""
        return cost.model_copy(update={"basis": assumed + cost.basis})

    @property
    def to_run(self) -> list[str]:
        return [name for name in self.experiment.models if name not in self.experiment.known]

    def of_run(self, names: Sequence[str], items: int) -> Cost:
        """With a model that has neither a price nor a speed, a total would be too low, so there is none."""
        stated = self.experiment.costs
        guessed = stated.prompt_tokens is None or stated.completion_tokens is None
        tokens, money, hours, unpriced = 0, list[float](), list[float](), []
        basis = ["tokens guessed from the description" if guessed else "your token counts"]
        for name in names:
            price, timing = self.tariff.price(name), self.tariff.speed(name)
            prompt, completion = (items * count for count in self._tokens(name))
            tokens += prompt + completion
            by_token = price.input_price is not None or price.output_price is not None
            if by_token:
                money.append((prompt * (price.input_price or 0) + completion * (price.output_price or 0)) / 1e6)
            if timing:
                hours.append((prompt * timing[0].prompt + completion * timing[0].completion) / 3600)
                money += [] if price.hourly_price is None else [price.hourly_price * hours[-1]]
                basis.append(timing[1])
            elif not by_token:
                unpriced.append(name)
        if unpriced:
            who = unpriced[0] + f" and {len(unpriced) - 1} more" * (len(unpriced) > 1)
            return Cost(tokens=tokens, money=None, gpu_hours=None, basis=f"{basis[0]}; no price or speed for {who}")
        return Cost(
            tokens=tokens,
            money=round(sum(money), 4) if money or not names else None,
            gpu_hours=round(sum(hours), 4) if hours else None,
            basis="; ".join(dict.fromkeys(basis + ["your prices"] * bool(money))),
        )

    def cheapest(self, names: Sequence[str]) -> int:
        """The place of the cheapest, or of the first where their costs can't be compared."""
        costs = [self.of_run([name], USUAL_ITEMS) for name in names]
        for amounts in ([cost.money for cost in costs], [cost.gpu_hours for cost in costs]):
            if None not in amounts:
                return min(range(len(names)), key=lambda place: amounts[place] or 0)
        return 0

    def _tokens(self, name: str) -> tuple[int, int]:
        """Of one item's prompt and reply."""
        match, facts, stated = self.tariff.catalogue.resolve(name), self.reading.facts, self.experiment.costs
        setup = Question(self.reading, match).setup
        prompt = (facts.context_tokens or _PROMPT) + _EXAMPLE * (setup.shots or 0) + _MEDIA * (facts.modality != "text")
        completion = _VERDICT if self.reading.options and not setup.chain_of_thought else _ANSWER
        if setup.effort != "off" and (match.model.kind == "reasoning" or setup.effort):
            completion += _THINKING
        calls = (_TURNS_WITH_TOOLS if setup.tools else 1) * (setup.attempts or 1)
        return (
            calls * prompt if stated.prompt_tokens is None else stated.prompt_tokens,
            calls * completion if stated.completion_tokens is None else stated.completion_tokens,
        )
