"""The `[[tenants.NAME.sources]]` sections."""

from typing import Literal

from gateway.config.base import LocalPath, Principals, Section


class SourceSettings(Section):
    """A place that documents come from."""

    namespace: str
    """The area that its reviewers and trust belong to, such as `hr`."""
    audience: Principals
    """Who may read it: any of `everyone`, `staff`, `group:NAME` and `user:ID`."""
    review: Literal["full", "risk"] = "full"
    """`risk` holds only unsure or sensitive answers; `full` also those not yet trusted."""
    path: LocalPath
    """A folder of documents."""

    @property
    def key(self) -> str:
        """Names the source in the index. It must survive a move of the installation."""
        return f"{self.namespace}/{self.path.name}"
