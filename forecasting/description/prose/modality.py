"""Read from prose what the model has to see or hear. The text is in lower case."""

import re

from precog.core.parsing.negation import is_denied

_SCAN = (
    r"x-?rays?|radiographs?|chest films?|mammograms?|micrographs?"
    r"|(?:mri|ct|pet|oct|ultrasound|brain|retinal) (?:scan|slice|volume)s?"
    r"|mris|whole[- ]slide|(?:histolog|histopatholog|patholog|microscop)\w+ (?:slide|tile|patch)\w*|fundus"
)
_DRAWING = (
    r"(?<!docker )(?<!container )(?<!builds an )(?<!disk )(?<!brand )(?<!body )"
    r"(?<!public )(?<!self-)(?<!mirror )images?"
    r"|imagery|(?<!big )(?<!clinical )(?<!full )(?<!complete )pictures?(?! an? )|photo(?:graph(?:ed)?)?s?"
    r"|screenshots?|screen captures?|(?<!patient )(?<!patient's )(?<!medical )(?<!music )charts?|diagrams?"
    r"|infographics?|selfies?|scanned|scans of|handwritten (?:notes|pages|forms|digits|solutions|letters)|handwriting"
    r"|floor plans?|comic (?:strip|panel)s?|memes"
)
_SIGHT = (
    r"(?<!building )visual(?! (?:basic|studio|impair))(?:ly)?(?! impaired)|multi-?modal\w*"
    r"|(?<!computer )vision(?! (?:statement|loss))"
    r"|vlms?|mllms?|vqa"
)
_CUES = {
    "video": re.compile(r"\b(?:videos?(?! ?games?)|footage|screen recordings?|(?:film|movie) clips?)\b"),
    "audio": re.compile(
        r"\b(?:audio(?! equip)|(?<!hate )(?<!of )(?<!of-)(?<!\ba )(?<!free )(?<!reported )speech|recordings?|spoken"
        r"(?! (?:in|by)\b)|(?:sound|music) clips?|voice (?:notes|messages|memos)|listens to"
        r"|recorded (?:\w+ )?(?:calls|conversations|interviews|lectures|meetings))\b"
    ),
    "image": re.compile(rf"\b(?:{_SCAN}|{_DRAWING}|{_SIGHT})\b"),
}
# The input is what someone wrote about the thing, or the thing is what the model makes or is asked about.
_WRITTEN_BEFORE = re.compile(
    r"\b(?:(?:transcript(?:ion)?s?|(?:text|textual|written|verbal|from) descriptions?|history|physics) of"
    r"|reports? (?:of|on|for|from)|comments (?:on|under)|transcribed|text-to-|orders?"
    r"|(?:produc|draw|generat)(?:e|es|s|ing) (?:an?|the)"
    r"|(?:code|script|program)s? (?:that|to|which) (?:produce|draw|render|make|generate|plot|create|process)s?)"
    r" ?(?:(?!and |or |with )[\w-]+ ){0,2}$"
)
_WRITTEN_AFTER = re.compile(
    r" (?:(?:radiology )?reports?|transcripts?|notes|reviews?\b|titles|comments|metadata|librar|crystallograph"
    r"|diffraction|astronomy|of accounts|codecs?|file names|platforms|sites|recognition transcripts"
    r"|descriptions? (?:and|or) )"
)
_LEFT_OUT_BEFORE = re.compile(
    r"\b(?:drop|remov|exclud|discard|omit|strip|le(?:ft|aves?) out|filter\w* out)\w* (?:(?!from |in )[\w-]+ ){0,6}$"
    r"|\b(?:rather than|instead of|non-) ?(?:\w+ ){0,2}$"
)
_LEFT_OUT_AFTER = re.compile(
    r"(?: \w+){0,2} (?:is|are|was|were|have been) (?:removed|dropped|excluded|omitted|left out|not (?:shown|needed)"
    r"|(?:replaced|described|converted) (?:by|with|in|to|into) (?:\w+ )?(?:text|words|caption|description))"
)
_AS_TEXT = re.compile(
    r"(?<!or )(?<!and )\btext[- ]only(?! (?:baseline|model|llm|and|or))|\bonly text\b"
    r"|\b(?:everything|all inputs?) (?:\w+ )?(?:is|are) (?:plain )?text\b"
    r"|\b(?:given|shown|presented|provided|rendered|described|drawn|supplied) (?:only )?(?:as"
    r"|in) (?:plain )?(?:text|ascii)"
    r"\b(?! (?:and|or|plus|with)\b)"
)
_REACH = 80


def modality_of(text: str) -> str:
    """Return the richest kind of input that a text affirms: `video`, `audio`, `image` or else `text`."""
    if any(not is_denied(found) for found in _AS_TEXT.finditer(text)):
        return "text"
    return next((name for name, cue in _CUES.items() if any(map(_is_input, cue.finditer(text)))), "text")


def _is_input(mention: re.Match[str]) -> bool:
    text = mention.string
    before = text[max(0, mention.start() - _REACH) : mention.start()]
    is_written = _WRITTEN_BEFORE.search(before) or _WRITTEN_AFTER.match(text, mention.end())
    is_left_out = _LEFT_OUT_BEFORE.search(before) or _LEFT_OUT_AFTER.match(text, mention.end())
    # What can't be answered without the image has one.
    is_needed = re.search(r"(?:not|n't|impossible|un\w+able)\b[^.,]*\bwithout\b", before)
    return not (is_written or is_left_out or (is_denied(mention) and not is_needed))
