"""Who is let in, and what they are given."""

import json
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from lapsim_ros.core.errors import LapsimError
from lapsim_ros.ui import web
from lapsim_ros.ui.web.guards import PageClock, RateLimit
from lapsim_ros.ui.web.messages import LARGEST_FRAME
from support.web import Lab


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("runs")) as lab:
        yield lab


def closing_code(client, messages, path="/socket"):
    with client.socket(path) as connection, pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
        for message in messages:
            connection.send(message)
        while True:
            connection.recv(60)
    return closed.value.rcvd and closed.value.rcvd.code


def test_the_token_is_exchanged_for_a_cookie_that_scripts_cannot_read(lab):
    client = lab.client
    assert client.address.hostname == "127.0.0.1"
    assert (client.welcome.status, client.welcome.getheader("Location")) == (303, "/")
    assert client.cookie.startswith(f"lapsim-{client.address.port}=")
    assert "HttpOnly; SameSite=Lax" in client.welcome.getheader("Set-Cookie")
    page = client.get("/")
    assert page.status == 200
    assert page.getheader("Content-Security-Policy").startswith("default-src 'self';")


@pytest.mark.parametrize(
    ("path", "headers", "words"),
    [
        ("/", {"Cookie": ""}, "link"),
        ("/progress", {"Cookie": "lapsim-1=x; broken"}, "link"),
        ("/?token=wrong", {}, "link"),
        ("/?token=", {}, "link"),
        ("/?token=%C3%A9%FF", {}, "link"),
        ("/", {"Host": "rebound.test"}, "address"),
        ("/", {"Host": "rebound.test@localhost"}, "address"),
        ("/", {"Host": "localhost:port"}, "address"),
        ("/progress", {"Origin": "http://127.0.0.1:1"}, "Another site"),
    ],
)
def test_a_stranger_is_told_why_not(lab, path, headers, words):
    response = lab.client.get(path, **headers)
    assert (response.status, response.getheader("Set-Cookie")) == (403, None)
    assert words in response.body.decode()


def test_a_tunnel_may_end_on_another_port(lab):
    welcome = lab.client.get(f"/?{lab.client.address.query}", Host="localhost:9000")
    cookie = welcome.getheader("Set-Cookie").partition(";")[0]
    assert cookie.startswith("lapsim-9000=")
    assert lab.client.get("/", Host="localhost:9000", Cookie=cookie).status == 200


@pytest.mark.parametrize("path", ["/socket", "/camera"])
@pytest.mark.parametrize(
    "options",
    [{"origin": "http://elsewhere.test"}, {"origin": None}, {"additional_headers": {}}],
    ids=["foreign origin", "no origin", "no cookie"],
)
def test_a_socket_needs_the_cookie_and_our_own_origin(lab, path, options):
    with pytest.raises(InvalidStatus, match="403"):
        lab.client.socket(path, **options).close()


@pytest.mark.parametrize(
    "path",
    ["/../settings.py", "/%2e%2e/settings.py", "//etc/hostname", "/report?run=../..", "/pictures/"],
)
def test_no_other_file_is_served(lab, path):
    assert lab.client.get(path).status == 404


def test_the_pages_files_are_all_served_and_name_no_other_host(lab):
    files = list(Path(web.__file__).with_name("static").iterdir())
    for file in files:
        assert lab.client.get(f"/{file.name}").body == file.read_bytes()
    hosts = {host for f in files for host in re.findall(r"https?://([\w.-]+)", f.read_text())}
    assert hosts == {"www.w3.org"}  # the name of SVG, which is never loaded


@pytest.mark.parametrize(
    ("path", "message", "code"),
    [
        ("/socket", " " * 3000, 1009),
        ("/socket", "{", 1008),
        ("/socket", "[" * 2000, 1008),
        ("/socket", b"{}", 1008),
        ("/socket", '{"type": ["act"]}', 1008),
        ("/socket", '{"type": "seek", "share": NaN}', 1008),
        ("/socket", '{"type": "input", "sent": 1, "keys": [[]], "shows": ""}', 1008),
        ("/camera", b"not a picture, whatever its length", 1008),
        ("/camera", "text", 1008),
        *(
            ("/socket", json.dumps({"type": "act", "action": action}), 1008)
            for action in ("ENABLE_SERVOS", "RESET_SERVOS", "DISABLE_SERVOS")
        ),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_message_that_no_page_sends_ends_its_connection(lab, path, message, code):
    assert closing_code(lab.client, [message], path) == code
    assert lab.client.get("/").status == 200


def test_an_oversize_frame_is_refused(lab):
    frame = bytes(16) + b"\xff\xd8" + bytes(LARGEST_FRAME)
    assert closing_code(lab.client, [frame], "/camera") in (1009, None)  # or reset, while sending
    assert lab.node.frames == []


def test_a_flood_ends_its_connection(lab):
    flood = iter(lambda: '{"type": "received"}', None)
    assert closing_code(lab.client, flood) == 1008


def test_a_pages_own_rate_is_within_the_limit():
    limit = RateLimit()
    assert all(limit.allows(count / 100) for count in range(1000))


def test_a_late_message_is_known_by_its_delay_and_a_clock_that_slept_recovers():
    clock = PageClock()
    assert [clock.delay(t, t + 500.0) for t in range(3)] == [0, 0, 0]
    assert clock.delay(3.0, 505.0) == 2.0
    assert [clock.delay(t, t + 900.0) for t in range(4, 80)][-1] == 0


@pytest.fixture
def certificate(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the test's certificate")
    files = {"web_cert": str(tmp_path / "lab.pem"), "web_key": str(tmp_path / "lab.key")}
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -addext"
    made = ["subjectAltName=IP:127.0.0.2", "-out", files["web_cert"], "-keyout", files["web_key"]]
    subprocess.run(["openssl", *words.split(), *made], check=True, capture_output=True)
    return files


def test_another_address_is_served_with_the_labs_certificate(tmp_path, certificate):
    tls = ssl.create_default_context(cafile=certificate["web_cert"])
    with Lab(tmp_path / "runs", tls, web_host="127.0.0.2", **certificate) as lab:
        assert lab.client.origin.startswith("https://127.0.0.2:")
        assert lab.client.welcome.getheader("Set-Cookie").endswith("; Secure")
        assert lab.open_page().view["offers"]


def test_what_cannot_be_served_is_one_clear_line(tmp_path, certificate):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        cases = {
            "is in use; give --web another": {"web": str(taken.getsockname()[1])},
            "No such file or directory": certificate | {"web_key": "missing.key"},
            "holds no key": {"web_cert": certificate["web_cert"]},
            "no matching pair": certificate | {"web_key": certificate["web_cert"]},
            "give its port to --web": {"web_host": "127.0.0.2:80"},
        }
        for message, options in cases.items():
            with pytest.raises(LapsimError, match=message):
                Lab(tmp_path / "runs", **options)
