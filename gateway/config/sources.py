"""The `[[tenants.NAME.sources]]` sections."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from gateway.config.base import LocalPath, Principals, SecretName, Section, shaped


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must be an address that starts with https:// or http://")
    if parts.username is not None:
        raise ValueError("must not hold a name or a password")
    return url


WebAddress = Annotated[str, AfterValidator(_web_address)]
_Name = Annotated[
    str, shaped(r"[\w.-]+", 'use only letters, digits and . _ - with no spaces: "staff-handbook"')
]
_Pattern = Annotated[str, shaped(r".*[^./\\].*", 'name a file or a folder, or "*" for all')]


class ConfluenceSettings(Section):
    """Confluence Cloud, Data Center or Server."""

    url: WebAddress
    """The site, with its context path: `https://corp.atlassian.net/wiki`."""
    api_url: WebAddress | None = None
    """For a Cloud token with scopes: `https://api.atlassian.com/ex/confluence/CLOUD_ID`."""
    spaces: list[str] = Field(min_length=1)
    """The keys of the spaces to index."""
    cloud: bool | None = None
    """Whether this is Cloud. The default is true for `*.atlassian.net`, or with `api_url`."""
    username: str | None = None
    """For Basic authentication; on Cloud, the account's email. Without it the token is a Bearer."""
    token: SecretName = "CONFLUENCE_TOKEN"
    """The variable with the API token, the personal access token or the password."""
    space_rights: bool = True
    """Ask who may view each space. Turn it off before Data Center 9.1, and use `narrow`."""
    groups: Literal["wiki", "directory"] = "wiki"
    """Who says which people are in the groups that the wiki's rights name."""
    attachments: bool = True
    """Index attached documents too, with the rights of their page."""

    @model_validator(mode="after")
    def _people_can_open_the_site(self) -> Self:
        if urlsplit(self.url).hostname == "api.atlassian.com":
            raise ValueError("put this address in api_url, and the site that people open in url")
        if self.api_url and not self.is_cloud:
            raise ValueError("api_url is only for Confluence Cloud")
        return self

    @property
    def is_cloud(self) -> bool:
        if self.cloud is not None:
            return self.cloud
        return bool(self.api_url) or (urlsplit(self.url).hostname or "").endswith(".atlassian.net")


class MediaWikiSettings(Section):
    """A MediaWiki. It has no rights for single pages."""

    url: WebAddress
    """The address of `api.php`."""
    namespaces: list[int] = Field([0], min_length=1)
    """The numbers of the wiki's namespaces to index."""
    username: str | None = None
    """A bot password's name, such as `Gateway@index`, if reading needs a login."""
    password: SecretName = "MEDIAWIKI_PASSWORD"
    """The variable with that password."""


class SourceSettings(Section):
    """A place that documents come from. Set one of `path`, `confluence`, `mediawiki` and `push`."""

    namespace: str = Field(min_length=1)
    """The area that its reviewers and trust belong to, such as `hr`."""
    audience: Principals
    """Who may read it: any of `everyone`, `staff`, `group:NAME` and `user:ID`."""
    review: Literal["full", "risk"] = "full"
    """`risk` holds only unsure or sensitive answers; `full` also those not yet trusted."""
    name: _Name | None = None
    """Names it in reports and the API. A change makes its documents new ones."""
    path: LocalPath | None = None
    """A folder of documents."""
    confluence: ConfluenceSettings | None = None
    mediawiki: MediaWikiSettings | None = None
    push: bool = False
    """Its documents come by `PUT /api/v1/documents/NAME/PATH`."""
    narrow: dict[str, Principals] = {}
    """By sub-folder, file, space key or namespace number: one more list for readers to match."""
    url: WebAddress | None = None
    """Where a folder's files are published: a base, or a template with `{path}` or `{stem}`."""
    exclude: list[_Pattern] = []
    """Files and sub-folders to leave out, such as `archive` or `*.draft.md`."""
    in_force: list[_Pattern] = []
    """Paths, written as for `exclude`, that are never set aside as an old edition."""
    out_of_force: list[_Pattern] = []
    """Paths that are old editions, whatever they say. They answer only those who ask for them."""
    sync_minutes: float = Field(15, ge=0, le=720)
    """How often `serve` syncs it. 0 leaves it to `index`, but Confluence is synced twice a day."""
    max_file_mb: int = Field(100, ge=1)
    """A larger file is left out."""
    max_read_seconds: float = Field(300, gt=0)
    """The time allowed for reading one file, OCR included."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(map(bool, (self.path, self.confluence, self.mediawiki, self.push))) != 1:
            raise ValueError("set exactly one of path, confluence, mediawiki and push")
        if not self.path and (self.url or self.exclude):
            raise ValueError("url and exclude are for a folder; a wiki's url goes in its own table")
        if self.push and not self.name:
            raise ValueError("push needs a name, which its documents are sent to")
        parts = self.confluence.spaces if self.confluence else None
        parts = list(map(str, self.mediawiki.namespaces)) if self.mediawiki else parts
        if parts and (strays := self.narrow.keys() - set(parts)):
            raise ValueError(f"narrow names {min(strays)!r}, which is not among {', '.join(parts)}")
        return self

    @property
    def kind(self) -> Literal["folder", "confluence", "mediawiki", "push"]:
        if self.confluence or self.mediawiki:
            return "confluence" if self.confluence else "mediawiki"
        return "push" if self.push else "folder"

    @property
    def key(self) -> str:
        """Names the source in the index. It must survive a move of the installation."""
        return self.name or f"{self.namespace}/{self.path.name if self.path else self.kind}"
