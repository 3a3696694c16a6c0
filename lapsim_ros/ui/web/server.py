"""The page's HTTP and WebSocket server, on a thread of its own."""

import asyncio
import errno
import logging
import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.core.user_path import user_path
from lapsim_ros.ui.bindings import Action
from lapsim_ros.ui.web import messages, site
from lapsim_ros.ui.web.access import Access, query
from lapsim_ros.ui.web.guards import PageClock, RateLimit
from lapsim_ros.ui.web.page import Page
from lapsim_ros.ui.web.settings import WebSettings

_SOCKET, _CAMERA = "/socket", "/camera"
_MOST_SOCKETS = 24
_OLDEST = 0.25  # s; what a stalled link delivers later must not move a tool
_PING_SECONDS = 5.0
_CLOSE_SECONDS = 1.0
_TAKEN = "."  # the answer to each frame and each input, so that a page sends no more than arrives

# The library would log a traceback for each connection that a browser opens ahead and never uses.
_logger = logging.getLogger("lapsim.web")
_logger.addFilter(lambda record: not str(record.msg).startswith("opening handshake failed"))


class Urgent(NamedTuple):
    """What cannot wait for the node's next frame. Both are called on the server's thread."""

    on_frame: Callable[[str, bytes, float], object]  # the page's name, a JPEG, and its age in s
    on_emergency_stop: Callable[[], object]


class Server:
    """Lets pages in, and leaves each in `arrivals`. It raises `LapsimError` if it cannot listen."""

    def __init__(self, settings: WebSettings, token: str, runs: site.Runs, urgent: Urgent) -> None:
        self.arrivals: deque[Page] = deque()
        self._access = Access(settings, token)
        self._site = site.Site(runs)
        self._urgent = urgent
        tls = _tls(settings)
        listener = _listen(settings)
        self.link = self._access.link(listener.getsockname()[1])
        self._loop = asyncio.new_event_loop()
        self._ended = asyncio.Event()
        self.thread = threading.Thread(
            target=self._loop.run_until_complete, args=[self._serve(listener, tls)], daemon=True
        )
        self.thread.start()

    def close(self) -> None:
        """Tell each page that the trainer has ended, and stop."""
        self._loop.call_soon_threadsafe(self._ended.set)
        self.thread.join(2 * _CLOSE_SECONDS)

    async def _serve(self, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        async with serve(
            self._talk,
            sock=listener,
            ssl=tls,
            process_request=self._admit,
            compression=None,
            max_size=messages.LARGEST_FRAME,
            ping_interval=_PING_SECONDS,
            ping_timeout=2 * _PING_SECONDS,
            close_timeout=_CLOSE_SECONDS,
            server_header=None,
            logger=_logger,
        ):
            await self._ended.wait()

    async def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        """Answer a request, unless it opens a socket that may be opened."""
        is_socket = request.path.partition("?")[0] in (_SOCKET, _CAMERA)
        if refusal := self._access.refusal(request, is_socket=is_socket):
            return site.refused(refusal)
        if not is_socket:
            if cookie := self._access.cookie_for(request):
                return site.welcome(cookie)
            return await asyncio.to_thread(self._site.respond, request)
        if len(connection.server.connections) >= _MOST_SOCKETS:
            return site.notice(HTTPStatus.SERVICE_UNAVAILABLE, "Too many pages", "Close some.")
        return None

    async def _talk(self, connection: ServerConnection) -> None:
        assert connection.request
        name = query(connection.request, "page") or str(connection.id)
        serve_one = self._camera if connection.request.path.startswith(_CAMERA) else self._page
        with suppress(ConnectionClosed):
            try:
                await serve_one(connection, name)
            except (ValueError, RecursionError) as error:
                await connection.close(CloseCode.POLICY_VIOLATION, str(error)[:100])

    async def _page(self, connection: ServerConnection, name: str) -> None:
        clock = PageClock()

        def send(update: bytes) -> None:
            self._loop.call_soon_threadsafe(lambda: broadcast([connection], update))

        page = Page(name, send)
        self.arrivals.append(page)
        try:
            async for message in _within_the_rate(connection):
                if len(message) > messages.LONGEST_REQUEST:
                    page.closed = True
                    await connection.close(CloseCode.MESSAGE_TOO_BIG, "the message is too long")
                    return
                request = messages.read_request(message)
                if request["type"] == "act" and request["action"] is Action.EMERGENCY_STOP:
                    self._urgent.on_emergency_stop()
                is_input = request["type"] == "input"
                if not is_input or clock.delay(request["sent"], time.monotonic()) < _OLDEST:
                    page.requests.append(request)
                if is_input:
                    await connection.send(_TAKEN)
        finally:
            page.closed = True

    async def _camera(self, connection: ServerConnection, name: str) -> None:
        clock = PageClock()
        async for message in _within_the_rate(connection):
            sent, age, jpeg = messages.read_frame(message)
            if (age := age + clock.delay(sent, time.monotonic())) < _OLDEST:
                self._urgent.on_frame(name, jpeg, age)
            await connection.send(_TAKEN)


async def _within_the_rate(connection: ServerConnection) -> AsyncIterator[str | bytes]:
    limit = RateLimit()
    async for message in connection:
        if not limit.allows(time.monotonic()):
            raise ValueError("too many messages")
        yield message


def _tls(settings: WebSettings) -> ssl.SSLContext | None:
    if not settings.certificate:
        return None
    certificate = user_path(settings.certificate)
    key = user_path(settings.key) if settings.key else certificate
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")  # or it would ask at the terminal
    except OSError as error:
        unfit = "they are no matching pair" if settings.key else "it holds no key of its own"
        cause = unfit if isinstance(error, ssl.SSLError) else error.strerror
        raise LapsimError(
            f"cannot use the certificate {certificate} with the key {key}: {cause}; "
            "give PEM files as --web-cert and --web-key, the key without a password"
        ) from None
    return context


def _listen(settings: WebSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except (OSError, TypeError) as error:  # the latter for a name that no host can have
        number = getattr(error, "errno", None)
        if number in (errno.EADDRINUSE, errno.EACCES):
            cause = "is in use" if number == errno.EADDRINUSE else "needs root"
            raise LapsimError(f"port {settings.port} {cause}; give --web another") from None
        raise LapsimError(
            f"'{settings.host}' is not this machine; give --web-host its name or address"
        ) from None
    # Accepted sockets inherit this. Without it, a small message waits for the last one's answer.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
