from functools import cached_property

from selvedge_deploy.configuration.differences import Difference
from selvedge_deploy.configuration.plans import Fault, Write
from selvedge_deploy.configuration.remote import Json
from selvedge_deploy.configuration.sections.base import Section
from selvedge_deploy.configuration.shapes import MapOf, unknown


class ErrorPages(Section):
    name = "error_pages"
    shape = MapOf(str)

    @cached_property
    def _pages(self) -> dict[str, str | None]:
        """None for one that is the edge's own."""
        return {row["id"]: self._content(row) for row in self.zone.listing("/custom_pages")}

    def _content(self, row: Json) -> str | None:
        if row["state"] != "customized":
            return None
        if not (content := self.zone.get(f"/custom_pages/{row['id']}").get("content")):
            self.unread.append(f"{row['id']}: The API does not give its HTML, which came from {row.get('url')}.")
        return str(content) if content else None

    def present(self) -> dict[str, str]:
        return {occasion: content for occasion, content in self._pages.items() if content}

    def plan(self, wanted: dict[str, str]) -> list[Write]:
        for occasion in wanted:
            if occasion not in self._pages:
                raise Fault((self.name, occasion), unknown("page", occasion, self._pages))
        writes = []
        for occasion, before in self._pages.items():
            if (after := wanted.get(occasion)) != before:
                body = {"state": "default"} if after is None else {"state": "customized", "content": after}
                difference = Difference(self.name, occasion, before, after)
                writes.append(Write("PUT", f"/custom_pages/{occasion}", body, (self.name, occasion), [difference]))
        return writes
