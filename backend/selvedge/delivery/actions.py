from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.delivery.models import ErrorPage
from selvedge.delivery.pages import require_fit
from selvedge.zones.models import Zone


def find_page(zone: Zone, occasion: str) -> ErrorPage | None:
    return ErrorPage.objects.filter(zone=zone, occasion=occasion).first()


def customize_page(zone: Zone, occasion: str, content: str, *, url: str = "", actor: Actor) -> None:
    content = content.removeprefix("\ufeff")
    require_fit(content, "/url" if url else "/content")
    with changing(zone, actor=actor) as change:
        if page := find_page(zone, occasion):
            with change.editing(page):
                page.content, page.url = content, url
        else:
            change.created(ErrorPage.objects.create(zone=zone, occasion=occasion, content=content, url=url))


def reset_page(zone: Zone, occasion: str, *, actor: Actor) -> None:
    with changing(zone, actor=actor) as change:
        if page := find_page(zone, occasion):
            change.delete(page)
