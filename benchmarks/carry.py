"""How well errors are followed into a new output, and how many keystrokes that saves.

    python benchmarks/carry.py --data DIR [--versions STUDY OLD NEW]...

The errors are those that the suggester finds in a post-edit. For `--versions`, the study's references stand
in for the judge's post-edits.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.analysis.carry.fates import Fate, Sequel
from workbench.analysis.carry.proposal import carry
from workbench.edits.diff import find_edits
from workbench.edits.errors import covers
from workbench.edits.suggest import Suggester, Triple
from workbench.edits.tokens import tokenise
from workbench.records import Judgment
from workbench.study import Study
from workbench.taxonomy import load_taxonomy


def judged(languages: LanguagePair, triples: Sequence[Triple]) -> list[Judgment]:
    suggested = Suggester(languages, load_taxonomy()).suggest_all(triples)
    return [
        Judgment(number, mt, "a", post_edit=post_edit, errors=tuple(errors))
        for number, ((_, mt, post_edit), errors) in enumerate(zip(triples, suggested, strict=True), 1)
    ]


def partly_corrected(judgment: Judgment, chosen: Sequence[bool]) -> str:
    """By splicing characters, which shares nothing with the way that errors are followed."""
    errors = [error for error, is_chosen in zip(judgment.errors, chosen, strict=True) if is_chosen]
    mt, post_edit = judgment.mt, judgment.post_edit
    edits = [it for it in find_edits(mt, post_edit, judgment.errors) if any(covers(e, it) for e in errors)]
    for edit in reversed(edits):
        mt = f"{mt[: edit.mt_span[0]]} {edit.new} {mt[edit.mt_span[1] :]}"
    return " ".join(mt.split())


def statuses(data: Path, pair: str) -> None:
    texts = [read_lines(data / f"post-edits/mlqe-pe.{pair}.{side}") for side in ("src", "mt", "pe")]
    judgments = judged(LanguagePair.parse(pair), list(zip(*texts, strict=True)))
    rng, right, start = random.Random(1), Counter(), time.process_time()
    for it in judgments:
        size = len(it.errors)
        chosen = [rng.random() < 0.5 for _ in it.errors]
        tail = " ".join(rng.choice(texts[1]).split()[:5])
        cases = {
            "equal to the post-edit": (it.post_edit, [True] * size),
            "words appended": (f"{it.mt} {tail}", [False] * size),
            "random subset": (partly_corrected(it, chosen), chosen),
            "random subset, words on both sides": (f"{tail} {partly_corrected(it, chosen)} {tail}", chosen),
        }
        for name, (output, fixed) in cases.items():
            followed = Sequel(it.mt, it.post_edit, it.errors, output).followed
            wanted = (Fate.FIXED if is_fixed else Fate.PERSISTING for is_fixed in fixed)
            right[name] += sum(found.fate is fate for found, fate in zip(followed, wanted, strict=True))
    total, each = (
        sum(len(it.errors) for it in judgments),
        (time.process_time() - start) / len(judgments) / len(right),
    )
    shares = "; ".join(f"{name} {count / total:.1%}" for name, count in right.items())
    print(f"{pair}, {total:,} errors, {1000 * each:.1f} CPU ms a segment: {shares}")


def keystrokes(text: str, wanted: str) -> int:
    """A key for each word passed or deleted, for each character typed, and for Enter. Tags are free."""
    keys, cursor = 1, 0
    for edit in find_edits(text, wanted):
        passed = len(tokenise(text[cursor : edit.mt_span[0]]))
        keys += passed + len(tokenise(edit.old)) + len(edit.new) + bool(edit.new and not edit.old)
        cursor = edit.mt_span[1]
    return keys


def effort(path: Path, old: str, new: str) -> None:
    with Study.open(path) as study:
        languages, segments = study.settings.languages, study.segments()
        before, after = study.outputs(old), study.outputs(new)
    judgments = judged(languages, [(it.source, before[it.number].text, it.references[0]) for it in segments])
    afresh = changed_afresh = carried = changed = 0
    for segment, judgment in zip(segments, judgments, strict=True):
        output = after[segment.number].text
        afresh += (keys := keystrokes(output, judgment.post_edit))
        if proposal := carry([judgment], output, "a"):
            changed, changed_afresh = changed + 1, changed_afresh + keys
            carried += keystrokes(proposal.judgment.post_edit or output, judgment.post_edit)
    print(
        f"{path.name}, {changed:,} of {len(segments):,} changed: afresh {afresh:,} keys; "
        f"only the changed {changed_afresh / afresh:.1%}; with carry-over {carried:,}, {carried / afresh:.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--versions", nargs=3, action="append", default=[], metavar=("STUDY", "OLD", "NEW"))
    options = parser.parse_args()
    for pair in ("ro-en", "en-de", "en-zh") if options.data else ():
        statuses(options.data, pair)
    for path, old, new in options.versions:
        effort(Path(path), old, new)


if __name__ == "__main__":
    main()
