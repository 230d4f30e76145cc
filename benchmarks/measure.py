"""Timing a command or a function, and printing the figures as a Markdown table."""

from __future__ import annotations

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

CENSUS = [sys.executable, "-m", "sitemapcensus"]
Figures = dict[str, Any]


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def costs(figures: Figures) -> list[str]:
    return [f"{figures['wall_s']:.2f}", f"{figures['cpu_s']:.2f}", f"{figures['peak_mb']:,}"]


def command(*words: str | Path, repeat: int = 1, ok: tuple[int, ...] = (0,), env: dict | None = None) -> Figures:
    """The median costs of a whole process."""
    runs = []
    for _ in range(repeat):
        started = time.monotonic()
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env)
        peak_kb = 0  # not `ru_maxrss`, which starts from this process's own size
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if high := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
                peak_kb = int(high[1])
            time.sleep(0.005)
        _, status, used = ended
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in ok:
            sys.exit(f"{words} ended with {process.returncode}")
        runs.append((time.monotonic() - started, used.ru_utime + used.ru_stime, peak_kb >> 10))
    return dict(zip(("wall_s", "cpu_s", "peak_mb"), map(statistics.median_low, zip(*runs, strict=True)), strict=True))


def milliseconds(function: Callable[[], object], repeat: int = 7) -> float:
    """The median CPU time of a call."""
    times = []
    for _ in range(repeat):
        started = time.process_time()
        function()
        times.append(time.process_time() - started)
    return statistics.median(times) * 1000


def in_miniweb(world: str, *words: str | Path) -> Figures:
    """Run a command in a simulated web. `world` is its name and options, such as `study --sites 200`."""
    seed = os.environ.get("SEED", "1")
    miniweb = [sys.executable, "-m", "benchmarks.miniweb", *world.split(), "--seed", seed]
    done = subprocess.run([*miniweb, "--", *words], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{world} failed:\n{done.stderr[-3000:]}{done.stdout}")
    return json.loads(done.stdout.splitlines()[-1])


def census(world: str, *arguments: str, spider: str = "census") -> Figures:
    """Our crawl of a world. With all its stages, every row is checked against the world's answers."""
    pairs = [word for argument in ("list={list}", "out={out}", *arguments) for word in ("-a", argument)]
    scored = f"{world} --score" if spider in ("census", "sitemap") else world
    return in_miniweb(scored, *CENSUS, "crawl", spider, *pairs, "-s", "CENSUS_ALLOW_NETWORKS={network}")
