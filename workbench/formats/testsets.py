"""The public test sets that sacrebleu knows by name. It downloads them once, into its own folder."""

import logging
from pathlib import Path

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair, base_language
from workbench.formats.files import InputFile, Role


def fetch_test_set(
    name: str, languages: LanguagePair | None, progress: Progress
) -> tuple[LanguagePair, list[InputFile]]:
    """Its language pair, and the files of its source, references and documents."""
    from sacrebleu.dataset import DATASETS
    from sacrebleu.utils import SACREBLEU_DIR

    name = name.strip()
    dataset = DATASETS.get(name) or DATASETS.get(name.lower())
    if dataset is None:
        raise UserError(f"there is no test set '{name}'; choose from {', '.join(DATASETS)}")
    pairs = list(dataset.langpairs)
    wanted = (
        [str(languages), "-".join(map(base_language, languages))] if languages else pairs[: len(pairs) == 1]
    )
    pair = next((it for it in wanted if it in pairs), None)
    if pair is None:
        raise UserError(f"the test set {name} has {', '.join(pairs)}; choose one with --lang")
    logging.getLogger("sacrebleu").setLevel(logging.CRITICAL)
    try:
        with progress.task(f"Getting {name}"):
            fields = dict(zip(dataset.fieldnames(pair), dataset.get_files(pair), strict=True))
            references = dataset.get_reference_files(pair)
    except (Exception, SystemExit) as error:  # sacrebleu exits on a bad certificate or checksum.
        cause = getattr(error, "reason", error) if isinstance(error, Exception) else "the download is faulty"
        # It keeps a faulty download, and would never fetch that again.
        raise UserError(
            f"the test set {name} cannot be fetched ({cause}); delete {Path(SACREBLEU_DIR, dataset.name)} "
            "and try again, or give --source"
        ) from None
    files = [
        InputFile(Path(fields["src"]), "source"),
        *(InputFile(Path(it), "reference") for it in references),
    ]
    labels: dict[str, Role] = {"docid": "documents", "domain": "domains", "genre": "domains"}
    files += [InputFile(Path(fields[field]), role) for field, role in labels.items() if field in fields]
    return languages or LanguagePair.parse(pair), files
