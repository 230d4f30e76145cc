"""What a fetch gives back."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(slots=True)
class Answer:
    """Plain data. A site's fault is a `failure`, never an exception."""

    url: str  # the last URL, after redirects
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # lower-case names; repeats joined by a newline
    body: bytes = b""  # without its Content-Encoding
    cut: bool = False  # we stopped reading at our limit
    damage: str | None = None  # what is wrong with the Content-Encoding's stream
    failure: str | None = None  # the outcome, unless the status is 2xx and the body is the real one
    error: str | None = None  # the failure in words
    transient: bool = False  # the failure may pass
    unheard: bool = False  # the address neither took the connection nor refused it
    chain: list[str] = field(default_factory=list)  # every URL on the way, the last included

    @property
    def reached(self) -> str | None:
        """The last URL, unless the fetch led nowhere at all."""
        return self.url if self.status or len(self.chain) > 1 else None

    def fail(self, failure: str, error: str, transient: bool = False) -> Answer:
        self.failure, self.error, self.transient = failure, error, transient
        return self


class OurFault(Exception):
    """The request failed for a reason on our side, such as a lack of sockets. It says nothing about the site."""
