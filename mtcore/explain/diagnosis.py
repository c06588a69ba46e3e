"""Why a model does not give a target: it prefers another, lost it in the search, or cannot make it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from mtcore.decode.forced.derivation import derive
from mtcore.decode.forced.order import GaveUpError
from mtcore.explain.changes import Difference
from mtcore.explain.steps import rule_of, tree_of
from mtcore.explain.targets import Wanted, read_target
from mtcore.explain.values import Diagnosis, Gap, Lack, Part, Verdict
from mtcore.pipeline.translator import Piece, Translation, Translator

MAX_RATIO, MAX_EXTRA = 4, 40
"""A sentence's target may have so many times its words, and so many more."""
_TIE = 1e-3
_GAPS = {
    Lack.UNKNOWN_WORD: "“{source}” is an unknown word",
    Lack.MISSING_RULE: "no rule turns “{source}” into “{target}”",
    Lack.PRUNED_RULE: "the rule from “{source}” to “{target}” was pruned from the table",
    Lack.BLOCKED_RULE: "a fix blocks the rule from “{source}” to “{target}”",
    Lack.ORDER: "no rules put “{source}” in the order of “{target}”",
    Lack.WRITING: "it has the same words, whose spacing, capitals and quotes are chosen after the search",
}


def diagnose(
    translator: Translator, line: str, output: Translation, searched: Sequence[Piece], target: str
) -> Diagnosis:
    """`searched` has the search's own hypothesis behind each of the output's pieces."""
    if target.split() == output.text.split():
        return Diagnosis(Verdict.BEST, "This is the model's output.")
    wanted = read_target(translator.parts, target, output.pieces)
    found = [
        _sentence(translator, piece, own, words)
        for piece, own, words in zip(output.pieces, searched, wanted, strict=True)
        if words.words != piece.words
    ]
    if not found:
        gap = Gap(Lack.WRITING if output.pieces else Lack.MISSING_RULE, line, target, (0, len(line)))
        found = [Diagnosis(Verdict.UNREACHABLE, "", gaps=[gap])]
    verdict = max((it.verdict for it in found), key=list(Verdict).index)
    is_derived = verdict in (Verdict.SEARCH_ERROR, Verdict.MODEL_ERROR)
    whole = Diagnosis(
        verdict,
        "",
        list(dict.fromkeys(rule for it in found for rule in it.blamed)),
        [gap for it in found for gap in it.gaps],
        sum(it.margin or 0 for it in found) if is_derived else None,
        largest_first(part for it in found for part in it.decided_by) if is_derived else [],
        [step for it in found for step in it.derivations],
    )
    return replace(whole, summary=_summary(whole))


def parts_of(translator: Translator, piece: Piece, sign: int = 1) -> list[Part]:
    """They add up to the piece's score."""
    weighted = zip(translator.weights.items(), (sign * piece.features).tolist(), strict=True)
    parts = [Part(name, value, weight * value) for (name, weight), value in weighted]
    rest = sign * piece.score - sum(part.score for part in parts)
    return [*parts, Part("hidden layer", rest, rest)] if translator.has_hidden_layer else parts


def largest_first(parts: Iterable[Part]) -> list[Part]:
    """Those of one name are added up."""
    sums: dict[str, Part] = {}
    for name, value, score in ((part.name, part.value, part.score) for part in parts):
        old = sums.get(name, Part(name, 0, 0))
        sums[name] = Part(name, old.value + value, old.score + score)
    return sorted((it for it in sums.values() if abs(it.value) > 1e-6), key=lambda part: -abs(part.score))


def _sentence(translator: Translator, output: Piece, searched: Piece, wanted: Wanted) -> Diagnosis:
    parts, source = translator.parts, output.source
    difference = Difference(parts, searched, wanted.words)
    try:
        if len(wanted.words) > MAX_RATIO * len(source.tokens) + MAX_EXTRA:
            raise GaveUpError
        derived = derive(parts.decoder, source.sentence, parts.encoder.reference_ids(wanted.words, source))
    except GaveUpError:
        return Diagnosis(Verdict.GAVE_UP, "", difference.blamed())
    # Some features weigh a hypothesis against the others, so both are scored in one list.
    ranked = translator.rank(source, besides=derived)
    mine, theirs = (
        next((it for it in ranked if it.words == words), None) for words in (output.words, wanted.words)
    )
    if not theirs:
        return Diagnosis(Verdict.UNREACHABLE, "", difference.blamed(), difference.gaps())
    mine = mine or output
    margin, kept = theirs.score - mine.score, {rule_of(parts, theirs, step) for step in theirs.steps}
    return Diagnosis(
        Verdict.SEARCH_ERROR if margin > _TIE else Verdict.MODEL_ERROR,
        "",
        sorted(difference.blamed(), key=kept.__contains__),
        margin=margin,
        decided_by=[*parts_of(translator, theirs), *parts_of(translator, mine, -1)],
        derivations=[] if theirs.added_by else [tree_of(parts, theirs, wanted.spans, translator.weights)],
    )


def _summary(found: Diagnosis) -> str:
    if found.verdict == Verdict.UNREACHABLE:
        reasons = [_GAPS[gap.lack].format(source=gap.source, target=gap.target) for gap in found.gaps]
        return f"It cannot be derived: {'; '.join(reasons[:3])}{'; and more' * (len(reasons) > 3)}."
    if found.margin is None:
        return "The search for a derivation gave up: there are too many ways to try."
    if found.verdict == Verdict.SEARCH_ERROR:
        return f"The model prefers it by {found.margin:.1f}, but pruning lost it."
    against = [part.name for part in found.decided_by if part.score < 0][:2]
    reason = f", mostly by “{'” and “'.join(against)}”" if against else ""
    return f"It can be derived, but scores {abs(found.margin):.1f} lower{reason}."
