"""The files that the cases name, made on first need from real texts, at any size."""

import random
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Self

from mtcore.pipeline.model import Model
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines, write_lines
from speed.processes import timed
from workbench.bundled import bundled
from workbench.records import Error, Judgment, Outcome, Output, Preference, Segment
from workbench.study import Settings, Study
from workbench.taxonomy import load_taxonomy

SYSTEMS = ("v1", "v2", "v3", "v4")


@dataclass(frozen=True)
class Texts:
    """German-English: a test set with four systems' outputs, and training text."""

    sources: list[str]
    references: list[str]
    documents: list[str]
    outputs: list[list[str]]
    corpus: list[list[str]]

    @classmethod
    def of_wmt(cls, data: Path, sentences: int = 1) -> Self:
        """With several sentences to a segment, they are paragraphs."""

        def segments(name: str) -> list[str]:
            lines = read_lines(data / name)
            return [" ".join(lines[at : at + sentences]) for at in range(0, len(lines), sentences)]

        systems = ("uedin-syntax", "online-B", "KIT", "online-F")
        return cls(
            segments("de-en/newstest2015.de"),
            segments("de-en/newstest2015.en"),
            read_lines(data / "de-en/newstest2015.docs")[::sentences],
            [segments(f"systems/wmt15.de-en/{it}.en") for it in systems],
            [read_lines(data / f"de-en/news.{it}.gz") for it in ("de", "en")],
        )

    @classmethod
    def of_samples(cls) -> Self:
        """Each system drops another word of the reference."""
        sources, references, *corpus = (
            read_lines(bundled("samples") / it) for it in ("test.de", "test.en", "train.de", "train.en")
        )
        words = [line.split() for line in references]
        outputs = [[" ".join(it[:at] + it[at + 1 :]) for it in words] for at in range(len(SYSTEMS))]
        return cls(sources, references, [f"doc{at // 10}" for at in range(len(sources))], outputs, corpus)


class Inputs:
    def __init__(self, texts: Texts, size: int, store: Path, model: Path | None = None) -> None:
        """`store` keeps what is made, also for other sizes and later runs."""
        self.texts, self.size, self._store = texts, size, store
        self._model, self._recipes = model, self._all_recipes()

    def provide(self, line: str, folder: Path) -> None:
        """Put into the folder what the line names. What a command may change is a copy."""
        named = set(re.findall(r"[\w.-]+", line))
        for name in self._recipes:
            is_prefix = name.endswith((".de", ".en")) and name[:-3] in named
            if name in named or is_prefix:
                if name.endswith(".db"):
                    shutil.copy(self._made(name), folder)
                elif name == "own-model":
                    shutil.copytree(self._made(name), folder / name)
                else:
                    (folder / name).symlink_to(self._made(name))

    def _made(self, name: str) -> Path:
        if not (path := self._store / str(self.size) / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._recipes[name](path)
        return path

    def _all_recipes(self) -> dict[str, Callable[[Path], object]]:
        texts = self.texts
        files = {"test.de": texts.sources, "test.en": texts.references, "test.docs": texts.documents}
        lines = {name: self._repeated(it) for name, it in files.items()}
        lines |= {f"{it}.en": self._repeated(own, it) for it, own in zip(SYSTEMS, texts.outputs, strict=True)}
        for language, test, corpus in zip(("de", "en"), files.values(), texts.corpus, strict=False):
            lines[f"few.{language}"] = islice(cycle(test), max(3, self.size // 100))
            lines[f"dev.{language}"] = test[-30:]
            lines[f"corpus.{language}"] = islice(cycle(corpus), self.size)
            lines[f"train.{language}"] = islice(cycle(corpus), self.size // 4)
        for name, own in {
            "some.de": texts.sources,
            "some.mt": texts.outputs[0],
            "some.en": texts.references,
        }.items():
            lines[name] = islice(self._repeated(own), self.size // 10)
        lines["edited.en"] = (it.post_edit for it in self._judgments("v1", "ana", range(self.size)))
        lines["labelled.tsv"] = (
            f"{at * 4 // self.size}\t{it}" for at, it in enumerate(self._repeated(texts.references))
        )
        lines["terms.tsv"] = (f"Wort{at}\tword{at}" for at in range(self.size // 10))
        lines["quick.yaml"] = ["rescore: {enabled: false}", "tune: {rounds: 1}"]
        return {
            **{name: lambda path, it=it: write_lines(path, it) for name, it in lines.items()},
            "fresh.db": self._study,
            "judged.db": lambda path: self._study(path, judged=True),
            "caused.db": self._study_of_a_model,
            "warm.db": self._by("workbench report {} --ter", start="judged.db"),
            "whole.jsonl": self._by("workbench export judged.db -o {}"),
            "ratings.tsv": self._by("workbench export judged.db -o {}"),
            "job.xlf": self._by("workbench export judged.db --system v1 --judge ana -o {}"),
            "memory.tmx": self._by("workbench export judged.db --system v1 --judge ana -o {}"),
            "corpus.links": self._by("mtcore align corpus.de corpus.en > {}"),
            "few.nbest": self._by("mtcore translate model --no-rescore --nbest 20 < few.de > {}"),
            "dev.nbest": self._by("mtcore translate model --no-rescore --nbest 20 < dev.de > {}"),
            "own-model": lambda path: path.symlink_to(self._demo_model()),
            "model": lambda path: path.symlink_to(self._model or self._demo_model()),
            "neural-model": lambda path: path.symlink_to(self._neural_model()),
        }

    def _repeated(self, lines: list[str], label: str = "") -> Iterator[str]:
        """A mark keeps each round distinct, so that nothing is saved by remembering."""
        for at, line in enumerate(islice(cycle(lines), self.size)):
            yield f"{line} {label}{at // len(lines)}" if at >= len(lines) else line

    def _by(self, line: str, start: str | None = None) -> Callable[[Path], None]:
        def make(path: Path) -> None:
            (scratch := path.with_name(f"making-{path.name}")).mkdir()
            try:
                self.provide(line, scratch)
                if start:
                    shutil.copy(self._made(start), scratch / path.name)
                timed(line.replace("{}", path.name), scratch)
                (scratch / path.name).rename(path)
            finally:
                shutil.rmtree(scratch)

        return make

    def _demo_model(self) -> Path:
        if not (self._store / "demo/demo.db").exists():
            timed("workbench demo", self._store)
        return self._store / "demo/model"

    def _neural_model(self) -> Path:
        has_network = self._model and any(it.startswith("neural") for it in Model.open(self._model).stages)
        return self._model if has_network else self._demo_model()

    def _lines(self, name: str) -> list[str]:
        return read_lines(self._made(name))

    def _study(self, path: Path, *, judged: bool = False) -> None:
        """Judged, it has five judgments for each segment, and a preference."""
        texts = zip(*map(self._lines, ("test.de", "test.en", "test.docs")), strict=True)
        with Study.create(path, Settings(LanguagePair("de", "en")), load_taxonomy()) as study:
            study.put_segments(Segment(at, it[0], (it[1],), it[2]) for at, it in enumerate(texts, 1))
            for system in SYSTEMS:
                study.add_system(system, {}, dict(enumerate(map(Output, self._lines(f"{system}.en")), 1)))
            if not judged:
                return
            done = set()
            for system in SYSTEMS:
                for judge, step in (("ana", 1), ("ben", 4)):
                    for it in self._judgments(system, judge, range(0, self.size, step)):
                        if (key := (it.segment, it.mt, judge)) not in done:
                            done.add(key)
                            study.judgments.append(it)
            for number, outcome in zip(range(1, self.size + 1), cycle(Outcome)):
                study.preferences.save(Preference(number, "ana", "v1", "v2", outcome))

    def _study_of_a_model(self, path: Path) -> None:
        """The model made its version, and every fourth output has an error."""
        model = shlex.quote(str(self._made("model").resolve()))
        draft = path.with_name("draft.db")
        draft.unlink(missing_ok=True)
        texts = f"--source {self._made('few.de').name} --reference {self._made('few.en').name}"
        timed(f"workbench new draft.db --lang de-en {texts}", path.parent)
        timed(f"workbench regenerate draft.db v1 --model {model}", path.parent)
        rng, tags = random.Random(1), _tags()
        with Study.open(draft) as study, study.transaction():
            for it, output in zip(study.segments(), study.outputs("v1").values(), strict=True):
                errors = int(it.number % 4 == 2)
                study.judgments.append(
                    _judged(rng, it.number, output.text, it.references[0], "ana", tags, errors)
                )
        draft.rename(path)

    def _judgments(self, system: str, judge: str, places: Iterable[int]) -> Iterator[Judgment]:
        rng, tags = random.Random(system + judge), _tags()
        outputs, references = self._lines(f"{system}.en"), self._lines("test.en")
        for at in places:
            errors = int(rng.expovariate(6 / (len(outputs[at].split()) + 1)))
            yield _judged(rng, at + 1, outputs[at], references[at], judge, tags, errors)


def _tags() -> list[str]:
    return [category.name for category in load_taxonomy().categories]


def _judged(
    rng: random.Random, number: int, mt: str, reference: str, judge: str, tags: list[str], size: int
) -> Judgment:
    """A simulated judge replaces so many words with words of the reference."""
    words = [match.span() for match in re.finditer(r"\w+", mt)]
    post_edit, done, errors = "", 0, []
    for start, end in sorted(rng.sample(words, min(len(words), size))):
        post_edit, done = post_edit + mt[done:start], end
        word = rng.choice([it for it in reference.split() if it != mt[start:end]] or ["other"])
        spans = ((start, end),), ((len(post_edit), len(post_edit) + len(word)),)
        tag = tags[int(rng.expovariate(0.12)) % len(tags)]
        errors.append(Error(tag, *spans, severity=rng.choice(["major", "minor", "minor"])))
        post_edit += word
    seconds = 5 + rng.expovariate(1 / (5 + 8 * len(errors)))
    return Judgment(number, mt, judge, post_edit=post_edit + mt[done:], errors=tuple(errors), seconds=seconds)
