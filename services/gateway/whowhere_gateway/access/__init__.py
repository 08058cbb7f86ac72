"""Guarding and auditing every route, including those not written yet."""

from fastapi import FastAPI, Security
from fastapi.security import HTTPBearer

from whowhere_gateway.access.auditor import Auditor
from whowhere_gateway.access.guard import Guard


def install(app: FastAPI) -> None:
    """Call it before any router is included."""
    app.add_middleware(Auditor, context=app.state.context)
    app.add_middleware(Guard, context=app.state.context)
    # The guard does the checking. This only puts the scheme in the OpenAPI document.
    scheme = HTTPBearer(
        scheme_name="apiKey",
        description="A key from `whowhere keys create`. Not needed until the archive has one.",
        auto_error=False,
    )
    app.router.dependencies.append(Security(scheme))
