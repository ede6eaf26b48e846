"""The routes, put together."""

from importlib.metadata import version

from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException

from ...loaders.errors import quoted, suggest
from ..front.catalog import Catalog
from . import answering, health, openlineage, page, spline
from .access import Access
from .gate import Gate
from .intake import Intake
from .metrics import Metrics
from .openapi import Shapes
from .replies import Refusal
from .settings import Settings
from .spool import Spool
from .visits import Visits
from .watch import Watch


def create_app(
    catalog: Catalog, settings: Settings, access: Access, intake: Intake, spool: Spool, watch: Watch
) -> FastAPI:
    app = FastAPI(
        title="Headwater",
        version=version("headwater"),
        summary="Questions about lineage, and receivers for OpenLineage and Spline.",
        docs_url=None,  # both pages load their scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
    )
    shapes, metrics = Shapes(), Metrics(watch, spool)
    app.include_router(openlineage.routes(intake, settings.namespace, shapes))
    app.include_router(spline.routes(intake, settings.namespace, shapes))
    app.include_router(answering.routes(catalog, watch, shapes))
    app.include_router(health.routes(watch, spool, shapes))
    app.include_router(metrics.routes())
    app.include_router(page.routes())
    description = shapes.complete(app.openapi(), tokens=bool(settings.tokens))
    app.openapi = lambda: description

    async def no_route(request: Request, error: Exception) -> None:
        assert isinstance(error, HTTPException)
        path = request.scope["path"]
        if error.status_code == 405:
            raise Refusal(405, f"{path} does not take {request.method}.", error.headers)
        hint = suggest(path, description["paths"]) or " /openapi.json lists the routes."
        raise Refusal(error.status_code, f"There is no route {quoted(path)}.{hint}")

    app.add_exception_handler(HTTPException, no_route)  # pyright: ignore[reportArgumentType]
    takers = [metrics.count, settings.on_request] if settings.on_request else [metrics.count]
    app.add_middleware(Gate, access=access, visits=Visits(description["paths"], takers))
    return app
