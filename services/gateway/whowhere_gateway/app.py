"""The HTTP API, the same in both modes."""

import pkgutil
from importlib import import_module
from importlib.metadata import version

from fastapi import FastAPI

from whowhere_core.archive.context import ArchiveContext
from whowhere_gateway import routes
from whowhere_gateway.problems import answer_errors_with_problems


def create_app(context: ArchiveContext) -> FastAPI:
    app = FastAPI(title="whowhere", version=version("whowhere"), docs_url=None, redoc_url=None)
    app.state.context = context
    answer_errors_with_problems(app)
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        app.include_router(import_module(module.name).router)
    return app
