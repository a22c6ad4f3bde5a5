"""`precog choose`."""

from pathlib import Path
from typing import Annotated

import typer

from precog.cli import output
from precog.cli.forecasting import flags
from precog.cli.forecasting.flags import option
from precog.cli.forecasting.forecast import read_pilots
from precog.core.errors import InputError, shown


def command(
    reach: Annotated[str, option("--reach", "SCORE", "The score to reach, or the most allowed if lower is better.")],
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="A description in plain text, or - for standard input.")
    ] = None,
    chance: Annotated[float, typer.Option(metavar="P", help="The least chance of reaching it that is enough.")] = 0.8,
    models: Annotated[
        list[str] | None, option("--model", "NAME", "Choose among these: a name, a list or a pattern. Repeatable.")
    ] = None,
    open_weights: Annotated[bool, typer.Option("--open-weights", help="Only models with open weights.")] = False,
    max_size: Annotated[str | None, option("--max-size", "SIZE", "Only models up to this size, such as 30B.")] = None,
    makers: Annotated[list[str] | None, option("--maker", "NAME", "Only this maker's models. Repeatable.")] = None,
    items: Annotated[int, typer.Option(metavar="N", help="The number of items that each cost is for.")] = 1000,
    prompt_tokens: Annotated[
        int | None, option("--prompt-tokens", "N", "The tokens of one item's prompts; guessed by default.")
    ] = None,
    completion_tokens: Annotated[
        int | None, option("--completion-tokens", "N", "The tokens of one item's replies, thinking included.")
    ] = None,
    price: Annotated[
        list[str] | None,
        option("--price", "MODEL=IN/OUT", "Your prices for a million tokens, as in GPT-4o=2.5/10. Repeatable."),
    ] = None,
    price_file: Annotated[Path | None, option("--prices", "FILE", "A YAML file of prices, as in a plan.")] = None,
    metric: flags.Metric = None,
    shots: flags.Shots = None,
    setup: flags.Setup = None,
    overrides: flags.Overrides = None,
    known: flags.Known = None,
    pilot: Annotated[
        list[str] | None,
        option("--pilot", "MODEL=K/N", "A trial run: K right of N items. K may be a range, as 17-20. Repeatable."),
    ] = None,
    benchmark: flags.Benchmark = None,
    like: flags.Like = None,
    scored: Annotated[
        list[str] | None, option("--scored", "BENCHMARK=SCORE", "A score of your own --model. Repeatable.")
    ] = None,
    ratings_file: flags.RatingsFile = None,
    as_of: Annotated[
        str | None, option("--as-of", "DATE", "Use only results, models and prices from before this date.")
    ] = None,
    show_all: Annotated[bool, typer.Option("--all", help="List every candidate, as --json does.")] = False,
    as_json: output.Json = False,
) -> None:
    """Pick the cheapest model that is likely to reach a score on the evaluation that FILE describes."""
    from precog.cli.description_file import read_description
    from precog.planning.choosing.service import choose
    from precog.planning.choosing.terms import read_prices
    from precog.planning.choosing.wording import choice_blocks

    if file is None and not benchmark and not like:
        raise InputError("no description; name a FILE, pass - for standard input, or use --benchmark")
    from_file = read_prices(price_file) if price_file else {}
    result = choose(
        None if file is None else read_description(file),
        models,
        reach=reach,
        chance=chance,
        open_weights=open_weights,
        max_size=max_size,
        makers=makers,
        items=items,
        prompt_tokens=prompt_tokens,
        completion_tokens=completion_tokens,
        prices={**from_file, **_prices(price)},
        metric=metric,
        shots=shots,
        setup=setup,
        overrides=output.pairs(overrides, "--set", "options=5"),
        known=output.pairs(known, "--known", "GPT-4o=61.5", last=True),
        pilot=read_pilots(pilot or []),
        benchmark=benchmark,
        like=like,
        scored=output.pairs(scored, "--scored", "MMLU=74", last=True),
        ratings=flags.ratings_in(ratings_file),
        as_of=as_of,
        progress=output.progress,
    )
    output.warn(result.warnings)
    if as_json:
        output.print_json(result.model_dump(mode="json"))
        return
    for block in choice_blocks(result, show_all):
        if isinstance(block, str):
            output.say(block)
        else:
            output.table(block.header, block.rows, block.alignment)


def _prices(arguments: list[str] | None) -> dict[str, dict[str, float]]:
    prices = {}
    for name, text in output.pairs(arguments, "--price", "GPT-4o=2.5/10", last=True).items():
        try:
            input_price, output_price = (float(part.strip().removeprefix("$")) for part in text.split("/"))
        except ValueError:
            fix = "give the prices of a million input and output tokens, as in GPT-4o=2.5/10"
            raise InputError(f"--price {shown(text)} is no pair of prices; {fix}") from None
        prices[name] = {"input_price": input_price, "output_price": output_price}
    return prices
