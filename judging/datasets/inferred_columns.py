"""Work out which columns hold the exchange and its label, where their names are not the usual ones.

A name's words come first, and then what the cells look like. Where two columns fit alike, precog asks.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from precog.core.errors import InputError
from precog.core.tables.nested_cells import mapped_cell, structured
from precog.core.tables.reading import Row, column_key
from precog.judging.config.sweep_file import DatasetSpec
from precog.judging.datasets import column_words as words
from precog.judging.datasets.column_words import ColumnName, word_count
from precog.judging.datasets.guesses import with_chat_logs
from precog.judging.prompting.modes import TRUTHS, side_named
from precog.judging.rows.chats import messages_in, read_chat
from precog.judging.rows.columns import FIELDS, renamed
from precog.judging.rows.literals import verbatim
from precog.judging.rows.sources import DatasetSource

_MOST_ROWS = 200
_MOST_DEPTH = 3
_WORDS_OF_PROSE = 3
_WORDS_OF_EVIDENCE = 5
_FEW_ROWS = 3
_MORE_QUESTION_MARKS = 0.3
_CLEARLY_LESS = 2 / 3
_FAR_MORE_VARIED = 3
_MOSTLY = 0.5
_MOST_NAMED = 12
_FIRST_OF_EXPORT = re.compile(r"(?:judge_)*(?:verdict|probability|status|reason|decided_by)(?:$|: | \()")
_LM_EVAL_PROMPTS = ("arguments.gen_args_0.arg_0", "arguments.0.0")
_TO_COMPARE_COLUMNS = (
    ". To compare them as versions, first give each answer a row of its own, as pandas does with"
    " `table.melt(table.columns.difference({columns}), var_name='version', value_name='response')`,"
    " and then use --by version"
)


@dataclass(frozen=True)
class _Column:
    """A column, or a field inside its cells, with the cells of some rows that have one."""

    name: ColumnName
    cells: list[Any]

    @cached_property
    def texts(self) -> list[str]:
        return [verbatim(cell) for cell in self.cells]

    @cached_property
    def length(self) -> float:
        return fmean(map(word_count, self.texts))

    @property
    def variety(self) -> int:
        return len(set(self.texts))

    @property
    def is_prose(self) -> bool:
        return self.length >= _WORDS_OF_PROSE and (self.variety > 1 or len(self.texts) <= _FEW_ROWS)

    @property
    def question_marks(self) -> float:
        return fmean(bool(re.search("[?？؟]", text)) for text in self.texts)

    def share_of_verdicts(self, of_pairs: bool) -> float:
        """Return the share of its cells that could be labels. A and B are labels only where pairs are judged."""
        return fmean(text.lower() in TRUTHS or (of_pairs and side_named(text) is not None) for text in self.texts)

    @property
    def is_chat(self) -> bool:
        chats = [messages for cell in self.cells if (messages := messages_in(cell))]
        return 2 * len(chats) > len(self.cells) and any(len(messages) > 1 or _asks(messages) for messages in chats)


def _asks(messages: list[dict[str, Any]]) -> bool:
    chat = read_chat(messages)
    return bool(chat and chat.question)


def with_inferred_columns(source: DatasetSource, spec: DatasetSpec, *, needs_response: bool = True) -> DatasetSource:
    """Return the source with a column for each field that it lacks, as far as names and cells tell them.

    A sweep that finds its responses is read as it is written, so that its prompts stay what they were.
    """
    if not spec.is_table and (with_chat_logs(source).has("response") or source.has("response_a")):
        return source
    places = range(0, len(source), 1 + len(source) // _MOST_ROWS)
    rows = [source.row(place) for place in places]
    rows = [row for row in rows if row.place not in source.unreadable] or rows
    inferred = _of_a_log(rows, spec)
    if inferred is None:
        inference = _Inference(source, spec, rows)
        inferred = inference.fields()
        if inference.rivals and needs_response:
            names = ", ".join(column.name.text for column in inference.rivals[:_MOST_NAMED])
            fix = spec.how_to_map("response", "NAME")
            if len(inference.rivals) > 1 and all(column.name.has(words.RESPONSE) for column in inference.rivals):
                fix += _TO_COMPARE_COLUMNS.format(columns=[column.name.text for column in inference.rivals])
            raise InputError(f"{spec.path}: can't tell which of {names} holds the response to judge; add {fix}")
    inferred = {field: column for field, column in inferred.items() if field not in source.columns}
    return replace(source, columns=source.columns | inferred, inferred=inferred)


def _of_a_log(rows: Sequence[Row], spec: DatasetSpec) -> dict[str, str | None] | None:
    """Return the fields of lm-evaluation-harness's samples or of Inspect's, or `None` for any other table."""

    def first_with_text(*names: str) -> str | None:
        filled = (
            name for name in names for row in rows if (cell := mapped_cell(row.values, name)) and isinstance(cell, str)
        )
        return next(filled, None)

    first = rows[0].values
    if {"epoch", "input", "output"} <= first.keys() and isinstance(structured(first["output"]), dict):
        return {"response": first_with_text("output.completion") or "output.choices.0.message"}
    if not {"doc", "resps"} <= first.keys():
        return None
    response = first_with_text("resps.0.0", "resps.0", "filtered_resps.0")
    if response is None and "response" not in spec.columns:
        raise InputError(f"{spec.path}: these samples hold likelihoods and no written answers; log a generative task")
    # A document also holds the gold answer, so only its question and what goes with that are taken.
    document = structured(first["doc"])
    keyed = {column_key(name): cell for name, cell in document.items()} if isinstance(document, dict) else {}
    inner = renamed(Row("", keyed), {})
    fields: dict[str, str | None] = {"id": "doc_id"} if "doc_id" in first else {}
    for field in ("question", "evidence", "choices"):
        wanted = inner.values.get(field)
        if name := next((name for name, cell in keyed.items() if wanted and cell == wanted), None):
            fields[field] = f"doc.{name}"
    if "question" not in fields or ("choices" in inner.values and "choices" not in fields):
        fields["question"] = first_with_text(*_LM_EVAL_PROMPTS) or fields.get("question")
    return fields | {"response": response}


def _is_record(cell: Any) -> bool:
    """Say whether a cell holds named fields, and is no message or piece of one."""
    parsed = structured(cell)
    return isinstance(parsed, dict) and not messages_in(parsed) and not ("type" in parsed and "text" in parsed)


def _is_blank(cell: Any) -> bool:
    """Say whether a cell is empty, or holds a blank such as `N/A`."""
    return not verbatim(Row("", {"cell": cell}).get("cell"))


def _leaves(cells: Mapping[Any, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each filled cell with its name, and a record's fields with dotted names."""
    for name, cell in cells.items():
        dotted = f"{above}{name}"
        if _is_record(cell) and dotted.count(".") < _MOST_DEPTH:
            yield from _leaves(structured(cell), f"{dotted}.")
        elif not _is_blank(cell) and str(name).strip():
            yield dotted, cell


def _may_hold_labels(name: str) -> bool:
    return column_key(name) == "label" or ColumnName(name).is_of_peoples_verdicts


class _Inference:
    """The columns of one table that are still free, and the fields that have been given one."""

    def __init__(self, source: DatasetSource, spec: DatasetSpec, rows: Sequence[Row]) -> None:
        self._source = source
        self._spec = spec
        self._rows = rows
        self._guessed = source.guessed()
        self._found: dict[str, str | None] = {}
        self.rivals: list[_Column] = []
        """The columns among which the response can't be told."""
        cells = defaultdict(list)
        for row in rows:
            for name, cell in _leaves(row.original):
                cells[name].append(cell)
        # Labels may be few, and on none of the rows that were looked at so far.
        sparse = [str(name) for name in rows[0].original if name not in cells and _may_hold_labels(str(name))]
        for row in source if sparse else ():
            for name, cell in _leaves({name: row.original.get(name) for name in sparse}):
                cells[name].append(cell)
        verdicts = (verbatim(row.get("verdict")) for row in rows)
        self._of_pairs = any(row.get("response_a") for row in rows) or any(
            side_named(word) is not None for word in verdicts
        )
        self._all = {column_key(name): _Column(ColumnName(name), own) for name, own in cells.items()}
        taken = {*FIELDS, *map(column_key, filter(None, source.columns.values()))}
        taken.update(column for columns in self._guessed.values() for column in columns)
        self._free = [
            column
            for key, column in self._all.items()
            if key not in taken and not _FIRST_OF_EXPORT.match(column.name.text)
        ]

    def fields(self) -> dict[str, str | None]:
        """Return the column of each field that can be told. A field without one is hidden."""
        self._find_label()
        self._free = [column for column in self._free if not column.name.is_remark]
        self._find_chat()
        self._find_by_name()
        if not self._has("response") and not self.rivals:
            self._find_response_by_cells()
        if not self._has("question"):
            self._find_question_by_cells()
        return self._found

    def _has(self, field: str) -> bool:
        """A field that holds a whole record, gold answer and all, is looked for inside that record."""
        if field in self._found or field in self._source.columns:
            return True
        if field == "response" and self._has_replies():
            return True
        cells = [row.values[field] for row in self._rows if verbatim(row.values.get(field))]
        return bool(cells) and (field == "reference" or not _is_record(cells[0]))

    def _has_replies(self) -> bool:
        source = with_chat_logs(replace(self._source, columns=self._source.columns | self._found))
        rows = [source.row(place) for place in source.spread()]
        if any(row.get("response_a") for row in rows):
            return True
        return any(verbatim(cell := row.values.get("response")) and not _is_record(cell) for row in rows)

    def _take(self, field: str, column: _Column) -> None:
        self._found[field] = column.name.text
        self._free = [other for other in self._free if other is not column]

    def _take_the_only(self, field: str, fits: Callable[[_Column], bool]) -> None:
        fitting = list(filter(fits, self._free))
        if len(fitting) == 1 and not self._has(field):
            self._take(field, fitting[0])

    def _find_label(self) -> None:
        """A column called `label` may well hold topics, and then it is left alone."""
        own = self._all.get("label")
        has_scores = self._spec.rubric or any(row.get("ratings") for row in self._rows)
        if own and (has_scores or own.share_of_verdicts(self._of_pairs) > _MOSTLY):
            return
        by_people = [
            column for column in self._free if column.name.is_of_peoples_verdicts and self._is_all_verdicts(column)
        ]
        if len(by_people) == 1:
            self._take("label", by_people[0])
        elif own:
            self._found["label"] = None

    def _is_all_verdicts(self, column: _Column) -> bool:
        """Every row is looked at, as one odd cell in a column that nobody named must not stop the job."""
        cells = (mapped_cell(row.values, column.name.text) for row in self._source)
        filled = [cell for cell in cells if not _is_blank(cell)]
        return bool(filled) and _Column(column.name, filled).share_of_verdicts(self._of_pairs) == 1

    def _find_chat(self) -> None:
        self._take_the_only("question", lambda column: column.is_chat)
        # A server's reply may stand beside the messages that it answers.
        if messages_in({"choices": structured(self._rows[0].values.get("choices"))}) and not self._has("response"):
            self._found |= {"response": "choices.0.message", "choices": None}

    def _find_by_name(self) -> None:
        def is_reference(column: _Column) -> bool:
            return column.name.has(words.REFERENCE) and not column.name.has(words.QUESTION | words.EVIDENCE)

        references = [column for column in self._free if is_reference(column)]
        self._free = [column for column in self._free if not is_reference(column)]
        if not self._has("response"):
            self._find_response_by_name()
        answers = [
            column
            for column in references
            if (column.name.has(words.RESPONSE | {"result", "truth"}) or len(column.name.words) == 1)
            and column.share_of_verdicts(self._of_pairs) <= _MOSTLY
        ]
        if len(answers) == 1 and (self._found.get("response") == "answer" or not self._has("reference")):
            self._found["reference"] = answers[0].name.text
        self._take_the_only(
            "evidence", lambda column: column.name.has(words.EVIDENCE) and column.length >= _WORDS_OF_EVIDENCE
        )
        self._find_question_by_name()

    def _find_response_by_name(self) -> None:
        by_strength: list[list[_Column]] = [[], [], []]
        for column in self._free:
            is_doubtful = column.name.has(words.ASKER | words.QUESTION | words.EVIDENCE)
            if column.name.has(words.RESPONSE):
                by_strength[2 if is_doubtful else 0].append(column)
            elif column.name.has(words.ANSWERER) and column.is_prose and not is_doubtful:
                by_strength[1].append(column)
        # Alone, `answer` is a benchmark's key. It is what is judged only where the user asks for a verdict on it.
        is_asked = self._spec.is_table or self._spec.criteria or self._spec.rubric
        answer = self._all.get("answer") if is_asked and self._guessed.get("reference") == ["answer"] else None
        if answer and (answer.is_prose or not by_strength[1]):
            by_strength[1].append(replace(answer, name=ColumnName("answer")))
        best = next(filter(None, by_strength), [])
        if len(best) > 1:
            self.rivals = best
        elif best:
            self._take("response", best[0])

    def _find_question_by_name(self) -> None:
        free = [column for column in self._free if "system" not in column.name.words]
        named = [column for column in free if column.name.has(words.QUESTION)]
        named = named or [column for column in free if column.name.has(words.ASKER) and column.is_prose]
        named = named or [column for column in free if column.name.has(words.TOPIC) and column.is_prose]
        if self._guessed.get("question") == ["prompt"] and "prompt" in self._all:
            # A column called `prompt` may name the version, while another holds the question.
            named += [self._all[key] for key in ("query", "problem", "input") if key in self._all]
            named = [column for column in named if column.variety > _FAR_MORE_VARIED * self._all["prompt"].variety]
        elif self._has("question"):
            return
        if named:
            self._take("question", max(named, key=lambda column: (column.variety, column.length)))

    def _prose(self) -> list[_Column]:
        return [column for column in self._free if column.is_prose and not column.name.has(words.EVIDENCE)]

    def _find_response_by_cells(self) -> None:
        if any(_is_record(row.values.get("response")) for row in self._rows) and not self._prose():
            return  # the record itself is what the model wrote
        prose = self._prose()
        if len(prose) == 2 and not self._has("question"):
            first, second = prose
            if second.question_marks > first.question_marks + _MORE_QUESTION_MARKS:
                prose = [first]
                self._take("question", second)
            elif _seems_to_ask(first, second):
                prose = [second]
                self._take("question", first)
        if len(prose) == 1:
            self._take("response", prose[0])
        elif self._spec.is_table:
            self.rivals = prose or list(self._all.values())

    def _find_question_by_cells(self) -> None:
        """What stands after the response is likelier to be a remark on it."""
        keys = list(self._all)
        response = self._found.get("response") or self._source.columns.get("response")
        key = column_key(response or self._guessed.get("response", ["response"])[0])
        earlier = keys[: keys.index(key)] if key in keys else []
        prose = [column for column in self._prose() if column_key(column.name.text) in earlier]
        if len(prose) == 1:
            self._take("question", prose[0])


def _seems_to_ask(first: _Column, second: _Column) -> bool:
    """Of two columns of text, the first asks if it has the question marks, recurs, or is much the shorter."""
    return (
        first.question_marks > second.question_marks + _MORE_QUESTION_MARKS
        or first.variety < _CLEARLY_LESS * second.variety
        or first.length < _CLEARLY_LESS * second.length
    )
