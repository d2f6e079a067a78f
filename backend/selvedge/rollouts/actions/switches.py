from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.models import EdgeGroup
from selvedge.rollouts.models import OffSwitch
from selvedge.rollouts.modules import Module


def switch_off(
    module: Module, group: EdgeGroup | None, comment: str = "", *, accepts_exposure: bool = False, actor: Actor
) -> OffSwitch:
    """It is never staged. Doing it again changes nothing."""
    if module.fails_open and not accepts_exposure:
        raise Invalid(
            f"{module.name} fails open, so switching it off lets through what it would stop. {module.when_off} "
            "Accept the exposure to go on.",
            pointer="/accept_exposure",
        )
    with changing(PLATFORM, actor=actor) as change:
        if group:
            reload(group)
        switch, is_new = OffSwitch.objects.get_or_create(module=module.name, group=group, defaults={"comment": comment})
        if is_new:
            change.created(switch)
            change.summary = f"Switched {module.name} off {_place(switch)}"
    return switch


def switch_on(switch: OffSwitch, *, actor: Actor) -> None:
    with changing(PLATFORM, actor=actor) as change:
        reload(switch)
        change.delete(switch)
        change.summary = f"Switched {switch.module} on again {_place(switch)}"


def _place(switch: OffSwitch) -> str:
    return f"in the group {switch.group.name}" if switch.group else "on every edge"
