"""The `[console]` section."""

from collections.abc import Collection, Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from gateway.config.base import SecretName, Section, encrypted


class Grant(Section):
    """What the members of one group at the identity provider become."""

    group: str = Field(min_length=1)
    """The group, as the claim names it. The `/` that starts a Keycloak path may be left out."""
    tenant: str
    """The tenant that they review for."""
    role: Literal["approver", "dept_head", "admin"]
    """Someone in several groups gets the highest role."""
    namespaces: list[str] = []
    """The namespaces that they are limited to. None means all."""
    reviews_meetings: bool | None = None
    """Whether they have `canReviewMeetings`. By default only admins do."""

    @property
    def opens_meetings(self) -> bool:
        return self.role == "admin" if self.reviews_meetings is None else self.reviews_meetings


class OidcSettings(Section):
    """Signing in through an OpenID Connect provider. Its redirect address is
    `PUBLIC_URL/console/oidc/callback`."""

    issuer: Annotated[str, AfterValidator(encrypted)]
    """The provider's issuer, exactly as its tokens name it."""
    client_id: str = Field(min_length=1)
    """The gateway's name at the provider."""
    client_secret: SecretName = "GATEWAY_OIDC_SECRET"
    """The variable with the client's secret."""
    scopes: list[str] = ["profile", "email"]
    """Asked for besides `openid`. Some providers need `groups` here."""
    groups_claim: str = "groups"
    """The claim that lists a person's groups."""
    name_claim: str = "preferred_username"
    """The claim that names a new account. Without it the e-mail address does, or the subject."""
    user_id_claim: str | None = None
    """The claim with their id in the directory: by default `sub`, and `oid` at Entra ID. People
    must not be able to edit it."""
    grants: list[Grant] = Field(min_length=1)
    """Someone in none of these groups is not let in."""


class ConsoleSettings(Section):
    """Signing in to the review console."""

    session_hours: float = Field(12, gt=0, le=720)
    """A session ends this long after sign-in."""
    idle_minutes: float = Field(120, ge=5)
    """A session ends when it is unused for this long. Live updates are not use."""
    passwords: bool = True
    """Let local accounts sign in with a password."""
    oidc: OidcSettings | None = None

    @model_validator(mode="after")
    def _some_way_in(self) -> Self:
        if not (self.passwords or self.oidc):
            raise ValueError("passwords = false needs [console.oidc]")
        return self

    def check_grants(self, namespaces: Mapping[str, Collection[str]]) -> None:
        """Raise `ValueError` if a grant names what these tenants do not have."""
        for grant in self.oidc.grants if self.oidc else ():
            place = f"console.oidc.grants, group {grant.group!r}"
            if grant.tenant not in namespaces:
                raise ValueError(f"{place}: there is no tenant {grant.tenant!r}")
            if unknown := set(grant.namespaces).difference(namespaces[grant.tenant]):
                raise ValueError(f"{place}: no source has the namespace {min(unknown)!r}")
