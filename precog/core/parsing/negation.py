"""Tell whether a sentence denies something that it mentions. The text is in lower case."""

import re

# A denial reaches this far, in characters, to either side of a mention.
_REACH = 120
# These words start a new statement, which an earlier denial doesn't cover.
_NEW_STATEMENT = r"(?:but|and|then|so|yet|only|except|other|while|because|when|if|unless|which|that|we|it|they)\b"
_WORD = rf"(?!{_NEW_STATEMENT})[\w/'-]+ "
_DENIAL = (
    r"(?:\b(?:no|not|cannot|never|without|w/o|neither|nor|disabl\w+|forbid\w*|disallow\w*|(?:turn|switch)\w* off)"
    r"|n['’]t)(?! only| just| sure)"
)
_DENIED_BEFORE = re.compile(rf"{_DENIAL} (?:{_WORD}){{0,6}}$")
# A comma ends a denial, unless it is part of a list that closes with `or`: `no search, calculator or code`.
_LIST_BEFORE = re.compile(
    rf"{_DENIAL} (?:{_WORD}){{0,4}}(?:[\w-]+, (?:{_WORD}){{0,3}}?)+(?P<closed>n?or (?:{_WORD}){{0,2}})?$"
)
_LIST_AFTER = re.compile(r"(?:,? [\w-]+){0,4}?,? n?or ")
_DENIED_AFTER = re.compile(
    r"(?: [\w-]+)?(?:(?:,| and| or|, and|, or)(?: [\w-]+){1,2}){0,3}? "
    r"(?:(?:is|are|was|were)(?: all| both)?(?: not|n['’]t| never) "
    r"(?:allowed|permitted|used|available|provided|given|included|enabled)"
    r"|(?:(?:is|are|was|were) (?:all |both )?)?"
    r"(?:disabled|forbidden|prohibited|banned|unavailable|(?:turned |switched )?off\b(?!-)))"
    r"|(?: [\w-]+)?\s?[:=]\s?(?:none|no|off)\b(?! \w)"
)


def is_denied(mention: re.Match[str]) -> bool:
    """Say whether the words around a match deny it, as in `we don't use any X` and `X and Y are turned off`."""
    before = mention.string[max(0, mention.start() - _REACH) : mention.start()]
    after = mention.string[mention.end() : mention.end() + _REACH]
    if _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after):
        return True
    listed = _LIST_BEFORE.search(before)
    return bool(listed and (listed["closed"] or _LIST_AFTER.match(after)))
