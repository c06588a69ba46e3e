"""Telling formats apart by their content."""

import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from itertools import islice
from typing import Any

from mtcore.base.errors import UserError
from workbench.formats import grids, rankings, scores, tables, text
from workbench.formats.entries import Batch
from workbench.formats.files import UTF16_MARKS, InputFile
from workbench.study.intake import Delivery

# A reader is loaded when it is needed, since lxml and pydantic take longer to load than most files.
_READERS = {
    "text": "text.read",
    "table": "tables.read",
    "jsonl": "jsonl_reader.read",
    "json": "campaigns.read",
    "appraise": "appraise.read",
    "wmt-sgml": "wmt.sgml.read",
    "wmt-xml": "wmt.xml.read",
    "wmt-jsonl": "wmt.jsonl.read",
    "xliff": "xliff.read",
    "tmx": "tmx.read",
    "fairseq": "decoders.read_fairseq",
    "nbest": "decoders.read_nbest",
    "rankings": "rankings.read",
    "scores": "scores.read",
}
_ALIASES = {"csv": "table", "tsv": "table", "xlsx": "table", "mqm": "table", "esa": "json", "pearmut": "json"}
_ROOTS = {"xliff": "xliff", "tmx": "tmx", "dataset": "wmt-xml"}
_ROOTS |= dict.fromkeys(("srcset", "refset", "tstset", "mteval"), "wmt-sgml")
_TABLE_EXTENSIONS = (".csv", ".tsv", ".xlsx")
_STRUCTURED_EXTENSIONS = (".json", ".jsonl", ".xml", ".sgm", ".tmx", ".xlf", ".xliff", ".sdlxliff")
_START_BYTES = 200_000
_ROOT = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<(?:\w+:)?(\w+)", re.S | re.I
)
_NBEST_LINE = re.compile(r"\s*\d{1,9}\s*\|\|\|.*?\|\|\|")
_APPRAISE_LINE = re.compile(r"(?:[^,;\t]*+[,;\t]){2}\W*+\d+\W+(TGT|BAD)\W+\w+\W+\w+\W")


def read(file: InputFile) -> Batch | Delivery:
    name = (file.options.format or "").lower() if file.role is None else ""
    name = _ALIASES.get(name, name) or detect(file)
    if name not in _READERS:
        raise UserError(f"there is no format '{name}'; choose from {', '.join(_READERS)}")
    module, function = _READERS[name].rsplit(".", 1)
    reader: Callable[[InputFile], Batch | Delivery] = getattr(
        import_module(f"{__package__}.{module}"), function
    )
    return reader(file)


def detect(file: InputFile) -> str:
    """The extension counts only where the content could be plain text as well."""
    content = file.content
    if content.startswith(b"SQLite format 3\0"):
        raise UserError(f"{file}: it is a study or another database; join studies with 'workbench merge'")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{file}: it is an old or a protected Office file; save it as XLSX or CSV")
    if grids.is_workbook(file):
        return _kind_of_table(file) or "table"
    if not content and not file.role:
        raise UserError(f"{file}: it is empty; check the path")
    is_wide = content.startswith(UTF16_MARKS)
    start = content[:_START_BYTES].decode("utf-16" if is_wide else "utf-8-sig", "ignore").lstrip()
    root = _ROOT.match(start)
    if root and root[1].lower() in _ROOTS:
        return _ROOTS[root[1].lower()]
    if start.startswith("<?xml"):
        raise UserError(f"{file}: it is XML, but not XLIFF, TMX or a WMT test set; convert it to one of them")
    if not is_wide and re.match(r'(\[\s*)?\{\s*("|$)', start) and (kind := _kind_of_json(file)):
        return kind
    lines = [line.rstrip("\r") for line in start.split("\n") if line.strip()]
    if lines and _NBEST_LINE.match(lines[0]):
        return "nbest"
    if any(re.match(r"[HD]-\d+\t", line) for line in lines):
        return "fairseq"
    is_named_table = file.name.lower().endswith(_TABLE_EXTENSIONS)
    if not file.role and file.name.lower().endswith(_STRUCTURED_EXTENSIONS):
        raise UserError(
            f"{file}, line 1: it does not begin as JSON or XML does; remove what stands before that"
        )
    if file.role:
        return "table" if is_named_table and tables.find_grids(file) else "text"
    if lines and _APPRAISE_LINE.match(lines[0]):
        return "appraise"
    if kind := _kind_of_table(file):
        return kind
    last_cells = (line.rstrip().rpartition("\t")[2].strip() for line in lines[:99])
    is_numbers = lines and all(re.fullmatch(f"{scores.NUMBER}|None|nan", it) for it in last_cells)
    if text.role_of(file) != "system":
        return "text"
    if file.options.metric or is_numbers or any(map(scores.COMET_LINE.fullmatch, lines)):
        return "scores"
    return "table" if is_named_table else "text"


def _kind_of_table(file: InputFile) -> str | None:
    if grids.read_grids(file, rankings.is_header):
        return "rankings"
    found = tables.find_grids(file)
    if not found or grids.is_workbook(file) or file.name.lower().endswith(_TABLE_EXTENSIONS):
        return "table" if found else None
    # A sentence such as "Translation, he said" may pass for a header, but the lines below it are no rows.
    width = len([cell for cell in found[0].header if not cell.startswith("#")])
    with suppress(UserError):
        widths = [len(cells) for _, cells in islice(found[0].rows, 20)]
        if width > 1 and 4 * widths.count(width) > 3 * len(widths):
            return "table"
    return None


def _kind_of_json(file: InputFile) -> str | None:
    keys: dict[str, Any]
    try:
        _, keys = next(file.objects())
    except UserError:
        if file.role and not file.name.lower().endswith((".json", ".jsonl")):
            return None
        raise
    if "doc_id" in keys and {"src_text", "hypothesis"} & keys.keys() and "tgt_text" not in keys:
        return "wmt-jsonl"
    if file.role and not file.name.lower().endswith((".json", ".jsonl")):
        return None  # Text to translate may itself be JSON.
    is_ours = {"segment", "source"} <= keys.keys() or {"status", "references"} & keys.keys()
    return "jsonl" if is_ours or "mt_spans" in str(keys.get("errors")) else "json"
