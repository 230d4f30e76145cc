"""Keeping sites in step.

TLS, HTML and XML code push each other out of the processor's caches. In a busy crawl, sites wait a moment for
others that have reached the same step, and take it one after another.
"""

from __future__ import annotations

import asyncio

_SECONDS = 0.1


class Beat:
    def __init__(self) -> None:
        self._waiting: dict[str, list[asyncio.Future[None]]] = {}

    def wait(self, step: str) -> asyncio.Future[None]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_later(_SECONDS, self._release)
        future = loop.create_future()
        self._waiting.setdefault(step, []).append(future)
        return future

    def _release(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for futures in waiting.values():
            for future in futures:
                if not future.done():
                    future.set_result(None)
