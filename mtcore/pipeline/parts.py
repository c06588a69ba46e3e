"""The parts of a model, each loaded from its stage's folder on first use."""

import json
from collections.abc import Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mtcore.base.arrays import Array, Ragged, load_arrays
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.spill import rows_in
from mtcore.decode.chart import Pruning
from mtcore.decode.decoder import Decoder
from mtcore.decode.entries import Entries
from mtcore.decode.features import Feature, LabelFeatures, NgramFeature, RuleFeatures, Weights
from mtcore.decode.input import Encoder
from mtcore.decode.reordering import ReorderingFeatures
from mtcore.decode.spans import MarkFeatures, SourceTreeFeatures
from mtcore.decode.unification import ConstraintFeatures
from mtcore.grammar.constraints.equations import Equations
from mtcore.grammar.extract import Limits
from mtcore.grammar.moses import Table
from mtcore.grammar.spelling import Speller
from mtcore.grammar.table import Grammar
from mtcore.grammar.treebank import Treebank
from mtcore.lm.model import LanguageModel
from mtcore.pipeline.config import Config
from mtcore.pipeline.fixes import Fix, block
from mtcore.pipeline.model import STAGE_REMEDY, Model
from mtcore.syntax.dependencies import load_parser, parse_part
from mtcore.syntax.parsed import ParsedText
from mtcore.text.links import Bitext
from mtcore.text.preparation import Preparer
from mtcore.text.vocabulary import Vocabulary
from mtcore.text.writing import Writer

if TYPE_CHECKING:
    from spacy.language import Language

    from mtcore.align.supervised import SupervisedAligner
    from mtcore.align.unsupervised import Aligner

_CHANGED_BY_FIXES = ("fixes", "encoder", "decoder")


class Parts:
    def __init__(self, model: Model, fixes: Iterable[Fix] = ()) -> None:
        self.model, self.fixes = model, tuple(fixes)
        self.config = Config.of(model)

    def __reduce__(self) -> tuple[object, ...]:
        """On another machine the parts are loaded anew."""
        return Parts, (self.model, self.fixes)

    def with_fixes(self, fixes: Iterable[Fix]) -> Self:
        """It shares the parts that are loaded, but for the two that fixes change."""
        other = type(self)(self.model, fixes)
        vars(other).update({name: part for name, part in vars(self).items() if name not in _CHANGED_BY_FIXES})
        return other

    def read_json(self, stage: str, name: str) -> Any:
        path = self.model.path(stage) / f"{name}.json"
        try:
            return json.loads(path.read_bytes())
        except ValueError:  # Opening the model has read only samples of a large file.
            raise UserError(f"{path}: damaged; {STAGE_REMEDY}") from None

    @cached_property
    def source_preparer(self) -> Preparer:
        return Preparer.load(self.model.path("text") / "source.preparer.json")

    @cached_property
    def target_preparer(self) -> Preparer:
        return Preparer.load(self.model.path("text") / "target.preparer.json")

    @cached_property
    def source_vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.model.path("text") / "source.vocabulary.json")

    @cached_property
    def target_vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.model.path("text") / "target.vocabulary.json")

    @cached_property
    def writer(self) -> Writer:
        return Writer.load(self.model.path("text") / "writer.json")

    @cached_property
    def bitext(self) -> Bitext:
        return load_arrays(self.model.path("text") / "bitext", Bitext)

    @cached_property
    def corpora(self) -> Array:
        """For each sentence pair, the number of its corpus. Later rows of the bitext are a user's rules."""
        return np.asarray(np.load(self.model.path("text") / "corpora.npy"))

    @cached_property
    def kept(self) -> Array:
        """For each sentence pair, the number of its line in the corpora, taken end to end."""
        return np.asarray(np.load(self.model.path("text") / "kept.npy"))

    @property
    def has_user_table(self) -> bool:
        return self.bitext.source.size > len(self.corpora)

    @cached_property
    def user_table(self) -> Table:
        return load_arrays(self.model.path("text") / "table", Table)

    @cached_property
    def sentences(self) -> Array:
        """The numbers of the pairs that are running text. The others are a dictionary's entries."""
        return np.arange(self.read_json("text", "sentences"))

    @property
    def running_text(self) -> Bitext:
        """The pairs that are `sentences`."""
        return Bitext(*(rows_in(side, slice(0, len(self.sentences))) for side in self.bitext))

    @cached_property
    def aligner(self) -> "Aligner | SupervisedAligner":
        from mtcore.align import saved

        return saved.load(self.model.path("align") / "aligner")

    @cached_property
    def parses(self) -> ParsedText | None:
        """Of the target side, if the model has them."""
        return ParsedText.load(self.model.path("parse")) if "parse" in self.model.stages else None

    @cached_property
    def treebank(self) -> Treebank:
        return Treebank(
            *self.bitext,
            links=load_arrays(self.model.path("align") / "links", Ragged),
            trees=load_arrays(self.model.path("syntax") / "trees", Ragged),
            corpora=self.corpora,
        )

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.load(self.model.path("grammar"))

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.grammar.rules, self.treebank, self.source_vocabulary, self.target_vocabulary)

    @property
    def extraction_limits(self) -> Limits:
        settings = self.config.grammar
        limits = Limits(*(getattr(settings, name) for name in Limits._fields))
        return limits._replace(phrases=settings.phrases or settings.kind == "phrase")

    @cached_property
    def features(self) -> list[Feature]:
        return self.features_of(self.grammar)

    @cached_property
    def language_models(self) -> dict[str, LanguageModel]:
        names, folder = self.read_json("lm", "names"), self.model.path("lm")
        return {name: load_arrays(folder / str(number), LanguageModel) for number, name in enumerate(names)}

    def features_of(self, grammar: Grammar) -> list[Feature]:
        """For the model's table, or an excerpt of it."""
        features: list[Feature] = [RuleFeatures(grammar), LabelFeatures(grammar)]
        if self.config.grammar.kind == "phrase":
            features.append(ReorderingFeatures(np.load(self.model.path("grammar") / "orientations.npy")))
        else:
            features += [MarkFeatures(self.source_vocabulary)] * self.config.syntax.marks
        if self.config.syntax.source:
            features.append(SourceTreeFeatures())
        if "constraints" in self.model.stages:
            equations = load_arrays(self.model.path("constraints") / "equations", Equations)
            features.append(ConstraintFeatures(self.read_json("constraints", "names"), equations))
        return features + [NgramFeature(name, model, grammar) for name, model in self.language_models.items()]

    @cached_property
    def source_parser(self) -> "Language | None":
        syntax, language = self.config.syntax, self.model.languages.source
        return load_parser(language, syntax.source_pipeline, Progress()) if syntax.source else None

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(
            self.model.languages,
            self.source_vocabulary,
            self.target_vocabulary,
            self.grammar.words_with_rules(len(self.source_vocabulary)),
            self.source_preparer.learned,
            Entries(
                (it.source, self.target_preparer.as_written(it.target))
                for it in self.fixes
                if it.action == "add"
            ),
            partial(parse_part, self.source_parser) if self.source_parser else None,
        )

    def decoder_with(self, weights: Weights, ranked: Array | None = None) -> Decoder:
        return Decoder(
            self.grammar, self.features, weights, Pruning(**self.config.search.model_dump()), ranked
        )

    @cached_property
    def decoder(self) -> Decoder:
        ranked = np.asarray(np.load(self.model.path("tune") / "ranked.npy", mmap_mode="c"))
        if self.fixes:
            block(ranked, self.speller, self.fixes)
        return self.decoder_with(self.read_json("tune", "weights"), ranked)
