"""Training a model, stage by stage. A stage runs only if its inputs or its settings are new."""

from collections.abc import Callable, Sequence
from pathlib import Path

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores
from mtcore.pipeline.config import Config
from mtcore.pipeline.materials import GoldFiles, read_materials
from mtcore.pipeline.model import Draft, Model, digest, writing
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages import agreement, fluency, linking, parsing, rescoring, rules, text, tuning
from mtcore.pipeline.stages.job import Job
from mtcore.rescore.rescorer import has_torch
from mtcore.syntax.pipelines import is_covered
from mtcore.text.languages import LanguagePair


def train(
    folder: Path,
    languages: LanguagePair,
    corpora: Sequence[Path],
    dev: Path,
    config: Config | None = None,
    progress: Progress | None = None,
    jobs: int | None = None,
    *,
    monolingual: Sequence[Path] = (),
    dictionary: Path | None = None,
    gold: GoldFiles | None = None,
) -> Model:
    """Make a new version of the model in `folder`. `corpora` and `dev` are paths without the language."""
    config, progress = config or Config(), progress or Progress()
    if languages.source == languages.target:
        raise UserError(f"{languages}: the two languages need different codes, since these name the files")
    materials = read_materials(languages, corpora, dev, monolingual, dictionary, gold, config)
    if config.grammar.kind == "syntax" and not (config.syntax.pipeline or is_covered(languages.target)):
        progress.note(f"spaCy has no parser for '{languages.target}', so the model is phrase-based.")
        config = config.changed("grammar", kind="phrase")
    if config.rescore.enabled and not has_torch():
        progress.note("Training without the neural rescorer; the `neural` extra (PyTorch) adds it.")
        config = config.changed("rescore", enabled=False)
    with writing(folder):
        draft = Draft(folder, languages, config.model_dump())
        _run_stages(draft, Job(Parts(draft.model), materials, jobs or all_cores(), progress))
        draft.publish()
    return Model.open(folder)


def _run_stages(draft: Draft, job: Job) -> None:
    def stage(name: str, build: Callable[[Path, Job], None], after: Sequence[str], *inputs: object) -> None:
        earlier = [draft.model.stages[other] for other in after]
        draft.stage(name, [earlier, inputs], lambda folder: build(folder, job))

    parts, materials, settings = job.parts, job.materials, draft.model.settings
    languages, dev = parts.model.languages, digest([materials.dev.source, materials.dev.target])
    stage("text", text.prepare, [], languages, materials.corpora, settings["text"])
    if parts.config.grammar.kind == "syntax":
        # By content, so that a change on the source side does not repeat the slowest stage.
        target = [parts.read_json("text", "target.lines"), parts.target_preparer.learned["abbreviations"]]
        stage("parse", parsing.parse, [], languages.target, target, settings["syntax"]["pipeline"])
        stage("syntax", parsing.build_trees, ["parse"])
    else:
        stage("syntax", parsing.leave_unparsed, ["text"])
    stage("align", linking.link_words, ["text"], settings["align"], materials.gold_lines)
    stage("grammar", rules.learn_grammar, ["align", "syntax"], settings["grammar"])
    stage("lm", fluency.estimate_models, ["text"], settings["lm"], materials.monolingual, dev)
    searched = ["grammar", "lm"]
    if materials.constraints and "parse" in draft.model.stages:
        described = {name: constraint.model_dump() for name, constraint in materials.constraints.items()}
        stage("constraints", agreement.constrain_rules, ["grammar"], list(described.items()))
        searched.append("constraints")
    stage(
        "tune", tuning.tune_search, searched, *(settings[name] for name in ("tune", "search", "syntax")), dev
    )
    if parts.config.rescore.enabled:
        rescoring.run_stages(stage, job)
