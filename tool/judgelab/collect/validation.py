"""What plans, rubrics and items share: checked fields and plain errors."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from judgelab.errors import InputError
from judgelab.reading.text import opened
from judgelab.study import suggest

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Model = TypeVar("Model", bound=BaseModel)


class TomlTable(BaseModel):
    """A table of a TOML file, in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, table: Any) -> Any:
        for key in table if isinstance(table, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown setting {key!r}. {cls._hint(key)}")
        return table

    @classmethod
    def _hint(cls, key: str) -> str:
        return suggest(key, cls.model_fields)


def load_toml(model: type[Model], path: Path) -> Model:
    try:
        with opened(path) as file:
            return validated(model, tomllib.loads(file.read()), str(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None


def validated(model: type[Model], fields: Any, place: str) -> Model:
    """The fields as a model. The error never quotes a value, which could be a pasted key."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        field = " ".join(f"#{at + 1}" if isinstance(at, int) else at for at in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        cause = "is missing" if first["type"] == "missing" else cause
        message = ": ".join(filter(None, (place, field, cause)))
        raise InputError(message if message.endswith((".", "?")) else f"{message}.") from None
