/* What the loader refuses, and how it says so. */
#include "../support/unit.h"
#include "sets.h"

#define ANY WHEN(REGEX, "a", TARGETS(OF(ARGS, )))
#define ONE_RULE(...) SET(RULES(RULE(7, __VA_ARGS__)))
#define ONE_CHAIN(...) ONE_RULE(.level = 1, .score = 5, CHAIN(__VA_ARGS__))
#define EXEMPTION(...) MESSAGE(Exemption, exemption, .number = 8, __VA_ARGS__)

static uint8_t filler[(4 << 20) + 1];

static ProtobufCBinaryData letters(size_t count)
{
    return (ProtobufCBinaryData){count, memset(filler, 'a', count)};
}

static struct waf_problem assert_refused(const Selvedge__ManagedSet *source, const char *reason)
{
    struct waf_problem problem;
    assert_null(load_set(source, &problem));
    if (!strstr(problem.reason, reason))
        fail_msg("refused because %s", problem.reason);
    assert_false(problem.lacked_memory);
    return problem;
}

static void assert_loads(const Selvedge__ManagedSet *source)
{
    struct waf_problem problem;
    struct waf_set *set = load_set(source, &problem);
    assert_string_equal(problem.reason, "");
    assert_non_null(set);
    waf_set_release(set);
}

TEST(an_entry_must_be_a_set_of_a_bounded_size)
{
    struct waf_problem problem;
    assert_null(waf_set_load(BYTES("\x0a\x05x"), &problem));
    assert_string_equal(problem.reason, "the managed set is malformed");
    assert_null(waf_set_load(bytes_of(filler, sizeof filler), &problem));
    assert_string_equal(problem.reason, "the managed set is larger than 4194304 bytes");
    assert_loads(SET());
}

TEST(a_refusal_names_the_rule_at_fault)
{
    struct waf_problem problem =
        assert_refused(SET(RULES(RULE(1, .level = 1, .score = 5, CHAIN(ANY)),
                                 RULE(2, .level = 1, .score = 5, CHAIN(WHEN(REGEX, "(", ))))),
                       "managed rule 2 has a pattern that does not compile: missing closing parenthesis");
    assert_true(problem.is_in_rule);
    assert_memory_equal(problem.rule_id, id_of(2).data, WAF_ID_LENGTH);

    Selvedge__ManagedSet *set = ONE_CHAIN(ANY);
    set->exemptions = (Selvedge__Exemption *[]){EXEMPTION(CHAIN(WHEN(REGEX, "(", )))};
    set->n_exemptions = 1;
    assert_false(assert_refused(set, "managed rule 8 has a pattern").is_in_rule);
}

TEST(each_id_is_whole_and_is_used_once)
{
    Selvedge__ManagedRule *rule = RULE(1, .level = 1, .score = 5, CHAIN(ANY));
    Selvedge__ManagedSet *set = SET(RULES(rule));
    assert_refused(SET(RULES(rule, rule)), "has no id of its own");
    set->judge_id.len = 3;
    assert_refused(set, "has a judge whose id is not 16 bytes");
    set->judge_id.len = 0;
    assert_refused(set, "scores in a set that has no judge");
    rule->id = id_of(JUDGE);
    assert_refused(SET(RULES(rule)), "has no id of its own");
    rule->id = TEXT("short");
    assert_refused(SET(RULES(rule)), "has no id of its own");
}

TEST(a_rule_has_a_level_a_condition_and_a_score_or_a_verdict)
{
    assert_loads(ONE_RULE(.level = 4, .score = 1000, CHAIN(ANY)));
    assert_refused(ONE_RULE(.score = 5, CHAIN(ANY)), "has a level outside 1 to 4");
    assert_refused(ONE_RULE(.level = 5, .score = 5, CHAIN(ANY)), "has a level outside 1 to 4");
    assert_refused(ONE_RULE(.level = 1, .score = 5), "has no condition");
    assert_refused(ONE_RULE(.level = 1, CHAIN(ANY)), "must either score");
    assert_refused(ONE_RULE(.level = 1, .score = 1001, CHAIN(ANY)), "must either score");
    assert_refused(ONE_RULE(.level = 1, .score = 5, .action = ACTION(LOG), CHAIN(ANY)), "must either score");
    assert_refused(ONE_RULE(.level = 1, .action = ACTION(SKIP), CHAIN(ANY)), "must either score");
}

TEST(what_a_later_edge_may_know_is_refused)
{
    assert_refused(ONE_CHAIN(MESSAGE(Condition, condition, .comparison = 18)), "a comparison that this edge does not");
    assert_refused(ONE_CHAIN(WHEN(COMPARISON_UNSPECIFIED, "", )), "a comparison that this edge does not know");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", AFTER(19))), "a transformation that this edge does not know");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", TARGETS(MESSAGE(Selector, selector, .collection = 34)))),
                   "a collection that this edge does not know");
}

TEST(a_field_of_a_later_contract_is_refused_wherever_it_stands)
{
    Selvedge__Removal *removal = MESSAGE(Removal, removal, );
    Selvedge__Exemption *exemption = EXEMPTION(REPEATED(removals, Selvedge__Removal *, removal));
    Selvedge__Condition *condition = ANY;
    Selvedge__ManagedSet *set = SET(RULES(RULE(1, .level = 1, .score = 5, CHAIN(condition))),
                                    REPEATED(exemptions, Selvedge__Exemption *, exemption));
    ProtobufCMessage *parts[] = {&set->base,       &set->rules[0]->base, &condition->base, &condition->targets[0]->base,
                                 &exemption->base, &removal->base};
    ProtobufCMessageUnknownField field = {.tag = 99, .len = 1, .data = &(uint8_t){1}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i]->unknown_fields = &field;
        parts[i]->n_unknown_fields = 1;
        assert_refused(set, "has a part that this edge does not know");
        parts[i]->n_unknown_fields = 0;
    }
    assert_loads(set);
}

TEST(a_selector_must_make_sense_where_it_stands)
{
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", TARGETS(OF(ARGS, .value_pattern = TEXT("a"))))), "chooses a target by");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", .argument_tail = OF(ARGS, .value_pattern = TEXT("a")))),
                   "chooses its argument by");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", TARGETS(OF(ARGS, .name = TEXT("a"), .name_pattern = TEXT("b"))))),
                   "both by a name and by a pattern");
    assert_refused(ONE_CHAIN(ANY, WHEN(EQUALS, "", TARGETS(OF(MATCHED, .is_count = true)))), "counts earlier matches");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", TARGETS(OF(ARGS, .group = 1)))), "for what is no capture");
    assert_refused(ONE_CHAIN(ANY, WHEN(EQUALS, "", TARGETS(OF(CAPTURE, .group = 10)))), "names a group above 9");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", TARGETS(OF(MATCHED, )))), "before there is one");
    assert_refused(ONE_CHAIN(WHEN(REGEX, "(a)", .is_negated = true), WHEN(EQUALS, "", TARGETS(OF(CAPTURE, )))),
                   "before there is one");
    assert_refused(ONE_CHAIN(ANY, WHEN(EQUALS, "", REPEATED(excluded, Selvedge__Selector *, OF(MATCHED, )))),
                   "leaves out what is no field");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", .argument_tail = OF(ARGS, .is_count = true))), "ends in a count");
    assert_refused(ONE_CHAIN(WHEN(REGEX, "a", .argument_tail = OF(ARGS, ))), "that its comparison does not take");
}

TEST(a_pattern_cannot_turn_to_unicode)
{
    assert_refused(ONE_CHAIN(WHEN(REGEX, "(*UTF)a", )), "does not compile");
}

TEST(the_parts_of_a_rule_are_limited)
{
    Selvedge__Condition *any = ANY;
    assert_loads(ONE_CHAIN(any, any, any, any, any, any, any, any));
    assert_refused(ONE_CHAIN(any, any, any, any, any, any, any, any, any), "has more than 8 conditions");
    assert_loads(ONE_CHAIN(WHEN(EQUALS, "", AFTER(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12))));
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", AFTER(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13))), "more than 12");
    assert_loads(ONE_CHAIN(WHEN(PHRASES, "", REPEATED(phrases, ProtobufCBinaryData, letters(1024)))));
    assert_refused(ONE_CHAIN(WHEN(PHRASES, "", REPEATED(phrases, ProtobufCBinaryData, letters(1025)))), "has a phrase");
    assert_refused(ONE_CHAIN(WHEN(PHRASES, "", REPEATED(phrases, ProtobufCBinaryData, letters(0)))), "has a phrase");
    assert_refused(ONE_CHAIN(WHEN(EQUALS, "", TARGETS(OF(ARGS, .name = letters(1024))))), "a selector of more than");
    any->argument = letters((64 << 10) + 1);
    assert_refused(ONE_CHAIN(any), "goes over the limits on patterns");
}

TEST(a_set_has_at_most_512_rules)
{
    static Selvedge__ManagedRule rules[WAF_MAX_RULES + 1];
    static Selvedge__ManagedRule *listed[COUNT_OF(rules)];
    static uint32_t ids[COUNT_OF(rules)][WAF_ID_LENGTH / sizeof(uint32_t)];
    Selvedge__ManagedRule *model = RULE(1, .level = 1, .score = 1, CHAIN(WHEN(EQUALS, "a", TARGETS(OF(ARGS, )))));
    for (uint32_t i = 0; i < COUNT_OF(rules); i++) {
        ids[i][0] = i;
        rules[i] = *model;
        rules[i].id.data = (uint8_t *)ids[i];
        listed[i] = &rules[i];
    }
    assert_refused(SET(.rules = listed, .n_rules = WAF_MAX_RULES + 1), "has more than 512 rules");

    struct waf_problem problem;
    struct waf_set *set = load_set(SET(.rules = listed, .n_rules = WAF_MAX_RULES), &problem);
    struct waf_plan *plan = waf_plan_make(set, EXECUTE());
    struct arena arena = arena_with_limit(1 << 20);
    struct waf_request request = read_request(BYTES("GET /?x=a"), &arena);
    struct waf_result result;
    waf_inspect(plan, BYTES(""), &request, &(int64_t){INT64_MAX}, &arena, &result);
    assert_string_equal(describe_result(&result, false), "BLOCK 99 512/5");
    arena_clear(&arena);
    waf_plan_free(plan);
    waf_set_release(set);
}

TEST(an_exemption_removes_only_rules_that_there_are)
{
    Selvedge__Removal *removal = MESSAGE(Removal, removal, REPEATED(rules, uint32_t, 0));
    assert_refused(
        SET(REPEATED(exemptions, Selvedge__Exemption *, EXEMPTION(REPEATED(removals, Selvedge__Removal *, removal)))),
        "managed rule 8 removes a rule that the set lacks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_must_be_a_set_of_a_bounded_size),
        cmocka_unit_test(a_refusal_names_the_rule_at_fault),
        cmocka_unit_test(each_id_is_whole_and_is_used_once),
        cmocka_unit_test(a_rule_has_a_level_a_condition_and_a_score_or_a_verdict),
        cmocka_unit_test(what_a_later_edge_may_know_is_refused),
        cmocka_unit_test(a_field_of_a_later_contract_is_refused_wherever_it_stands),
        cmocka_unit_test(a_selector_must_make_sense_where_it_stands),
        cmocka_unit_test(a_pattern_cannot_turn_to_unicode),
        cmocka_unit_test(the_parts_of_a_rule_are_limited),
        cmocka_unit_test(a_set_has_at_most_512_rules),
        cmocka_unit_test(an_exemption_removes_only_rules_that_there_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
