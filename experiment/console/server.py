"""The console's web server. It reads the session's state on stdin and writes commands on stdout."""

import asyncio
import io
import json
import os
import secrets
import signal
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler
from PIL import Image

from gazerig.experiment.console.commands import checked
from gazerig.session.errors import GazerigError
from gazerig.stimuli.pictures import load_picture

MAX_MESSAGE_BYTES = 1 << 16
_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("stage.js", "panels.js", "main.js")
_PREVIEW_PX = (1280, 1024)


class Server:
    def __init__(self, token: str):
        self._token = token
        self._state: dict[str, Any] = {}
        self._pictures: dict[str, int] = {}
        self._wakers: set[asyncio.Event] = set()
        self.app = web.Application(middlewares=[self._guard])
        self.app.router.add_get("/", self._page)
        self.app.router.add_get("/live", self._live)
        self.app.router.add_get(r"/picture/{number:\d{1,9}}", self._picture)

    def take(self, change: dict[str, Any]) -> None:
        for scene in filter(None, (change.get("scene"), change.get("upcoming"))):
            # The page gets a number for each picture, and can ask for no other file.
            scene.pop("stimulus", None)
            for panel in filter(None, (scene.get("panel"), scene.get("input_panel"))):
                panel["picture"] = self._pictures.setdefault(panel.pop("path"), len(self._pictures))
        self._state |= change
        for waker in self._wakers:
            waker.set()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        token = request.query.get("token", "").encode(errors="replace")
        if not secrets.compare_digest(token, self._token.encode()):
            raise web.HTTPForbidden(text="Open the link that gazerig printed for this run.")
        if request.headers.get("Origin") not in (None, f"http://{request.host}"):
            raise web.HTTPForbidden(text="Other sites may not use the console.")
        return await handler(request)

    async def _page(self, request: web.Request) -> web.Response:
        nonce = secrets.token_urlsafe(12)
        style = (_PAGE / "style.css").read_text("utf-8")
        script = "\n".join((_PAGE / name).read_text("utf-8") for name in _SCRIPTS)
        page = (_PAGE / "index.html").read_text("utf-8")
        page = page.replace("<!-- style -->", f'<style nonce="{nonce}">{style}</style>')
        page = page.replace("<!-- script -->", f'<script nonce="{nonce}">{script}</script>')
        policy = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            f"img-src 'self' data:; connect-src ws://{request.host}; frame-ancestors 'none'"
        )
        headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "same-origin",
            "Cache-Control": "no-store",
        }
        return web.Response(text=page, content_type="text/html", headers=headers)

    async def _picture(self, request: web.Request) -> web.Response:
        background = tuple(self._state.get("session", {}).get("background", (128, 128, 128)))
        try:
            path = list(self._pictures)[int(request.match_info["number"])]
            body = await asyncio.to_thread(_preview, path, background)
        except (IndexError, GazerigError):
            raise web.HTTPNotFound from None
        return web.Response(body=body, content_type="image/jpeg")

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(max_msg_size=MAX_MESSAGE_BYTES, heartbeat=10)
        await socket.prepare(request)
        sender = asyncio.create_task(self._send(socket))
        try:
            async for message in socket:
                try:
                    line = checked(message.data if message.type is WSMsgType.TEXT else "")
                except ValueError:
                    await socket.send_json({"refused": "That was not a valid command."})
                    continue
                sys.stdout.buffer.write(line)
                sys.stdout.buffer.flush()
        finally:
            sender.cancel()
        return socket

    async def _send(self, socket: web.WebSocketResponse) -> None:
        """Each page gets what changed since it last kept up, so a slow one only skips."""
        waker, sent = asyncio.Event(), dict[str, Any]()
        self._wakers.add(waker)
        try:
            with suppress(ConnectionError):
                while True:
                    state = self._state.copy()
                    change = {k: v for k, v in state.items() if k not in sent or v is not sent[k]}
                    await socket.send_json(change)
                    sent = state
                    await waker.wait()
                    waker.clear()
        finally:
            self._wakers.remove(waker)


@lru_cache(4)
def _preview(path: str, background: tuple[int, int, int]) -> bytes:
    image, file = Image.fromarray(load_picture(path, background=background)), io.BytesIO()
    image.thumbnail(_PREVIEW_PX, Image.Resampling.BILINEAR)
    image.save(file, "JPEG", quality=85)
    return file.getvalue()


async def _serve() -> None:
    if not (first := sys.stdin.buffer.readline()):
        return
    config = json.loads(first)
    server = Server(config["token"])
    runner = web.AppRunner(server.app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    await web.TCPSite(runner, config["host"], config["port"]).start()
    try:
        os.write(sys.stdout.fileno(), b"listening\n")
    except OSError:
        return  # The session died while this process was starting.
    # The pipe closes when the session ends, however it ends, and the server goes with it.
    while (line := await asyncio.to_thread(sys.stdin.buffer.readline)).endswith(b"\n"):
        server.take(json.loads(line))
    await asyncio.sleep(0.2)
    await runner.cleanup()


def main() -> None:
    # Ctrl-C reaches the whole terminal, and the page should still get the verdict.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
    asyncio.run(_serve())
