"""The `mtcore` command. Commands import what they need when they run, so that it starts quickly."""

from mtcore.base.commands import program, run
from mtcore.cli import align, exchange, explain, models, neural, rescore, topics

app = program(
    "mtcore",
    "Train a syntax-based translation model, and translate with it.",
    models.app,
    explain.app,
    rescore.app,
    align.app,
    exchange.app,
    neural.app,
    topics.app,
)


def main() -> None:
    run(app)
