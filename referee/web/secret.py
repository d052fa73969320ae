"""Keeps the computer's other accounts out of the page: every route lies under a secret that only its user can read.

The secret is the first part of the path. A cookie would be sent to every other port of this computer too.
"""

import contextlib
import hmac
import os
import re
import secrets
import sys
from pathlib import Path

from starlette.datastructures import QueryParams
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from referee.base.files import write_whole
from referee.base.language import tr
from referee.base.paths import home_dir, make_home_private
from referee.phone.pairing import SECRET_BYTES, is_secret
from referee.web.guard import refuse

_LINUX_SOCKETS = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


def page_secret() -> str:
    """It is kept, so that an open page outlives a restart. Where it cannot be, it lasts for this run."""
    path = home_dir() / "page-secret"
    with contextlib.suppress(OSError, ValueError):
        if re.fullmatch("[0-9a-f]{32}", kept := path.read_text("ascii")):
            return kept
    secret = secrets.token_hex(SECRET_BYTES)
    with contextlib.suppress(OSError):
        make_home_private()
        write_whole(path, secret.encode(), mode=0o600)
    return secret


class UnderSecret:
    """Serves `app` under `/SECRET/`. Outside it there are only the program's static files, the ticket and the proof.

    The `ticket` leads to the page once. It is for the browser that we start, whose command line others can read.
    """

    def __init__(self, app: ASGIApp, secret: str, port: int) -> None:
        self.ticket: str | None = secrets.token_hex(SECRET_BYTES)
        self._app, self._secret, self._port = app, secret, port

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        first, slash, rest = scope["path"].removeprefix("/").partition("/")
        if slash and is_secret(first, self._secret):
            await self._app({**scope, "path": f"/{rest}"}, receive, send)
        elif slash and first == "static" and scope["type"] == "http":
            await self._app(scope, receive, send)
        elif scope["type"] == "http" and (answer := self._answer(scope, first)):
            await answer(scope, receive, send)
        else:
            advice = tr("This address lacks the page's secret. Open the whole address that the referee has printed.")
            await refuse(advice, scope, receive, send)

    def _answer(self, scope: Scope, name: str) -> Response | None:
        if name == "proof":
            # While we are stopped anybody can take our port, so a waiting page sends nothing until it has this.
            challenge = f"{self._port} {QueryParams(scope['query_string']).get('challenge')}"
            return PlainTextResponse(hmac.digest(self._secret.encode(), challenge.encode(), "sha256").hex())
        if self.ticket and is_secret(name, self.ticket) and not _is_another_account(scope["client"][1], self._port):
            self.ticket = None
        elif not is_secret(name, self._secret):
            return None
        return RedirectResponse(f"/{self._secret}/", 303)


def _is_another_account(from_port: int, to_port: int) -> bool:
    """Only on Linux can another account see the ticket, and there the kernel says who owns each socket."""
    if sys.platform != "linux":
        return False
    rows = [row.split() for table in _LINUX_SOCKETS if table.exists() for row in table.read_text().splitlines()[1:]]
    owners = {int(row[7]) for row in rows if (row[1][-4:], row[2][-4:]) == (f"{from_port:04X}", f"{to_port:04X}")}
    return bool(owners - {0, os.geteuid()})  # WSL passes on Windows' browser as root
