"""MediaWiki, through `api.php`. A path is `NAMESPACE/PAGE_ID`, which survives a rename."""

from collections.abc import Iterable, Iterator
from typing import Any

from rag_index.formats import Content
from rag_index.formats.isolation import Reader
from rag_index.hashing import digest
from rag_index.sources.base import ListedDocument, Rules, SourceError
from rag_index.sources.web import Params, Web, documented

_ALWAYS: Params = {"format": "json", "formatversion": 2, "maxlag": 5}


class MediaWiki:
    def __init__(
        self,
        web: Web,
        api: str,
        namespaces: Iterable[int],
        rules: Rules,
        login: tuple[str, str] | None = None,
        batch: int | str = "max",
    ) -> None:
        self.parts = [str(namespace) for namespace in namespaces]
        self.rules = rules
        self._web = web
        self._api = api
        self._login = login
        self._logged_in = False
        self._batch = batch

    def entries(self, part: str) -> Iterator[ListedDocument]:
        query: Params = {
            "action": "query",
            "generator": "allpages",
            "gapnamespace": part,
            "gapfilterredir": "nonredirects",
            "gaplimit": self._batch,
            "prop": "info",
            "inprop": "url",
        }
        position: Params = {}
        with documented("MediaWiki"):
            while True:
                reply = self._call({**query, **position})
                if not reply.keys() & {"query", "continue", "batchcomplete"}:
                    raise KeyError("query")
                for page in reply.get("query", {}).get("pages", ()):
                    yield self._entry(part, page)
                if "continue" not in reply:
                    return
                if reply["continue"] == position:
                    raise SourceError("the listing does not advance")
                position = reply["continue"]

    def load(self, entry: ListedDocument, reader: Reader) -> Content:
        plain = {"disableeditsection": 1, "disablelimitreport": 1, "disabletoc": 1}
        with documented("MediaWiki"):
            reply = self._call(
                {"action": "parse", "pageid": entry.locator, "prop": "text", **plain}
            )
            markup = reply["parse"]["text"].encode(errors="ignore")
        return reader.read(entry.suffix, markup)

    def _entry(self, part: str, page: dict[str, Any]) -> ListedDocument:
        return ListedDocument(
            path=f"{part}/{page['pageid']}",
            suffix=".mediawiki-html",
            # `touched` also moves when a template of the page is edited.
            stamp=digest(page["lastrevid"], page["touched"], page["title"], page["canonicalurl"]),
            audience=self.rules.audience(part),
            title=page["title"],
            url=page["canonicalurl"],
            locator=str(page["pageid"]),
        )

    def _call(self, params: Params) -> Any:
        if self._login and not self._logged_in:
            self._log_in(*self._login)
        # With `assert`, a session that has expired is an error, not a visitor's shorter listing.
        asserted = {"assert": "user"} if self._login else {}
        return _checked(self._web.json(self._api, {**params, **asserted, **_ALWAYS}))

    def _log_in(self, name: str, password: str) -> None:
        asked = {"action": "query", "meta": "tokens", "type": "login", **_ALWAYS}
        token = _checked(self._web.json(self._api, asked))["query"]["tokens"]["logintoken"]
        form = {"action": "login", "lgname": name, "lgpassword": password, "lgtoken": token}
        reply = _checked(self._web.json(self._api, form={**form, **_ALWAYS}))
        if reply["login"]["result"] != "Success":
            raise SourceError(f"the wiki refused the login of {name}: check its bot password")
        self._logged_in = True


def _checked(reply: Any) -> Any:
    """Errors come with status 200."""
    if "error" not in reply:
        return reply
    code = str(reply["error"]["code"])[:40]
    advice = ": the wiki is private, so set a username" if code == "readapidenied" else ""
    raise SourceError(f"the wiki answered with the error {code}{advice}")
