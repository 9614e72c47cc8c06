"""A REST endpoint as data, from which both its route and its OpenAPI entry are made."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, PlainSerializer, WithJsonSchema
from pydantic.alias_generators import to_camel
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gateway import contract
from gateway.accounts.reviewers import Permission, Reviewer
from gateway.errors import Refusal
from gateway.runtime import iso_time

if TYPE_CHECKING:
    from gateway.bootstrap import Gateway

PREFIX = "/api/v1"

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]

Q = TypeVar("Q")
B = TypeVar("B")
H = TypeVar("H", bound=Callable[..., Any])


class Model(BaseModel):
    """camelCase on the wire. An unknown key is an error: a misspelt edit must not approve."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


class Versioned(Model):
    version: str
    """Send it as `If-Match`, and a change gets 412 if someone else's came first."""


def _zulu_time(seconds: float) -> str:
    return iso_time(seconds).replace("+00:00", "Z")


Moment = Annotated[
    float, PlainSerializer(_zulu_time), WithJsonSchema({"type": "string", "format": "date-time"})
]
"""In a reply: epoch seconds here, ISO 8601 on the wire."""


@dataclass(frozen=True, slots=True)
class Call(Generic[Q, B]):
    """An authenticated request, already checked against the endpoint's permission and models."""

    gateway: "Gateway"
    reviewer: Reviewer
    path: Mapping[str, str]
    query: Q
    body: B
    seen: str | None = None
    """The version that `If-Match` names."""


@dataclass(frozen=True, slots=True)
class Endpoint:
    """The handler takes a `Call`, and returns its `reply` model, a `Response`, or `None` for 204.

    A plain function runs on a database thread. Its docstring is the summary and description.
    """

    method: Method
    path: str
    handler: Callable[[Call[Any, Any]], Any]
    tag: str
    permission: Permission = Permission.APPROVE
    query: type[BaseModel] | None = None
    body: type[BaseModel] | None = None
    reply: type[BaseModel] | None = None
    status: int = 200
    media_type: str = "application/json"
    max_bytes: int = 2**18
    conditional: bool = False
    """The handler passes `Call.seen` on."""

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.handler) or "").partition("\n")[0]

    @property
    def description(self) -> str:
        return (inspect.getdoc(self.handler) or "").partition("\n")[2].strip()

    @property
    def path_parameters(self) -> list[str]:
        return re.findall(r"{(\w+)", self.path)

    def route(self) -> Route:
        return Route(self.path, self._respond, methods=[self.method], name=self.handler.__name__)

    async def _respond(self, request: Request) -> Response:
        try:
            response = await self._answer(request)
        except Refusal as refusal:
            response = JSONResponse({"error": str(refusal)}, refusal.status)
            if refusal.status == 401:
                response.headers["www-authenticate"] = "Bearer"
        response.headers["cache-control"] = "no-store"
        return response

    async def _answer(self, request: Request) -> Response:
        gateway: Gateway = request.app.state.gateway
        reviewer = await _authenticate(gateway, request)
        reviewer.require(self.permission)
        if any("\0" in value for value in request.path_params.values()):
            raise Refusal(400, "the address has a NUL character")
        # An empty parameter is an absent one, as a form or a template leaves it.
        given = {name: value for name, value in request.query_params.items() if value}
        query, body = _parsed(self.query or Model, to_json(given)), None
        if self.body:
            raw = await request.app.state.bodies.read(request, self.max_bytes)
            body = _parsed(self.body, raw.removeprefix(b"\xef\xbb\xbf").strip() or b"{}")

        call = Call(gateway, reviewer, request.path_params, query, body, self._seen(request))
        if inspect.iscoroutinefunction(self.handler):
            result = await self.handler(call)
        else:
            result = await gateway.db.call_aside(lambda: self.handler(call))
        if isinstance(result, BaseModel):
            headers = {"etag": f'"{result.version}"'} if isinstance(result, Versioned) else {}
            return Response(result.model_dump_json(), self.status, headers, self.media_type)
        return result if isinstance(result, Response) else Response(status_code=self.status)

    def _seen(self, request: Request) -> str | None:
        header = request.headers.get("if-match", "*").strip()
        if header == "*" or self.method == "GET":
            return None
        if not self.conditional:
            raise Refusal(400, "this call takes no If-Match")
        # A proxy that compresses replies marks their tags as weak.
        if not (tag := re.fullmatch(r'(?:W/)?"?([\w-]+)"?', header)):
            raise Refusal(400, "If-Match takes one version, such as the ETag of the last reply")
        return tag[1]


class Endpoints:
    """The endpoints of one module: `@ENDPOINTS.add("GET", "/things", reply=Things)`."""

    def __init__(self, tag: str, permission: Permission = Permission.APPROVE) -> None:
        self._defaults: dict[str, Any] = {"tag": tag, "permission": permission}
        self._endpoints: list[Endpoint] = []

    def add(self, method: Method, path: str, **fields: Any) -> Callable[[H], H]:
        def register(handler: H) -> H:
            self._endpoints.append(
                Endpoint(method, PREFIX + path, handler, **self._defaults | fields)
            )
            return handler

        return register

    def __iter__(self) -> Iterator[Endpoint]:
        return iter(self._endpoints)


async def _authenticate(gateway: "Gateway", request: Request) -> Reviewer:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Refusal(401, "send a Bearer token; `agil-gateway users token NAME` makes one")
    if reviewer := await gateway.db.call_aside(lambda: gateway.tokens.holder(token.strip())):
        return reviewer
    raise Refusal(401, "this token is unknown, expired or revoked")


def _parsed(model: type[BaseModel], raw: bytes) -> BaseModel:
    try:
        return contract.parse(model, raw)
    except contract.ContractError as error:
        raise Refusal(400, str(error)) from error
