"""The training loop of all the networks."""

import math
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtcore.base.arrays import Array
from mtcore.base.progress import Advance
from mtcore.rescore.neural import curriculum, settings, storage
from mtcore.rescore.neural.hardware import best_device, expect_new_shapes
from mtcore.rescore.neural.network import Network
from mtcore.rescore.neural.optimizer import Optimizer
from mtcore.rescore.neural.units import Batch, Pairs, in_units
from mtcore.text.vocabulary import END

_WIDTHS = {2_000_000: 256, 500_000: 192, 100_000: 128, 0: 32}  # For a text of at least so many words.
_WARM_UP, _COOL_DOWN = 0.02, 0.7  # Shares of the steps,
_LAST_CALL = 0.2  # and of the time, in which the learning rate rises or falls.
_CHECKS, _STEPS_TO_A_CHECK, _PATIENCE = 20, 100, 4
_HELD_OUT = 300  # Sentences
_SECONDS_TO_A_CHECKPOINT = 60


class Lesson(NamedTuple):
    text: Pairs
    sample: Pairs  # Text like that which will be scored.
    corpora: Array  # For each pair of `text`, the number of its corpus.


@dataclass
class Record:
    """How far a training has come."""

    steps: int = 0
    planned_steps: int = 0
    seconds: float = 0.0
    cpu_seconds: float = 0.0
    perplexity: float = math.inf  # The best so far, for a unit of the held-out text,
    worse_checks: int = 0  # and the checks since then.

    @property
    def stopped_early(self) -> bool:
        return self.worse_checks >= _PATIENCE


def train(
    shape: settings.Network, lesson: Lesson, folder: Path, checkpoint: Path, threads: int, advance: Advance
) -> Record:
    """Fill `folder`. Training goes on from the file `checkpoint` if there is one. `advance` counts to 1."""
    text, held_out = divide(lesson, shape.words)
    if isinstance(shape, settings.EncoderDecoder) and shape.inverse:
        text, held_out = text.inverted(), held_out.inverted()
    words = len(text.target.ids.values)
    width = shape.width or next(width for fewest, width in _WIDTHS.items() if words >= fewest)
    units = storage.units_kind(shape).learn(
        [text.target, text.source] if shape.reads_source else [text.target]
    )

    expect_new_shapes()
    torch.manual_seed(shape.seed)
    torch.set_num_threads(threads if width > 128 else 1)  # On small matrices they only wait for each other.
    network, sentences = storage.build(shape, units, width), in_units(units, text)
    counts = np.bincount(sentences.target.values["id"], minlength=len(units))
    counts[END] += sentences.target.size
    network.lexicon.start_from(counts)
    run = Run(network.to(best_device()), shape, checkpoint)
    run.fit(sentences, in_units(units, held_out), advance)
    storage.save(network, {"width": width, "words": words, **asdict(run.record)}, folder)
    return run.record


def divide(lesson: Lesson, words: int | None) -> tuple[Pairs, Pairs]:
    """The text to train on, with what is most like the sample first, and some of that part to hold out.

    The sample itself would not do: it has no links or trees, and the weights are yet to be tuned on it.
    """
    ranked = np.argsort(-curriculum.likeness(*lesson), kind="stable")
    if words:
        ranked = ranked[: lesson.text.target.ids.lengths[ranked].cumsum().searchsorted(words) + 1]
    count = min(_HELD_OUT, len(ranked) // 40)
    places = np.arange(count) * (len(ranked) // (10 * count or 1))
    return lesson.text.take(np.delete(ranked, places)), lesson.text.take(ranked[places] if count else ranked)


class Run:
    """Each step has its own seed, so a run that was interrupted ends just as one that was not."""

    def __init__(self, network: Network, shape: settings.Trained, checkpoint: Path) -> None:
        self._network, self._shape, self._checkpoint = network, shape, checkpoint
        self._optimizer = Optimizer(network)
        self._best = _copy(network)
        self.record = Record()
        if checkpoint.exists():
            self._resume()

    def fit(self, text: Batch, held_out: Batch, advance: Advance) -> None:
        """Leave the network as it was when it predicted the held-out text best."""
        record, batches = self.record, curriculum.plan(text, self._shape.epochs, self._shape.seed)
        record.planned_steps, saved = len(batches), record.seconds
        started, cpu_started = time.monotonic() - record.seconds, time.process_time() - record.cpu_seconds
        steps_to_a_check, shown = max(_STEPS_TO_A_CHECK, len(batches) // _CHECKS), 0.0
        while True:
            self._step(text.take(batches[record.steps]))
            record.seconds, record.cpu_seconds = time.monotonic() - started, time.process_time() - cpu_started
            done = min(1.0, max(record.steps / len(batches), self._time_used))
            if done == 1 or record.steps % steps_to_a_check == 0:
                self._check(held_out)
            advance(done - shown)
            shown = done
            if done == 1 or record.stopped_early:
                break
            if record.seconds - saved >= _SECONDS_TO_A_CHECKPOINT:
                self._save()
                saved = record.seconds
        self._network.load_state_dict(self._best)

    @property
    def _time_used(self) -> float:
        return self.record.seconds / (60 * self._shape.minutes)

    def _step(self, batch: Batch) -> None:
        record = self.record
        torch.manual_seed((self._shape.seed * 1_000_003 + record.steps) % 2**32)
        with self._network.mixed_precision():
            loss = self._network.loss(batch)
        torch.autograd.backward(loss)
        share = (record.steps + 0.5) / record.planned_steps
        warmth = (record.steps + 1) / min(100, 1 + _WARM_UP * record.planned_steps)
        self._optimizer.step(min(1, warmth, (1 - share) / _COOL_DOWN, (1 - self._time_used) / _LAST_CALL))
        record.steps += 1

    def _check(self, held_out: Batch) -> None:
        found = perplexity(self._network.eval(), held_out)
        self._network.train()
        self.record.worse_checks += 1
        if found < self.record.perplexity:
            self.record.perplexity, self.record.worse_checks, self._best = found, 0, _copy(self._network)

    def _save(self) -> None:
        record = {name: torch.from_numpy(np.array(value)) for name, value in asdict(self.record).items()}
        groups = [self._network.state_dict(), self._best, self._optimizer.state(), record]
        self._checkpoint.parent.mkdir(exist_ok=True)
        scratch = self._checkpoint.with_name("unfinished.npz")
        storage.save_tensors(
            {
                f"{number}:{name}": value
                for number, group in enumerate(groups)
                for name, value in group.items()
            },
            scratch,
        )
        scratch.replace(self._checkpoint)

    def _resume(self) -> None:
        groups: list[dict[str, Tensor]] = [{}, {}, {}, {}]
        for key, value in storage.load_tensors(self._checkpoint).items():
            number, name = key.split(":")
            groups[int(number)][name] = value
        parameters, self._best, optimizer, record = groups
        self._network.load_state_dict(parameters)
        self._optimizer.restore(optimizer)
        self.record = Record(**{name: value.numpy().item() for name, value in record.items()})


@torch.no_grad()
def perplexity(network: Network, text: Batch) -> float:
    """For each unit, under the exact softmax."""
    total, count = 0.0, 0
    for numbers in curriculum.of_like_length(text, np.arange(text.target.size), 400):
        with network.mixed_precision():
            for states, wanted, *_ in network.read(text.take(numbers)):
                total -= float(network.lexicon.log_probabilities(states).gather(1, wanted[:, None]).sum())
                count += len(wanted)
    return math.exp(total / count)


def _copy(network: Network) -> dict[str, Tensor]:
    return {name: value.clone() for name, value in network.state_dict().items()}
