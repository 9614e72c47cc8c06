"""The whole configuration, and the sections that the receiver itself uses."""

import os
import time
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    HttpUrl,
    PrivateAttr,
    field_validator,
    model_validator,
)

from gateway.config.agil import AgilSettings, KnowledgeAgentSettings
from gateway.config.analysis import AnalysisSettings
from gateway.config.base import LocalPath, OutboundSettings, SecretName, Section, secret
from gateway.config.console import ConsoleSettings
from gateway.config.delivery import DeliverySettings
from gateway.config.llm import LlmSettings
from gateway.config.metrics import MetricsSettings
from gateway.config.people import PeopleSettings
from gateway.config.review import ReviewSettings
from gateway.config.search import SearchSettings
from gateway.config.sources import SourceSettings
from rag_index.text import words

HMAC_SECRET = "AGIL_AI_AGENT_HMAC_SECRET"
DATABASE_URL = "GATEWAY_DATABASE_URL"
DEFAULT_URL = "http://127.0.0.1:8080"

Budget = Annotated[float, Field(ge=0.5, le=30)]


class RouteAuth(Section):
    """What AGIL must present. Name several variables to rotate a secret without a gap."""

    hmac_secrets: list[SecretName] = [HMAC_SECRET]
    """Variables with HMAC secrets; the body must be signed with one of them."""
    bearer_keys: list[SecretName] = []
    """Variables with Bearer keys; if there are any, one of them is required as well."""
    bearer_only: bool = False
    """Accept unsigned requests that carry a Bearer key."""

    @model_validator(mode="after")
    def _something_is_required(self) -> Self:
        if gap := self.gap:
            raise ValueError(gap)
        return self

    @property
    def gap(self) -> str | None:
        """Why these keys would let a request in without what they promise to ask of it."""
        if self.bearer_only and not self.bearer_keys:
            return "bearer_only needs bearer_keys"
        if not self.bearer_only and not self.hmac_secrets:
            return "hmac_secrets is empty: name a variable, or set bearer_only"
        return None


class AuthSettings(RouteAuth):
    """A tenant's credentials. A route's own table replaces the keys that it sets."""

    analysis: RouteAuth | None = None
    knowledge: RouteAuth | None = None
    assistant: RouteAuth | None = None

    @model_validator(mode="after")
    def _no_route_is_left_open(self) -> Self:
        """Two tables that are each sound may require nothing together."""
        for route in ("analysis", "knowledge", "assistant"):
            if gap := self.for_route(route).gap:
                raise ValueError(f"{route}: {gap}")
        return self

    def for_route(self, route: str) -> RouteAuth:
        own: RouteAuth | None = getattr(self, route)
        return self.model_copy(update=own.model_dump(exclude_unset=True)) if own else self


def _phrases(side: object) -> str:
    from rag_index.understanding.glossary import listed  # It loads search, which is slow to import.

    text = ", ".join(map(str, side)) if isinstance(side, list) else side
    if not (isinstance(text, str) and (found := listed(text)) and all(map(words, found))):
        raise ValueError('give a word or several, as in "кит, велком-пак" = "комплект новичка"')
    return text


_Words = Annotated[str, BeforeValidator(_phrases)]


class TenantSettings(PeopleSettings):
    """One company, under its AGIL `tenantId`."""

    language: Literal["ru", "en"] = "en"
    """The language of notices, and of a reply when the request shows none."""
    reviewer_group: str | None = None
    """The directory group whose reviewers get knowledge gaps and items that have no source.
    Without it, only admins do."""
    glossary: dict[_Words, _Words] = {}
    """What employees say, and what the documents call it: `"кит" = "комплект новичка"`. Each side
    may be a list with commas."""
    sources: list[SourceSettings] = []
    auth: AuthSettings = AuthSettings()
    agil: AgilSettings = AgilSettings()
    knowledge_agent: KnowledgeAgentSettings = KnowledgeAgentSettings()
    analysis: AnalysisSettings = AnalysisSettings()
    delivery: DeliverySettings = DeliverySettings()

    @field_validator("sources")
    @classmethod
    def _distinct(cls, sources: list[SourceSettings]) -> list[SourceSettings]:
        for key, count in Counter(source.key for source in sources).items():
            if count > 1:
                raise ValueError(f"{count} sources are called {key!r}: give each its own name")
        return sources

    @field_validator("sources")
    @classmethod
    def _one_wiki_to_a_host(cls, sources: list[SourceSettings]) -> list[SourceSettings]:
        """A wiki's groups are named after its host, so one's `hr` would open the other's pages."""
        first: dict[str | None, SplitResult] = {}
        for wiki in (each.confluence for each in sources if each.confluence):
            site = urlsplit(wiki.url.rstrip("/").lower())._replace(scheme="")
            if wiki.groups == "wiki" and first.setdefault(site.hostname, site) != site:
                raise ValueError(
                    f"two Confluence sites are on {site.hostname}, and their groups would mix: "
                    'reach each by its own host name, or set groups = "directory"'
                )
        return sources


class Budgets(Section):
    """Seconds from a request's arrival to its reply. Keep each under AGIL's timeout."""

    knowledge: Budget = 8
    """AGIL waits 10 s by default."""
    assistant: Budget = 6
    """AGIL waits 8 s by default."""
    analysis: Budget = 4
    """AGIL waits 8 s by default, but drops what is said meanwhile."""


class ServerSettings(Section):
    """The capacity of one `serve` worker."""

    inference_threads: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1)
    """Searches that run at once. The default is one for each core, up to 8."""
    database_connections: int = Field(8, ge=1)
    """Transactions that run at once."""
    upload_timeout: float = Field(10, gt=0)
    """Seconds that a caller may take to send a body."""
    max_requests: int = Field(512, ge=1)
    """Requests from AGIL in progress at once; further ones get the overload reply."""


class Settings(Section):
    """The top of `gateway.toml`."""

    data_dir: LocalPath = Field(Path("data"), validate_default=True)
    """Holds `state.db`, which is precious, and `index.db`, which can be rebuilt."""
    public_url: str = DEFAULT_URL
    """The address at which AGIL, reviewers and askers reach the gateway."""
    prompts_dir: LocalPath | None = None
    """Prompt templates that replace the built-in ones of the same name."""
    tenants: dict[str, TenantSettings] = Field(min_length=1)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    review: ReviewSettings = Field(default_factory=ReviewSettings)
    console: ConsoleSettings = Field(default_factory=ConsoleSettings)
    metrics: MetricsSettings = Field(default_factory=MetricsSettings)
    budgets: Budgets = Field(default_factory=Budgets)
    server: ServerSettings = Field(default_factory=ServerSettings)
    outbound: OutboundSettings = Field(default_factory=OutboundSettings)

    _folder: Path = PrivateAttr()
    _saved_at: float = PrivateAttr()

    def model_post_init(self, context: Any, /) -> None:
        self._folder = (context or {}).get("folder", Path.cwd())
        self._saved_at = (context or {}).get("saved_at", time.time())

    @field_validator("public_url")
    @classmethod
    def _address(cls, url: str) -> str:
        return str(HttpUrl(url)).rstrip("/")

    @model_validator(mode="after")
    def _grants_exist(self) -> Self:
        tenants = self.tenants.items()
        self.console.check_grants({name: {s.namespace for s in t.sources} for name, t in tenants})
        return self

    @model_validator(mode="after")
    def _admin_keys_are_not_shared(self) -> Self:
        """AGIL's admin routes name no tenant: with another's key, we would read another's rooms."""
        owners: dict[str, str] = {}
        for name, tenant in self.tenants.items():
            key = tenant.agil.admin_key
            if tenant.agil.url and (owner := owners.setdefault(key, name)) != name:
                raise ValueError(
                    f"the tenants {owner} and {name} both take their admin key from {key}: "
                    "give each its own variable in agil.admin_key"
                )
        return self

    @property
    def folder(self) -> Path:
        """Where the file lies."""
        return self._folder

    @property
    def saved_at(self) -> float:
        """When the file was last written."""
        return self._saved_at

    def source(self, tenant: str, key: str) -> SourceSettings | None:
        sources = self.tenants[tenant].sources if tenant in self.tenants else ()
        return next((source for source in sources if source.key == key), None)

    def claimed_paths(self) -> set[Path]:
        """Sources, directory files and our own data. A folder around them leaves them out."""
        paths = [self.data_dir, self.prompts_dir]
        for tenant in self.tenants.values():
            paths += [tenant.directory, *(source.path for source in tenant.sources)]
        return {Path(os.path.realpath(path)) for path in paths if path}

    def portable(self, section: BaseModel, **which: Any) -> dict[str, Any]:
        """A section as JSON that stays the same when the installation is moved or upgraded."""
        context = {"folder": self.folder}
        return section.model_dump(mode="json", exclude_defaults=True, context=context, **which)

    @property
    def second_reading_file(self) -> Path:
        return self.search.calibration_file(self.data_dir).with_name("second-reading.json")

    @property
    def same_question_file(self) -> Path:
        return self.second_reading_file.with_name("same-question.json")

    @property
    def state_location(self) -> Path | str:
        """A SQLite file, or a PostgreSQL URL."""
        return secret(DATABASE_URL) or self.data_dir / "state.db"

    @property
    def index_location(self) -> Path | str:
        return secret(DATABASE_URL) or self.data_dir / "index.db"
