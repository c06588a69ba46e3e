"""Plain text, one segment a line."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines, read_parallel
from workbench.records import Output, Segment
from workbench.study import Study

_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


class SystemFile(NamedTuple):
    name: str
    path: Path

    @classmethod
    def parse(cls, argument: str) -> Self:
        """Read `NAME=FILE`. A file alone is named after itself: `base` for `out/base.en.gz`."""
        name, equals, file = argument.partition("=")
        if equals and not Path(argument).exists():
            return cls(name, Path(file).expanduser())  # The shell leaves a tilde after `=` alone.
        path = Path(argument)
        return cls((path.with_suffix("") if path.suffix in _COMPRESSED else path).stem, path)


def add_texts(
    study: Study,
    source: Path,
    references: Sequence[Path] = (),
    systems: Sequence[SystemFile] = (),
    documents: Path | None = None,
) -> int:
    """Fill a new study from files that run in step. Returns the number of segments."""
    paths = [source, *references, *(system.path for system in systems), *filter(None, [documents])]
    texts = read_parallel(paths)
    # Blank lines that end every file are an editor's, and no segments.
    while texts[0] and not any(lines[-1].strip() for lines in texts):
        for lines in texts:
            lines.pop()
    sources, *others = texts
    if not sources:
        raise UserError(f"{source}: it is empty; give a file with one segment a line")
    labels = others.pop() if documents else [""] * len(sources)
    study.put_segments(
        Segment(number, text, tuple(translations), *_document_and_domain(label))
        for number, (text, label, *translations) in enumerate(
            zip(sources, labels, *others[: len(references)], strict=True), 1
        )
    )
    for system, lines in zip(systems, others[len(references) :], strict=True):
        _add_system(study, system, range(1, len(sources) + 1), lines)
    return len(sources)


def add_systems(study: Study, systems: Sequence[SystemFile]) -> list[str]:
    """Add all of these systems or none. Returns their names."""
    numbers = [segment.number for segment in study.segments()]
    texts = [read_lines(system.path) for system in systems]
    for system, lines in zip(systems, texts, strict=True):
        if len(lines) < len(numbers) or any(line.strip() for line in lines[len(numbers) :]):
            raise UserError(
                f"{system.path} has {len(lines):,} lines but {study.path} has {len(numbers):,} segments; "
                "it needs one line for each"
            )
    with study.transaction():
        return [_add_system(study, it, numbers, lines) for it, lines in zip(systems, texts, strict=True)]


def _add_system(study: Study, system: SystemFile, numbers: Sequence[int], lines: Sequence[str]) -> str:
    outputs = dict(zip(numbers, map(Output, lines), strict=False))
    return study.add_system(system.name, {"kind": "file", "path": str(system.path)}, outputs)


def _document_and_domain(label: str) -> tuple[str | None, str | None]:
    """Read `DOCUMENT`, or WMT's `DOMAIN TAB DOCUMENT`."""
    domain, _, document = label.strip().rpartition("\t")
    return document.strip() or None, domain.strip() or None
