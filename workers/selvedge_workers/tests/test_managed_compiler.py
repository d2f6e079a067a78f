import codecs
import re

import pytest
from django.conf import settings

from selvedge.contract.managed_pb2 import Condition, Selector
from selvedge.firewall.managed import OWASP, PATCHES, SCORE_RULE, Profile
from selvedge_workers.managed.errors import SourceError
from selvedge_workers.managed.sources import core_rule_set
from selvedge_workers.tests.seclang import SCORES, compile_release, scoring
from tests.support.managed import compiled_set


def reasons(compiled):
    return {rule.number: rule.reason for rule in compiled.catalogue.uncompiled}


def spared(compiled, exemption):
    """The numbers of the rules, with the fields."""
    rules = compiled.message.rules
    return [
        ([rules[position].number for position in removal.rules], [field.name for field in removal.fields])
        for removal in exemption.removals
    ]


def rules_as_written():
    """Each id with the text up to the next, found without the reader."""
    lines = (line for path in core_rule_set(settings.CRS_DIR).files for line in path.read_text("latin-1").split("\n"))
    _, *pieces = re.split(r"\bid:'?(\d+)", "\n".join(line for line in lines if not line.lstrip().startswith("#")))
    return dict(zip(map(int, pieces[::2]), pieces[1::2], strict=True))


def test_every_rule_of_the_core_rule_set_is_compiled_folded_or_listed():
    compiled, written = compiled_set(OWASP), rules_as_written()
    catalogue = compiled.catalogue
    exempting = {exemption.number for exemption in compiled.message.exemptions}
    running = exempting | {rule.number for rule in catalogue.rules}

    assert sorted([*running, *reasons(compiled), *catalogue.folded]) == sorted(written)
    assert {rule.id for rule in compiled.message.rules} | {SCORE_RULE.bytes} == {r.id.bytes for r in catalogue.rules}
    assert [number for number in catalogue.folded if re.search(r"_pl\d=\+|\bblock,", written[number])] == []


def test_no_rule_against_an_attack_is_left_out():
    compiled = compiled_set(OWASP)
    attacks = {number for number, text in rules_as_written().items() if 921000 <= number < 945000 and "_pl" in text}

    assert len(attacks) > 100
    assert attacks <= {rule.number for rule in compiled.message.rules}
    assert compiled_set(PATCHES).catalogue.uncompiled == []


def test_guards_become_levels_and_settings_become_constants(tmp_path):
    guard = 'SecRule TX:EXECUTING_PARANOIA_LEVEL "@lt 2" "id:11,phase:2,pass,nolog,skipAfter:END"\n'
    methods = scoring(10, "!@within %{tx.allowed_methods}", "REQUEST_METHOD", "tag:attack-generic,tag:'capec/1'")
    compiled = compile_release(
        tmp_path, methods + guard + scoring(12) + "SecMarker END\n" + scoring(13, more="phase:1")
    )

    early, _, first, second = compiled.message.rules
    assert [(rule.number, rule.level, rule.score) for rule in (early, first, second)] == [
        (13, 1, 5),
        (10, 1, 5),
        (12, 2, 5),
    ]
    assert (first.conditions[0].argument, first.conditions[0].is_negated) == (b"GET POST", True)
    assert early.conditions[0].targets[0].collection == Selector.ARGS_GET
    assert [(rule.categories, rule.enabled) for rule in compiled.catalogue.rules[:2]] == [
        (["paranoia-level-1", "attack-generic"], True),
        (["paranoia-level-2"], False),
    ]
    assert (compiled.release, compiled.catalogue.folded) == ("1.2", [1, 2, 11])


def test_a_value_handed_along_a_chain_becomes_a_capture(tmp_path):
    rules = f"""
        SecRule ARGS "@rx //(\\w+)" "id:10,block,capture,setvar:'tx.host_%{{MATCHED_VAR_NAME}}=.%{{tx.1}}',chain"
            SecRule TX:/^host_/ "!@endsWith .%{{request_headers.host}}" "{SCORES}"
    """
    _, second = compile_release(tmp_path, rules).message.rules[-1].conditions

    assert second == Condition(
        targets=[Selector(collection=Selector.CAPTURE, group=1, prefix=b".")],
        comparison=Condition.ENDS_WITH,
        is_negated=True,
        argument=b".",
        argument_tail=Selector(collection=Selector.REQUEST_HEADERS, name=b"host"),
    )


def test_a_profile_spares_only_later_rules_and_only_where_it_is_not_skipped(tmp_path):
    profile = """
        SecRule &TX:crs_exclusions_shop|TX:crs_exclusions_shop "@eq 0" "id:20,pass,nolog,skipAfter:END-SHOP"
        SecRule REQUEST_FILENAME "!@contains /admin/" "id:21,pass,nolog,skipAfter:END-SHOP"
        SecAction "id:22,pass,nolog,ctl:ruleRemoveTargetByTag=sqli;ARGS:note,ctl:ruleRemoveById=31-32"
        SecMarker END-SHOP
    """
    rules = scoring(10, more="tag:sqli") + profile + scoring(30, more="tag:sqli") + scoring(31, more="tag:sqli")
    compiled = compile_release(tmp_path, rules)

    [exemption] = compiled.message.exemptions
    assert (exemption.profile, spared(compiled, exemption)) == ("shop", [([31], []), ([30], [b"note"])])
    assert [(found.argument, found.is_negated, found.wants_no_match) for found in exemption.conditions] == [
        (b"/admin/", True, True)
    ]


def test_a_plugin_is_a_profile_and_may_allow_more_methods(tmp_path):
    plugin = """
        SecRule TX:wordpress-rule-exclusions-plugin_enabled "@eq 0" "id:20,phase:1,pass,nolog,ctl:ruleRemoveById=21"
        SecRule REQUEST_FILENAME "@beginsWith /api/" \\
            "id:21,phase:1,pass,nolog,setvar:'tx.allowed_methods=%{tx.allowed_methods} PUT'"
    """
    methods = scoring(10, "!@within %{tx.allowed_methods}", "REQUEST_METHOD")
    compiled = compile_release(tmp_path, methods, **{"plugins/wordpress-rule-exclusions-before.conf": plugin})

    [exemption] = compiled.message.exemptions
    assert compiled.catalogue.profiles == [Profile("wordpress", "WordPress")]
    assert [condition.argument for condition in exemption.conditions] == [b"/api/", b"GET POST PUT"]
    assert spared(compiled, exemption) == [([10], [])]
    assert compiled.message.rules[-1].conditions[0].argument == b"GET POST"


def test_an_exception_behind_an_uncompiled_jump_is_not_made_for_everyone(tmp_path):
    rules = """
        SecRule REMOTE_ADDR "!@ipMatch 10.0.0.0/8" "id:20,pass,nolog,skipAfter:END"
        SecAction "id:21,pass,nolog,ctl:ruleEngine=Off"
        SecMarker END
    """
    compiled = compile_release(tmp_path, rules + scoring(30))

    assert (list(compiled.message.exemptions), list(reasons(compiled))) == ([], [20, 21])


def test_skip_spares_so_many_rules_of_its_own_phase(tmp_path):
    skipping = 'SecRule REQBODY_PROCESSOR "@streq JSON" "id:20,phase:2,pass,nolog,skip:2"\n'
    later = scoring(21) + scoring(22, more="phase:1") + "SecMarker BETWEEN\n" + scoring(23) + scoring(24)
    compiled = compile_release(tmp_path, scoring(10) + skipping + later)

    [exemption] = compiled.message.exemptions
    assert (exemption.conditions[0].argument, spared(compiled, exemption)) == (b"JSON", [([21, 23], [])])


def test_the_operators_own_directives_apply(tmp_path):
    after = "SecRuleRemoveById 10\nSecRuleUpdateTargetById 11 \"!REQUEST_COOKIES:/^_ga|b/|ARGS:'a b'\"\n"
    compiled = compile_release(tmp_path, scoring(10) + scoring(11) + after)

    [condition] = compiled.message.rules[-1].conditions
    assert ([target.name for target in condition.targets], condition.excluded[0].name_pattern) == (
        [b"", b"a b"],
        b"^_ga|b",
    )
    assert reasons(compiled) == {10: "The set's own files remove it."}


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (scoring(10, "@verifyCC \\d+"), "The operator @verifycc is not supported."),
        (scoring(10, variables="FULL_REQUEST"), "The variable FULL_REQUEST is not supported."),
        (scoring(10, more="t:sha1"), "The transformation sha1 is not supported."),
        (scoring(10, more="exec:run.lua"), "The action exec is not supported."),
        (scoring(10, more="phase:4"), "responses are not inspected"),
        (scoring(10, "@eq 1", "IP:banned"), "keeps state between requests"),
        (scoring(10, "@eq 1", "TX:strict"), "off until crs-setup.conf sets tx.strict"),
        (scoring(10, "@pmFromFile ../crs-setup.conf"), "in a file beside it"),
        ('SecRule ARGS "@rx a" "id:10,pass,ctl:requestBodyAccess=Off"', "ctl:requestBodyAccess=Off is not supported"),
        ('SecRule ARGS "@rx a" "id:10,pass,setvar:tx.inbound_anomaly_score_threshold=9"', "Use overrides"),
        ('SecRule ARGS "@rx a" "id:10,pass,setvar:tx.anomaly_score_pl1=-5"', "Use overrides"),
        ('SecAction "id:10,pass,setvar:tx.paranoia_level=3"', "each zone chooses"),
    ],
)
def test_a_rule_that_cannot_be_compiled_is_listed_and_the_others_run(tmp_path, rule, reason):
    compiled = compile_release(tmp_path, f"{rule}\n{scoring(11)}")

    assert reason in reasons(compiled)[10]
    assert [found.number for found in compiled.message.rules] == [200002, 11]


@pytest.mark.parametrize(
    ("rules", "problem"),
    [
        ('\n\nSecRule ARGS "@rx a', "10-rules.conf, line 3: a quotation is not closed"),
        ('SecRule ARGS "@rx a" "block"', "line 1: a rule needs an id"),
        (scoring(10) + scoring(10), "line 3: the id 10 is used twice"),
        ('SecRule ARGS "@rx a" "id:10,chain"', "ends within the chain of rule 10"),
        ('SecRule ARGS "@rx a" "id:10,chain"\n\xa0SecRule ARGS "@rx b"', r"with a SecRule, not '\xa0SecRule'"),
        ("", "10-rules.conf is empty"),
        ("SecRuleEngine Off", "'SecRuleEngine' with 1 arguments is no directive that we support"),
        (scoring(10, "@pmFromFile gone.data"), "gone.data cannot be read: No such file"),
        (scoring(10).encode("utf-16"), "Save it as UTF-8"),
        ("SecAction \"id:10,deny,msg:'Not set up'\"", "Rule 10 would stop every request: Not set up"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(tmp_path, rules, problem):
    with pytest.raises(SourceError, match=re.escape(problem)):
        compile_release(tmp_path, rules)


@pytest.mark.parametrize(("mark", "line_end"), [(codecs.BOM_UTF8, "\r\n"), (b"", "\r"), (codecs.BOM_UTF8, "\n")])
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, mark, line_end):
    rules, phrases = scoring(10, "@pmFromFile words.data"), "première\n# a remark\n\nlast word \n"
    clean = compile_release(tmp_path / "clean", rules, **{"rules/words.data": phrases})
    rules, phrases = (mark + text.replace("\n", line_end).encode() for text in (rules, phrases))
    saved = compile_release(tmp_path / "saved", rules, **{"rules/words.data": phrases, "rules/._10.conf": b"\0\5"})

    assert saved == clean
    assert clean.message.rules[-1].conditions[0].phrases == ["première".encode(), b"last word "]
