"""Reading settings, which arrive as text from a command line, with an error that names the bad one."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from sitemapcensus import settings as defaults
from sitemapcensus.errors import CensusError

Settings = Mapping[str, Any]
DEFAULTS: Settings = {name: value for name, value in vars(defaults).items() if name.isupper()}
T = TypeVar("T")


def number(settings: Settings, name: str, least: float = 0) -> float:
    try:
        value = float(settings[name])
    except (TypeError, ValueError):
        value = math.nan
    if not least <= value < math.inf:
        raise CensusError(f"the setting {name} must be a number of at least {least:g}, not {settings[name]!r}")
    return value


def each(settings: Settings, name: str, parse: Callable[[str], T], example: str) -> tuple[T, ...]:
    """The values of a setting that is a list, or text with commas."""
    given = settings[name] or ()
    words = given.replace(",", " ").split() if isinstance(given, str) else given
    try:
        return tuple(map(parse, words))
    except (TypeError, ValueError):
        raise CensusError(f"the setting {name} must look like {example}, not {given!r}") from None
