"""The laptop's side of pairing: the code on offer, the list of devices, and what each kind of device is shown."""

import io
import json
import platform
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

import segno

from referee.base.errors import InputError
from referee.base.language import language, later, retranslated, tr
from referee.phone.address import home_addresses, obstacle
from referee.phone.camera import PhoneCamera
from referee.phone.pairing import CODE_LIFE_S, Code, Pairing, Role
from referee.web.devices.aim import Aim
from referee.web.devices.server import DeviceServer
from referee.web.services import Services

HELP_AFTER_S = 40.0  # by then a phone that can reach us has done so
GONE_AFTER_S = 15.0  # a camera that is silent for this long may have lost its key, so a new code is offered
FAREWELL_S = 2.0  # for the last device to learn that it was removed, and so switch its camera off
_HELP = (
    (later("The same Wi-Fi."), later("Put the phone on this computer's Wi-Fi, and not on mobile data.")),
    (later("No guest network."), later("Guest and hotel networks keep devices apart. A phone's hotspot will do.")),
    (later("The firewall."), later("Let Python accept connections, on port {port}.")),
    (later("No VPN."), later("Switch it off, on both the phone and this computer.")),
)
# A rule that blocks outranks every rule that allows, and Windows asks again only when it is gone.
_WINDOWS_HELP = (
    later("Did you cancel Windows' question about Python?"),
    later(
        "Then it blocks Python until you undo that. Press Win+R and run wf.msc. Under “Inbound Rules”, delete the "
        "rules for Python that have a red sign. Start me again, and allow it. Call this network private, too."
    ),
)
_ON_SCREENS = (
    "phase",
    "paused",
    "ended",
    "players",
    "due",
    "pile_cards",
    "muncher",
    "question",
    "winners",
    "calls",
    "ruling",
    "joined",
    "effect",
    "id",
    "wants_counts",
    "history",
    "faces",
    "untold",
)


class Devices:
    """Used on the main thread. The server runs only while there is a code on offer or a device paired.

    `answer` takes a second screen's answer to the game. `address` is the only one to listen on, if it is given.
    """

    def __init__(
        self, services: Services, answer: Callable[[dict[str, Any], str | None], Future[None]], address: str | None
    ) -> None:
        self.pairing = Pairing()
        self.answer = answer
        self.in_terminal = False  # whether codes are shown there too
        self.for_camera: dict[str, Any] = {"microphone": services.settings.microphone, "language": language()}
        self.for_screens = json.dumps({"game": None, "language": language()})
        self.face_jpegs: Mapping[str, bytes] = {}  # the cards of the game on show, cut out
        self._services = services
        self._given = address
        self._addresses: list[str] = []
        self._server: DeviceServer | None = None
        self._aim = Aim()
        self._told: Code | None = None
        self._helped = self._offered_unasked = False
        self._obstacle: str | None = None
        self._wanted_at = 0.0

    @property
    def camera(self) -> PhoneCamera | None:
        return self._services.camera_input.phone

    @property
    def link(self) -> str | None:
        """What the QR code holds. A browser sends what follows the # to nobody, and the page then takes it away."""
        server, code = self._server, self.pairing.code
        return f"{server.url}#{code.secret}" if server and code else None

    def code_svg(self) -> bytes | None:
        if (link := self.link) is None:
            return None
        picture = io.BytesIO()
        segno.make_qr(link, error="m").save(picture, kind="svg", light="white", omitsize=True)
        return picture.getvalue()

    def use_phone(self) -> None:
        """If no phone could be let in, this raises and the old camera stays. So does a phone, until another comes."""
        self._offer("camera")
        self._services.camera_input.choose_phone()

    def keep_up(self, state: dict[str, Any]) -> dict[str, Any]:
        """Takes the state of the laptop's page, hands each device its share, and returns what to add about them."""
        self._tidy()
        if self.in_terminal and state["screen"]:  # A game is ready for the first picture before its code is shown.
            self._tell_code()
        server, code, game = self._server, self.pairing.code, state.get("game")
        if server is None:
            return {"paired": [], "code": None, "camera": False}
        picture = state.get("camera", {})
        aim = self._aim.state(picture, self._services.camera_input.frame) if self.camera else {}
        self.for_camera = aim | {
            "microphone": self._services.settings.microphone,
            "playing": game is not None,
            "language": language(),
        }
        shown = game and {key: game[key] for key in _ON_SCREENS} | {"undo": game["can_undo_at_table"] and game["undo"]}
        lost = picture.get("lost", False)
        self.for_screens = json.dumps({"game": shown, "lost": lost, "language": language(), "stamp": state["stamp"]})
        paired = [
            {"number": each.number, "role": each.role, "kind": each.kind, "address": each.address, "here": each.here}
            for each in self.pairing.devices
        ]
        return {"paired": paired, "code": code and self._code_state(server, code), "camera": self.camera is not None}

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server = None

    def do_offer_code(self, role: Role) -> None:
        if role == "camera" and self.camera is None:
            raise InputError(tr("Go back to set-up first."))
        self._offer(role)

    def do_withdraw_code(self) -> None:
        self.pairing.withdraw()

    def do_remove_device(self, number: int) -> None:
        self.pairing.remove(number)

    def do_choose_address(self, address: str) -> None:
        """Devices that were paired at the old one cannot follow."""
        if address not in self._addresses:
            raise InputError(tr("This computer no longer has that address."))
        code = self.pairing.code
        self._open(address)
        if code:
            self.pairing.offer(code.role)

    def _offer(self, role: Role) -> None:
        self._addresses = [self._given] if self._given else home_addresses()
        if not self._addresses:
            raise InputError(obstacle(None))
        if self._server is None or self._server.address not in self._addresses:
            self._open(self._addresses[0])
        self.pairing.offer(role)
        self._offered_unasked = False

    def _open(self, address: str) -> None:
        if self._server is None or self._server.address != address:
            server = DeviceServer(self, address)
            self.close()
            self._server, self._wanted_at = server, time.monotonic()
            self._obstacle = None if self._given else obstacle(address)
            for device in self.pairing.devices:
                self.pairing.remove(device.number)

    def _tidy(self) -> None:
        pairing = self.pairing
        code, phone = pairing.code, pairing.camera
        if self.camera is None:  # Another camera was chosen, so the phone must stop filming.
            if phone:
                pairing.remove(phone.number)
            if code and code.role == "camera":
                pairing.withdraw()
        else:
            self.camera.device = phone.number if phone else None
            if self._server and code is None and (phone is None or time.monotonic() - phone.seen_at > GONE_AFTER_S):
                pairing.offer("camera")
                self._offered_unasked = True
            elif code and phone and phone.here and self._offered_unasked:
                pairing.withdraw()
        pairing.renew()
        if pairing.code or pairing.devices:
            self._wanted_at = time.monotonic()
        elif time.monotonic() - self._wanted_at >= FAREWELL_S:
            self.close()

    def _tell_code(self) -> None:
        """Each new code, and once what to try."""
        server, code, link = self._server, self.pairing.code, self.link
        if not (server and code and link):
            return
        if code is not self._told:
            self._told = code
            if sys.stderr.isatty():
                segno.make_qr(link, error="l").terminal(drawing := io.StringIO(), compact=True)
                self._services.tell(drawing.getvalue())
            if self._obstacle:
                self._services.tell(self._obstacle)
            minutes = round(CODE_LIFE_S / 60)
            self._services.tell(
                tr("Within {minutes} minutes, scan the code or open {link}", minutes=minutes, link=link)
            )
            self._services.tell(
                tr(
                    "The phone will say that the connection is not private. On an iPhone tap “Show Details” and "
                    "“visit this website”. On Android tap “Advanced” and “Proceed”."
                )
            )
        elif code.age_s > HELP_AFTER_S and not server.arrivals.any_since(code.made_at) and not self._helped:
            self._helped = True
            tips = (f"  {each['title']} {each['text']}" for each in _help(server))
            self._services.tell("\n".join((tr("No phone has reached me yet. Check:"), *tips)))

    def _code_state(self, server: DeviceServer, code: Code) -> dict[str, Any]:
        knocked = server.arrivals.any_since(code.made_at)
        return {
            "role": code.role,
            "link": self.link,
            "address": server.address,
            "others": [address for address in self._addresses if address != server.address],
            "obstacle": self._obstacle and retranslated(self._obstacle),
            "knocked": knocked,
            "overdue": code.age_s > HELP_AFTER_S and not knocked,
            "help": _help(server),
        }


def _help(server: DeviceServer) -> list[dict[str, str]]:
    tips = (*_HELP, _WINDOWS_HELP) if platform.system() == "Windows" else _HELP
    return [{"title": tr(title), "text": tr(text, port=server.port)} for title, text in tips]
