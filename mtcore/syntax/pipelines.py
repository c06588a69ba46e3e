"""Finding, fetching and loading spaCy pipelines."""

import importlib.util
import sys
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import base_language

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_SERIES = "3.8"  # A pipeline runs only on the spaCy series it was trained for; see pyproject.toml.
_SIZES = ("sm", "md", "lg")
_LANGUAGES = "ca da de el en es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk zh"
_WITH_EXTRAS = ("ja", "ru", "uk")  # Their dictionaries are too large to install for everyone.
_TORCH_PLUGINS = ("spacy_transformers", "spacy_curated_transformers", "spacy_experimental")
_FETCH_SECONDS = 600
_BATCH = 64


class NoPipelineError(UserError):
    """spaCy has no pipeline for the language, or it cannot be fetched or loaded here."""


def load_pipeline(
    language: str, name: str | None = None, *, exclude: Sequence[str] = (), progress: Progress | None = None
) -> "Language":
    """The pipeline with this name or path, or else the smallest one at hand for `language`.

    One that is neither installed nor cached is fetched from conda-forge into the user's cache.
    """
    _spare_torch()
    import spacy

    names = [name] if name else _standard_names(language)
    location = next(filter(None, map(_find, names)), None) or _fetch(names, progress or Progress())
    try:
        return spacy.load(location, exclude=list(exclude))
    except (OSError, ImportError, ValueError) as error:
        if isinstance(error, ImportError) and base_language(language) in _WITH_EXTRAS:
            raise NoPipelineError(
                f"the spaCy pipeline for '{language}' needs more packages; "
                f"install the `{base_language(language)}` extra"
            ) from None
        reason = str(error).strip().splitlines()[0]
        raise NoPipelineError(f"the spaCy pipeline {names[0]} does not load: {reason}") from None


@cache
def _spare_torch() -> None:
    """Thinc imports PyTorch if it can, which takes twice as long as spaCy. Only plugins need it."""
    if "torch" not in sys.modules and not any(map(importlib.util.find_spec, _TORCH_PLUGINS)):
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            importlib.import_module("thinc.compat")
        finally:
            del sys.modules["torch"]


def speed_up(pipeline: "Language") -> None:
    """Make a loaded pipeline quicker at giving the same answers."""
    from spacy.pipeline import AttributeRuler
    from thinc.api import Model, NumpyOps

    from mtcore.syntax.matching import RememberingMatcher

    # NumPy's BLAS is twice as fast as the BLIS that spaCy bundles.
    operations = NumpyOps(use_blis=False)
    for _, component in pipeline.pipeline:
        if isinstance(component, AttributeRuler):
            component.matcher = RememberingMatcher(component)  # type: ignore[assignment]
        elif isinstance(model := getattr(component, "model", None), Model):
            for layer in model.walk():
                layer.ops = operations


def annotate(pipeline: "Language", docs: Sequence["Doc"]) -> None:
    """Run the pipeline over `docs` in place."""
    with one_blas_thread():
        for _ in pipeline.pipe(docs, batch_size=_BATCH):
            pass


def one_blas_thread() -> AbstractContextManager[object]:
    """A pipeline's matrices are too small to share out."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController()


def is_covered(language: str) -> bool:
    """Whether spaCy has a pipeline for the language."""
    return spacy_code(language) in _LANGUAGES.split()


def spacy_code(language: str) -> str:
    return {"no": "nb"}.get(base_language(language), base_language(language))


def _standard_names(language: str) -> list[str]:
    code = spacy_code(language)
    if not is_covered(language):
        raise NoPipelineError(f"spaCy has no pipeline for '{language}'; it covers {_LANGUAGES}")
    genre = "web" if code in ("en", "zh") else "news"
    return [f"{code}_core_{genre}_{size}" for size in _SIZES]


def _cache() -> Path:
    return user_cache_path("mt-workbench") / f"spacy-{_SERIES}"


def _find(name: str) -> str | Path | None:
    if (Path(name) / "config.cfg").is_file():
        return Path(name)
    if not name.isidentifier():
        raise NoPipelineError(f"{name}: not a spaCy pipeline; give its name, or the folder with config.cfg")
    if importlib.util.find_spec(name):
        return name
    return _cache() / name if (_cache() / name).is_dir() else None


def _fetch(names: Sequence[str], progress: Progress) -> Path:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    # A thread of its own, since the caller's may already run an event loop.
    with progress.task("Fetching a spaCy pipeline"), ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, asyncio.wait_for(_download(names), _FETCH_SECONDS)).result()
        except Exception as error:  # rattler's errors share no base class.
            reason = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise NoPipelineError(
                f"cannot fetch the spaCy pipeline {names[0]} ({reason}); go online once, "
                f"or run python -m spacy download {names[0]}"
            ) from None


async def _download(names: Sequence[str]) -> Path:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    specs = [f"spacy-model-{name} {_SERIES}.*" for name in names]
    found = await Gateway().query(["conda-forge"], ["noarch"], specs, recursive=False)
    records = {record.name.normalized: record for channel in found for record in channel}
    name = next((name for name in names if f"spacy-model-{name}" in records), None)
    if name is None:
        raise LookupError("conda-forge has none")
    record = records[f"spacy-model-{name}"]
    _cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_cache()) as scratch:
        await download_and_extract(Client(), record.url, Path(scratch), record.sha256)
        unpacked = next(Path(scratch).glob(f"site-packages/{name}/*/config.cfg")).parent
        with suppress(OSError):  # Another process got there first.
            unpacked.rename(_cache() / name)
    return _cache() / name
