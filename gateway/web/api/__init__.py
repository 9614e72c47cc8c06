"""The REST API under `/api/v1`. Each module with `ENDPOINTS` is one part of it."""

import importlib
import pkgutil

from starlette.routing import BaseRoute

from gateway.web.api.endpoint import Endpoint


def endpoints() -> list[Endpoint]:
    modules = (
        importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    )
    return [endpoint for module in modules for endpoint in getattr(module, "ENDPOINTS", ())]


def routes() -> list[BaseRoute]:
    return [endpoint.route() for endpoint in endpoints()]
