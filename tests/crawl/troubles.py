"""Ways in which a server misbehaves, as routes."""

import asyncio
import socket
import struct

from demo.web import Reply

CHALLENGE = Reply("<!doctype html><title>Just a moment...</title><script>window._cf_chl_opt={}</script>", 403)


def at_first(*replies):
    """Each reply once, and the last one from then on."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 and hit.method == "GET" else left[0]


def sends(data):
    async def write(writer):
        writer.write(data)
        await writer.drain()

    return Reply(raw=write)


def endless(start, piece, pause=0.0, headers=b""):
    async def write(writer):
        writer.write(b"HTTP/1.1 200 OK\r\n" + headers + b"\r\n" + start)
        while True:
            writer.write(piece)
            await writer.drain()
            await asyncio.sleep(pause)

    return Reply(raw=write)


async def _reset(writer):
    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    writer.transport.abort()


RESET = Reply(raw=_reset)
HANG = Reply(raw=lambda writer: asyncio.sleep(3600))
