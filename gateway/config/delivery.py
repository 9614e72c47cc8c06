"""The `[tenants.NAME.delivery]` section."""

import re
from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    UrlConstraints,
    field_validator,
    model_validator,
)

from gateway.config.base import SecretName, Section, shaped

_MAILBOX = re.compile(r"[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){0,10}")


def is_mailbox(text: str) -> bool:
    """One bare address: no display name, second recipient or line break can ride along."""
    # The mail library would decode `=?…?=`, which can spell any of them.
    return _MAILBOX.fullmatch(text) is not None and "=?" not in text


def _mailbox(text: str) -> str:
    if not is_mailbox(text):
        raise ValueError("give one bare address, such as reviewers@corp.example")
    return text


Mailbox = Annotated[str, AfterValidator(_mailbox)]
Name = Annotated[
    str, shaped(r"[\w.-]{1,64}", "use up to 64 letters, digits and . _ - with no spaces")
]
EventPattern = Annotated[
    str,
    shaped(
        r"(approval|meeting)\.(\*|[a-z_]+)",
        'write "approval.*", "meeting.*" or one type, such as "approval.decided"',
    ),
]


class WebhookSettings(Section):
    """A receiver of events, signed as Standard Webhooks."""

    name: Name = "webhook"
    """Names the receiver in logs and reports. Waiting events follow the name, not the URL."""
    url: HttpUrl
    """Where events are posted. Redirects are not followed."""
    secrets: list[SecretName] = Field(min_length=1)
    """Variables with `whsec_` signing secrets. Each one signs, so that one can be rotated."""
    events: list[EventPattern] = Field(["approval.*"], min_length=1)
    """Event types, or a family such as `meeting.*`. Meeting events hold what people said."""

    @field_validator("url")
    @classmethod
    def _no_password(cls, url: HttpUrl) -> HttpUrl:
        if url.password:
            raise ValueError("leave the password out: the receiver checks the signature instead")
        return url


class ChatSettings(Section):
    """A Slack or Mattermost channel that hears of items to review."""

    kind: Literal["slack", "mattermost"]
    """Decides how text is escaped."""
    name: Name | None = None
    """Tells two channels of one kind apart. The default is the kind."""
    url_secret: SecretName
    """The variable with the incoming webhook's URL, which is a secret."""
    namespaces: list[str] = []
    """Only items of these namespaces. By default, all of the tenant's."""

    @property
    def key(self) -> str:
        return self.name or self.kind


class MailOAuthSettings(Section):
    """Logging in to the mail server with OAuth client credentials, as Exchange Online requires."""

    token_url: Annotated[HttpUrl, UrlConstraints(allowed_schemes=["https"])]
    """At Microsoft, `https://login.microsoftonline.com/TENANT_ID/oauth2/v2.0/token`."""
    client_id: str = Field(min_length=1)
    """The application's id."""
    client_secret: SecretName = "SMTP_OAUTH_SECRET"
    """The variable with the application's secret."""
    scope: str = "https://outlook.office365.com/.default"
    """What the token is asked for."""


class EmailSettings(Section):
    """The mail server for notices to reviewers and askers."""

    host: str = Field(min_length=1)
    """The SMTP server."""
    security: Literal["starttls", "tls", "none"] = "starttls"
    """`starttls` refuses a server that does not offer it."""
    port: int | None = Field(None, ge=1, le=65535)
    """By default 587 for `starttls`, 465 for `tls` and 25 for `none`."""
    username: str | None = None
    """The account, if the server wants one. With `oauth`, the default is `sender`."""
    password_secret: SecretName | None = None
    """The variable with the account's password."""
    sender: Mailbox
    """The `From` address."""
    reviewers: list[Mailbox] = []
    """Addresses that hear of every item, besides the reviewers who may decide it."""
    oauth: MailOAuthSettings | None = None

    @model_validator(mode="after")
    def _login_is_whole_and_private(self) -> Self:
        if self.oauth and self.password_secret:
            raise ValueError("give password_secret or oauth, not both")
        if not self.oauth and bool(self.username) != bool(self.password_secret):
            raise ValueError("username and password_secret go together")
        if (self.username or self.oauth) and self.security == "none":
            raise ValueError('a login needs security = "starttls" or "tls"')
        return self


EMAIL = "email"
"""The name of the mail server among a tenant's destinations."""


class DeliverySettings(Section):
    """Where a tenant's events and notices go."""

    webhooks: list[WebhookSettings] = []
    chats: list[ChatSettings] = []
    email: EmailSettings | None = None
    timeout: float = Field(15, gt=0, le=120)
    """Seconds that one attempt may take."""
    retry_days: float = Field(7, gt=0)
    """How long a message is retried before it is dropped and counted as failed."""

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [*(hook.name for hook in self.webhooks), *(chat.key for chat in self.chats), EMAIL]
        for name, count in Counter(names).items():
            if count > 1:
                raise ValueError(
                    f"{count} destinations are called {name!r}: give each its own name"
                )
        return self
