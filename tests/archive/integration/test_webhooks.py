import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from threading import Event

import pytest
from standardwebhooks import Webhook

from tests.archive.conftest import on_both_databases
from tests.archive.integration.receiver import Receiver
from tests.archive.people.test_erasure import ZOE
from whowhere_core.archive.database import Database, now
from whowhere_core.webhooks.delivery import RETRY_DELAYS, deliver_due
from whowhere_core.webhooks.outbox import announce


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def endpoint(client, receiver):
    return client.post("/webhooks", json={"url": receiver.url, "events": ["job.done"]}).json()


def happen(context, event="job.done", count=1):
    with context.database.write() as session:
        for number in range(count):
            announce(session, event, job_id=f"é{number}")


def deliver(settings, after=timedelta()):
    """As a server that has only just started does."""
    with closing(Database(settings)) as database:
        return deliver_due(database, Event(), lambda: now() + after)


def state(client):
    view = client.get("/webhooks").json()["results"][0]
    return view["waiting"], view["given_up"], view["last_error"]


def test_the_official_library_verifies_what_was_asked_for(context, settings, receiver, endpoint):
    happen(context)
    happen(context, "job.failed")

    assert (deliver(settings), deliver(settings, timedelta(days=1))) == (1, 0)
    message = Webhook(endpoint["secret"]).verify(*receiver.received[0])
    assert (message["type"], message["data"]) == ("job.done", {"job_id": "é0"})


def test_a_change_that_is_rolled_back_tells_nobody(context, settings, endpoint):
    with suppress(KeyError), context.database.write() as session:
        announce(session, "job.done")
        raise KeyError

    assert deliver(settings) == 0


@pytest.mark.parametrize("status", [500, 307])
def test_a_failed_message_is_sent_again_after_a_restart_under_its_id(
    client, context, settings, receiver, endpoint, status
):
    happen(context)
    receiver.status = status
    deliver(settings)
    assert state(client) == (1, 0, f"It answered {status}.")

    receiver.status = 200
    assert deliver(settings, timedelta(seconds=-1)) == 0
    assert deliver(settings, RETRY_DELAYS[0]) == 1
    first, second = (headers["webhook-id"] for _, headers in receiver.received)
    assert first == second
    assert state(client) == (0, 0, None)


def test_a_message_is_given_up_in_the_end_until_an_admin_retries(
    client, context, settings, receiver, endpoint
):
    happen(context)
    receiver.status = 503
    for day in range(len(RETRY_DELAYS) + 3):
        deliver(settings, timedelta(days=2 * day))
    assert len(receiver.received) == len(RETRY_DELAYS) + 1
    assert state(client)[:2] == (0, 1)

    receiver.status = 200
    client.post(f"/webhooks/{endpoint['id']}/retry")
    assert deliver(settings) == 1


@on_both_databases
def test_several_gateways_send_each_message_once(context, settings, receiver, endpoint):
    happen(context, count=12)

    with ThreadPoolExecutor() as gateways:
        assert sum(gateways.map(deliver, [settings] * 3)) == 12
    assert len({headers["webhook-id"] for _, headers in receiver.received}) == 12
    assert len(receiver.received) == 12


def test_a_removed_endpoint_hears_no_more(client, context, settings, endpoint):
    happen(context)
    assert "secret" not in client.get("/webhooks").text

    client.delete(f"/webhooks/{endpoint['id']}")
    assert deliver(settings) == 0


def test_an_endpoint_is_a_web_address(client):
    assert client.post("/webhooks", json={"url": "file:///hook"}).status_code == 422


def test_the_longest_address_is_taken_though_it_grows_when_tidied(client):
    url = "http://127.0.0.1?".ljust(2083, "a")

    assert client.post("/webhooks", json={"url": url}).status_code == 201


def test_changing_and_erasing_a_person_are_told_by_id(user, client, settings, receiver):
    (zoe,) = user.ids(user.add(ZOE))
    client.post("/webhooks", json={"url": receiver.url})
    user.post(f"/people/{zoe}/rename", name="Dr Quillfeather")
    client.delete(f"/people/{zoe}")

    deliver(settings)
    messages = [json.loads(body) for body, _ in receiver.received]
    assert [(message["type"], message["data"]) for message in messages] == [
        ("person.changed", {"person_id": zoe}),
        ("person.erased", {"person_id": zoe}),
    ]
