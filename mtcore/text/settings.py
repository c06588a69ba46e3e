"""Reading a YAML file of settings."""

from pathlib import Path
from typing import TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from mtcore.base.errors import UserError
from mtcore.text.yaml_nodes import read_yaml, refusal

_Settings = TypeVar("_Settings", bound=BaseModel)
_REASONS = {"extra_forbidden": "no such setting", "model_type": "must hold `name: value` lines"}


def load_settings(path: Path, kind: type[_Settings], remedy: str) -> _Settings:
    root = read_yaml(path)
    try:
        given = root and yaml.constructor.SafeConstructor().construct_document(root)
    except Exception as error:  # PyYAML lets through whatever a value such as `2027-13-01` raises.
        raise refusal(path, error) from None
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"])) or "the file"
        message = _REASONS.get(fault["type"]) or fault.get("ctx", {}).get("error") or fault["msg"].lower()
        raise UserError(f"{path}: {name}: {message}; {remedy}") from None
