"""Read the stated size of an exact computation, as a count of elementary operations that is comparable across kinds.

An operation is one thing that must be done without a slip: a product of two digits, a move, a cell or a letter. The
counts are rough, and matter only by their order of magnitude. The text is in lower case.
"""

import math
import re
from collections.abc import Iterator

from precog.forecasting.description.prose import counts

_NUMBER = rf"(?:\d{{1,3}}(?:,\d{{3}}){{1,2}}|\d{{1,7}}|{counts.WORDS})"
_AMOUNT = rf"(?<![\w.,])(?:(?P<least>{_NUMBER})(?:-? to | and |-? or | ?[-–] ?))?(?P<most>{_NUMBER})\+?"
_ADJECTIVES = r"(?:(?!(?:of|to|in|and|or|with|for|each|per|the)\b)[a-z-]+ ){0,2}?"

_DIGITS = r"digits?|decimal places"
_OPERANDS = r"numbers|integers|terms|operands|addends|factors|values|decimals"
_STEPS = (
    r"steps?|hops?|moves?|operations|swaps|rotations|rounds|transformations|assignments|updates|iterations|transactions"
    r"|flips|shuffles|inferences|deductions"
)
_ELEMENTS = r"numbers|integers|elements|entries|values|terms|words?|letters?|characters?|symbols|bits?|brackets|digits?"
_UNKNOWNS = r"variables|unknowns|nodes?|vertices|cities|clauses|equations|constraints|courses|jobs|premises"
_PEOPLE = r"people|persons?|houses|inhabitants|islanders|suspects|characters|speakers|guests|members|objects|players"
_SIDES = r"cells (?:on a side|a side|each way|wide|in each|in both)|rows"

_MULTIPLYING = re.compile(
    r"\b(?:multipl(?:y|i)|products? of|exact product|divi(?:de|sion)|squar(?:e|ing) (?:a|of|root))"
)
_ADDING = re.compile(r"\b(?:(?<!we )add(?:s|ing|itions?)?|sums?|subtract\w*|plus|arithmetic)\b")
_GRID = re.compile(r"\b(?:grids?|matri(?:x|ces)|\w*boards?|mazes?|sudokus?|puzzles?|cubes?|nonograms?|crosswords?)\b")
_DIMENSIONS = re.compile(
    rf"(?<![\w.,])({_NUMBER})(?: ?[x×] ?|[- ]by[- ])({_NUMBER})(?:[x×](\d{{1,3}}))?\b(?![- ](?:pixel|px|image|resol))"
)
_SIMULATING = re.compile(r"\bsimulat|game of life|cellular automat|\bappl(?:y|ies|ying)\b")
_PUZZLE = re.compile(r"\b(?:puzzles?|knaves?|liars?|zebra|seating|logical deduction|kinship)\b")
_HANDLING = re.compile(
    r"\b(?:revers(?:e|es|ing|al)|backwards?|count(?:s|ing)? (?:the|how|occurrences|a|each|all|letters)"
    r"|sort(?:s|ed|ing)?"
    r"(?=(?: \S+){0,5} (?:lists?|arrays?|numbers|integers|words|strings)\b|(?: \S+){0,6} (?:ascending|order))"
    r"|unscrambl\w+|scrambled|shuffled|palindrom\w+|anagrams?|parity|ciphers?|deciphers?|decrypts?"
    r"|cop(?:y|ies) (?:a|the|out)|(?:binary|random|generated|a|two) strings?"
    r"|list of \S+(?: to \S+)? (?:numbers|integers))\b"
)
_BY_LETTER = re.compile(r"\b(?:letters?|characters?)\b")
_EXACT_WORK = re.compile(
    r"\b(?:puzzles?|arithmetic|maths?|word problems?|logic\w*|deduc\w+|track(?:s|ing)?|simulat(?:e|es|ing)"
    r"|chains?(?![- ]of"
    r"[- ]thought)|hops?|graphs?|mazes?|equations?|satisf\w+|sat|procedural\w*|shortest|permutations?|boolean|programs"
    r"|travell?ing salesman|blocks ?world)\b"
)
# In such a task, steps and rounds are a budget or a conversation, and no computation.
_INTERACTIVE = re.compile(r"\b(?:agents?|agentic|dialogues?|conversations?|multi-turn)\b")
# A count before or after these words is the size of the set, or of something else than the work.
_OTHER_COUNT_BEFORE = re.compile(
    r"(?:ed by|\b(?:(?:written|made) by|budget of|limit of|limited to|capped at|within|under|fewer than|each of"
    r"|(?:data|test) ?set of|gets)) $"
)
_OTHER_COUNT_AFTER = re.compile(
    r" (?:of (?:review|annotat|valid|filter|quality)|problems|puzzles|in total|wrote|card|phone|account|serial"
    r"|codes?\b|ids?\b|pins?\b)"
)
_EXPRESSION = re.compile(r"(?<![\d.,])\d[\d,]{0,200}(?: ?[*×+] ?\d[\d,]{0,200}| (?:[-x/÷]|times) \d[\d,]{0,200})+")
_LIST_OF_NUMBERS = re.compile(r"(?<![\d.])(?:-?\d{1,20},? ){7,}-?\d")
_LOOK_BACK = 20
_LETTERS_IN_A_WORD = 5
_FEWEST_THINGS = 3
_MOST_HANDLED_WORDS = 1000
_SUDOKU_CELLS = 81
_MOST_FACTORS = 1000
# A size is cut down to this, which no model reaches without tools.
_LARGEST_SIZE = 20


def size_of(text: str, samples: list[str]) -> float | None:
    """Return the logarithm, to base 2, of the exact operations that one item needs, or `None` if no size is stated."""
    operations = max(_stated_operations(text), default=0) or max(_shown_operations(text, samples), default=0)
    return as_size(operations) if operations else None


def as_size(operations: float) -> float:
    """Return the size of a computation that takes this many operations."""
    return round(min(math.log2(max(operations, 1)), _LARGEST_SIZE), 2)


def _amount(text: str, things: str) -> float:
    """Return the largest stated number of these things, or 0. A range counts as its middle."""
    amounts = [0.0]
    for found in re.finditer(rf"{_AMOUNT}[- ]{_ADJECTIVES}(?:{things})\b", text):
        before = text[max(0, found.start() - _LOOK_BACK) : found.start()]
        if not _OTHER_COUNT_BEFORE.search(before) and not _OTHER_COUNT_AFTER.match(text, found.end()):
            amounts.append((counts.value_of(found["least"] or found["most"]) + counts.value_of(found["most"])) / 2)
    return max(amounts)


def _stated_operations(text: str) -> Iterator[float]:
    """Yield the operations by each kind of size that the text states."""
    yield _arithmetic(text)
    if re.search(r"\bhanoi|\bpegs\b", text) and (disks := _amount(text, "dis[kc]s?|rings")):
        yield 2 ** min(disks, _LARGEST_SIZE)
    is_exact_work = _EXACT_WORK.search(text) and not _INTERACTIVE.search(text)
    steps = _amount(text, _STEPS) if is_exact_work else 0
    if steps >= _FEWEST_THINGS:
        yield steps
    if _GRID.search(text):
        yield _cells(text) * (max(steps, 1) if _SIMULATING.search(text) else 1)
    if _PUZZLE.search(text):
        # Each pair of people has to be told apart on each attribute.
        yield _amount(text, _PEOPLE) ** 2 * max(_amount(text, "attributes|characteristics|features|properties"), 1)
    if is_exact_work:
        yield _sorting(_amount(text, _UNKNOWNS))
    # A long passage is something to read, whatever is then done with it.
    if _HANDLING.search(text) and not _INTERACTIVE.search(text) and _amount(text, "words?") <= _MOST_HANDLED_WORDS:
        elements = _amount(text, _ELEMENTS)
        if elements < _FEWEST_THINGS:
            return
        yield _sorting(elements) if re.search(r"\bsort", text) else elements
        if _BY_LETTER.search(text):
            yield _LETTERS_IN_A_WORD * _amount(text, "words")


def _sorting(elements: float) -> float:
    """Return the comparisons that put these elements in order, which is also about what a sparse graph takes."""
    return elements * math.log2(max(elements, 2))


def _arithmetic(text: str) -> float:
    if not _MULTIPLYING.search(text) and not _ADDING.search(text):
        return 0
    digits = _amount(text, _DIGITS)
    # In `12-digit numbers`, the number is no count of operands.
    operands = _amount(re.sub(r"[- ]digit\b", "_", text), _OPERANDS)
    if not digits:
        return operands
    operands = max(operands, 2)
    if _MULTIPLYING.search(text):
        return _long_multiplication([digits] * round(min(operands, _MOST_FACTORS)))
    return digits * (operands - 1)


def _long_multiplication(lengths: list[float]) -> float:
    """Return the products of two digits that it takes to multiply numbers of these lengths."""
    return (sum(lengths) ** 2 - sum(length**2 for length in lengths)) / 2


def _cells(text: str) -> float:
    grids = [math.prod(map(counts.value_of, filter(None, sides))) for sides in _DIMENSIONS.findall(text)]
    if grids:
        return sum(grids) / len(grids)
    return _amount(text, _SIDES) ** 2 or (_SUDOKU_CELLS if "sudoku" in text else _amount(text, "cells|squares"))


def _shown_operations(text: str, samples: list[str]) -> Iterator[float]:
    """Yield the operations of the sums and the lists of numbers that the samples hold."""
    for sample in samples:
        for expression in _EXPRESSION.findall(sample):
            lengths: list[float] = [len(number) for number in re.findall(r"\d+", expression.replace(",", ""))]
            is_product = re.search(r"[*×x/÷]|times", expression)
            yield _long_multiplication(lengths) if is_product else max(lengths) * (len(lengths) - 1)
        if _HANDLING.search(text) or _ADDING.search(text):
            yield from (len(numbers.split()) for numbers in _LIST_OF_NUMBERS.findall(sample))
