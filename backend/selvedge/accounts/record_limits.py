"""Which DNS records a token may read and edit. docs/tokens.md defines the patterns."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

ANY = "*"
# The label of a wildcard record, as a pattern writes it.
LITERAL_ASTERISK = r"\*"
# One or more labels. Escapes go in pairs, so that the dot in `a\.b` cannot pass for the end of a label.
_LABELS = r"(?:[^\\]|\\.)+"

# {"name": pattern, "types": [type, …] or [ANY]}
RecordLimit = Mapping[str, Any]


@lru_cache(maxsize=1024)
def name_expression(pattern: str) -> str:
    """A regular expression that Python and PostgreSQL read alike."""
    special = {ANY: _LABELS, LITERAL_ASTERISK: r"\*"}
    return "^" + r"\.".join(special.get(label) or re.escape(label) for label in pattern.split(".")) + "$"


def covers(limits: Sequence[RecordLimit], name: str, record_type: str) -> bool:
    return not limits or any(
        (ANY in limit["types"] or record_type in limit["types"]) and re.match(name_expression(limit["name"]), name)
        for limit in limits
    )
