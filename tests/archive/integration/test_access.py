import re

import anyio
import pytest
from fastapi.testclient import TestClient

from tests.archive.conftest import on_both_databases
from whowhere_core.access.keys import key_for_first_start
from whowhere_gateway.app import create_app

OPEN_PATHS = {"/", "/health", "/ready", "/session"}


def from_elsewhere(client):
    """The same app as another machine's requests reach it. No socket is opened."""
    return TestClient(client.app, "http://archive.example", client=("192.0.2.7", 1))


def operations(client):
    for path, methods in client.app.openapi()["paths"].items():
        for method in methods:
            yield method.upper(), re.sub(r"\{[^}]+\}", "x", path)


@pytest.mark.parametrize("host", ["localhost:8000", "127.0.0.1", "[::1]:8000", "LOCALHOST"])
def test_with_no_key_its_own_machine_is_trusted(client, host):
    headers = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}

    assert client.get("/keys", headers=headers).status_code == 200
    assert client.get("/session").json() == {"keys_required": False, "role": "admin", "name": None}


@pytest.mark.parametrize("path", ["/health", "/videos"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.example"},
        {"Host": "[broken"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
    ],
)
def test_with_no_key_a_foreign_host_or_origin_is_refused(client, path, headers):
    assert client.get(path, headers=headers).status_code == 403


def test_with_no_key_another_machine_or_a_picture_on_another_site_is_refused(client):
    answer = from_elsewhere(client).get("/videos", headers={"Host": "localhost"})

    assert (answer.status_code, answer.json()["code"]) == (403, "local_only")
    assert client.get("/videos", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


def test_once_there_is_a_key_every_route_needs_one_even_a_new_route(client, key_for):
    client.app.get("/added-later")(lambda: "secret")
    key_for("read")

    answers = {request: client.request(*request) for request in operations(client)}
    assert {("GET", "/metrics"), ("GET", "/added-later")} < answers.keys()
    assert {path for (_, path), one in answers.items() if one.status_code != 401} <= OPEN_PATHS
    assert answers["GET", "/videos"].headers["WWW-Authenticate"] == "Bearer"
    assert from_elsewhere(client).get("/health").status_code == 200


def test_a_reader_changes_nothing_and_an_editor_administers_nothing(client, key_for):
    def refused(role):
        headers = key_for(role)
        answers = {one: client.request(*one, headers=headers) for one in operations(client)}
        return {request for request, answer in answers.items() if answer.status_code == 403}

    everything = set(operations(client))
    administration = {
        (method, path)
        for method, path in everything
        if path.startswith(("/keys", "/audit", "/webhooks"))
        or (method, path) == ("DELETE", "/people/x")
    }
    changes = {
        (method, path)
        for method, path in everything
        if method not in ("GET", "HEAD") and not path.startswith(("/search", "/session", "/shots"))
    }
    assert refused("admin") == set()
    assert refused("edit") == administration
    assert refused("read") == administration | changes


@pytest.mark.parametrize(("role", "status"), [(None, 401), ("read", 403)])
def test_a_refused_upload_is_never_read(context, key_for, role, status):
    key = key_for(role or "admin")["Authorization"]
    scope = {"type": "http", "method": "POST", "path": "/identify", "query_string": b""}
    scope["headers"] = [(b"authorization", key.encode())] if role else []
    sent = []

    async def receive():
        pytest.fail("The body was read.")

    async def send(message):
        sent.append(message)

    anyio.run(create_app(context), scope, receive, send)
    assert sent[0]["status"] == status


@on_both_databases
def test_a_revoked_key_stops_at_once_and_the_archive_stays_locked(client):
    made = client.post("/keys", json={"name": "MAM", "role": "admin"}).json()
    headers = {"Authorization": f"Bearer {made['key']}"}
    assert "key" not in client.get("/keys", headers=headers).json()["results"][0]

    assert client.delete(f"/keys/{made['id']}", headers=headers).status_code == 204
    assert client.get("/videos", headers=headers).status_code == 401
    assert client.get("/videos").status_code == 401


def test_the_shell_makes_and_revokes_keys_and_the_archive_holds_none(client, context, shell):
    key = shell("keys", "create", "Newsroom", "--role", "edit").stdout.strip()
    headers = {"Authorization": f"Bearer {key}"}
    assert from_elsewhere(client).get("/session", headers=headers).json()["role"] == "edit"
    stored = b"".join(file.read_bytes() for file in context.settings.archive.glob("archive.db*"))
    assert b"Newsroom" in stored
    assert key[3:].encode() not in stored

    shell("keys", "revoke", shell("keys", "list").stdout.split()[0])
    assert "revoked" in shell("keys", "list").stdout
    assert client.get("/videos", headers=headers).status_code == 401


def test_the_first_start_on_an_outside_address_gives_one_admin_key(client, context):
    assert key_for_first_start(context, "127.0.0.1") is None
    key = re.search(r"ww_\w+", key_for_first_start(context, "0.0.0.0"))[0]

    assert key_for_first_start(context, "0.0.0.0") is None
    assert client.get("/keys", headers={"Authorization": f"Bearer {key}"}).json()["total"] == 1


def test_a_browser_signs_in_with_a_cookie_that_no_other_site_can_use(client, key_for):
    headers, browser = key_for("edit"), from_elsewhere(client)
    assert browser.get("/session").json() == {"keys_required": True, "role": None, "name": None}
    assert browser.post("/session", headers={"Authorization": "Bearer no"}).status_code == 401

    cookie = browser.post("/session", headers=headers).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert headers["Authorization"].split()[1] not in cookie
    assert browser.get("/session").json()["role"] == "edit"
    own = {"Origin": "http://archive.example"}
    assert browser.delete("/videos/x", headers=own).status_code == 404
    for foreign in ({"Origin": "http://wiki.archive.example"}, {"Sec-Fetch-Site": "same-site"}):
        assert browser.delete("/videos/x", headers=foreign).json()["code"] == "cross_origin"
    assert browser.post("/session").status_code == 401  # A cookie cannot renew itself.

    browser.delete("/session")
    assert browser.get("/videos", headers={"Cookie": cookie.split(";")[0]}).status_code == 401


def test_revoking_a_key_signs_its_browsers_out(client, key_for):
    headers = key_for("admin")
    client.post("/session", headers=headers)

    client.delete(f"/keys/{client.get('/keys').json()['results'][0]['id']}")
    assert client.get("/videos").status_code == 401


def test_openapi_declares_the_key(client):
    document = client.get("/openapi.json").json()

    assert document["components"]["securitySchemes"]["apiKey"]["scheme"] == "bearer"
    assert document["paths"]["/videos"]["get"]["security"] == [{"apiKey": []}]
