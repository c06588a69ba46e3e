"""The `workbench` command. Commands import what they need when they run, so that it starts quickly."""

from mtcore.base.commands import program, run
from workbench.cli import causes, configuring, exchange, judging, results, studies, suggesting, versions

app = program(
    "workbench",
    "Find out what a machine translation system gets wrong. Start with: workbench demo",
    *(
        group.app
        for group in (judging, studies, configuring, suggesting, results, causes, versions, exchange)
    ),
)


def main() -> None:
    run(app)
