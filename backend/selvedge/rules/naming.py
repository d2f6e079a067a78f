"""Rules and rulesets in the audit log's words."""

MAX_QUOTED = 60


def _quoted(text: str) -> str:
    line = " ".join("".join(each if each.isprintable() else " " for each in text[: 4 * MAX_QUOTED]).split())
    return f"“{line if len(line) <= MAX_QUOTED else line[: MAX_QUOTED - 1] + '…'}”"


def describe_rule(description: str, expression: str, noun: str = "rule") -> str:
    return f"the {noun} {_quoted(description.strip() or expression)}"


def describe_ruleset(name: str, phase: str, *, is_custom: bool) -> str:
    return f"the custom ruleset {_quoted(name)}" if is_custom else f"the entrypoint of {phase}"
