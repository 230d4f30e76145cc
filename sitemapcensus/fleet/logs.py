"""What a job's log says. Scrapyd tells that a job has ended, but not how."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

_RECORD = re.compile(r"[\d-]+ [\d:]+ \[(?P<logger>\w+)\] (?P<level>[A-Z]+): (?P<text>.*)")
_LIST = re.compile(r"List (\w+) has ([\d,]+) sites\. Its run began at (\S+) in (.+)")
_RESUMED = re.compile(r"Resuming: ([\d,]+) of ([\d,]+) sites are left")
_DONE = re.compile(r"(?:Sites done: |(?=[\d,]+ of [\d,]+ sites,))(\d+(?:,\d{3})*)")
_REFUSED = "The crawl cannot start: "
_SUMMARY_WARNINGS = ("No site answered", "A bug of ours")


@dataclass
class JobLog:
    position: int = 0  # bytes read
    exists: bool = False
    list_hash: str = ""  # known, like the next three, once the job has begun to crawl
    sites_listed: int = 0
    started_at: str = ""  # of the run in the folder
    folder: str = ""
    done: int | None = None  # sites of the shard
    refusal: str = ""  # why it did not begin
    error: str = ""  # why it stopped
    shard_is_complete: bool = False
    run_is_complete: bool = False  # in the job's folder
    warnings: list[str] = field(default_factory=list)  # not yet passed on

    @property
    def found_shard_locked(self) -> bool:
        return self.refusal.endswith("is in use by another crawl")

    def read(self, more: bytes | None) -> None:
        """Take in what follows `position`. A line that is still being written is left for the next time."""
        self.exists = more is not None
        whole = more[: more.rfind(b"\n") + 1] if more else b""
        self.position += len(whole)
        for line in whole.decode(errors="replace").split("\n"):
            if record := _RECORD.fullmatch(line):
                self._read_record(**record.groupdict())
            elif re.fullmatch(r"Shard \d+/\d+ is complete\.", line):
                self.shard_is_complete = True
            elif line == "The folder holds the whole run.":
                self.run_is_complete = True
            elif line.startswith(_SUMMARY_WARNINGS):
                self.warnings.append(line)

    def _read_record(self, logger: str, level: str, text: str) -> None:
        if text.startswith(_REFUSED):
            self.refusal = text.removeprefix(_REFUSED)
        elif level in ("ERROR", "CRITICAL"):
            self.error = text
        elif match := _LIST.fullmatch(text):
            self.list_hash, self.sites_listed = match[1], _number(match[2])
            self.started_at, self.folder = match[3], match[4]
        elif match := _RESUMED.match(text):
            self.done = _number(match[2]) - _number(match[1])
        elif match := _DONE.match(text):
            self.done = _number(match[1])
        elif (logger, level) == ("sitemapcensus", "WARNING"):
            self.warnings.append(text)


def _number(text: str) -> int:
    return int(text.replace(",", ""))
