"""Read from prose whether the model may use tools."""

import re

from precog.core.parsing.negation import is_denied

# `terminal` and the like name a tool only at the end of a phrase, and not in `terminal cancer`.
_TOOL = (
    r"(?:tool(?:s|box|kit)?|apis|calculators?|(?:python|code) (?:interpreter|sandbox|repl|execution)|browser"
    r"|search engine|(?:web|internet|online) (?:search|access)|mcp servers?"
    r"|(?:sandbox|shell|terminal|internet)(?=[,.;:)]|$| (?:access|and|or|in|inside|to|with|that|for|is|where|but)\b))"
)
_ACTION = (
    r"(?:(?:runs?|running|execut(?:e|es|ing)) (?:its own |the |arbitrary )?(?:python|code"
    r"|(?:shell |bash )?commands|sql|queries)"
    r"|(?:search|brows|consult|access)\w* (?:the (?:web|internet)|online|wikipedia|google)"
    r"|(?:issu|send)\w* (?:\w+ )?queries"
    r"|look\w* (?:\w+ ){0,2}?up\b|googl(?:e|ing) (?:it|things|the|for)|go(?:es)? online"
    r"|(?:us(?:e|es|ing)|call(?:s|ing)?) (?:google|wolfram|bash|sympy"
    r"|python(?= to (?:comput|calcul|check|work)|[.,;])))"
)
_ANY_MENTION = re.compile(rf"\b(?:{_TOOL}|{_ACTION}|browsing)\b")
# Merely naming a tool is not enough, because tools are also what questions are about.
_GRANTED = re.compile(
    r"\b(?:with|uses?|using|call(?:s|ing)?|has|have|gets?|given|access to|query|use of|connected to"
    r"|other than|except)"
    rf" (?:(?!about|on |of |no |not )[\w-]+ ){{0,3}}?{_TOOL}\b"
    rf"|\b{_TOOL}(?= (?:is|are) (?:available|allowed|permitted|provided|enabled))"
    r"|\b(?:models?|llms?|assistants?|systems?|it|they|and(?= can| may)) "
    r"(?:(?:can|may|must|is|are|allowed|able|free|permitted|gets?|to|also|first|then|writes?|and) )*"
    rf"{_ACTION}\b"
    r"|\bwith (?:access to )?python(?= (?:access|available|enabled)|[.,;)])"
    r"|\bpython (?:is )?(?:allowed|available|enabled)"
    r"|\bfunction[- ]calling\b(?!,)"
    r"|\btool[- ](?:use|call|access)\w*|code interpreter|web search|\bbrows(?:e|es|ing)\b"
)
# That the answers can't be looked up describes the questions, and `with and without` leaves the matter open.
_TELLS_NOTHING = re.compile(
    r"\b(?:(?:be answered|be found|be solved|answer them|resistant) (?:by|through|with|to|via)(?: \w+){0,2}?"
    r" (?:(?:web|internet|online) search|search\w* (?:the web|online|engine))|web search (?:won't|can't|cannot)"
    r"|(?:with (?:and|or) without|whether to \w+) (?:\w+ )?tools)"
)
# Agents also make benchmarks.
_MAKES_THE_ITEMS = re.compile(
    r"\bagent(?:s|ic)?(?: (?:framework|pipeline|system|workflow))?,? (?:to |that |which )?"
    r"(?:automat|generat|creat|construct|synthesi[sz])\w* (?:[\w,-]+ ){0,6}?(?:questions?|benchmarks?|items"
    r"|data ?sets?|qa)\b"
    r"|\b(?:generated|created|written|constructed|built|synthesi[sz]ed|annotated) (?:by|with|using|through|via)"
    r" (?:[\w-]+ ){0,3}?[\w-]*agent(?:s|ic)?\b"
)
_CLOSED_BOOK = re.compile(r"\bclosed[- ]book")
# People and substances are called agents too, but seldom at the start of a phrase or after these words.
_AGENT = re.compile(
    r"\bagentic|(?<!travel )(?<!estate )(?<!insurance )(?<!human )(?<!therapy )(?<!chemical )(?<!infectious )"
    r"(?<!therapeutic )(?<!contrast )(?<!reducing )(?<!causative )\bagents?\b"
)


def allows_tools(text: str) -> bool | None:
    """Return whether a text in lower case gives the model tools, or `None` if it doesn't say.

    One tool is enough, even where another is denied.
    """
    text = _MAKES_THE_ITEMS.sub(" ", _TELLS_NOTHING.sub(" ", text))
    mentions = list(_ANY_MENTION.finditer(text))
    for grant in _GRANTED.finditer(text):
        named = [mention for mention in mentions if mention.start() < grant.end() and grant.start() < mention.end()]
        if not any(map(is_denied, named or [grant])):
            return True
    denied = list(filter(is_denied, mentions))
    if any(not is_denied(agent) for agent in _AGENT.finditer(text)):
        # An agent that is denied the internet still has its other tools.
        return not any(mention[0].startswith("tool") for mention in denied)
    return False if denied or _CLOSED_BOOK.search(text) else None
