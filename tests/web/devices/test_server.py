"""Who gets in, and what each may do, over real HTTPS on loopback while a game is on."""

import contextlib
import json
import socket
import ssl
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from referee import InputError
from referee.game.settings import load_settings, settings_path
from referee.phone import pairing
from referee.phone.certificate import certificate_path
from referee.phone.parcel import MAX_PARCEL_BYTES
from referee.web.devices import arrivals, manager, server
from referee.web.serving import MAX_REQUEST_BYTES
from tests.phone.sender import Encoder, grey, packed

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15"
ANDROID = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36"
PRIVATE = [("GET", "/role"), ("GET", "/table"), ("POST", "/feed"), ("POST", "/answer")]


def trust():
    return ssl.create_default_context(cafile=certificate_path("127.0.0.1"))


class Visitor(httpx.Client):
    def __init__(self, link, agent=IPHONE):
        origin, self.code = link.split("/#")
        super().__init__(
            base_url=origin,
            verify=trust(),
            trust_env=False,
            timeout=30,
            headers={"origin": origin, "user-agent": agent},
        )
        self._encoder = Encoder()

    def pair(self):
        answer = self.post("/pair", json={"code": self.code})
        if answer.is_success:
            self.headers["authorization"] = f"Bearer {answer.json()['key']}"
        return answer.status_code

    def film(self):
        now = time.perf_counter()
        return self.post("/feed", content=packed([self._encoder.part(grey(150), now, key=True)], now))


@pytest.fixture
def visit(stage):
    """Opens the code on offer, or a new one for this role."""
    with contextlib.ExitStack() as visitors:

        def opened(role=None, **options):
            if role:
                stage.do("offer_code", role=role)
            return visitors.enter_context(Visitor(stage.session.devices.link, **options))

        yield opened


@pytest.fixture
def game(stage):
    """A game that must be able to go on, untouched, after the test."""
    stage.open().start().flip("Ann", "cheese")
    stage.serve()
    yield stage
    assert (stage.said, stage.game["pile_cards"], stage.game["undo"]) == ([], 1, None)
    stage.flip("Bo", "cheese")
    stage.slap("Bo")
    assert stage.said == ["Double Decker! Bo takes 2 cards."]


def listening():
    return sorted(each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN)


def test_the_server_runs_only_while_it_is_wanted_and_the_phone_is_not_remembered(stage, visit, monkeypatch):
    before = listening()
    stage.open().do("choose_camera", source="1")
    assert listening() == before
    stage.do("use_phone")
    (opened,) = set(listening()) - set(before)
    assert opened == ("127.0.0.1", urlsplit(stage.session.devices.link).port)
    assert (phone := visit()).pair() == 200
    stage.start()
    assert load_settings(settings_path(), print).camera == "1"
    stage.do("set_up")
    monkeypatch.setattr(manager, "FAREWELL_S", 600)
    stage.do("choose_camera", source="0")
    assert phone.film().status_code == 401
    monkeypatch.setattr(manager, "FAREWELL_S", 0)
    assert (stage.state["devices"]["paired"], listening()) == ([], before)


def test_an_unpaired_client_gets_the_page_and_nothing_else(game, visit):
    stranger = visit("screen")
    for key in ("", "Bearer ", "Bearer guess", f"Bearer {stranger.code}"):
        for method, path in PRIVATE:
            assert stranger.request(method, path, headers={"authorization": key.strip()}).status_code == 401
    assert stranger.get("/").is_success
    assert "Ann" not in stranger.get("/").text + stranger.get("/words").text


def test_a_code_pairs_once_and_not_after_it_has_expired_or_been_replaced(game, visit, monkeypatch):
    replaced, first, second = visit("screen"), visit("screen"), visit()
    assert [replaced.pair(), first.pair(), second.pair()] == [403, 200, 403]
    late = visit("screen")
    monkeypatch.setattr(game.session.devices.pairing, "renew", lambda: None)
    monkeypatch.setattr(pairing, "CODE_LIFE_S", 0)
    assert late.pair() == 403
    for code in (None, "", "é", 5, [late.code]):
        assert late.post("/pair", json={"code": code}).status_code == 403
    assert len(game.session.devices.pairing.devices) == 1


def test_an_expired_code_gives_way_to_a_new_one(stage, visit, monkeypatch):
    stage.open().do("use_phone")
    old = visit()
    with monkeypatch.context() as patch:
        patch.setattr(pairing, "CODE_LIFE_S", -1)
        stage.session.publish()
    assert [old.pair(), visit().pair()] == [403, 200]


@pytest.mark.parametrize(
    "headers",
    [{"host": "referee.example"}, {"host": "localhost:{port}"}, {"origin": "https://referee.example"},
     {"origin": "http://127.0.0.1:{port}"}, {"origin": "null"}],
    ids=str,
)  # fmt: skip
def test_a_foreign_name_is_refused_even_with_a_key_or_a_code(game, visit, headers):
    paired = visit("screen")
    paired.pair()
    fresh = visit("screen")
    headers = {name: value.format(port=paired.base_url.port) for name, value in headers.items()}
    assert paired.get("/table", headers=headers).status_code == 403
    assert fresh.post("/pair", json={"code": fresh.code}, headers=headers).status_code == 403
    assert (paired.get("/table").status_code, fresh.pair()) == (200, 200)


def test_an_oversized_request_is_refused(game, visit):
    screen = visit("screen")
    for path in ("/pair", "/answer"):
        answer = screen.post(path, content=b" " * (MAX_REQUEST_BYTES + 1))
        assert (answer.status_code, str(MAX_REQUEST_BYTES) in answer.text) == (400, True)
        screen.pair()


def test_a_paired_device_reaches_no_file_picture_or_other_control(game, visit):
    screen = visit("screen")
    screen.pair()
    laptops = ["/live", "/code.svg", "/deck.pdf", "/faces/x", "/finish/x", "/static/..%2fserver.py"]
    assert {screen.get(path).status_code for path in laptops} == {404}
    assert screen.post("/do/choose_camera", json={"source": "1"}).status_code == 404
    assert screen.film().status_code == 403
    corrections = (
        {"type": "leave", "player": "Ann"},
        {"type": "set_rule", "rule": "coach", "value": "true"},
        {"type": "remove", "target": 0.1, "kind": "slap"},
    )
    taps = [("choose_camera", {"source": "1"}), ("join", {"name": "Cy"}), ("undo", {"change": 0}), ("correct", {})]
    taps += [("set_rule", {"rule": "coach", "value": "true"}), ("rematch", {})]
    taps += [("correct", {"correction": each}) for each in corrections]
    for fields in ({"source": "1"}, *({"action": action, "fields": fields} for action, fields in taps)):
        assert screen.post("/answer", json=fields).status_code == 400
    table = screen.get("/table")
    assert [player["name"] for player in table.json()["game"]["players"]] == ["Ann", "Bo"]
    assert "/" not in table.text


def test_a_stranger_in_a_hurry_is_slowed_and_a_paired_device_is_not(game, visit, monkeypatch):
    monkeypatch.setattr(server, "MAX_UNPAIRED_PER_S", 0)
    screen, stranger = visit("screen"), visit()
    screen.pair()
    answers = [stranger.get("/role").status_code for _ in range(server.MAX_UNPAIRED_BURST)]
    assert answers == [401] * (server.MAX_UNPAIRED_BURST - 1) + [429]
    assert screen.get("/table").is_success


def test_connections_past_the_limit_are_closed_and_the_first_goes_on(game, visit):
    screen = visit("screen")
    screen.pair()

    def answers(connection):
        with contextlib.suppress(OSError):
            connection.sendall(b"GET /role HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
            return bool(connection.recv(100))
        return False

    with contextlib.ExitStack() as held:
        for count in range(1, server.MAX_CONNECTIONS + 1):
            assert screen.get("/role").is_success
            plain = socket.create_connection(("127.0.0.1", screen.base_url.port))
            connection = held.enter_context(trust().wrap_socket(plain, server_hostname="127.0.0.1"))
            assert answers(connection) == (count < server.MAX_CONNECTIONS)


def test_the_camera_goes_on_through_everything_that_is_refused(stage, visit, monkeypatch):
    monkeypatch.setattr(pairing, "MAX_BYTES_PER_S", 1000)
    stage.open().do("use_phone")
    stage.start()
    phone, stranger = visit(), visit()
    phone.pair()
    assert phone.film().is_success
    stage.wait(0.1)
    assert [stranger.pair(), stranger.film().status_code] == [403, 401]
    too_large = phone.post("/feed", content=bytes(MAX_PARCEL_BYTES + 1))
    assert (too_large.status_code, str(MAX_PARCEL_BYTES) in too_large.text) == (400, True)
    assert phone.post("/feed", content=bytes(100_000)).status_code == 429
    assert phone.post("/feed", content=b"nonsense").status_code == 400
    assert [phone.get("/table").status_code, phone.post("/answer").status_code] == [403, 403]
    told = phone.film()
    stage.wait(0.1)
    assert (stage.session.screen.live.delivered, stage.game["paused"]) == (2, False)
    assert "Ann" not in told.text


def test_the_laptop_lists_devices_and_a_removed_or_replaced_one_is_out(stage, visit):
    stage.open().do("use_phone")
    phone = visit()
    phone.pair()
    screen = visit("screen", agent=ANDROID)
    screen.pair()
    listed = stage.state["devices"]["paired"]
    assert [(each["kind"], each["role"]) for each in listed] == [("iPhone", "camera"), ("Android", "screen")]
    assert phone.headers["authorization"].split()[1] not in json.dumps(stage.state)
    stage.do("remove_device", number=listed[1]["number"])
    other = visit("camera")
    assert (screen.get("/table").status_code, phone.film().status_code) == (401, 200)
    other.pair()
    assert (phone.film().status_code, other.film().status_code) == (401, 200)


def test_screens_past_the_limit_are_refused(stage, visit):
    stage.open()
    for _ in range(pairing.MAX_SCREENS):
        visit("screen").pair()
    with pytest.raises(InputError, match="limit is 6"):
        stage.do("offer_code", role="screen")


def test_the_terminal_says_what_to_try_unless_a_phone_has_come_as_far_as_the_warning(stage, visit, monkeypatch):
    monkeypatch.setattr(manager, "HELP_AFTER_S", 0)
    monkeypatch.setattr(arrivals, "QUIET_S", 0)
    stage.open().session.devices.in_terminal = True
    stage.do("use_phone")
    assert stage.state["devices"]["code"]["overdue"]
    stage.wait(1)
    (advice,) = (line for line in stage.told if "No phone" in line)
    assert all(word in advice for word in ("same Wi-Fi", "guest", "firewall", "VPN", str(visit().base_url.port)))
    with pytest.raises(httpx.ConnectError, match="CERTIFICATE"):
        httpx.get(stage.session.devices.link, trust_env=False)
    code = stage.state["devices"]["code"]
    assert (code["knocked"], code["overdue"]) == (True, False)


def test_on_windows_the_advice_is_to_delete_the_rule_that_blocks(stage, monkeypatch):
    stage.open().do("use_phone")
    for system, told in (("Windows", True), ("Darwin", False)):
        monkeypatch.setattr(manager.platform, "system", lambda system=system: system)
        assert ("delete the rules for Python" in str(stage.state["devices"]["code"]["help"])) == told


def test_only_a_new_phone_is_said_to_have_reached_us(stage, visit, monkeypatch):
    now = time.monotonic()
    monkeypatch.setattr(arrivals, "time", SimpleNamespace(monotonic=lambda: now))
    stage.open().do("use_phone")

    def reached_after(seconds):
        nonlocal now
        now += seconds
        return stage.state["devices"]["code"]["knocked"]

    def stop_at_the_warning():
        with pytest.raises(httpx.ConnectError, match="CERTIFICATE"):
            httpx.get(stage.session.devices.link, trust_env=False)

    assert not reached_after(600)
    assert visit().get("/role", headers={"authorization": "Bearer old"}).status_code == 401
    assert not reached_after(5)
    for _ in range(4):  # an old page that no longer trusts the certificate
        stop_at_the_warning()
        assert not reached_after(1)
    assert reached_after(1)


def test_a_phone_that_scans_again_is_listed_once(stage, visit):
    stage.open()
    first = visit("screen")
    first.pair()
    first.code = visit("screen").code
    assert (first.pair(), len(stage.state["devices"]["paired"])) == (200, 1)
    stage.session.devices.pairing.devices[0].seen_at -= 60
    assert (visit("screen").pair(), len(stage.state["devices"]["paired"])) == (200, 1), "a private tab keeps no key"


def test_a_silent_camera_brings_a_new_code_which_goes_when_it_is_back(stage, visit):
    stage.open().do("use_phone")
    (phone := visit()).pair()
    assert stage.state["devices"]["code"] is None
    stage.session.devices.pairing.camera.seen_at -= 60
    assert stage.state["devices"]["code"]["role"] == "camera"
    assert (phone.film().status_code, stage.state["devices"]["code"]) == (200, None)


def test_an_address_in_the_way_is_told_with_the_code(stage, monkeypatch):
    monkeypatch.setattr(manager, "home_addresses", lambda: ["127.0.0.1"])
    monkeypatch.setattr(manager, "obstacle", lambda address: f"Not at {address}.")
    stage.open(address=None).session.devices.in_terminal = True
    stage.do("use_phone")
    assert stage.state["devices"]["code"]["obstacle"] == "Not at 127.0.0.1." in stage.told


def test_with_no_home_network_the_old_camera_stays(stage, monkeypatch):
    monkeypatch.setattr(manager, "home_addresses", list)
    with pytest.raises(InputError, match="no home network"):
        stage.open(address=None).do("use_phone")
    assert stage.camera.name == "Lid camera"


def test_only_an_address_that_was_offered_can_be_chosen(stage):
    stage.open().do("use_phone")
    with pytest.raises(InputError, match="no longer has"):
        stage.do("choose_address", address="localhost")


@pytest.mark.parametrize(
    ("options", "fault"),
    [(["--phone-address", "localhost"], "--phone-address: 'localhost'"), (["--camera", "0"], "--phone and --camera")],
)
def test_bad_options_are_refused(run, options, fault):
    done = run("play", "--phone", *options)
    assert (done.code, fault in done.err) == (2, True)
