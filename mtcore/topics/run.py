"""What `mtcore topics` does: learning from a file, and the records that it prints."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.topics.files import Line, classes_of, read_texts
from mtcore.topics.model import SHARED, TopicModel
from mtcore.topics.settings import DiscSettings, Settings
from mtcore.topics.supervision import Supervision
from mtcore.topics.training import lda_training
from mtcore.topics.words import count_words, damped, learn_words, stop_words

_LDA_TOPICS = 20
_DIGITS = 5


class Request(NamedTuple):
    """None leaves a setting to its default."""

    method: str
    topics: int | None
    class_topics: int | None
    language: str | None
    sweeps: int | None
    seed: int


class Learned(NamedTuple):
    model: TopicModel
    words: list[str]
    labels: list[str]
    """Empty for LDA."""

    def topics(self, words: int) -> Iterator[dict[str, Any]]:
        model = self.model
        shares = model.counts.sum(axis=1) / model.counts.sum()
        for at, own in enumerate(model.top_words(words)):
            yield {
                "topic": at + 1,
                "label": None if model.owners[at] == SHARED else self.labels[model.owners[at]],
                "share": round(float(shares[at]), _DIGITS),
                "words": [self.words[number] for number in own],
            }

    def predictions(self, lines: Sequence[Line], *, in_full: bool) -> Iterator[dict[str, Any]]:
        """Under LDA, a text's label is the number of its main topic."""
        verdict = self.model.judge(damped(count_words((line.text for line in lines), self.words)))
        for line, classes, topics in zip(lines, *verdict, strict=True):
            label = self.labels[classes.argmax()] if self.labels else str(topics.argmax() + 1)
            record: dict[str, Any] = {"line": line.number, "label": label}
            if in_full:
                record["chances"] = dict(zip(self.labels, classes.round(_DIGITS).tolist(), strict=False))
                record["topics"] = topics.round(_DIGITS).tolist()
            yield record


def learn(path: Path, request: Request, progress: Progress) -> Learned:
    if not (lines := [it for it in read_texts(path) if it.text.strip()]):
        raise UserError(f"{path}: it has no texts; write one a line, as `label TAB text`")
    classes, labels = (None, []) if request.method == "lda" else classes_of(lines, path)
    bags, words = learn_words((line.text for line in lines), _unwanted(request.language))
    if not words:
        raise UserError(f"{path}: its texts have no words; write one a line, as `label TAB text`")
    with progress.task("Learning topics", 1) as advance:
        if classes is None:
            settings = Settings(sweeps=request.sweeps or Settings.sweeps, seed=request.seed)
            model = lda_training(damped(bags), request.topics or _LDA_TOPICS, settings).run(advance)
        else:
            model = Supervision(damped(bags), classes, _disc_settings(request, len(labels)), advance).model
    return Learned(model, words, labels)


def _disc_settings(request: Request, classes: int) -> DiscSettings:
    """A number of topics is divided as the defaults divide theirs."""
    own, shared = request.class_topics or DiscSettings.class_topics, DiscSettings.shared_topics
    if request.topics:
        own = request.class_topics or max(1, request.topics * own // (classes * own + shared))
        if (shared := request.topics - classes * own) < 0:
            raise UserError(
                f"{classes} labels need {classes * own} topics to have {own} each; give more with --topics"
            )
    return DiscSettings(
        sweeps=request.sweeps or DiscSettings.sweeps,
        seed=request.seed,
        class_topics=own,
        shared_topics=shared,
        learned=request.method == "learned",
    )


def _unwanted(language: str | None) -> frozenset[str]:
    if language is None:
        return frozenset()
    if (listed := stop_words(language.strip().lower())) is None:
        raise UserError(
            f"there are no stop words for '{language}'; give a code such as en, or no --stop-words"
        )
    return listed
