"""Training a model, stage by stage. A stage runs only if its inputs or its settings are new."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mtcore.base.arrays import Ragged, save_arrays
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores
from mtcore.decode.decoder import rank_rules
from mtcore.pipeline.config import Config
from mtcore.pipeline.corpus import Corpus, prepare, read_corpus, write_json
from mtcore.pipeline.fluency import estimate_models
from mtcore.pipeline.linking import link_words
from mtcore.pipeline.model import Draft, Model, digest, writing
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rules import learn_grammar
from mtcore.pipeline.tuning import DevSet, development_set, tune_rescoring, tune_search
from mtcore.rescore.rescorer import NeuralLanguageModel, has_torch
from mtcore.syntax.constituents import build_tree
from mtcore.syntax.dependencies import Parse, has_few_tags, load_parser, parse_all
from mtcore.syntax.pipelines import is_covered
from mtcore.syntax.trees import NODE, Tree, flatten
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines

if TYPE_CHECKING:
    from spacy.language import Language


class _Texts(NamedTuple):
    corpora: list[Corpus]
    dev: Corpus
    monolingual: list[str]


def train(
    folder: Path,
    languages: LanguagePair,
    corpora: Sequence[Path],
    dev: Path,
    config: Config | None = None,
    progress: Progress | None = None,
    jobs: int | None = None,
    *,
    monolingual: Sequence[Path] = (),
) -> Model:
    """Make a new version of the model in `folder`. `corpora` and `dev` are paths without the language."""
    config, progress = config or Config(), progress or Progress()
    if languages.source == languages.target:
        raise UserError(f"{languages}: the two languages need different codes, since these name the files")
    texts = _Texts(
        [read_corpus(prefix, languages) for prefix in corpora],
        read_corpus(dev, languages),
        [line for path in monolingual for line in read_lines(path)],
    )
    if config.grammar.kind == "syntax" and not (config.syntax.pipeline or is_covered(languages.target)):
        progress.note(f"spaCy has no parser for '{languages.target}', so the model is phrase-based.")
        config = config.changed("grammar", kind="phrase")
    if config.rescore.enabled and not has_torch():
        progress.note("Training without the neural rescorer; the `neural` extra (PyTorch) adds it.")
        config = config.changed("rescore", enabled=False)
    with writing(folder):
        draft = Draft(folder, languages, config.model_dump())
        _Training(draft, texts, jobs or all_cores(), progress).run()
        draft.publish()
    return Model.open(folder)


class _Training:
    def __init__(self, draft: Draft, texts: _Texts, jobs: int, progress: Progress) -> None:
        self._draft, self._texts, self._jobs, self._progress = draft, texts, jobs, progress
        self._parts = Parts(draft.model)
        self._config = self._parts.config

    def run(self) -> None:
        config, parts = self._config, self._parts
        dev = [digest(self._texts.dev[1:]), config.tune.model_dump(), config.search.model_dump()]
        self._stage(
            "text",
            self._text,
            [],
            [parts.model.languages, digest(self._texts.corpora), config.text.model_dump()],
        )
        # By content, so that a change on the source side does not repeat the slowest stage.
        target = [parts.read_json("text", "target.lines"), parts.target_preparer.learned["abbreviations"]]
        if config.grammar.kind == "syntax":
            self._stage(
                "syntax",
                self._syntax,
                [],
                [parts.model.languages.target, digest(target), config.syntax.pipeline],
            )
        else:
            self._stage("syntax", self._no_syntax, ["text"], None)
        self._stage("align", self._align, ["text"], config.align.model_dump())
        self._stage("grammar", self._grammar, ["align", "syntax"], config.grammar.model_dump())
        self._stage(
            "lm", self._lm, ["text"], [config.lm.model_dump(), digest(self._texts.monolingual), dev[0]]
        )
        self._stage("tune", self._tune, ["grammar", "lm"], dev)
        if config.rescore.enabled:
            self._stage("neural", self._neural, ["align"], config.rescore.model_dump(exclude={"k_best"}))
            self._stage("rescore", self._rescore, ["tune", "neural"], config.rescore.k_best)

    def _stage(
        self, name: str, build: Callable[[Path], None], after: Sequence[str], settings: object
    ) -> None:
        self._draft.stage(name, [[self._draft.model.stages[stage] for stage in after], settings], build)

    @cached_property
    def _parser(self) -> "Language":
        return load_parser(self._parts.model.languages.target, self._config.syntax.pipeline, self._progress)

    @cached_property
    def _dev(self) -> DevSet:
        return development_set(self._parts, self._texts.dev, self._progress)

    def _text(self, folder: Path) -> None:
        if self._config.grammar.kind == "syntax":
            _ = self._parser  # If there is none, say so before any work is done.
        prepare(folder, self._texts.corpora, self._parts.model.languages, self._config.text, self._progress)

    def _syntax(self, folder: Path) -> None:
        lines, parser = self._parts.read_json("text", "target.lines"), self._parser
        fine_tags = has_few_tags(parser)
        with self._progress.task("Parsing", len(lines)) as advance:

            def tree(parse: Parse) -> Tree:
                advance(1)
                return build_tree(parse, fine_tags=fine_tags)

            trees, labels = flatten(
                map(tree, parse_all(parser, lines, self._parts.target_preparer, self._jobs))
            )
        save_arrays(folder / "trees", trees)
        write_json(folder / "labels.json", labels)

    def _no_syntax(self, folder: Path) -> None:
        save_arrays(
            folder / "trees", Ragged(np.empty(0, NODE), np.zeros_like(self._parts.bitext.target.offsets))
        )
        write_json(folder / "labels.json", ["X"])

    def _align(self, folder: Path) -> None:
        save_arrays(folder / "links", link_words(self._parts, self._jobs, self._progress))

    def _grammar(self, folder: Path) -> None:
        learn_grammar(folder, self._parts, self._jobs, self._progress)

    def _lm(self, folder: Path) -> None:
        estimate_models(folder, self._parts, self._texts.monolingual, self._texts.dev.target, self._progress)

    def _tune(self, folder: Path) -> None:
        weights = tune_search(self._parts, self._dev.search, self._jobs, self._progress)
        write_json(folder / "weights.json", weights)
        np.save(folder / "ranked.npy", rank_rules(self._parts.grammar, self._parts.features, weights))

    def _neural(self, folder: Path) -> None:
        settings = self._config.rescore
        with self._progress.task("Training the neural language model", 1) as advance:
            NeuralLanguageModel.train(
                folder,
                self._parts.treebank,
                settings.history,
                settings.source_window,
                settings.epochs,
                self._jobs,
                advance,
            )

    def _rescore(self, folder: Path) -> None:
        write_json(
            folder / "weights.json",
            tune_rescoring(self._parts, self._dev.rescoring, self._jobs, self._progress),
        )
