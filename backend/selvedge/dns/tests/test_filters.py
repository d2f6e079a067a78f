from urllib.parse import parse_qs

import pytest

FILE = r"""
a        60 A     192.0.2.1           ; Rack 2 cf_tags=team:Web,env:prod
ab        1 A     192.0.2.10          ; 100% up cf_tags=team:ops,cf-proxied:true
bücher  120 AAAA  2001:db8::1         ; cf_tags=old
c       180 CNAME a.example.test.
quoted  240 TXT   "to" "ken\"1"
"""


@pytest.fixture
def labels(zone):
    zone.load(FILE)
    zone.add("bare", "TXT", 'token"1', ttl=300)
    return lambda query: [
        record["name"].split(".")[0] for record in zone.api.get(zone.path, **parse_qs(query, keep_blank_values=True))
    ]


def test_every_filter_narrows_the_list(labels):
    expected = {
        "type=a": "a ab",
        "type=TYPE28": "xn--bcher-kva",
        "proxied=true": "ab",
        "proxied=false&type=A": "a",
        "name=A.example.test.": "a",
        "name=a": "",
        "name=": "",
        "name.exact=Bücher.example.test": "xn--bcher-kva",
        "name.startswith=A": "a ab",
        "name.contains=_": "",
        "name.endswith=b.example.test": "ab",
        "content=192.0.2.1": "a",
        "content=": "",
        "content=2001:0db8:0::1": "xn--bcher-kva",
        "content.exact=A.example.test.": "c",
        'content=token"1': "bare quoted",
        r'content="token\"1"': "bare quoted",
        "content.startswith=192.0.2.1": "a ab",
        "content.contains=OKE": "bare quoted",
        "content.endswith=.10": "ab",
        "comment=rack 2": "a",
        "comment.contains=%25": "ab",
        "comment.startswith=rack": "a",
        "comment.endswith=UP": "ab",
        "comment.present=": "a ab",
        "comment.absent=&type=TXT": "bare quoted",
        "tag=team": "a ab",
        "tag=TEAM:web": "a",
        "tag.exact=team:we": "",
        "tag.contains=team:p": "ab",
        "tag.startswith=team:w": "a",
        "tag.endswith=env:od": "a",
        "tag.present=old": "xn--bcher-kva",
        "tag.absent=env&type=A": "ab",
        "tag=team&tag=env": "a",
        "tag=old&tag=env&tag_match=any": "a xn--bcher-kva",
        "type=CNAME&comment=rack 2": "",
        "type=CNAME&comment=rack 2&match=any": "a c",
        "search=bücher": "xn--bcher-kva",
        "search=rack": "a",
        "search=ops": "ab",
        "search=token": "bare quoted",
        "search=cname": "c",
        "order=ttl&direction=desc": "bare quoted c xn--bcher-kva a ab",
        "order=type&per_page=2&page=2": "xn--bcher-kva c",
        "per_page=3&page=3": "",
    }
    assert {query: " ".join(labels(query)) for query in expected} == expected


@pytest.mark.parametrize(
    "query", ["nam=a", "cursor=x", "type=nonsense", "proxied=maybe", "order=id", "name=%00", "tag="]
)
def test_a_filter_that_cannot_be_applied_is_refused(zone, query):
    zone.api.refusal("GET", f"{zone.path}?{query}")


def test_options_that_we_lack_are_taken_only_at_their_default(zone):
    for path, option in (
        (zone.path, "include_shadow_metadata"),
        (zone.at(zone.add("a", "A", "192.0.2.1")), "include_shadow_metadata"),
        (f"{zone.path}/export", "include_generated_records"),
    ):
        assert zone.api.send("GET", f"{path}?{option}=false").status_code == 200
        assert option in zone.api.refusal("GET", f"{path}?{option}=true")["message"]
    assert "private_routing" in zone.refusal("b", "A", "192.0.2.1", private_routing=True)["message"]


def test_an_export_takes_the_filters(zone):
    zone.load(FILE)
    export = zone.export(type="AAAA")
    assert b"2001:db8::1" in export
    assert b"192.0.2." not in export
