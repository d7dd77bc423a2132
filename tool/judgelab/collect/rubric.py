"""A rubric: what judges are asked, and the answers that they may give."""

import sys
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from judgelab.collect.validation import Name, TomlTable, load_toml
from judgelab.errors import InputError
from judgelab.frame import VERDICTS
from judgelab.reading.digests import digest
from judgelab.study import fold, quoted

RUBRICS = Path(__file__).with_name("rubrics")
BUILT_IN = {path.stem: path for path in sorted(RUBRICS.glob("*.toml"))}
FORMER = {path.stem: path for path in RUBRICS.glob("former/*.toml")}  # earlier wordings


class Rubric(TomlTable):
    instructions: Name
    show_category: bool = False

    # Exactly one of these three, each from a name to what it means.
    labels: dict[Name, str] = Field(default_factory=dict)
    axes: dict[Name, str] = Field(default_factory=dict)
    verdicts: dict[Name, str] = Field(default_factory=dict)

    ordered: bool = False
    scale: tuple[float, float] = (0.0, 1.0)
    levels: tuple[float, ...] = ()

    @field_validator("labels", "axes", "verdicts", mode="before")
    @classmethod
    def _holds_no_settings(cls, table: Any) -> Any:
        for name, meaning in table.items() if isinstance(table, dict) else ():
            if name in cls.model_fields and not isinstance(meaning, str):
                raise ValueError(f"{name!r} goes above the first [table]")
        return table

    @model_validator(mode="after")
    def _is_one_question(self) -> Self:
        if sum(map(bool, (self.labels, self.axes, self.verdicts))) != 1:
            raise ValueError("a rubric needs exactly one of [labels], [axes] and [verdicts]")
        names = self.axes or self.options
        if len(set(map(fold, names))) < len(names):
            raise ValueError(f"{quoted(names)} must differ by more than case or spacing")
        if self.labels and (len(names) < 2 or any(set(name) & set("[]") for name in names)):
            raise ValueError("[labels] needs two or more labels, without square brackets")
        if self.verdicts and not {"A", "B"} <= names.keys() <= set(VERDICTS):
            raise ValueError("[verdicts] needs A and B, and may add tie, both and neither")
        if self.ordered and not self.labels:
            raise ValueError("ordered applies only to [labels]")
        if not self.axes and self.model_fields_set & {"scale", "levels"}:
            raise ValueError("scale and levels apply only to [axes]")
        low, high = self.scale
        if low >= high or not all(low <= level <= high for level in self.levels):
            raise ValueError("scale must be [lowest, highest], with any levels inside it")
        return self

    @property
    def options(self) -> dict[str, str]:
        return self.labels or self.verdicts

    @cached_property
    def hash(self) -> str:
        """Of what judges see: comments, layout and `ordered` may change during a study."""
        return digest(self.model_dump(exclude={"ordered"}, exclude_defaults=True))


def load_rubric(name: str, folder: Path, begun_with: str | None = None) -> Rubric:
    """A run keeps the wording that it began with, whose hash is `begun_with`."""
    if name in FORMER and (former := load_toml(Rubric, FORMER[name])).hash == begun_with:
        print(
            f"This run goes on with the earlier wording of the rubric {name!r}, which it began "
            "with. For the corrected wording, collect into another --out.",
            file=sys.stderr,
        )
        return former
    path = BUILT_IN.get(name) or folder / Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"No rubric at {path}. The built-in rubrics are {quoted(BUILT_IN)}.")
    return load_toml(Rubric, path)
