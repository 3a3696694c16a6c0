"""Who may use the page: whoever has the printed link, from the page's own origin."""

import hmac
import socket
from enum import Enum
from urllib.parse import parse_qs, urlsplit

import psutil
from websockets.http11 import Request

from lapsim_ros.ui.web.settings import WebSettings, is_loopback

_EVERY_ADDRESS = ("0.0.0.0", "::")


class Refusal(Enum):
    """Why a request is turned away, as a title and what to do."""

    HOST = (
        "This is not the trainer's address",
        "Open the link that the trainer printed. To use another name, give it as --web-host.",
    )
    ORIGIN = ("Another site may not use the trainer", "Open the link that the trainer printed.")
    TOKEN = (
        "You need the trainer's link",
        "Open the whole link that the trainer printed, with its token. Each start has a new one.",
    )


class Access:
    """Checks each request's `Host`, its `Origin`, and its token or cookie."""

    def __init__(self, settings: WebSettings, token: str) -> None:
        self._token = token
        self._scheme = "https" if settings.certificate else "http"
        self._host = socket.gethostname() if settings.host in _EVERY_ADDRESS else settings.host
        self._names = {self._host.lower()}
        if not is_loopback(settings.host):
            addresses = (each for card in psutil.net_if_addrs().values() for each in card)
            self._names |= {socket.gethostname().lower(), *(each.address for each in addresses)}

    def link(self, port: int) -> str:
        """Return the address that lets a browser in."""
        host = f"[{self._host}]" if ":" in self._host else self._host
        return f"{self._scheme}://{host}:{port}/?token={self._token}"

    def refusal(self, request: Request, *, is_socket: bool) -> Refusal | None:
        """Return why a request may not be served, if it may not."""
        host = _header(request, "Host").lower()
        if not self._is_ours(host):  # A foreign name may have been pointed at this machine.
            return Refusal.HOST
        # A browser names the origin of every socket, but not of a plain visit.
        checked = is_socket or "Origin" in request.headers
        if checked and _header(request, "Origin").lower() != f"{self._scheme}://{host}":
            return Refusal.ORIGIN
        cookies = (
            cookie.strip().partition("=")
            for line in request.headers.get_all("Cookie")
            for cookie in line.split(";")
        )
        offered = [value for name, _, value in cookies if name == self._cookie_name(request)]
        if not is_socket and (in_link := query(request, "token")) is not None:
            offered = [in_link]
        token = self._token.encode()
        known = any(hmac.compare_digest(each.encode(errors="replace"), token) for each in offered)
        return None if known else Refusal.TOKEN

    def cookie_for(self, request: Request) -> str:
        """Return the cookie to give for an accepted request's token; nothing if it has none."""
        if query(request, "token") is None:
            return ""
        secure = "; Secure" * (self._scheme == "https")
        return f"{self._cookie_name(request)}={self._token}; Path=/; HttpOnly; SameSite=Lax{secure}"

    def _is_ours(self, host: str) -> bool:
        try:
            address = urlsplit(f"//{host}")
            _ = address.port  # raises unless it is a number
        except ValueError:
            return False
        name = address.hostname or ""
        plain = address.netloc == host and "@" not in host
        return plain and (is_loopback(name) or name in self._names)

    def _cookie_name(self, request: Request) -> str:
        # Cookies ignore ports. This is the browser's port, which a tunnel may make another.
        port = urlsplit(f"//{_header(request, 'Host')}").port
        return f"lapsim-{port or self._scheme}"


def query(request: Request, name: str) -> str | None:
    """Return a value from a request's address."""
    values = parse_qs(request.path.partition("?")[2], keep_blank_values=True).get(name)
    return values[-1] if values else None


def _header(request: Request, name: str) -> str:
    """Join repeats, which then match nothing."""
    return ",".join(request.headers.get_all(name))
