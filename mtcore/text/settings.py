"""Reading a YAML file of settings."""

from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines

_Settings = TypeVar("_Settings", bound=BaseModel)
_REASONS = {"extra_forbidden": "no such setting", "model_type": "must hold `name: value` lines"}


def load_settings(path: Path, kind: type[_Settings], remedy: str) -> _Settings:
    try:
        return kind.model_validate(yaml.safe_load("\n".join(read_lines(path))))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        raise UserError(f"{path}{place}: not YAML: {getattr(error, 'problem', error)}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"])) or "the file"
        message = _REASONS.get(fault["type"]) or fault.get("ctx", {}).get("error") or fault["msg"].lower()
        raise UserError(f"{path}: {name}: {message}; {remedy}") from None
