"""The ways in which one benchmark's name is written."""

import json
import re
from functools import cache

from precog.core.parsing.setups import Setup, read_setup
from precog.core.settings import shipped_data

_SIGNS = {"+": "plus", "τ": "tau", "²": "2", "³": "3", "<": "under", ">": "over"}
_SIGN = re.compile(f"[{''.join(_SIGNS)}]")
_IGNORED = re.compile(r"(?<=\d)\.0(?![\d.])|(?<![a-z])v(?=\d)|[\W_]")
_SOURCE = re.compile(r" \((?:HELM \w+|BRIDGE|EuroEval|Autolabel|LongBench)\)$")
_REMARK = re.compile(r"(?P<stem>.+?) ?\((?P<remark>[^()]+)\)")
_SHORT_YEAR = re.compile(r"(?<=[a-z])(?=2\d$)")
_SETTING = (
    r"(?:\d+|zero|one|few|five|eight)[-_ ]?shots?|(?:no[-_ ])?cot|chain[- ]of[- ]thought|(?:pass|maj|cons|avg)@\d+"
    r"|(?:with|without|no|w/o?) ?(?:tools?|python|search|thinking|reasoning)|thinking|direct"
    r"|acc(?:uracy|_norm)?|em|exact[-_ ]match|f1|%|score|resolved|test(?: set| split)?|benchmark|dataset"
)
_LAST_SETTING = re.compile(rf"[\s,;_(\[-]+(?:{_SETTING})[\s)\]]*$", re.IGNORECASE)
# Harnesses add the way of prompting to a benchmark's name.
PROMPTING = re.compile(
    r"^leaderboard_|_(cot|zeroshot|fewshot|generative|n_shot|\d+_shot|llama|instruct|mc[12]|openai|open)(?=_|$)"
)


def spelling_key(name: str) -> str:
    """Return the form in which a name is matched, so that `τ²-bench v1.0` and `tau2 bench 1` are one."""
    spelled_out = _SIGN.sub(lambda sign: _SIGNS[sign[0]], name.casefold())
    return _IGNORED.sub("", spelled_out)


def with_full_year(key: str) -> str:
    """Return `aime2025` for `aime25`, and any other key as it is."""
    return _SHORT_YEAR.sub("20", key)


def without_source(name: str) -> str:
    """Return a task's name without the leaderboard that ran it, such as `(HELM Lite)`."""
    return _SOURCE.sub("", name)


def stem_of(name: str) -> str:
    """Return a name without its remarks, which may be all that tells a subset from the whole."""
    return name.partition("(")[0].strip() or name


def short_and_long_forms(name: str) -> list[str]:
    """Return both parts of a name such as `BigBench Hard (BBH)`, where one abbreviates the other."""
    parts = _REMARK.fullmatch(name)
    if not parts:
        return []
    short, long = sorted(parts.groups(), key=len)
    capitals = "".join(filter(str.isupper, long))
    return [short, long] if len(short) > 2 and short.upper() == capitals else []


def shortenings(name: str) -> list[tuple[str, Setup]]:
    """Return the name, and then the name less each setting at its end, with the setup that those settings state."""
    forms = [(name, Setup())]
    rest = name
    while setting := _LAST_SETTING.search(rest):
        rest = rest[: setting.start()]
        settings = re.sub(r"[_()\[\]]", " ", name[len(rest) :])
        forms.append((rest, read_setup(settings)))
    return forms


@cache
def aliases() -> dict[str, list[str]]:
    """Return other names for some shipped tasks, by the task's key. The first is its benchmark's usual name."""
    listed: dict[str, list[str]] = json.loads((shipped_data() / "curation" / "benchmark_names.json").read_bytes())
    return listed
