"""Every known kind of difference from ModSecurity 3.0.9. docs/managed-rules.md explains each under the same name.

Most are proved for each request: it is sent again without the supposed cause, and then both must agree.
"""

import re
from dataclasses import replace

from selvedge_workers.managed.tokens import SHAPES
from tests.edge.agreement.generator import DROPPED_HEADERS

BROKEN_BODY = 200002
# Chains whose later links read what the first one matched.
CHAINS_OVER_MATCHES = {931130, 932200, 943110}
CHAIN_AFTER_LIKE_RULES = 944120
PARTS_VALUE = re.compile(rb'(name="[^"]*"\r\n\r\n)(.*?)(?=\r\n------Boundary)', re.DOTALL)


def _without_hidden_dot_segments(request):
    """The edge refuses a dot segment that only some origins would resolve, as in `/.;/` or `/..%2F`."""
    return replace(request, path=re.sub(r"(?i)(?:\.|%2e){1,2}(?=[;/]|%2f|%3b|%5c|$)", "_", request.path))


def _without_dropped_headers(request):
    """The edge removes these before any rule runs, so the rules against them find nothing."""
    return replace(request, headers=dict(field for field in request.headers.items() if field not in DROPPED_HEADERS))


def _without_line_breaks_in_parts(request):
    """ModSecurity loses them when it joins a value's lines."""
    return replace(request, body=PARTS_VALUE.sub(lambda part: part[1] + re.sub(rb"\r?\n", b"", part[2]), request.body))


def _without_a_parts_charset(request):
    """ModSecurity leaves the line's end on a part's header, and rule 922110 then refuses even an allowed charset."""
    return replace(request, body=request.body.replace(b"; charset=utf-8\r\n", b"\r\n"))


def _without_escaped_question_marks(request):
    """ModSecurity decodes first and then looks for the query, so it loses the rest of the path."""
    return replace(request, path=request.path.replace("%3F", ""))


def _without_token_cookies(request):
    """The edge spares random tokens the few rules that they trip by chance."""
    cookies = [cookie.partition("=") for cookie in request.headers.get("Cookie", "").split("; ")]
    kept = [
        f"{name}={value}"
        for name, _, value in cookies
        if not any(re.match(shape.replace(rb"\z", rb"\Z"), value.encode(), re.IGNORECASE) for shape in SHAPES.values())
    ]
    return (
        request
        if len(kept) == len(cookies)
        else replace(request, headers=request.headers | {"Cookie": "; ".join(kept) or None})
    )


def _without_an_empty_xml_body(request):
    """ModSecurity takes no body at all for a broken document. The edge has nothing to parse."""
    is_empty = not request.body and (request.headers.get("Content-Type") or "").endswith("xml")
    return replace(request, body=b"<order/>") if is_empty else request


def _has_broken_body(case):
    """Both stop it. The edge also inspects what could not be parsed."""
    return case.verdicts_agree and BROKEN_BODY in case.ours.rules & case.theirs.rules


def _has_several_matches_in_a_chain(case):
    """ModSecurity hands only the last match to the next link. The edge hands on each."""
    is_only_in_chains = not case.only_theirs and case.only_ours <= CHAINS_OVER_MATCHES
    return is_only_in_chains and bool(case.ours.rules & CHAINS_OVER_MATCHES) and case.ours.score > case.theirs.score


def _has_matches_left_over(case):
    """ModSecurity's MATCHED_VARS still holds what the rules just before matched, and this chain scores each again."""
    is_same_rules = not (case.only_ours or case.only_theirs)
    return is_same_rules and CHAIN_AFTER_LIKE_RULES in case.ours.rules and case.theirs.score > case.ours.score


REMEDIES = {
    "Line breaks in a part": _without_line_breaks_in_parts,
    "A part's charset": _without_a_parts_charset,
    "An escaped question mark": _without_escaped_question_marks,
    "Dropped headers": _without_dropped_headers,
    "Random tokens": _without_token_cookies,
    "Empty XML": _without_an_empty_xml_body,
    "Hidden dot segments": _without_hidden_dot_segments,
}
SIGNS = {
    "Broken bodies": _has_broken_body,
    "Several matches in a chain": _has_several_matches_in_a_chain,
    "Matches left over": _has_matches_left_over,
}


def explanations(comparison, cases):
    """For the number of each request that differs, its kind or None. Of several causes, the last is named."""
    left = {case.request.number: case for case in cases if case.differs}
    kinds = dict.fromkeys(left)
    for kind, remedy in REMEDIES.items():
        changed = [request for case in left.values() if (request := remedy(case.request)) != case.request]
        for case in comparison.cases(changed):
            left[case.request.number] = case
            if not case.differs:
                kinds[case.request.number] = kind
                del left[case.request.number]
    for number, case in left.items():
        kinds[number] = next((kind for kind, shows in SIGNS.items() if shows(case)), None)
    return kinds
