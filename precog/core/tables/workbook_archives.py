"""Look through an .xlsx archive before it is parsed: a few kilobytes can unpack to more than any memory holds."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field
from typing import IO

from precog.core.errors import InputError

MOST_UNPACKED_BYTES = 512 << 20
MOST_TAGS = 30_000_000
_MOST_TAGS_IN_ONE_PIECE = 1_000_000  # The parser holds a row, a text or a list of styles whole.
_CHUNK_BYTES = 1 << 20
_OVERLAP_BYTES = 200  # A tag may straddle two chunks.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
# A spreadsheet marks a formula that gave an empty text with t="str". Libraries save formulas with no value at all.
_UNCOMPUTED = re.compile(rb'(?<! t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


@dataclass
class Survey:
    """The facts about a workbook that openpyxl doesn't give when it streams a sheet."""

    merged: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The merged ranges, such as `A1:A3`, by the path of their sheet in the archive."""
    has_uncomputed_formulas: bool = False
    tags: int = 0


def surveyed(archive: zipfile.ZipFile, name: str) -> Survey:
    """Return the survey of a workbook, and refuse one that would take too much memory to parse."""
    if not any(part.startswith("xl/") and part.endswith(".xml") for part in archive.namelist()):
        raise InputError(f"{name}: this is an archive or a document, not an .xlsx workbook; save it as .xlsx or CSV")
    parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
    # `zipfile` never gives more of a part than its stated size.
    if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
        raise InputError(f"{name}: it unpacks to more than {MOST_UNPACKED_BYTES:,} bytes; save the sheet as CSV")
    survey = Survey()
    for part in parts:
        is_parsed = part.filename.endswith((".xml", ".rels")) and not re.search("pivot|calcChain", part.filename)
        if is_parsed:
            with archive.open(part) as file:
                _add_part(survey, file, name)
    return survey


def _add_part(survey: Survey, file: IO[bytes], name: str) -> None:
    tags_in_one_piece = 0
    overlap = b""
    while chunk := file.read(_CHUNK_BYTES):
        if not overlap and b"<!DOCTYPE" in chunk:
            raise InputError(f"{name}: it declares XML entities, as no spreadsheet does; save the sheet as CSV")
        tags = chunk.count(b"<")
        survey.tags += tags
        tags_in_one_piece = 0 if b"row>" in chunk or b"si>" in chunk else tags_in_one_piece + tags
        if survey.tags > MOST_TAGS or tags_in_one_piece > _MOST_TAGS_IN_ONE_PIECE:
            raise InputError(f"{name}: too many cells or styles for a workbook; save the sheet as CSV")
        if "worksheets/" in file.name:
            survey.merged[file.name].update(found.decode() for found in _MERGED.findall(overlap + chunk))
            survey.has_uncomputed_formulas |= b"<f>" in chunk and bool(_UNCOMPUTED.search(overlap + chunk))
        overlap = chunk[-_OVERLAP_BYTES:]
