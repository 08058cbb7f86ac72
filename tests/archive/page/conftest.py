"""A real browser, on the page of a real server."""

import shutil
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from tests.archive.servers import free_port, wait_for
from tests.support import unavailable
from whowhere_gateway.app import create_app

PATIENCE_MS = 120_000
"""Previews are made at low priority, which is slow on a busy machine."""
_OFFLINE = "disable-gpu disable-quic disable-background-networking disable-component-update"

expect.set_options(timeout=PATIENCE_MS)


# Playwright's event loop must not outlast these tests: others run loops of their own.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        unavailable("no chromium on PATH")
    with sync_playwright() as playwright:
        flags = [f"--{flag}" for flag in _OFFLINE.split()]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def address(context):
    """The API with no workers, over the archive that `add_video` fills."""
    config = uvicorn.Config(create_app(context), port=free_port(), log_config=None)
    server = uvicorn.Server(config)
    (thread := Thread(target=server.run)).start()
    wait_for(lambda: server.started)
    yield f"http://127.0.0.1:{config.port}/"
    server.should_exit = server.force_exit = True
    thread.join()


@pytest.fixture
def refusals():
    """The statuses that a test provokes. A browser reports each as an error."""
    return set()


@pytest.fixture
def page(browser, address, refusals):
    """Any error in the console, or a request to another host, fails the test."""
    faults = []

    def on_console(message):
        if message.type == "error" and not any(f"status of {n}" in message.text for n in refusals):
            faults.append(f"{message.text} {message.location}")

    def on_request(request):
        if not request.url.removeprefix("blob:").startswith((address, "data:")):
            faults.append(request.url)

    with browser.new_context(base_url=address, viewport={"width": 1024, "height": 768}) as window:
        page = window.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", on_request)
        yield page
    assert not faults
