"""Put an item to a classifier, which reads no prompt."""

from precog.engines.protocol import Candidate, defused
from precog.judging.prompting.modes import USUAL_CRITERIA, Mode, Part


def candidates_of(part: Part, mode: Mode) -> tuple[Candidate, ...]:
    """Return the response that is judged, or both of a pair, in the forms that reward and entailment models take."""
    fields = {name: defused(text) for name, text in part.fields.items()}
    return tuple(_candidate(fields, fields.get(name, ""), mode) for name in mode.judged)


def _candidate(fields: dict[str, str], response: str, mode: Mode) -> Candidate:
    question = fields["question"]
    evidence = fields.get("evidence", "")
    criteria = fields["criteria"]
    reference = fields["reference"] and f"Reference answer: {fields['reference']}"
    background = _lines(evidence, question, reference)
    request = _lines(background, "" if criteria == USUAL_CRITERIA else criteria)
    if mode.name == "evidence":
        return Candidate(request, response, premise=_lines(evidence, question), claim=response)
    if mode.name == "reference":
        answered = _lines(question, f"Answer: {response}")
        return Candidate(request, response, premise=answered, claim=f"The answer is {fields['reference']}.")
    return Candidate(request, response, premise=_lines(background, f"Response: {response}"), claim=criteria)


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
