"""The kinds of value that settings take."""

import datetime
import re
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")


def listed(value: Any) -> Any:
    if isinstance(value, str):
        return re.split(r"[,\s]+", value.strip())
    return value if isinstance(value, list) else [value]


def distinct(values: list[T]) -> list[T]:
    return list(dict.fromkeys(values))


def one_of(value: str, allowed: Any) -> str:
    if value not in allowed:
        raise ValueError(f"must be one of {', '.join(allowed)}")
    return value


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def iso_date(value: Any) -> str:
    """YAML gives a date as a date, a time, a number or text. Only the year first is unambiguous."""
    match = re.match(
        r"(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))($|[T ])", str(value).strip()
    )
    if not match:
        raise ValueError("must be a date with the year first, such as 2018-07-02")
    return datetime.date(*(int(part) for part in match.groups()[:5] if part)).isoformat()


def _code(value: Any) -> Any:
    if isinstance(value, int | float):
        raise ValueError("put it in quotes: YAML reads it as a number, and loses its zeros")
    return value


def _source(value: str) -> str:
    if "://" in value:
        url = urlsplit(value)
        one_of(url.scheme, ("https", "http"))
        if url.username:
            raise ValueError("a login in a URL would reach logs and reports; put it in ~/.netrc")
    return value


def _local(value: str) -> str:
    if "://" in value:
        raise ValueError("must be a path, not a URL")
    return value


Several = Annotated[list[T], BeforeValidator(listed), AfterValidator(distinct), Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Probability = Annotated[float, Field(gt=0, le=1)]
Source = Annotated[str, Field(min_length=1), AfterValidator(_source)]
Name = Annotated[str, Field(pattern=r"^[\w.-]+$")]
Label = Annotated[str, BeforeValidator(str), Field(pattern=r"^\w[\w-]*$")]
Day = Annotated[str, BeforeValidator(iso_date)]
Code = Annotated[str, BeforeValidator(_code)]
AnyCase = Annotated[T, BeforeValidator(lower)]
Path = Annotated[str, Field(min_length=1), AfterValidator(_local)]
Mnemonic = Annotated[Name, AfterValidator(str.upper)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
