"""Teaching a model a few more sentences, such as post-edits.

Only they are prepared, parsed and linked. Rules and n-grams are then counted anew, and the new corpus's
features get weights that trust it. The networks and all other weights stay.
"""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from mtcore.align.text import Words
from mtcore.base.arrays import Ragged, load_arrays, save_arrays
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores
from mtcore.lm.model import LanguageModel
from mtcore.pipeline.draft import Draft, writing
from mtcore.pipeline.materials import Materials, read_constraints, read_corpus
from mtcore.pipeline.model import Model, digest
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import WEIGHTS
from mtcore.pipeline.stages import agreement, fluency, linking, rules, text, tuning
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.rescore.combining import Combiner
from mtcore.syntax.constituents import build_tree, has_few_tags
from mtcore.syntax.dependencies import parse_all
from mtcore.syntax.parsed import ParsedText
from mtcore.syntax.trees import Tree, flatten
from mtcore.text.links import Bitext
from mtcore.text.vocabulary import Vocabulary

_Extend = Callable[[Parts, Job, Path], None]


def adapt(folder: Path, corpus: Path, progress: Progress | None = None, jobs: int | None = None) -> Model:
    """Make a new version of the model in `folder`. `corpus` is a path without the language."""
    old = Parts(Model.open(folder))
    if old.has_user_table:
        raise UserError(f"{folder} has a table from --rules, which text cannot extend; use --fixes")
    more = read_corpus(corpus, old.model.languages)
    materials = Materials([more], more, constraints=read_constraints(old.config, old.model.languages))
    steps: dict[str, _Extend] = {
        "text": _text,
        "parse": _parses,
        "syntax": _trees,
        "align": _links,
        "grammar": lambda _, job, into: rules.learn_grammar(into, job),
        "constraints": lambda _, job, into: agreement.constrain_rules(into, job),
        "lm": _language_models,
        "tune": _weights,
        "rescore": _combiner,
    }
    with writing(folder):
        draft = Draft(folder, old.model.languages, old.model.settings)
        draft.model.stages.update(old.model.stages)
        job, key = (
            Job(Parts(draft.model), materials, jobs or all_cores(), progress or Progress()),
            digest(more),
        )
        for name, extend in steps.items():
            if name in old.model.stages:
                draft.stage(name, [old.model.fingerprint, key], partial(extend, old, job))
        draft.publish()
    return Model.open(folder)


def _text(old: Parts, job: Job, folder: Path) -> None:
    shutil.copytree(old.model.path("text"), folder, dirs_exist_ok=True)
    (corpus,) = job.materials.corpora
    vocabularies = [Vocabulary(it.words) for it in (old.source_vocabulary, old.target_vocabulary)]
    sides = zip(
        vocabularies, (old.source_preparer, old.target_preparer), (corpus.source, corpus.target), strict=True
    )
    new = Bitext(*(vocabulary.add_all(map(preparer.words, lines)) for vocabulary, preparer, lines in sides))
    kept = text.usable(new, old.config.text.max_words, job.progress)
    for side, vocabulary in zip(Bitext._fields, vocabularies, strict=True):
        vocabulary.save(folder / f"{side}.vocabulary.json")
        lines = [getattr(corpus, side)[number] for number in kept]
        write_json(folder / f"{side}.lines.json", old.read_json("text", f"{side}.lines") + lines)
    joined = (Ragged.join([first, second.take(kept)]) for first, second in zip(old.bitext, new, strict=True))
    save_arrays(folder / "bitext", Bitext(*joined))
    names = old.read_json("text", "corpora")
    np.save(folder / "corpora.npy", np.append(old.corpora, np.full(len(kept), len(names))))
    name = f"{corpus.name} {len(names) + 1}" if corpus.name in names else corpus.name
    write_json(folder / "corpora.json", [*names, name])


def _parses(old: Parts, job: Job, folder: Path) -> None:
    assert old.parses
    lines = job.parts.read_json("text", "target.lines")[len(old.corpora) :]
    with job.progress.task("Parsing", len(lines)) as advance:
        new = ParsedText.of(
            parse_all(job.parser, lines, old.target_preparer, job.threads, advance), old.parses.roles
        )
    ParsedText(Ragged.join([old.parses.words, new.words]), new.roles).save(folder)


def _trees(old: Parts, job: Job, folder: Path) -> None:
    """With no parses, the new sentences give phrase pairs only."""
    new, parses = np.arange(len(old.corpora), len(job.parts.corpora)), job.parts.parses
    trees: list[Tree | None] = [None] * len(new)
    if parses and old.parses:
        build = partial(build_tree, fine_tags=has_few_tags(old.parses.roles))
        trees = [*map(build, ParsedText(parses.words.take(new), parses.roles))]
    nodes, labels = flatten(trees, old.read_json("syntax", "labels"))
    save_arrays(folder / "trees", Ragged.join([old.treebank.trees, nodes]))
    write_json(folder / "labels.json", labels)


def _links(old: Parts, job: Job, folder: Path) -> None:
    shutil.copytree(old.model.path("align"), folder, dirs_exist_ok=True)
    parts = job.parts
    new = np.arange(len(old.corpora), len(parts.corpora))
    source = Words(parts.bitext.source.take(new), parts.source_vocabulary.words)
    target = Words(parts.bitext.target.take(new), parts.target_vocabulary.words)
    save_arrays(
        folder / "links",
        Ragged.join([old.treebank.links, linking.links_by(old.aligner, source, target, job)]),
    )


def _language_models(old: Parts, job: Job, folder: Path) -> None:
    stage, new = old.model.path("lm"), np.arange(len(old.corpora), len(job.parts.corpora))
    sentences, in_domain, monolingual = load_arrays(stage / "sources", fluency.Sources)
    vocabulary = Vocabulary(job.parts.target_vocabulary.words)
    more = vocabulary.add_all([old.read_json("lm", "more words")]).values
    ids = np.append(np.arange(len(old.target_vocabulary), dtype=np.int32), more)
    in_domain = np.append(in_domain, new) if len(in_domain) else in_domain
    given = {
        name: load_arrays(stage / str(number), LanguageModel)
        for number, name in enumerate(old.read_json("lm", "names"))
        if name.startswith(fluency.USER_MODEL)
    }
    with job.progress.task("Estimating the language models"):
        sources = fluency.Sources(np.append(sentences, new), in_domain, monolingual.mapped(ids))
        fluency.save_models(folder, job, sources, vocabulary, given)


def _weights(old: Parts, job: Job, folder: Path) -> None:
    """A pair's probability in the new corpus replaces the overall one, and it is not held to be rare."""
    parts, tuned = job.parts, old.read_json("tune", "weights")
    weights = {name: tuned.get(name, 0.0) for feature in parts.features for name in feature.names}
    name = parts.read_json("text", "corpora")[-1]
    weights[f"direct in {name}"] = abs(tuned["direct"]) + abs(tuned["labelled direct"])
    weights[f"seen in {name}"] = abs(tuned["rare"])
    tuning.save_weights(folder, job, weights)


def _combiner(old: Parts, job: Job, folder: Path) -> None:
    shutil.copytree(old.model.path("rescore"), folder, dirs_exist_ok=True)
    found = Combiner.load(folder / WEIGHTS)
    new = [name for name in job.parts.read_json("tune", "weights") if name not in found.names]
    weights, inner = np.pad(found.weights, (0, len(new))), np.pad(found.inner, ((0, len(new)), (0, 0)))
    found._replace(names=found.names + new, weights=weights, inner=inner).save(folder / WEIGHTS)
