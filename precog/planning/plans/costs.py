"""What an experiment would cost: tokens, and money or machine hours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from precog.core.records import Model
from precog.corpus.models.catalogue import Catalogue
from precog.engines.calls.speeds import Speed, measured_speeds
from precog.forecasting.description.reading import Reading
from precog.forecasting.model.protocol import Question
from precog.planning.plans.config import DOLLARS, USUAL_ITEMS, Experiment, Price
from precog.planning.plans.results import Cost

# These are round guesses at the tokens of one item, for plans that give no counts.
_PROMPT_TOKENS = 300
_EXAMPLE_TOKENS = 200
_MEDIA_TOKENS = 1000
_CHOICE_TOKENS = 10
_ANSWER_TOKENS = 400
_THINKING_TOKENS = 3000
_TURNS_WITH_TOOLS = 10
# A prompt is read this many times faster than a reply is written, because its tokens are computed together.
_READS_FASTER = 10
_TOKENS_A_PRICE = 1e6
_SECONDS_AN_HOUR = 3600


class PriceList:
    """The user's prices, the catalogue's where the user gives none, and the speeds that this machine has shown.

    The catalogue's prices are in US dollars, so another `currency` rules them out. With `runs_open_models`, they
    count only for the models that the user can't run.
    """

    def __init__(
        self,
        prices: Mapping[str, Price],
        catalogue: Catalogue,
        currency: str | None = None,
        runs_open_models: bool = False,
    ) -> None:
        self.catalogue = catalogue
        self.currency = currency.upper() if currency else None
        self._runs_open_models = runs_open_models
        self._default = prices.get("default", Price())
        self._as_written = prices
        self._prices = {catalogue.resolve(name).model.name: prices[name] for name in prices if name != "default"}

    def price(self, name: str) -> Price:
        """Return the user's price of a model, or else the catalogue's. It is empty if there is neither."""
        if listed := self.listed(name):
            return Price(input_price=listed.input_price, output_price=listed.output_price)
        return self._own_price(name)

    def listed(self, name: str) -> Model | None:
        """Return the model's entry in the catalogue if its price is taken from there, and otherwise `None`."""
        match = self.catalogue.resolve(name)
        model = match.model
        if not match.known or model.input_price is None or self.currency not in (None, DOLLARS):
            return None
        if self._own_price(name) != Price():
            return None
        has_run_here = any(other.name == model.name for other, _ in self._measured)
        if has_run_here or (self._runs_open_models and model.open_weights is not False):
            return None
        return model

    def _own_price(self, name: str) -> Price:
        """Return the user's price under this or any other spelling of the name, or else the user's default price."""
        return self._as_written.get(name) or self._prices.get(self.catalogue.resolve(name).model.name, self._default)

    @cached_property
    def _measured(self) -> list[tuple[Model, Speed]]:
        return [(self.catalogue.resolve(name).model, speed) for name, speed in measured_speeds().items()]

    def speed(self, name: str) -> tuple[Speed, str] | None:
        """Return a model's speed and what that figure rests on, or `None` if there is none.

        A model that is paid for by the token takes none of this machine's time.
        """
        price = self.price(name)
        if rate := price.tokens_per_second:
            return Speed(1 / rate / _READS_FASTER, 1 / rate), "your speeds"
        if price.is_by_token:
            return None
        model = self.catalogue.resolve(name).model
        size = model.active_b or model.size_b
        speeds_by_ratio: dict[float, Speed] = {}
        for other, speed in self._measured:
            if other.name == model.name:
                return speed, "this machine's measured speed"
            other_size = other.active_b or other.size_b
            if size and other_size:
                speeds_by_ratio.setdefault(size / other_size, speed)
        if not speeds_by_ratio:
            return None
        ratio = min(speeds_by_ratio, key=lambda ratio: max(ratio, 1 / ratio))
        nearest = speeds_by_ratio[ratio]
        return Speed(ratio * nearest.prompt, ratio * nearest.completion), "this machine's speed, scaled by model size"


@dataclass(frozen=True)
class Costing:
    """Works out the cost of one experiment, or of a pilot of it."""

    experiment: Experiment
    reading: Reading
    prices: PriceList

    def whole(self) -> Cost:
        """Return the cost of the whole experiment. Models with a known score aren't run again."""
        experiment = self.experiment
        stated = experiment.costs
        known = set() if experiment.changes else {name.casefold() for name in experiment.known}
        to_run = [name for name in experiment.models if name.casefold() not in known]
        cost = self.of_run(to_run, experiment.planned_items)
        if stated.money is not None or stated.gpu_hours is not None:
            return Cost(
                tokens=cost.tokens,
                money=stated.money,
                gpu_hours=stated.gpu_hours,
                basis="your figure",
                currency=self.prices.currency,
            )
        if experiment.items is None:
            cost.basis = f"{USUAL_ITEMS:,} items assumed; {cost.basis}"
        return cost

    def of_run(self, names: Sequence[str], items: int) -> Cost:
        """Return the cost of running these models on so many items.

        If a model has neither a price nor a speed, any total would be too low, so only the tokens are given.
        """
        stated = self.experiment.costs
        guessed = stated.prompt_tokens is None or stated.completion_tokens is None
        basis = ["tokens guessed from the description" if guessed else "your token counts"]
        tokens = 0
        money = []
        hours = []
        unpriced = []
        for name in names:
            prompt, completion = (items * count for count in self._tokens_an_item(name))
            tokens += prompt + completion
            price = self.prices.price(name)
            if price.is_by_token:
                charge = prompt * (price.input_price or 0) + completion * (price.output_price or 0)
                money.append(charge / _TOKENS_A_PRICE)
            if timing := self.prices.speed(name):
                speed, source = timing
                basis.append(source)
                hours.append((prompt * speed.prompt + completion * speed.completion) / _SECONDS_AN_HOUR)
                if price.hourly_price is not None:
                    money.append(price.hourly_price * hours[-1])
            elif not price.is_by_token:
                unpriced.append(name)
        if unpriced:
            first, *others = unpriced
            who = f"{first} and {len(others)} more" if others else first
            return Cost(tokens=tokens, money=None, gpu_hours=None, basis=f"{basis[0]}; no price or speed for {who}")
        listed = list(filter(None, map(self.prices.listed, names)))
        if len(money) > len(listed):
            is_assumed = listed and not self.prices.currency
            basis.append("your prices, taken as US dollars" if is_assumed else "your prices")
        basis += [f"the catalogue's prices of {model.priced}, in US dollars" for model in listed]
        return Cost(
            tokens=tokens,
            money=round(sum(money), 4) if money or not names else None,
            gpu_hours=round(sum(hours), 4) if hours else None,
            basis="; ".join(dict.fromkeys(basis)),
            currency=DOLLARS if listed else self.prices.currency,
        )

    def cheapest(self, names: Sequence[str]) -> int:
        """Return the index of the cheapest of the models, or of the first where their costs can't be compared."""
        costs = [self.of_run([name], USUAL_ITEMS) for name in names]
        for amounts in ([cost.money for cost in costs], [cost.gpu_hours for cost in costs]):
            if None not in amounts:
                return min(range(len(names)), key=lambda place: amounts[place] or 0)
        return 0

    def _tokens_an_item(self, name: str) -> tuple[int, int]:
        """Return the tokens of one item's prompts and of its replies, as the plan states them or as guessed."""
        match = self.prices.catalogue.resolve(name)
        facts = self.reading.facts
        setup = Question(self.reading, match).setup
        prompt = (facts.context_tokens or _PROMPT_TOKENS) + _EXAMPLE_TOKENS * (setup.shots or 0)
        if facts.modality != "text":
            prompt += _MEDIA_TOKENS
        completion = _CHOICE_TOKENS if self.reading.options and not setup.chain_of_thought else _ANSWER_TOKENS
        if setup.effort != "off" and (match.model.kind == "reasoning" or setup.effort):
            completion += _THINKING_TOKENS
        calls = (_TURNS_WITH_TOOLS if setup.tools else 1) * (setup.attempts or 1)
        stated = self.experiment.costs
        return (
            calls * prompt if stated.prompt_tokens is None else stated.prompt_tokens,
            calls * completion if stated.completion_tokens is None else stated.completion_tokens,
        )
