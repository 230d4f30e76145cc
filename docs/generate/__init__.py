"""Pages that follow from the code's declarations. Each module's `page()` gives docs/<module>.md."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1]
NOTE = "<!-- Written by `make docs` from the code's declarations. Edit those, not this page. -->\n"


def pages() -> dict[Path, str]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    return {DOCS / f"{name}.md": NOTE + import_module(f"{__name__}.{name}").page() for name in names}


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)
