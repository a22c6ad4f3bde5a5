"""Look through an .xlsx archive before it is parsed: a few kilobytes can unpack to more than any memory holds."""

import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field

from precog.core.errors import InputError

MOST_UNPACKED_BYTES, MOST_TAGS = 512 << 20, 30_000_000
_MOST_TAGS_IN_ONE_PIECE = 1_000_000  # the parser holds a row, a text or a list of styles whole
_CHUNK_BYTES, _OVERLAP = 1 << 20, 200
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
# A spreadsheet marks a formula that gave an empty text with t="str". Libraries save formulas with no value at all.
_UNCOMPUTED = re.compile(rb'(?<! t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


@dataclass
class Survey:
    """What openpyxl doesn't tell when it streams a sheet."""

    merged: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The merged ranges of each part."""
    has_uncomputed_formulas: bool = False


def surveyed(archive: zipfile.ZipFile, name: str) -> Survey:
    if not any(part.startswith("xl/") and part.endswith(".xml") for part in archive.namelist()):
        raise InputError(f"{name}: this is an archive or a document, not an .xlsx workbook; save it as .xlsx or CSV")
    parts = [part for part in archive.infolist() if not part.filename.startswith("xl/media/")]
    # `zipfile` never gives more of a part than its stated size.
    if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
        raise InputError(f"{name}: it unpacks to more than {MOST_UNPACKED_BYTES:,} bytes; save the sheet as CSV")
    survey, tags = Survey(), 0
    for part in parts:
        is_sheet, in_one_piece, tail = "worksheets/" in part.filename, 0, b""
        if not part.filename.endswith((".xml", ".rels")) or re.search("pivot|calcChain", part.filename):
            continue  # never parsed
        with archive.open(part) as file:
            while chunk := file.read(_CHUNK_BYTES):
                if not tail and b"<!DOCTYPE" in chunk:
                    raise InputError(f"{name}: it declares XML entities, as no spreadsheet does; save the sheet as CSV")
                tags += (count := chunk.count(b"<"))
                in_one_piece = 0 if b"row>" in chunk or b"si>" in chunk else in_one_piece + count
                if tags > MOST_TAGS or in_one_piece > _MOST_TAGS_IN_ONE_PIECE:
                    raise InputError(f"{name}: too many cells or styles for a workbook; save the sheet as CSV")
                if is_sheet:
                    survey.merged[part.filename].update(found.decode() for found in _MERGED.findall(tail + chunk))
                    survey.has_uncomputed_formulas |= b"<f>" in chunk and bool(_UNCOMPUTED.search(tail + chunk))
                tail = chunk[-_OVERLAP:]
    return survey
