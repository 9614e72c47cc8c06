"""The sections of a tenant that describe its side in AGIL."""

from typing import Literal

from pydantic import Field, HttpUrl, field_validator

from gateway.config.base import SecretName, Section, encrypted, secret

Role = Literal["host", "moderator", "guest"]  # The contract is too slow to import for one name.


class AgilSettings(Section):
    """AGIL's admin API and webhooks. Both are optional."""

    url: str | None = None
    """The address of AGIL's server, such as `https://calls.corp.example`. It is sent the admin key,
    so `http://` is allowed only for `localhost`."""
    admin_key: SecretName = "AGIL_ADMIN_KEY"
    """The variable with the tenant's API key. `connect` needs it. If `serve` has it too, it reads
    the end of each meeting."""
    webhook_secrets: list[SecretName] = Field(["AGIL_WEBHOOK_GATEWAY"], min_length=1)
    """Variables with the secret of AGIL's webhooks. While none is set, webhooks are refused."""

    @field_validator("url")
    @classmethod
    def _address(cls, url: str) -> str:
        if (parsed := HttpUrl(url)).username or parsed.password:
            raise ValueError("leave the credentials out: the key goes in the variable admin_key")
        return encrypted(str(parsed).rstrip("/"))

    def webhook_secret_values(self) -> list[str]:
        return [value for name in self.webhook_secrets if (value := secret(name))]


class KnowledgeAgentSettings(Section):
    """Who may ask the documents through the assistant. AGIL applies its own `knowledgeAgent`
    switch only to the knowledge route, so repeat it here. `connect` copies it to AGIL."""

    enabled: bool = True
    """If false, the assistant only controls the call."""
    allowed_roles: list[Role] | None = None
    """Any of `host`, `moderator` and `guest`. By default, everyone to whom AGIL gives the
    `knowledgeAgent` permission."""

    def allows(self, role: Role) -> bool:
        return self.enabled and (self.allowed_roles is None or role in self.allowed_roles)
