"""The routes."""

import asyncio
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from treewright.errors import TreewrightError
from treewright.runtime.model import Model
from treewright.server import udpipe, views
from treewright.server.forms import parameters_of
from treewright.server.model_names import resolve_model_name
from treewright.server.scheduler import Job, RequestScheduler

_PAGE = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}


def create_app(
    models: Mapping[str, Model], hosts: Collection[str], origins: Collection[str]
) -> FastAPI:
    """The first model is the default. Only pages from `origins` may call it from a browser."""
    app, scheduler = FastAPI(openapi_url=None), RequestScheduler()
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[*hosts])
    app.add_middleware(CORSMiddleware, allow_origins=[*origins], allow_methods=["GET", "POST"])
    for kind in TreewrightError, HTTPException, ClientDisconnect:
        app.add_exception_handler(kind, _refusal)

    async def list_models(request: Request) -> Response:
        abilities = {name: udpipe.abilities_of(model) for name, model in models.items()}
        return JSONResponse({"models": abilities, "default_model": next(iter(models))})

    async def process(request: Request) -> Response:
        parameters = await parameters_of(request)
        name = resolve_model_name(parameters.get("model"), models)
        job = udpipe.job_for(models[name], parameters)
        result = await _run_while_connected(scheduler, job, request)
        credits = (models[name].info["licence"] or "").splitlines()
        return JSONResponse({"model": name, "acknowledgements": credits, "result": result})

    async def list_views(request: Request) -> Response:
        return JSONResponse([{"name": n, "views": views.views_of(m)} for n, m in models.items()])

    async def view(request: Request) -> Response:
        parameters = await parameters_of(request)
        name = resolve_model_name(parameters.get("model"), models)
        job = views.job_for(models[name], parameters)
        return JSONResponse(await _run_while_connected(scheduler, job, request))

    routes = {"/models": list_models, "/process": process, "/views": list_views, "/view": view}
    for path, endpoint in (routes | dict.fromkeys(_PAGE, _page)).items():
        app.add_route(path, endpoint, ["GET", "POST"])
    return app


async def _run_while_connected(scheduler: RequestScheduler, job: Job, request: Request) -> Any:
    """Return the job's result, or cancel the job if the client disconnects first."""
    result = asyncio.create_task(scheduler.run_job(job))
    # The body has been read, so the only message left to receive is `http.disconnect`.
    disconnect = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([result, disconnect], return_when=asyncio.FIRST_COMPLETED)
        if not result.done():
            raise ClientDisconnect
        return result.result()
    finally:
        result.cancel()
        disconnect.cancel()


async def _page(request: Request) -> Response:
    name, kind = _PAGE[request.scope["path"].removeprefix(request.scope["root_path"])]
    return Response(
        Path(__file__).with_name("page").joinpath(name).read_bytes(), 200, _HEADERS, kind
    )


def _refusal(request: Request, error: Any) -> Response:
    status, message = getattr(error, "status_code", 400), getattr(error, "detail", error)
    return PlainTextResponse(f"{message}\n", status, _HEADERS)
