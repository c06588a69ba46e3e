"""Measure the topic models on the 20 Newsgroups with 110 topics: errors, and speed beside tomotopy.

python benchmarks/topics.py --data DIR [--split] [--part lda|fixed|learned|command|speed]... [--tomotopy DIR]

With --split the last 40% of each group's training posts stand in for the test posts: choose settings there.
--tomotopy names a folder made by `pip install --target DIR tomotopy`, unless that is installed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from mtcore.topics.estimators import LDA, DiscLDA
from mtcore.topics.files import read_texts
from mtcore.topics.model import TopicModel
from mtcore.topics.settings import Settings
from mtcore.topics.training import lda_training
from mtcore.topics.words import Bags, count_words, learn_words, stop_words

TOPICS = 110
PEER_SWEEPS = 300
OWN_SWEEPS = (100, 130, 160, 200, 300)


class Posts(NamedTuple):
    labels: np.ndarray
    texts: np.ndarray


def read_posts(data: Path, split: bool) -> tuple[Posts, Posts]:
    def read(name: str) -> Posts:
        _, labels, texts = zip(*read_texts(data / "topics" / f"20news-{name}.tsv.gz"), strict=True)
        return Posts(np.array(labels), np.array(texts, object))

    train = read("train")
    if not split:
        return train, read("test")
    late = np.zeros(len(train.labels), bool)
    for label in set(train.labels):
        rows = np.flatnonzero(train.labels == label)
        late[rows[len(rows) * 3 // 5 :]] = True
    return Posts(*(it[~late] for it in train)), Posts(*(it[late] for it in train))


def svm_error(train: Posts, known: np.ndarray, test: Posts, unknown: np.ndarray) -> float:
    return float(1 - LinearSVC().fit(known, train.labels).score(unknown, test.labels))


def errors(model: LDA | DiscLDA, train: Posts, test: Posts) -> None:
    start = time.process_time()
    known = model.fit_transform(train.texts, train.labels)
    seconds = time.process_time() - start
    assert known.shape[1] == TOPICS
    error = svm_error(train, known, test, model.transform(test.texts))
    own = f", itself on {1 - model.score(test.texts, test.labels):.1%}" if isinstance(model, DiscLDA) else ""
    print(f"a linear SVM errs on {error:.1%}{own}; fit_transform takes {seconds:.0f} CPU seconds")


def command(train: Posts, test: Posts) -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "train.tsv"), Path(folder, "test.tsv")
        for path, posts in zip(files, (train, test), strict=True):
            path.write_text(
                "".join(f"{label}\t{text}\n" for label, text in zip(*posts, strict=True)), "utf-8"
            )
        line = [sys.executable, "-m", "mtcore", "topics", files[0], "--apply", files[1]]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
            predicted = np.array(process.stdout.read().splitlines())
            usage = os.wait4(process.pid, 0)[2]
    print(
        f"mtcore topics --apply: {np.mean(predicted != test.labels):.1%} errors, "
        f"{usage.ru_utime + usage.ru_stime:.0f} CPU seconds, {usage.ru_maxrss // 1024} MB"
    )


def speed(train: Posts, test: Posts) -> None:
    """Both get the same tokens and priors, and learn alpha. Our code scores the final state of both."""
    bags, words = learn_words(train.texts, stop_words("en"), 2)
    unseen = count_words(test.texts, words)
    lda_training(bags[:10], TOPICS, Settings())  # Compiles.

    def row(name: str, sweeps: int, seconds: float, likelihood: float, model: TopicModel) -> None:
        error = svm_error(train, model.judge(bags).topics, test, model.judge(unseen).topics)
        figures = f"{seconds:.1f} | {likelihood:.3f} | {perplexity(model, unseen):.0f} | {error:.1%}"
        print(f"| {name} | {sweeps} | {figures} |", flush=True)

    print(f"{bags.sum():,} tokens of {len(words):,} words")
    print("| | Sweeps | CPU seconds | Log-likelihood a token | Perplexity | SVM |\n|---|--:|--:|--:|--:|--:|")
    peer, peer_seconds = train_peer(bags)
    row("tomotopy", PEER_SWEEPS, peer_seconds, peer.ll_per_word, as_model(peer, bags))
    for sweeps in OWN_SWEEPS:
        start = time.process_time()
        training = lda_training(bags, TOPICS, Settings(sweeps=sweeps))
        model, seconds = training.run(), time.process_time() - start
        row("mtcore", sweeps, seconds, likelihood := training.chain.log_likelihood() / bags.sum(), model)
        if likelihood >= peer.ll_per_word:
            print(f"It reaches tomotopy's log-likelihood {peer_seconds / seconds:.1f} times as fast.")
            return


def train_peer(bags: Bags) -> tuple[Any, float]:
    import tomotopy

    peer = tomotopy.LDAModel(k=TOPICS, alpha=Settings.alpha, eta=Settings.beta, seed=1)
    for words, counts in zip(
        *(np.split(it, bags.indptr[1:-1]) for it in (bags.indices, bags.data)), strict=True
    ):
        peer.add_doc(list(map(str, np.repeat(words, counts).tolist())))
    start = time.process_time()
    peer.train(PEER_SWEEPS, workers=1)
    return peer, time.process_time() - start


def as_model(peer: Any, bags: Bags) -> TopicModel:
    """Having checked that its log-likelihood is the same measure as ours."""
    bags = bags[np.flatnonzero(bags.sum(axis=1))]
    training = lda_training(bags, TOPICS, Settings(sweeps=1))
    model = training.run()
    chain, spelling = training.chain, np.array(list(map(int, peer.used_vocabs)))
    words, topics = (np.concatenate([getattr(doc, it) for doc in peer.docs]) for it in ("words", "topics"))
    for counts, rows in (
        (chain.state.by_word, spelling[words]),
        (chain.state.by_document, chain.documents.row_numbers),
    ):
        counts[:] = 0
        np.add.at(counts, (rows, topics), 1)
    chain.alpha = peer.alpha.astype(np.float64)
    assert abs(chain.log_likelihood() / len(words) - peer.ll_per_word) < 0.002
    counts = chain.state.by_word.T[:TOPICS].copy()
    return replace(model, counts=counts, alpha=chain.alpha)


def perplexity(model: TopicModel, bags: Bags) -> float:
    """Of a random half of each unseen post's tokens, under the mixture of the other half."""
    seen = bags.copy()
    seen.data = np.random.default_rng(0).binomial(bags.data, 0.5).astype(np.int32)
    mixtures, hidden = model.judge(seen).topics.astype(np.float32), (bags - seen).tocoo()
    chances = np.einsum("et,et->e", mixtures[hidden.row], np.ascontiguousarray(model.chances.T)[hidden.col])
    return float(np.exp(-np.log(chances) @ hidden.data / hidden.sum()))


def main() -> None:
    parts = {
        "lda": partial(errors, LDA(TOPICS, stop_words=stop_words("en"), min_df=2)),
        "fixed": partial(errors, DiscLDA()),
        "learned": partial(errors, DiscLDA(transformation="learned")),
        "command": command,
        "speed": speed,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", action="store_true")
    parser.add_argument("--part", action="append", choices=parts)
    parser.add_argument("--tomotopy", type=Path)
    arguments = parser.parse_args()
    if arguments.tomotopy:
        sys.path.append(str(arguments.tomotopy))
    posts = read_posts(arguments.data, arguments.split)
    with threadpool_limits(1):
        for name in arguments.part or parts:
            print(name, end=": ", flush=True)
            parts[name](*posts)


if __name__ == "__main__":
    main()
