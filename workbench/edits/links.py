"""What word links say of a translation: the source words behind a cursor, or behind an error."""

from collections.abc import Iterable, Sequence

from workbench.edits.diff import find_edits, within
from workbench.edits.errors import covers
from workbench.edits.mixtures import steps
from workbench.edits.spans import any_overlap, runs, solid
from workbench.edits.tokens import span_of, tokenise
from workbench.records import Error, Link, Span, Spans


def behind(links: Iterable[Link], spans: Sequence[Span]) -> Spans:
    """The pieces of the source that are linked to any of these words."""
    found = {it for it, (start, end) in links if any(max(start, a) < min(end, b) for a, b in spans)}
    return tuple(sorted(found))


def behind_cursor(links: Sequence[Link], mt: str, post_edit: str, errors: Sequence[Error], at: int) -> Spans:
    """The cursor is in the post-edit, on a word or just after it. A new word stands for those it replaced."""
    old, new = tokenise(mt), tokenise(post_edit)
    if word := within(new, (at, at + 1)) or within(new, (at - 1, at)):
        for left, right, edit in steps(old, new, find_edits(mt, post_edit, errors)):
            if word.start in right:
                owner = next((it for it in errors if edit and covers(it, edit)), None)
                if owner and not left:  # It was moved here, or was missing.
                    return owner.source_spans or behind(links, owner.mt_spans)
                return behind(links, [span_of(old, left)])
    return ()


def is_one_sided(error: Error) -> bool:
    """Whether words are only missing, or only too many."""
    return bool(solid(error.mt_spans)) != bool(solid(error.post_edit_spans))


def likely_source(
    error: Error, source: str, links: Sequence[Link], post_edit_links: Sequence[Link] | None = None
) -> Spans:
    """The whole source words that an error's words came from, or that its missing words would translate.

    Those are the ones that nothing translates yet. With no post-edit to align, it takes the nearest such.
    """
    if solid(error.mt_spans):
        return whole_words(source, behind(links, error.mt_spans))
    used = [it for it, _ in links]
    if post_edit_links is not None:
        wanted = behind(post_edit_links, error.post_edit_spans)
        return whole_words(source, [it for it in wanted if not any_overlap([it], used)])
    if not (links and error.mt_spans):
        return ()
    place = error.mt_spans[0][0]
    near = min(links, key=lambda link: min(abs(edge - place) for edge in link[1]))[0][0]
    words = [(it.start, it.end) for it in tokenise(source) if it.text[0].isalnum()]
    unused = whole_words(source, [it for it in words if not any_overlap([it], used)])
    return tuple(sorted(unused, key=lambda run: min(abs(edge - near) for edge in run))[:1])


def whole_words(text: str, spans: Iterable[Span]) -> Spans:
    """The words that the spans touch, with neighbours joined."""
    tokens = tokenise(text)
    numbers = sorted({number for span in spans for number in within(tokens, span)})
    return tuple(span_of(tokens, run) for run in runs(numbers))
