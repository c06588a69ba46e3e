"""Users' text as styled content. It never passes through markup, and colour is never the only signal."""

from collections.abc import Iterator, Sequence

from textual.content import Content

from mtcore.base.terminal import printable
from workbench.edits.diff import find_edits
from workbench.edits.errors import covers, excerpt
from workbench.records import Error

Part = str | tuple[str, str] | Content

_REMOVED, _ADDED = "$text-error", "bold $text-success"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_EXCERPT_CELLS = 16


def plain(text: str) -> Content:
    """The text with its line breaks, and a visible sign for each other control character."""
    return Content("\n".join(map(printable, text.split("\n"))))


def marked(mt: str, errors: Sequence[Error], selected: int | None) -> Content:
    """The translation with its errors underlined."""
    content = plain(mt)
    for index, error in enumerate(errors):
        for span in error.mt_spans:
            content = content.stylize(f"underline {_REMOVED}{' reverse' * (index == selected)}", *span)
    return content


def word_diff(mt: str, post_edit: str, errors: Sequence[Error], selected: int | None) -> Content:
    """`We hope [-on-]{+for+}¹ good news`, each edit with the number of its error."""

    def parts() -> Iterator[Part]:
        position = 0
        for edit in find_edits(mt, post_edit):
            index = next(index for index, error in enumerate(errors) if covers(error, edit))
            emphasis = " reverse" * (index == selected)
            start, end = edit.mt_span
            yield plain(mt[position:start])
            after_start, after_end = edit.post_edit_span
            if not edit.old and post_edit[:after_start].endswith(" ") and not mt[:start].endswith(" "):
                yield " "
            if edit.old:
                yield f"[-{printable(edit.old)}-]", _REMOVED + emphasis
            if edit.new:
                yield f"{{+{printable(edit.new)}+}}", _ADDED + emphasis
            yield str(index + 1).translate(_SUPERSCRIPTS)
            if not edit.old and post_edit[after_end:].startswith(" "):
                yield " "
            position = end
        yield plain(mt[position:])

    return Content.assemble(*parts())


def error_lines(mt: str, post_edit: str, errors: Sequence[Error]) -> list[Content]:
    """`1  on → for   Wrong function word - preposition`, in aligned columns."""
    changes = [_change(mt, post_edit, error) for error in errors]
    width = max((change.cell_length for change in changes), default=0)
    return [
        Content.assemble(
            f"{number:>2}  ",
            change,
            " " * (width - change.cell_length + 2),
            error.category or ("? needs a tag", "$text-warning"),
        )
        for number, (error, change) in enumerate(zip(errors, changes, strict=True), 1)
    ]


def _change(mt: str, post_edit: str, error: Error) -> Content:
    old, new = excerpt(mt, error.mt_spans), excerpt(post_edit, error.post_edit_spans)
    if old and old == new:
        return Content.assemble(_short(old, _ADDED), " moved")
    if not error.post_edit_spans:
        return _short(old, _REMOVED)
    return Content.assemble(_short(old, _REMOVED), " → ", _short(new, _ADDED))


def _short(text: str, style: str) -> Content:
    return Content.styled(printable(text) or "∅", style).truncate(_EXCERPT_CELLS, ellipsis=True)
