"""The HTTP API, the same in both modes."""

import pkgutil
import warnings
from importlib import import_module
from importlib.metadata import version
from threading import Event

from fastapi import FastAPI
from pydantic.warnings import UnsupportedFieldAttributeWarning

from whowhere_core.archive.context import ArchiveContext
from whowhere_gateway import access, routes
from whowhere_gateway.metrics import measure
from whowhere_gateway.problems import RESPONSES, BodyLimit, answer_errors_with_problems

_MAX_BODY_BYTES = 250 * 10**6
"""Enough for example photographs. The route that takes videos has its own."""


def create_app(context: ArchiveContext) -> FastAPI:
    # FastAPI silences this as it builds a route, but our models are built on first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = FastAPI(
        title="whowhere",
        summary="Who is on screen, when, and where.",
        version=version("whowhere"),
        docs_url=None,
        redoc_url=None,
        responses=RESPONSES,
        telemetry={"auto_configure": False},
        generate_unique_id_function=lambda route: f"{(route.tags or ['api'])[0]}_{route.name}",
    )
    app.state.context = context
    app.state.stopping = Event()
    answer_errors_with_problems(app)
    app.add_middleware(BodyLimit, _MAX_BODY_BYTES)
    access.install(app)
    measure(app, context)
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        app.include_router(import_module(module.name).router)
    return app
