"""Users' text as styled content. It never passes through markup, and colour is never the only signal."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from textual.content import Content
from textual.content import Span as Styled

from mtcore.base.terminal import printable
from workbench.edits.diff import find_edits
from workbench.edits.errors import covers, excerpt
from workbench.edits.spans import solid
from workbench.judging.worksheet import is_suggested
from workbench.records import Error, Span, Spans

QUIET, MUTED, POINTED = "$foreground 75%", "$foreground 60%", "reverse"
LINKED = "bold on $primary 40%"
UNSEEN = "bold italic on $warning 35%"
_REMOVED, _ADDED = "$text-error", "bold $text-success"
_NEW = "bold underline $text-warning"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PLACE = "‸"


class Annotated(NamedTuple):
    """A text with signs put into it."""

    content: Content
    origins: Sequence[int] = ()
    """For each character shown, the offset in the text itself."""
    focus: int | None = None
    """The character that should be in view."""


class _Sign(NamedTuple):
    offset: int
    text: str
    style: str = ""


def plain(text: str) -> Content:
    """The text with its line breaks, and a visible sign for each other control character."""
    return Content("\n".join(map(printable, text.split("\n"))))


def highlighted(text: str, styles: Iterable[tuple[Span, str]], focus: int | None = None) -> Annotated:
    """A place, which has no characters to style, gets a caret."""
    styles = list(styles)
    return _annotate(
        text, styles, [_Sign(start, _PLACE, style) for (start, end), style in styles if start == end], focus
    )


def marked(
    mt: str, errors: Sequence[Error], selected: int | None, focus: int | None = None, unseen: Spans = ()
) -> Annotated:
    """The translation with its errors underlined and numbered, and any new wording highlighted."""
    styles, signs = _new_wording(unseen)
    for index, error in enumerate(errors):
        style = f"underline {_REMOVED}{_emphasis(index, selected)}"
        for start, end in error.mt_spans:
            styles.append(((start, end), style))
            signs += [_Sign(end, _PLACE * (start == end), style), _Sign(end, _number(index))]
    return _annotate(mt, styles, signs, focus)


def numbered(
    text: str, marks: Iterable[tuple[int, int, int | None]], chosen: Collection[int], *, corrected: bool
) -> Annotated:
    """Spans with the index of their error, if any. The first of a chosen error is to be in view."""
    styles, signs, starts = [], [], []
    for start, end, index in marks:
        style = f"underline {_ADDED if corrected else _REMOVED}" + f" {POINTED}" * (index in chosen)
        styles.append(((start, end), style))
        signs += [_Sign(end, _PLACE * (start == end), style), _Sign(end, _number(index))]
        starts += [start] * (index in chosen)
    return _annotate(text, styles, signs, min(starts, default=None))


def contrasted(text: str, spans: Sequence[Span]) -> Annotated:
    """With the words that another text does not have, in a style that says neither right nor wrong."""
    spans = solid(spans)
    return _annotate(text, [(span, _NEW) for span in spans], [], spans[0][0] if spans else None)


def word_diff(
    mt: str,
    post_edit: str,
    errors: Sequence[Error],
    selected: int | None,
    focus: int | None = None,
    dragged: Span = (0, 0),
    unseen: Spans = (),
) -> Annotated:
    """`We hope [-on-]{+for+}¹ good news`, each edit with the number of its error."""
    (styles, signs), edited = _new_wording(unseen), set()
    styles.append((dragged, POINTED))
    for edit in find_edits(mt, post_edit, errors):
        index = next((index for index, error in enumerate(errors) if covers(error, edit)), None)
        edited.add(index)
        emphasis = _emphasis(index, selected)
        (start, end), (new_start, new_end) = edit.mt_span, edit.post_edit_span
        if edit.old:
            styles.append((edit.mt_span, _REMOVED + emphasis))
            signs += [_Sign(start, "[-", _REMOVED + emphasis), _Sign(end, "-]", _REMOVED + emphasis)]
        elif post_edit[:new_start].endswith(" ") and not mt[:start].endswith(" "):
            signs.append(_Sign(start, " "))
        if edit.new:
            signs.append(_Sign(end, f"{{+{printable(edit.new)}+}}", _ADDED + emphasis))
        signs.append(
            _Sign(end, _number(index) + " " * (not edit.old and post_edit[new_end:].startswith(" ")))
        )
    for index, error in enumerate(errors):
        style = f"underline {_REMOVED}{_emphasis(index, selected)}"
        styles += [(span, style) for span in error.mt_spans]
        for start, end in error.mt_spans if index not in edited else ():
            signs += [_Sign(end, _PLACE * (start == end), style), _Sign(end, _number(index))]
    return _annotate(mt, styles, signs, focus)


def error_lines(
    source: str, mt: str, post_edit: str, errors: Sequence[Error], width: int, *, pending: bool
) -> list[Content]:
    """`1  on → for   Wrong function word - preposition`, in aligned columns."""
    changes = [_change(source, mt, post_edit, error, max((width - 50) // 2, 8)) for error in errors]
    column = max((change.cell_length for change in changes), default=0)
    untagged = ("…", MUTED) if pending else ("needs a tag", "bold $text-warning")
    return [
        Content.assemble(
            f"{number:>{len(str(len(errors)))}}  ",
            change.truncate(column + 2, pad=True),
            printable(error.category) if error.category else untagged,
            ("?" * bool(error.category and is_suggested(error)), "$text-warning"),
            (printable(f"  {error.severity}") if error.severity else "", "bold"),
            (printable(f"  “{error.note}”") if error.note else "", "italic"),
        )
        for number, (error, change) in enumerate(zip(errors, changes, strict=True), 1)
    ]


def _annotate(
    text: str, styles: Iterable[tuple[Span, str]], signs: Iterable[_Sign], focus: int | None
) -> Annotated:
    visible = plain(text).plain
    parts: list[str] = []
    origins: list[int] = []
    shown_at: list[int] = []
    spans, position = [], 0
    for offset, sign, style in [*sorted(signs, key=lambda sign: sign.offset), _Sign(len(text), "")]:
        shown_at += range(len(origins), len(origins) + offset - position)
        origins += range(position, offset)
        parts += visible[position:offset], sign
        if style and sign:
            spans.append(Styled(len(origins), len(origins) + len(sign), style))
        origins += [offset if sign == "[-" else max(offset - 1, 0)] * len(sign)
        position = offset
    own = [
        Styled(shown_at[start], shown_at[end - 1] + 1, style) for (start, end), style in styles if start < end
    ]
    in_view = shown_at[min(focus, len(shown_at) - 1)] if focus is not None and shown_at else None
    return Annotated(Content("".join(parts), own + spans), origins, in_view)


def _new_wording(spans: Spans) -> tuple[list[tuple[Span, str]], list[_Sign]]:
    """A sign stands where words were only dropped."""
    return [(it, UNSEEN) for it in spans], [_Sign(start, "∅", UNSEEN) for start, end in spans if start == end]


def _emphasis(index: int | None, selected: int | None) -> str:
    return f" {POINTED}" * (index is not None and index == selected)


def superscript(number: int) -> str:
    return str(number).translate(_SUPERSCRIPTS)


def _number(index: int | None) -> str:
    return "" if index is None else superscript(index + 1)


def _change(source: str, mt: str, post_edit: str, error: Error, cells: int) -> Content:
    def short(text: str, style: str) -> Content:
        return Content.styled(printable(text) or "∅", style).truncate(cells, ellipsis=True)

    old, new = excerpt(mt, error.mt_spans), excerpt(post_edit, error.post_edit_spans)
    if old and old == new:
        return Content.assemble(short(old, _ADDED), " moved")
    if error.post_edit_spans:
        change = Content.assemble(short(old, _REMOVED), " → ", short(new, _ADDED))
        if error.source_spans and not (old and new):
            change += Content.assemble(" (", short(excerpt(source, error.source_spans), "italic"), ")")
        return change
    if not old and error.source_spans:
        return Content.assemble(f"{_PLACE} ", short(excerpt(source, error.source_spans), "italic"))
    return short(old or _PLACE, _REMOVED)
