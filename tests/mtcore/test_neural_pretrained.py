"""Pretrained models, as tiny random ones in a folder."""

import pytest
import torch

from mtcore.base.errors import UserError
from mtcore.rescore.neural import pretrained, settings

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

WORDS = ["<pad>", "</s>", "<unk>", "the", "dog", "bites", "der", "hund", "say"]
TEXTS = ["the dog bites", "dog", "the the cat bites the dog"]


def load(folder, model, prompt=""):
    words = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>")
    )
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>").save_pretrained(folder)
    model.eval().save_pretrained(folder)
    return pretrained.Pretrained("other", settings.Pretrained(model=str(folder), prompt=prompt), None)


def ids(text):
    return torch.tensor([[WORDS.index(word) if word in WORDS else 2 for word in text.split()]])


@pytest.fixture(params=[7, 600], autouse=True)
def units_at_once(request, monkeypatch):
    monkeypatch.setattr(pretrained, "_UNITS_AT_ONCE", request.param)
    torch.manual_seed(0)


def test_a_language_model_gives_its_own_log_probability(tmp_path):
    shape = {"n_embd": 8, "n_layer": 1, "n_head": 2, "n_positions": 16, "initializer_range": 0.5}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=len(WORDS), **shape))
    feature, rows = load(tmp_path, model), [ids(f"</s> {text}") for text in TEXTS]
    expected = [-model(row, labels=row).loss.item() * (row.shape[1] - 1) for row in rows]
    assert feature.score("der hund", TEXTS) == pytest.approx(expected, abs=1e-4)
    assert feature.score("", ["dog " * 40])[0] < 0  # Longer than it can read.


def test_a_translation_model_reads_the_prompt_and_the_source(tmp_path):
    shape = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    model = transformers.T5ForConditionalGeneration(transformers.T5Config(vocab_size=len(WORDS), **shape))
    feature = load(tmp_path, model, "say ")
    expected = [
        -model(ids("say der hund"), labels=ids(text)).loss.item() * len(text.split()) for text in TEXTS
    ]
    assert feature.score("der hund", TEXTS) == pytest.approx(expected, abs=1e-4)


def test_a_folder_with_no_model_is_refused(tmp_path):
    for folder, message in (
        (tmp_path, "a language or translation model"),
        (tmp_path / "x", "no such folder"),
    ):
        with pytest.raises(UserError, match=message):
            pretrained.Pretrained("other", settings.Pretrained(model=str(folder)), None)
