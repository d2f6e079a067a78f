from selvedge.api.errors import Forbidden


class Suspended(Forbidden):
    code = 7431


def refuse_if_suspended(name: str, reason: str, deed: str) -> None:
    if reason:
        raise Suspended(f"The operator has suspended {name}, so it cannot {deed}. The reason: {reason}")
