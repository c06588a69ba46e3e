"""A language model or a translation model from Hugging Face, as one more feature."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.rescore.analysis import NBest
from mtcore.rescore.neural import settings
from mtcore.rescore.neural.hardware import best_device
from mtcore.rescore.rescorer import Rescorer
from mtcore.text.writing import Writer

_UNITS_AT_ONCE = 600  # Each has a score for every unit of a large vocabulary.
_IGNORED = -100  # The label of padding.


class Pretrained(Rescorer):
    """The log probability of each translation, written out as it would be printed."""

    def __init__(self, name: str, choice: settings.Pretrained, writer: Writer) -> None:
        if not importlib.util.find_spec("transformers"):
            raise UserError(f"the neural model '{name}' is pretrained; install the `pretrained` extra for it")
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        place = str(Path(choice.model).expanduser())
        if choice.model.startswith(("/", ".", "~")) and not Path(place).is_dir():
            raise UserError(f"{choice.model}: no such folder; check the path of the neural model '{name}'")
        try:
            config = transformers.AutoConfig.from_pretrained(place, trust_remote_code=False)
            self._translates = config.is_encoder_decoder
            if any(kind.endswith("ForMaskedLM") for kind in config.architectures or ()):
                raise ValueError("a masked model gives a sentence no probability")
            kind = (
                transformers.AutoModelForSeq2SeqLM if self._translates else transformers.AutoModelForCausalLM
            )
            self._model = kind.from_pretrained(place, dtype=torch.float32, trust_remote_code=False)
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
        except (OSError, ValueError) as error:
            reason = str(error).splitlines()[0].rstrip(".")
            raise UserError(
                f"{choice.model}: {reason}; give the name or folder of a language or translation model"
            ) from None
        self._device = best_device()
        self._model.to(self._device).eval()
        self._name, self._prompt, self._writer, self._lock = name, choice.prompt, writer, Lock()
        self._longest = getattr(config, "max_position_embeddings", None) or 1024
        torch.set_num_threads(1)  # Sentences are shared among the cores already.

    @property
    def names(self) -> Sequence[str]:
        return [self._name]

    def values(self, n_best: NBest, *, roughly: bool = False) -> Array:
        texts = [self._writer.write([(words, True)])[0] for words in n_best.words]
        source = n_best.line[n_best.tokens[0].start : n_best.tokens[-1].end] if n_best.tokens else ""
        return self.score(source, texts)[:, None]

    @torch.inference_mode()
    def score(self, source: str, texts: Sequence[str]) -> Array:
        with self._lock:  # A tokenizer switches between its two languages in place.
            tokenizer = self._tokenizer
            if self._translates:
                context = tokenizer(self._prompt + source).input_ids[: self._longest]
                targets = tokenizer(text_target=list(texts)).input_ids
            else:
                begin = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
                context = [begin, *tokenizer(self._prompt, add_special_tokens=False).input_ids]
                targets = tokenizer([f"{text}\n" for text in texts], add_special_tokens=False).input_ids
        given = torch.tensor([context], device=self._device)
        room = self._longest if self._translates else max(1, self._longest - len(context))
        rows = [torch.tensor(ids[:room], dtype=torch.int64, device=self._device) for ids in targets]
        if self._translates:
            given = self._model.get_encoder()(input_ids=given).last_hidden_state
        step = max(1, _UNITS_AT_ONCE // max(1, *map(len, rows)))
        batches = (pad_sequence(rows[at : at + step], True, _IGNORED) for at in range(0, len(rows), step))
        return np.concatenate([self._summed(given, labels).numpy(force=True) for labels in batches])

    def _summed(self, given: Tensor, labels: Tensor) -> Tensor:
        """`given` is the encoded source, or the ids that come before the text."""
        given = given.expand(len(labels), *given.shape[1:])
        if self._translates:
            logits = self._model(encoder_outputs=(given,), labels=labels, use_cache=False).logits
        else:
            inputs = torch.cat([given, labels[:, :-1].clamp(min=0)], dim=1)
            logits = self._model(input_ids=inputs, use_cache=False).logits[:, given.shape[1] - 1 :]
        losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
        return -losses.view(labels.shape).sum(1)
