"""python killing.py FOLDER CORPUS DEV

Trains FOLDER/straight in one go. Trains FOLDER/killed with a SIGKILL in each stage, at a seeded one of the
moments when it writes or renames a file, and prints those stages. Each run is a fork, to save time.
"""

import os
import signal
import sys
from collections import Counter
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from random import Random

from mtcore.pipeline.config import Config
from mtcore.pipeline.draft import Draft
from mtcore.pipeline.training import train
from mtcore.text.languages import LanguagePair

FOLDER, CORPUS, DEV = map(Path, sys.argv[1:])
NETWORK = {"attention": {"width": 16, "layers": 1, "epochs": 1}}
CONFIG = Config.model_validate(
    {"tune": {"rounds": 1, "sentences": 12}, "rescore": {"k_best": 10, "neural": {"models": NETWORK}}}
)
FORK = get_context("fork")


def run(name, config=CONFIG):
    train(FOLDER / name, LanguagePair("de", "en"), [CORPUS], DEV, config, jobs=1)


def run_until(name, fatal, pipe):
    moments, current = Counter(), [None]

    def noting(method, name=None):
        def noted(draft, *arguments):
            current[0] = name or arguments[0]
            method(draft, *arguments)
            current[0] = None

        return noted

    def on_event(event, arguments):
        writes = event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if current[0] and writes and str(FOLDER) in str(arguments[0]):
            moments[current[0]] += 1
            if (current[0], moments[current[0]]) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

    Draft.stage, Draft.publish = noting(Draft.stage), noting(Draft.publish, "publishing")
    sys.addaudithook(on_event)
    run(name)
    pipe.put(moments)


def forked(name, fatal=None):
    """How many moments each stage had."""
    pipe = FORK.SimpleQueue()
    process = FORK.Process(target=run_until, args=(name, fatal, pipe))
    process.start()
    process.join()
    assert process.exitcode == (-signal.SIGKILL if fatal else 0), (fatal, process.exitcode)
    return None if fatal else pipe.get()


run("warm", CONFIG.changed("rescore", enabled=False))
import_module("mtcore.rescore.neural.training")
random = Random(0)
for stage, moments in forked("straight").items():
    forked("killed", (stage, random.randint(1, moments)))
    print(stage, flush=True)
forked("killed")
