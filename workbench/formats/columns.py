"""What the columns of a table, or the keys of a JSON object, mean."""

import re
from collections.abc import Iterable, Mapping, Sequence

from mtcore.base.errors import UserError
from mtcore.text.unpacking import check_count
from workbench.formats.files import MAX_COLUMNS, Options

# Without case, spaces and punctuation. Where a table has several for one meaning, the first here counts.
NAMES = {
    "segment": "globalsegid segid segmentid segment seg id lineid line index idx docsegid",
    "document": "doc document docname documentid docid",
    "domain": "domain genre",
    "lang": "lang langs lp langpair languagepair",
    "source": "source src sourcetext srctext sourcesegment sourcesentence original",
    "system": "system systemname sysid model engine",
    "mt": "mt mtoutput machinetranslation hypothesis hyp output prediction target tgt translation targettext",
    "post_edit": "postedit pe postedited postediting mtpe correction",
    "judge": "judge rater annotator evaluator posteditor",
    "category": "category errorcategory errortype",
    "severity": "severity errorseverity",
    "note": "note comment notes comments remark remarks",
    "errors": "errors errorspans esaspans spans",
    "mt_spans": "mtspans",
    "post_edit_spans": "posteditspans",
    "source_spans": "sourcespans",
    "metadata": "metadata",
}
_REFERENCE = re.compile(r"ref(erence)?s?(text|translation)?([a-z]|\d+)?|humantranslation")
_METRIC = re.compile(r".*(score|comet|bleu|chrf|metricx).*|h?ter|mqm|esa|da|zmean")
_KNOWN = {name for names in NAMES.values() for name in names.split()}


def fold(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def parse_choices(arguments: Iterable[str]) -> dict[str, str]:
    """Read each `KEY=HEADING`."""
    choices = {}
    for argument in arguments:
        key, _, heading = argument.partition("=")
        choices[key := key.strip().lower().replace("-", "_")] = heading
        if key not in (*NAMES, "reference") or not heading:
            raise UserError(
                f"'{argument}' names no column; give KEY=HEADING, with reference, {', '.join(NAMES)}"
            )
    return choices


class Columns:
    """The index of each column that has a meaning."""

    def __init__(self, header: Sequence[str], options: Options) -> None:
        self.header = header
        self._folded = folded = list(map(fold, header[:MAX_COLUMNS]))
        self.named: dict[str, int] = {}
        self.references: list[int] = []
        chosen = {key: folded.index(fold(it)) for key, it in options.columns.items() if fold(it) in folded}
        free = [index for index, name in enumerate(folded) if name and index not in chosen.values()]
        if "reference" in chosen:
            self.references.append(chosen.pop("reference"))
        for meaning, names in NAMES.items():
            found = [index for name in names.split() for index in free if folded[index] == name]
            if found:
                self.named[meaning] = found[0]
        self.named |= chosen
        self.references += [index for index in free if _REFERENCE.fullmatch(folded[index])]
        # Beside an MT column, `target` is the translation that the system was meant to produce.
        targets = [it for it in free if folded[it] in ("target", "tgt") and it != self.named.get("mt")]
        self.references = self.references or targets
        rest = [it for it in free if folded[it] not in _KNOWN and it not in self.references]
        asked = fold(options.metric or "")
        self.metrics = [it for it in rest if folded[it] == asked or _METRIC.fullmatch(folded[it])]
        self.others = [it for it in rest if it not in self.metrics and not header[it].startswith("#")]

    @property
    def is_header(self) -> bool:
        """Whether these cells say enough to be a header, and not a line of text."""
        has_texts = "source" in self.named or "mt" in self.named
        known = len(self.named) + len(self.references) + len(self.metrics)
        short = all(len(cell) < 60 or cell.startswith("#") for cell in self.header)
        return short and (known >= 2 or (has_texts and (len(self.others) >= 1 or len(self.header) == 1)))

    def check(self, place: str, wanted: Mapping[str, str]) -> None:
        check_count(place, len(self.header), MAX_COLUMNS, "columns")
        for key, heading in wanted.items():
            if fold(heading) not in self._folded:
                raise UserError(
                    f"{place}: no column '{heading}' for the {key}; it has {', '.join(self.header)}"
                )
        for index in self.named.values():
            if self._folded.count(self._folded[index]) > 1:
                raise UserError(f"{place}: two columns are named '{self.header[index]}'; rename one")

    def counts_from_zero(self) -> bool:
        return "segment" in self.named and self._folded[self.named["segment"]] == "lineid"
