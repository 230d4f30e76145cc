"""Starting a crawl from Python."""

from __future__ import annotations

import hashlib
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from sitemapcensus.analysis.run import OUTPUT, Run, open_run
from sitemapcensus.errors import CensusError


def crawl(
    list: str | os.PathLike[str] | Iterable[str],
    out: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
    **arguments: object,
) -> Run:
    """Run a census and open it. `list` is what `-a list=` takes, or the domains themselves.

    `arguments` are the spider's, such as `sitemaps="all"` or `urls=True`, and `settings` are Scrapy's. The crawl has a
    process of its own, so it works inside a notebook's event loop, and more than once.
    """
    source = os.path.expanduser(list) if isinstance(list, str | os.PathLike) else _saved(list)  # noqa: PTH111 (or a URL)
    folder = _new_folder(source) if out is None else Path(out).expanduser()
    command = [sys.executable, "-m", "sitemapcensus", "crawl", "census"]
    for flag, values in (("-a", {"list": source, "out": folder, **arguments}), ("-s", settings or {})):
        for name, value in values.items():
            if value is not None:
                command += [flag, f"{name}={_spelled(value, flag)}"]
    _relay(command)
    return open_run(folder)


def _spelled(value: object, flag: str) -> str:
    if isinstance(value, bool) and flag == "-a":
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return json.dumps(value)
    if isinstance(value, list | tuple | set):
        return ",".join(map(str, value))
    return str(value)


def _saved(domains: Iterable[str]) -> str:
    """A file named after its content, which stays, so that the printed command can resume the crawl."""
    content = "".join(f"{domain}\n" for domain in domains).encode(errors="replace")
    path = OUTPUT / f"domains-{hashlib.sha256(content).hexdigest()[:8]}.txt"
    OUTPUT.mkdir(exist_ok=True)
    path.write_bytes(content)
    return str(path)


def _new_folder(source: str) -> Path:
    name = re.sub(r"[^\w-]+", "-", Path(source.partition("?")[0]).name.partition(".")[0]) or "list"
    return OUTPUT / f"{name}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"


def _relay(command: list[str]) -> None:
    """Print the crawl's lines as they come. It has its own session, so an interrupt reaches it once, from here."""
    package_parent = str(Path(__file__).resolve().parents[2])  # a checkout need not be installed
    paths = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), package_parent]))
    environment = os.environ | {"PYTHONPATH": paths, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"}
    last, interrupted = "", False
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=environment,
        start_new_session=True,
    ) as process:
        while process.returncode is None:
            try:
                for line in process.stdout or ():
                    print(line, end="", flush=True)
                    last = line.strip() or last
                process.wait()
            except KeyboardInterrupt:
                interrupted = True
                process.send_signal(signal.SIGINT)
    if interrupted:
        raise KeyboardInterrupt
    if process.returncode:
        raise CensusError(last or f"the crawl ended with status {process.returncode}")
