"""Taking turns: a few requests at once on a host, and a pace for each address."""

from __future__ import annotations

import asyncio
import fcntl
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.utils import parsedate_to_datetime
from time import monotonic, time
from weakref import WeakValueDictionary

MAX_RETRY_AFTER = 120  # a server that asks for longer has refused us
TRIES_ALONE, TRIES_IN_A_CROWD = 5, 10  # at a 429, by whether other sites on the address get one too
_BURST = 8
_SLOWEST_RATE = 2.0
_SHUT_AFTER = 7  # pauses in a row with no answer between them


def retry_after(headers: dict[str, str]) -> float | None:
    value = headers.get("retry-after", "").partition("\n")[0]
    with suppress(ValueError, OverflowError):
        return float(value) if value[:1].isdecimal() else max(parsedate_to_datetime(value).timestamp() - time(), 0)
    return None


def backoff(refusals: int) -> float:
    return float(min(2 ** min(refusals, 5), 30))


class Hosts:
    """Keeps to a number of requests at once on each host, over all the workers that share `lock_file`."""

    def __init__(self, at_once: int, lock_file: int | None) -> None:
        self._at_once, self._lock_file = at_once, lock_file
        self._queues: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._held: set[int] = set()

    @asynccontextmanager
    async def turn(self, host: str) -> AsyncIterator[None]:
        if (queue := self._queues.get(host)) is None:
            queue = self._queues[host] = asyncio.Semaphore(self._at_once)
        async with queue:
            if (file := self._lock_file) is None:
                yield
                return
            while (place := self._lock(file, host)) is None:
                await asyncio.sleep(0.02)
            try:
                yield
            finally:
                fcntl.lockf(file, fcntl.LOCK_UN, 1, place)
                self._held.remove(place)

    def _lock(self, file: int, host: str) -> int | None:
        """Each place is one byte's lock, which the kernel frees if its worker dies."""
        first = zlib.crc32(host.encode()) * self._at_once
        for place in range(first, first + self._at_once):
            if place not in self._held:
                with suppress(BlockingIOError, PermissionError):
                    fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)
                    self._held.add(place)
                    return place
        return None


class Address:
    """The pace for one address. It halves when the server objects, and creeps back while it doesn't."""

    def __init__(self, at_once: int, rate: float) -> None:
        self._places, self._line = asyncio.Semaphore(at_once), asyncio.Lock()
        self._rate = self._top_rate = rate
        self._users = 0
        self._next_at = self._paused_until = self._objected_at = 0.0
        self._pauses = 0
        self._last_refused: object = None
        self._crowd_until = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        self._users += 1
        try:
            async with self._places:
                async with self._line:
                    while (wait := max(self._next_at - _BURST / self._rate, self._paused_until) - monotonic()) > 0:
                        await asyncio.sleep(wait)
                self._next_at = max(self._next_at, monotonic()) + 1 / self._rate
                yield
        finally:
            self._users -= 1

    def served(self, started: float) -> None:
        self._rate = min(self._rate + 0.05, self._top_rate)
        if started > self._objected_at:
            self._pauses = 0

    def refund(self) -> None:
        """A connection that was refused has cost no server anything."""
        self._next_at -= 1 / self._rate

    def objected(self, site: object, started: float, status: int, asked: float | None) -> int:
        """Slow down after a 429 or a 503. Returns how many tries the request deserves in all."""
        now, newcomer = monotonic(), site is not self._last_refused
        if newcomer and self._last_refused is not None and now < max(self._objected_at, self._paused_until) + 10:
            self._crowd_until = now + MAX_RETRY_AFTER
        self._last_refused, crowd = site, now < self._crowd_until
        throttled = status == 429 or asked is not None
        if started > self._objected_at:  # requests that were already on their way tell nothing new
            self._objected_at = now
            self._pauses += 1
            if newcomer:
                self._rate = max(self._rate / 2, min(_SLOWEST_RATE, self._top_rate))
        if self._pauses > _SHUT_AFTER or not throttled:
            return 2
        pause = backoff(self._pauses - 1) if asked is None else asked
        if pause <= MAX_RETRY_AFTER:  # one site's trouble holds up its neighbours only briefly
            self._paused_until = max(self._paused_until, now + (pause if crowd else min(pause, 5)))
            self._next_at = max(self._next_at, self._paused_until + _BURST / self._rate)
        return TRIES_IN_A_CROWD if crowd else TRIES_ALONE if status == 429 else 2

    def is_forgettable(self, now: float) -> bool:
        return not self._users and now > self._next_at and (not self._objected_at or now > self._objected_at + 300)


class Addresses:
    def __init__(self, at_once: int, rate: float) -> None:
        self._at_once, self._rate = at_once, rate
        self._known: dict[str, Address] = {}
        self._sweep_at = 1000

    def __getitem__(self, address: str) -> Address:
        if address not in self._known:
            if len(self._known) >= self._sweep_at:
                now = monotonic()
                self._known = {key: each for key, each in self._known.items() if not each.is_forgettable(now)}
                self._sweep_at = 2 * len(self._known) + 1000
            self._known[address] = Address(self._at_once, self._rate)
        return self._known[address]
