"""Read from the words round a benchmark's name whether a text's task is that benchmark, or is made from it.

Most names in a paper's prose are neither, so a name counts only in a phrase that says which.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from precog.corpus.benchmarks.written_names import WrittenName

Relation = Literal["is", "like"]
_REACH = 200
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!e\.g)(?<!i\.e)(?<!\bal)[.!?](?=\s|$)|\n\s*\n|\n(?=\s*[-*#A-Z])")
_CLAUSE_END = re.compile(r"[,;:] (?=(?:so |but |and )?(?:we|it|our|this|they|the|how|what)\b)|;|\bbut\b")
_PART = r"(?:questions?|problems?|items?|tasks?|prompts?|examples?|instances|(?:test |dev |validation )?(?:split|set))"
# These may stand between a phrase and the name: `of [the 500 test problems of] X`.
_LEAD_IN = (
    r"(?:(?:the|all|each|every|full|whole|standard|original|official|popular|english|existing|well-known|public"
    rf"|[\d,]+|{_PART}(?: (?:of|from|in))?) ){{0,6}}[\"“'*`]*$"
)
_IN_A_LIST = re.compile(r"(?: ?\([^()]*\))?(?:,|,? (?:and|or|&)|/) ?(?:the |on |from )?")
_SET_ASIDE = re.compile(
    r"\b(?:unlike|contrast|opposed|instead of|rather than|not|never|neither|nor|such as|e\.g|prior|previous|earlier"
    r"|while|although|though|whereas|despite|compar(?:ed|ison)|correlat\w+|overlap\w*|contaminat\w+|also|others"
    r"|(?:benchmarks|data ?sets|evaluations|tests|suites),? (?:like|including|are)|models (?:that|which)"
    r"|typically|usually|often|commonly|already|now)\b|n't\b"
)
_NOT_THE_ITEMS = re.compile(
    r"\b(?:(?:pre-?)?train\w*|(?:fine-?)?tun(?:e|ed|ing)|distill\w+|format|template|metric|harness|script|exemplars"
    r"|demonstrations|few-shot examples)(?: (?!and\b|then\b)\S+){0,4} $"
)
_CHANGE = (
    r"translat\w+|perturb\w+|rewrit\w+|rewrote|rephras\w+|paraphras\w+|reword\w+|modif\w+|adapt(?:s|ed|ing)?"
    r"|extend(?:s|ed|ing)?(?! thinking)|augment\w*|convert\w*|transform(?:s|ed)?|alter(?:s|ed)?|corrupt\w*|obfuscat\w+"
    r"|shuffl\w+|replac\w+|swap\w*|port(?:s|ed)?|recast\w*|render\w*|filter\w*|locali[sz]\w+|re-?annotat\w+"
)
_KIND_OF_VARIANT = (
    r"versions?|variants?|variations?|translations?|adaptations?|extensions?|subsets?|samples?|successor|counterpart"
    r"|analog(?:ue)?|equivalent|rewrite|remake|port|style|spirit|clone"
)
_MADE_FROM = re.compile(
    r"(?:\b(?:buil[dt]\w*|based|deriv\w+|drawn?|sampled?|taken|sourced|constructed|created|made|generated|seeded"
    rf"|selected|comes?|start\w*|model+ed|patterned|inspired|{_CHANGE}) (?:\S+ ){{0,2}}?(?:from|on top of)"
    r"|\b(?:buil[dt]\w*|based|model+ed|patterned|inspired) (?:on|upon|after|by)"
    rf"|\b(?:{_KIND_OF_VARIANT}) (?:of|to)|\b(?:{_CHANGE}|take|took|harder|easier)"
    rf"|(?:^|\b(?:is|it's|are|something|just|much|task|benchmark) )(?:like|same as)|\b(?:similar|akin) to) {_LEAD_IN}"
)
_VARIANT_AFTER = re.compile(
    rf"[- ](?:style|like|based|derived|inspired|type)\b"
    rf"|(?: {_PART})?,? (?:but|except|(?:machine-)?(?:{_CHANGE})(?<!s))\b"
    rf"| (?:{_KIND_OF_VARIANT})\b"
)
_RUN_ON = re.compile(
    r"(?:(?:^|\b(?:how|what|will|would|can|could|should|which)\b.*)\b(?:do|does|scores?|get|perform\w*|fare|reach|best)"
    r"|\b(?:evaluat\w+|eval|test(?:s|ed|ing)?|run(?:s|ning)?|ran|benchmark(?:ed|ing)?|measur\w+|report|assess\w*"
    r"|predict|forecast|estimate|expect\w*)|^(?:\S+ ){0,2}(?:accuracy|results|performance|scores?|pass@\d+)"
    r"|\b(?:how|what)\b)"
    rf"(?: \S+){{0,8}}? (?:on|against) {_LEAD_IN}"
)
_RUN = re.compile(
    r"(?:\b(?:run|running|ran|use|evaluate|predict|forecast|estimate|expected|(?:evaluated|tested) (?:with|using))"
    rf"|\b(?:task|benchmark|data ?set|eval|evaluation|this)(?: is|:)|\b(?:what|how) about|\bwhat(?:'s| is)) {_LEAD_IN}"
)
_ONLY_A_LABEL = re.compile(
    r"[\"”'*`]*(?: (?:benchmark|data ?set|test set|accuracy|scores?))?"
    r"(?:\W*$|:|,? \(?(?:\S+[- ]shot|pass@|with(?:out)? |no tools|cot\b|chain|for ))"
)
_STATES_A_RESULT = re.compile(r"(?<!\S)[\d.]+(?:%| percent)? on (?:the )?$")
_ASKS = re.compile(r"\b(?:how|what|will|would|can|could|whether)\b")
_INTRODUCES_A_TASK = re.compile(
    r"\bwe (?:\w+ )?(?:introduce|present|propose|release|construct|curate|wrote|create|build|built|collect)"
    r"|\b(?:new|our(?: own)?) (?:benchmark|data ?set|task)\b",
    re.IGNORECASE,
)
_IS_CHANGED = re.compile(
    rf"\b(?:{_CHANGE}|variants?|subsets?|hard(?:er|est)|easie(?:r|st)|adversarial\w*|distract\w+|typos|misleading"
    r"|irrelevant|noisy|removed|added|adding|inserted|instead|except|but|only the)\b",
    re.IGNORECASE,
)
_NARROWED_AFTER = re.compile(
    r"[-_]\w|\+| (?:v?\d[\d.]*(?![-\w%]| shot)|(?!I\b|CoT\b)[A-Z])|(?: \w+)? \(?(?:in|into) (?!English)[A-Z]"
    r"| \((?![^)]*(?:shot|et al|\d{4}|@|[Cc]o[Tt]|tools|accuracy))"
)


def related_names(text: str, names: Iterable[WrittenName]) -> Iterator[tuple[WrittenName, Relation]]:
    """Yield each of the names in a text that the text's own task is, or is like, with which of the two."""
    written_names = list(names)
    if not written_names:
        return
    introduces_a_task = bool(_INTRODUCES_A_TASK.search(text))
    is_changed = bool(_IS_CHANGED.search(text))
    relation: Relation | None = None
    previous_end = 0
    for written in written_names:
        if not (previous_end and _IN_A_LIST.fullmatch(text, previous_end, written.start)):
            relation = _stated_relation(text, written)
        previous_end = written.end
        if relation == "like":
            yield written, "like"
        elif relation == "is" and not introduces_a_task:
            yield written, "like" if is_changed or _is_part_of_a_longer_name(text, written) else "is"


def words_for_changes(text: str) -> set[str]:
    """Return a text's words for altering a task, such as `translated` and `harder`, in lower case."""
    return set(_IS_CHANGED.findall(text.lower()))


def _stated_relation(text: str, written: WrittenName) -> Relation | None:
    sentence_before = _SENTENCE_END.split(text[max(0, written.start - _REACH) : written.start])[-1]
    clause_before = _CLAUSE_END.split(re.sub(r"\s+", " ", sentence_before.lower()))[-1].lstrip(" -*#")
    before = re.sub(r"\w+-$", "", clause_before)
    after = _SENTENCE_END.split(text[written.end : written.end + _REACH])[0].lower()
    if _SET_ASIDE.search(before) or _NOT_THE_ITEMS.search(before):
        return None
    if _MADE_FROM.search(before) or _VARIANT_AFTER.match(after):
        return "like"
    if _STATES_A_RESULT.search(before) and not _ASKS.search(before):
        return None
    opens_the_text = not text[: written.start].strip(" \n#*\"“'`")
    is_label = opens_the_text and _ONLY_A_LABEL.match(after)
    return "is" if is_label or _RUN_ON.search(before) or _RUN.search(before) else None


def _is_part_of_a_longer_name(text: str, written: WrittenName) -> bool:
    """Say whether the name has more to it, as `Ko-GSM8K`, `SWE-bench Lite` and `MMLU in Welsh` have."""
    return text.endswith(("-", "_"), 0, written.start) or bool(_NARROWED_AFTER.match(text, written.end))
