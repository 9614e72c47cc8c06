"""The e-mail channel."""

import asyncio
import re
import smtplib
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from email.message import EmailMessage
from email.utils import formatdate

from gateway.config import OutboundSettings, required_secret
from gateway.config.delivery import EmailSettings
from gateway.delivery.channel import LOGIN_PAUSE, UNTRUSTED, NotDelivered, Notice, Send
from gateway.delivery.mail_oauth import OAuthLogin
from gateway.delivery.queue import Message
from gateway.errors import ConfigError
from gateway.runtime import Clock

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_NO_SUCH_MAILBOX = (501, 550, 551, 553)
_NO_PASSWORDS = re.compile(rb"basic authentication is (disabled|not supported)", re.IGNORECASE)
"""Exchange Online's words."""


class MailChannel:
    def __init__(
        self, settings: EmailSettings, outbound: OutboundSettings, timeout: float, clock: Clock
    ) -> None:
        self._settings = settings
        self._tls = outbound.tls()
        self._timeout = timeout
        self._clock = clock
        self._port = settings.port or _PORTS[settings.security]
        self._password = settings.password_secret and required_secret(settings.password_secret)
        self._oauth = settings.oauth and OAuthLogin(settings.oauth, outbound, timeout, clock)
        self._login = settings.username or (settings.sender if self._oauth else "")
        if not f"{self._login}{self._password}".isascii():
            raise ConfigError("the SMTP username and password must be ASCII")
        self.address = f"{settings.host}:{self._port}"

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Send]:
        yield lambda message: asyncio.to_thread(self._send, message)

    def _send(self, message: Message) -> None:
        try:
            with closing(self._open()) as smtp:
                if self._settings.security == "starttls":
                    smtp.starttls(context=self._tls)
                if self._oauth:
                    self._oauth(smtp, self._login)
                elif self._password:
                    smtp.login(self._login, self._password)
                smtp.send_message(self._letter(message))
                with suppress(OSError):  # The letter is taken, however the goodbye goes.
                    smtp.quit()
        except OSError as error:
            raise _explained(error) from error

    def _open(self) -> smtplib.SMTP:
        host, timeout = self._settings.host, self._timeout
        if self._settings.security == "tls":
            return smtplib.SMTP_SSL(host, self._port, timeout=timeout, context=self._tls)
        return smtplib.SMTP(host, self._port, timeout=timeout)

    def _letter(self, message: Message) -> EmailMessage:
        notice = Notice.model_validate_json(message.body)
        letter = EmailMessage()
        letter["From"] = self._settings.sender
        letter["To"] = notice.to
        # The library would decode `=?…?=` in a room's name, and a line break in it starts a header.
        letter["Subject"] = notice.headline.replace("=?", "= ?")
        letter["Date"] = formatdate(self._clock())
        letter["Message-ID"] = f"<{message.id}@{self._settings.sender.partition('@')[2]}>"
        letter["Auto-Submitted"] = "auto-generated"
        letter.set_content(f"{notice.headline}:\n\n{notice.link}\n", cte="quoted-printable")
        return letter


def _explained(error: OSError) -> NotDelivered:
    match error:
        case smtplib.SMTPRecipientsRefused(recipients=recipients):
            [(code, text)] = recipients.values()
            # 5.7.x is the server's policy, such as "relaying denied", which can be put right.
            final = code in _NO_SUCH_MAILBOX and b"5.7." not in text
            return NotDelivered(f"SMTP {code} for the recipient", final=final)
        case smtplib.SMTPResponseException(smtp_error=bytes(text)) if _NO_PASSWORDS.search(text):
            cause = "the mail server takes no passwords: set email.oauth"
            return NotDelivered(cause, pause=LOGIN_PAUSE)
        case smtplib.SMTPAuthenticationError():
            return NotDelivered("the SMTP login was refused", pause=LOGIN_PAUSE)
        case smtplib.SMTPResponseException(smtp_code=code):
            return NotDelivered(f"SMTP {code}")
        case smtplib.SMTPNotSupportedError():
            return NotDelivered(str(error))  # One of smtplib's own sentences, naming the extension.
        case ssl.SSLCertVerificationError():
            return NotDelivered(UNTRUSTED)
    return NotDelivered(type(error).__name__)
