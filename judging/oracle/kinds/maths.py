"""References that are maths: expressions, equations, intervals, tuples and sets of solutions."""

import re
from dataclasses import dataclass

from precog.judging.oracle import vocabulary as words
from precog.judging.oracle.kinds.numbers import Number, compare_numbers, read_number
from precog.judging.oracle.kinds.protocol import Context, Finding, before_explanation, is_denied
from precog.judging.oracle.kinds.symbolic import compare_symbolically
from precog.judging.oracle.notation import UNSPACED
from precog.judging.oracle.statements import Form, Statement, marked_statements

_FUNCTIONS = "sqrt|pi|arcsin|arccos|arctan|sinh|cosh|tanh|sin|cos|tan|cot|sec|csc|log|ln|exp"
_AS_LATEX = {
    "π": r"\pi ", "∞": r"\infty ", "≤": r"\le ", "≥": r"\ge ", "<=": r"\le ", ">=": r"\ge ", "≠": r"\ne ",
    "×": r"\times ", "·": r"\cdot ", "÷": r"\div ", "∪": r"\cup ", "∩": r"\cap ", "∈": r"\in ", "±": r"\pm ",
    "∅": r"\emptyset ", "θ": r"\theta ", "°": "", "、": ", ",
}  # fmt: skip
# Any run of letters is a word of prose, except a command, a function, a product such as `xy`, or an environment.
_PROSE = re.compile(
    rf"""(?x)
      (?<![\\a-zA-Z]) (?<!begin\{{) (?<!end\{{) (?!(?:{_FUNCTIONS})(?![a-zA-Z]))
      (?: [a-zA-Z']{{4,}} | (?<![\d^{{(+*/-]) [a-zA-Z']{{2,3}} (?![\^}})+*/(]|\ ?[-+=]) | (?<=\ )a(?=\ [a-z]{{3}}) )
      (?![a-zA-Z])
    | [{UNSPACED}а-яА-Я。]+ | :\s
    """
)
_SIGN_OF_MATHS = re.compile(r"[\d\\=<>^]")
_FORMULA = re.compile(r"\\[a-zA-Z{]|[=<>^√π∞≤≥±∅]|^[(\[{].*,.*[)\]}]$|\w ?[-+*/] ?[\w(]|\d[a-z(!]|\w\(\w|,")
_JOINT = re.compile(rf",? (?:{words.AND}|{words.OR})(?<!\b[ye]) |[和或与]|;")
_SOLVED_FOR = re.compile(r"^(?:[a-zA-Z](?:_\{?\w\}?)?|\([a-z](?:, ?[a-z])+\)) ?(?:=|\\in\b) ?(?=[^=]+$)")
_MOST_MEMBERS = 20


@dataclass(frozen=True)
class Maths:
    """A reference in LaTeX. `number` is how it was written, if it is a plain number that a formula may equal."""

    latex: str
    number: Number | None = None

    @classmethod
    def read(cls, reference: str) -> "Maths | None":
        """Return the reference as maths, or `None` if it is something else."""
        latex = _as_latex(reference)
        has_operands = _SIGN_OF_MATHS.search(latex) or re.search(r"\b[a-z] ?[-+*/(] ?[a-z]\b", latex)
        formulas = _formulas_in(latex)
        # A unit may follow a formula, but no words may come before it.
        is_formula = len(formulas) == 1 and latex.startswith(formulas[0]) and _FORMULA.search(formulas[0])
        is_a_time = re.search(r"\d:\d\d|^\d{3}0'?s$", latex)  # a timestamp or a decade
        return cls(formulas[0]) if has_operands and is_formula and not is_a_time else None

    def compare(self, statement: Statement, context: Context) -> Finding:
        text = _as_latex(statement.text)
        if _squeezed(text) == _squeezed(self.latex):
            return Finding.RIGHT
        if statement.form is not Form.ENCLOSED:
            text = before_explanation(re.sub(r"(?<=[-+*/=,]) \(", "(", text), re.compile(r"[\d\\]"))
        formulas = [formula for formula in _formulas_in(text) if not is_denied(text.partition(formula)[0], "")]
        if not formulas:
            return Finding.ABSENT
        if statement.form is Form.PROSE:
            findings = [self._compare_formula(formula) for formula in formulas[-3:]]
            is_clear = findings[-1] is Finding.RIGHT or set(findings) == {Finding.WRONG}
            return findings[-1] if is_clear else Finding.UNSURE
        finding = self._compare_formula(formulas[0])
        if finding is Finding.WRONG and (len(formulas) > 1 or self._may_be_in_several_boxes(formulas[0], context)):
            return Finding.UNSURE
        return finding

    def _may_be_in_several_boxes(self, last: str, context: Context) -> bool:
        boxed = {found.text for found in marked_statements(context.reply) if found.form is Form.ENCLOSED}
        return len(boxed) > 1 and len(_members(self.latex)[1]) > len(_members(last)[1])

    def _compare_formula(self, formula: str) -> Finding:
        return _compare(self.latex, formula, self.number)


def _as_latex(text: str) -> str:
    text = re.sub(r"√\(([^()]*)\)|√\{([^{}]*)\}|√(\d+|\w)", lambda root: f"\\sqrt{{{root[root.lastindex or 0]}}}", text)
    for symbol, command in _AS_LATEX.items():
        text = text.replace(symbol, command)
    text = re.sub(rf"(?<![\\a-zA-Z])({_FUNCTIONS})(?![a-zA-Z])", r"\\\1", text)
    text = re.sub(r"\\sqrt\(([^()]*)\)", r"\\sqrt{\1}", text)
    text = re.sub(r"\^\(([^()]*)\)|\^(-?\d+)", lambda power: f"^{{{power[1] or power[2]}}}", text)
    text = re.sub(r"\\?\binf(?:inity)?\b", r"\\infty", text)
    return _JOINT.sub(", ", text).strip().rstrip(".")


def _formulas_in(text: str) -> list[str]:
    """Return the stretches of maths that lie between the words of a sentence."""
    stretches = [stretch.strip(" ,.:$") for stretch in _PROSE.split(text)]
    formulas = [stretch for stretch in stretches if _SIGN_OF_MATHS.search(stretch) and not stretch.startswith("^")]
    return formulas or [stretch for stretch in stretches if re.search(r"\w ?[-+*/] ?\w|^\w$", stretch)]


def _squeezed(latex: str) -> str:
    return re.sub(r"\s", "", latex)


def _members(latex: str) -> tuple[str, list[str]]:
    """Return the brackets of a tuple, an interval or a set, and its members. A bare list has a set's brackets."""
    if read_number(latex):
        return "{}", [latex]
    parts = _split_at_commas(latex)
    enclosed = re.fullmatch(r"(\\?\{|[(\[])(.*?)(\\?\}|[)\]])", latex)
    if len(parts) == 1 and enclosed and (inner := _split_at_commas(enclosed[2])):
        brackets = enclosed[1][-1] + enclosed[3][-1]
        if len(inner) > 1 or brackets == "{}":
            return brackets, inner
    return "{}", parts or [latex]


def _split_at_commas(latex: str) -> list[str]:
    """Split at the commas outside all brackets. There are no parts if a bracket closes that was never opened."""
    parts = [""]
    depth = 0
    for character in latex:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return []
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts]


def _compare(expected: str, given: str, written: Number | None = None) -> Finding:
    if _squeezed(expected) == _squeezed(given):
        return Finding.RIGHT
    given = _without_working(expected, given)
    if "=" not in given and not re.search(r"[a-z]", re.sub(r"\\[a-z]+", "", _SOLVED_FOR.sub("", expected))):
        expected = _SOLVED_FOR.sub("", expected)
    expected_number = written or read_number(expected)
    given_number = read_number(given)
    if expected_number and given_number:
        return compare_numbers(expected_number, given_number)
    # `2,5` is a decimal to some and a list to others, so it is a list where the other side is one.
    if given_number and len(_split_at_commas(expected)) > 1:
        given = given.replace(",", ", ")
    expected_brackets, expected_members = _members(expected)
    given_brackets, given_members = _members(given)
    is_a_collection = (expected_members, given_members) != ([expected], [given])
    if not is_a_collection or re.search(r"[<>]|\\(?:[lg]eq?|cup|pm|mid|begin)\b", f"{expected} {given}"):
        return compare_symbolically(expected, given, expected_number, given_number)
    if len(expected_members) != len(given_members) or len(expected_members) > _MOST_MEMBERS:
        return Finding.WRONG
    if "{}" not in (expected_brackets, given_brackets):
        findings = map(_compare, expected_members, given_members)
        return Finding.worst([Finding.of(expected_brackets == given_brackets), *findings])
    finding = _compare_as_sets(expected_members, given_members)
    # A bare list may or may not mean the tuple with the same members.
    return Finding.UNSURE if finding is Finding.RIGHT and expected_brackets != given_brackets else finding


def _without_working(expected: str, given: str) -> str:
    """Where the reference is a value, the answer in `x = 2 + 3 = 5` is what follows the last equals sign."""
    if "=" in expected or len(_split_at_commas(given)) > 1:
        return given
    given = re.split(r"\\approx|≈", given)[0].strip() or given
    return _SOLVED_FOR.sub("", given).rpartition("=")[2].strip()


def _compare_as_sets(expected: list[str], given: list[str]) -> Finding:
    table = [[_compare(one, other) for other in given] for one in expected]
    rows = [Finding.best(row) for row in table]
    columns = [Finding.best(column) for column in zip(*table, strict=True)]
    return Finding.worst(rows + columns)
