"""Keeps other sites out: children are on camera, and any page that the browser has open can try to reach loopback."""

from http.client import HTTP_PORT

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from referee.base.language import tr

_HOST_NAMES = ("127.0.0.1", "localhost")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",  # the page's path is its secret
    # Pictures of the table stay out of the browser's disk cache, and a new release never meets old scripts.
    "Cache-Control": "no-store",
}


async def refuse(advice: str, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
    else:
        await PlainTextResponse(advice, 403)(scope, receive, send)


class Guard:
    """Lets a request or a socket through only if it names this server, and comes from this server's own page.

    With an `address` it guards the phones' server, which speaks HTTPS and has no other name.
    """

    def __init__(self, app: ASGIApp, port: int, address: str | None = None) -> None:
        self._app = app
        self._scheme, names = ("https", (address,)) if address else ("http", _HOST_NAMES)
        # Browsers leave HTTP's own port out of Host and Origin.
        self._hosts = {f"{name}:{port}" for name in names} | set(names if port == HTTP_PORT else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if self._allows(scope):
            await self._app(scope, receive, send_with_headers)
        elif self._scheme == "https":
            advice = tr("The referee answers only the page that its QR code opens.")
            await refuse(advice, scope, receive, send_with_headers)
        else:
            advice = tr(
                "The referee answers only its own page. Open the address that it has printed, on that computer."
            )
            await refuse(advice, scope, receive, send_with_headers)

    def _allows(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts:  # another site's name, pointed at loopback
            return False
        if "origin" in headers or scope["type"] == "websocket" or scope["method"] not in ("GET", "HEAD"):
            return headers.get("origin", "").lower() == f"{self._scheme}://{host}"
        # Another site's <img> sends no Origin. A link to the front page shows that site nothing.
        is_front = scope["path"].rstrip("/").count("/") <= 1 and headers.get("sec-fetch-dest") == "document"
        return is_front or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
