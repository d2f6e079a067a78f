/* From a request to its verdicts: collections, chains, scores, overrides, exemptions and the budget. */
#include "../support/unit.h"
#include "sets.h"

#define HAS(literal) WHEN(CONTAINS, literal, TARGETS(OF(ARGS, )))
#define SCORING(n, points, ...) RULE(n, .level = 1, .score = (points), CHAIN(__VA_ARGS__))
#define ACTING(n, verdict, ...) RULE(n, .level = 1, .action = ACTION(verdict), CHAIN(__VA_ARGS__))
#define ON .state = SELVEDGE__OVERRIDE__SWITCH__ON
#define OFF .state = SELVEDGE__OVERRIDE__SWITCH__OFF
#define OVERRIDE(...) MESSAGE(Override, override, __VA_ARGS__)
#define FOR_CATEGORY(name, ...) \
    MESSAGE(CategoryOverride, category_override, .category = (name), .override = OVERRIDE(__VA_ARGS__))
#define FOR_RULE(n, ...) MESSAGE(RuleOverride, rule_override, .rule_id = id_of(n), .override = OVERRIDE(__VA_ARGS__))
#define BY_CATEGORY(...) REPEATED(categories, Selvedge__CategoryOverride *, __VA_ARGS__)
#define BY_RULE(...) REPEATED(rules, Selvedge__RuleOverride *, __VA_ARGS__)
#define SKIP(...) MESSAGE(Skip, skip, __VA_ARGS__)

#define VERDICTS(source, text, ...) inspect(&(struct trial){.set = (source), .request = (text), __VA_ARGS__})
#define MATCHES(source, text) VERDICTS(source, text, .shows_matches = true)

struct trial {
    const Selvedge__ManagedSet *set;
    const char *request;
    const Selvedge__Execute *execute;
    const Selvedge__Skip *skip;
    int64_t *work; /* Without it there is no end to the budget. */
    bool is_cut;
    bool shows_matches;
};

static struct waf_plan *plan_of(const Selvedge__ManagedSet *source, const Selvedge__Execute *execute)
{
    struct waf_problem problem;
    struct waf_set *set = load_set(source, &problem);
    assert_string_equal(problem.reason, "");
    struct waf_plan *plan = waf_plan_make(set, execute ? execute : EXECUTE());
    waf_set_release(set);
    return plan;
}

static const char *inspect(const struct trial *trial)
{
    struct waf_plan *plan = plan_of(trial->set, trial->execute);
    struct arena arena = arena_with_limit(64 << 10);
    struct waf_request request = read_request(bytes_of_text(trial->request), &arena);
    request.body_is_cut = trial->is_cut;
    request.skips = &trial->skip;
    request.skip_count = trial->skip != NULL;
    struct waf_result result;
    int64_t plenty = INT64_MAX;
    waf_inspect(plan, bytes_of_field(id_of(SET_ID)), &request, trial->work ? trial->work : &plenty, &arena, &result);
    waf_plan_free(plan);
    const char *verdicts = describe_result(&result, trial->shows_matches);
    arena_clear(&arena);
    return verdicts;
}

static void assert_selects(Selvedge__Selector *selector, const char *request, const char *matches)
{
    const char *found = MATCHES(SET(RULES(ACTING(1, LOG, WHEN(REGEX, "", TARGETS(selector))))), request);
    assert_string_equal(found + (*found ? strlen("LOG 1 ") : 0), matches);
}

TEST(the_request_line_is_taken_apart)
{
    const char *request = "GET /a%20b/c+d.php?x=%41+";
    assert_selects(OF(REQUEST_LINE, ), request, "(1 REQUEST_LINE GET /a%20b/c+d.php?x=%41+ HTTP/1.1)");
    assert_selects(OF(REQUEST_URI_RAW, ), request, "(1 REQUEST_URI_RAW /a%20b/c+d.php?x=%41+)");
    assert_selects(OF(REQUEST_URI, ), request, "(1 REQUEST_URI /a b/c+d.php?x=A+)");
    assert_selects(OF(REQUEST_FILENAME, ), request, "(1 REQUEST_FILENAME /a b/c+d.php)");
    assert_selects(OF(REQUEST_BASENAME, ), request, "(1 REQUEST_BASENAME c+d.php)");
    assert_selects(OF(QUERY_STRING, ), request, "(1 QUERY_STRING x=%41+)");
    assert_selects(OF(REMOTE_ADDR, ), request, "(1 REMOTE_ADDR 198.51.100.7)");
}

TEST(arguments_come_from_the_query_and_the_body)
{
    const char *request = "POST /?a=1&bb=2\nContent-Type: application/x-www-form-urlencoded\n\nA=3";
    assert_selects(OF(ARGS, ), request, "(1 ARGS:a 1) (1 ARGS:bb 2) (1 ARGS:A 3)");
    assert_selects(OF(ARGS_GET_NAMES, ), request, "(1 ARGS_NAMES:a a) (1 ARGS_NAMES:bb bb)");
    assert_selects(OF(ARGS_POST, ), request, "(1 ARGS:A 3)");
    assert_selects(OF(ARGS, .name = TEXT("a")), request, "(1 ARGS:a 1) (1 ARGS:A 3)");
    assert_selects(OF(ARGS, .name_pattern = TEXT("^B")), request, "(1 ARGS:bb 2)");
    assert_selects(OF(ARGS, .is_count = true), request, "(1 ARGS 3)");
    assert_selects(OF(ARGS_COMBINED_SIZE, ), request, "(1 ARGS_COMBINED_SIZE 7)");
    assert_selects(OF(ARGS_REPEATED_NAMES, ), "GET /?a&b&a&a", "(1 ARGS_REPEATED_NAMES:a a)");
}

TEST(cookies_come_from_every_header_that_has_them)
{
    const char *request = "GET /\nCookie: a=1; b;;\ncookie: c=3=4; =5";
    Selvedge__ManagedSet *set =
        SET(RULES(SCORING(1, 100, WHEN(REGEX, "^[abc]?$", TARGETS(OF(REQUEST_COOKIES_NAMES, )))),
                  SCORING(2, 1, WHEN(EQUALS, "3=4", TARGETS(OF(REQUEST_COOKIES, .name = TEXT("c")))))));
    assert_string_equal(VERDICTS(set, request, ), "BLOCK 99 401/5");
}

TEST(a_faulty_body_is_told_but_a_cut_one_is_not_faulty)
{
    Selvedge__ManagedSet *set =
        SET(RULES(ACTING(1, BLOCK, WHEN(EQUALS, "1", TARGETS(OF(REQBODY_ERROR, )))), ACTING(2, LOG, HAS("wool")),
                  ACTING(3, LOG, WHEN(BAD_URL_ENCODING, "", TARGETS(OF(REQUEST_BODY, ))))));
    const char *request = "POST /\nContent-Type: application/json\n\n[\"wool%2";
    assert_string_equal(VERDICTS(set, request, ), "LOG 2 LOG 3 BLOCK 1");
    assert_string_equal(VERDICTS(set, request, .is_cut = true), "LOG 2");
}

TEST(the_body_is_wanted_only_by_rules_that_run)
{
    Selvedge__ManagedSet *set =
        SET(RULES(SCORING(1, 5, WHEN(EQUALS, "a", TARGETS(OF(ARGS_GET, )))), SCORING(2, 5, HAS("a"))));
    struct waf_plan *all = plan_of(set, NULL);
    struct waf_plan *first = plan_of(set, EXECUTE(BY_RULE(FOR_RULE(2, OFF))));
    assert_true(waf_plan_reads_body(all));
    assert_false(waf_plan_reads_body(first));
    waf_plan_free(all);
    waf_plan_free(first);
}

TEST(each_matching_value_adds_to_the_score_once)
{
    Selvedge__ManagedSet *set =
        SET(RULES(SCORING(1, 2, WHEN(CONTAINS, "a", TARGETS(OF(ARGS, ), OF(ARGS_GET, )))), SCORING(2, 3, HAS("b"))));
    assert_string_equal(MATCHES(set, "GET /?x=aaa&y=a"), "");
    assert_string_equal(MATCHES(set, "GET /?x=ab"), "BLOCK 99 5/5 (1 ARGS:x ab) (2 ARGS:x ab)");
    assert_string_equal(VERDICTS(set, "GET /?x=a&y=a&z=a", ), "BLOCK 99 6/5");
}

TEST(a_value_may_be_judged_after_each_step_that_changes_it)
{
    Selvedge__Condition *condition =
        WHEN(CONTAINS, "a", TARGETS(OF(QUERY_STRING, )),
             AFTER(TRANSFORMATION(URL_DECODE), TRANSFORMATION(LOWERCASE), TRANSFORMATION(LENGTH)));
    Selvedge__ManagedSet *set = SET(RULES(SCORING(1, 5, condition)));
    assert_string_equal(VERDICTS(set, "GET /?a%41", ), "");
    condition->judges_every_step = true;
    assert_string_equal(VERDICTS(set, "GET /?a%41", ), "BLOCK 99 15/5");
    assert_string_equal(VERDICTS(set, "GET /?a", ), "BLOCK 99 5/5");
}

TEST(a_chain_hands_on_its_matches_and_captures)
{
    Selvedge__Condition *ending = WHEN(REGEX, "\\.(\\w+)$", TARGETS(OF(ARGS, )), AFTER(TRANSFORMATION(LOWERCASE)));
    Selvedge__Selector *wrapped = OF(CAPTURE, .group = 1, .prefix = TEXT("/"), .suffix = TEXT("/"));
    Selvedge__ManagedSet *set =
        SET(RULES(ACTING(1, LOG, ending, WHEN(BEGINS_WITH, "old", TARGETS(OF(MATCHED, )))),
                  ACTING(2, LOG, ending, WHEN(WITHIN, "/bak/ /sql/", TARGETS(wrapped))),
                  ACTING(3, LOG, ending,
                         WHEN(EQUALS, "x-", TARGETS(OF(REQUEST_METHOD, )), .argument_tail = OF(CAPTURE, .group = 1)))));
    assert_string_equal(MATCHES(set, "GET /?a=OLD.txt&b=older"), "LOG 1 (1 ARGS:a old.txt)");
    assert_string_equal(MATCHES(set, "GET /?a=a.ba&b=b.SQL"), "LOG 2 (2 ARGS:b /sql/)");
    assert_string_equal(VERDICTS(set, "x-png /?a=a.png", ), "LOG 3");
}

TEST(a_condition_may_leave_fields_out_or_want_no_match)
{
    Selvedge__Condition *condition = HAS("a");
    Selvedge__ManagedSet *set = SET(RULES(SCORING(1, 5, condition)));
    condition->excluded = (Selvedge__Selector *[]){OF(ARGS, .name_pattern = TEXT("^utm"))};
    condition->n_excluded = 1;
    assert_string_equal(MATCHES(set, "GET /?UTM_x=a&y=a"), "BLOCK 99 5/5 (1 ARGS:y a)");
    condition->excluded[0]->value_pattern = TEXT("^A$");
    assert_string_equal(MATCHES(set, "GET /?utm_x=a&utm_y=aa"), "BLOCK 99 5/5 (1 ARGS:utm_y aa)");
    condition->wants_no_match = true;
    assert_string_equal(VERDICTS(set, "GET /?utm_x=a&y=b&z=b", ), "BLOCK 99 5/5");
    assert_string_equal(VERDICTS(set, "GET /?y=a", ), "");
}

TEST(logs_come_first_then_one_challenge_then_one_block)
{
    Selvedge__Condition *a = HAS("a");
    Selvedge__ManagedSet *set =
        SET(RULES(ACTING(1, BLOCK, a), ACTING(2, BLOCK, a), ACTING(3, JS_CHALLENGE, a), ACTING(4, CHALLENGE, a),
                  ACTING(5, LOG, a), ACTING(6, LOG, a), ACTING(7, LOG, a), ACTING(8, LOG, a), ACTING(9, LOG, a),
                  ACTING(10, LOG, a), SCORING(11, 5, a)));
    assert_string_equal(VERDICTS(set, "GET /?x=a", .execute = EXECUTE(BY_RULE(FOR_RULE(JUDGE, .action = ACTION(LOG))))),
                        "LOG 5 LOG 6 LOG 7 LOG 8 LOG 9 LOG 99 5/5 JS_CHALLENGE 3 BLOCK 1");
}

TEST(many_matches_of_one_rule_do_not_hide_another)
{
    const char *verdicts =
        MATCHES(SET(RULES(SCORING(1, 1, WHEN(EQUALS, "", TARGETS(OF(ARGS, )))), SCORING(2, 1, HAS("b")))),
                "GET /?a&b&c&d&e&f&g&h&i&j&k&l&m&n&o&p&q&r&z=b");
    assert_non_null(strstr(verdicts, "BLOCK 99 19/5"));
    assert_non_null(strstr(verdicts, "(1 ARGS:o ) (2 ARGS:z b)"));
}

TEST(a_match_shows_its_part_of_the_value_but_no_credential)
{
    assert_string_equal(MATCHES(SET(RULES(ACTING(1, LOG, WHEN(REGEX, "w.+l", TARGETS(OF(ARGS, )))))),
                                "GET /?a=a+wool+hat&password=wool"),
                        "LOG 1 (1 ARGS:a wool) (1 ARGS:password MASKED)");
}

static const char *with_overrides(const Selvedge__Execute *execute)
{
    Selvedge__Condition *a = HAS("a");
    Selvedge__ManagedSet *set =
        SET(RULES(RULE(1, .level = 1, .score = 5, REPEATED(categories, char *, "x", "y"), CHAIN(a)),
                  RULE(2, .level = 2, .score = 10, REPEATED(categories, char *, "y"), CHAIN(a)),
                  RULE(3, .level = 1, .score = 20, .is_off_by_default = true, CHAIN(a)), ACTING(4, LOG, a)));
    return VERDICTS(set, "GET /?x=a", .execute = execute);
}

#define OVERRIDDEN(...) with_overrides(EXECUTE(__VA_ARGS__))

TEST(the_narrowest_and_latest_switch_wins)
{
    assert_string_equal(OVERRIDDEN(), "LOG 4 BLOCK 99 5/5");
    assert_string_equal(OVERRIDDEN(.of_set = OVERRIDE(ON)), "LOG 4 BLOCK 99 5/5");
    assert_string_equal(OVERRIDDEN(.of_set = OVERRIDE(OFF)), "");
    assert_string_equal(OVERRIDDEN(BY_CATEGORY(FOR_CATEGORY("paranoia-level-2", ON))), "LOG 4 BLOCK 99 15/5");
    assert_string_equal(OVERRIDDEN(.of_set = OVERRIDE(OFF), BY_CATEGORY(FOR_CATEGORY("y", ON), FOR_CATEGORY("x", OFF))),
                        "BLOCK 99 10/5");
    assert_string_equal(OVERRIDDEN(BY_CATEGORY(FOR_CATEGORY("y", OFF)), BY_RULE(FOR_RULE(1, ON), FOR_RULE(3, ON))),
                        "LOG 4 BLOCK 99 25/5");
    assert_string_equal(OVERRIDDEN(BY_CATEGORY(FOR_CATEGORY("gone", OFF)), BY_RULE(FOR_RULE(50, OFF))),
                        "LOG 4 BLOCK 99 5/5");
}

TEST(the_judge_takes_a_threshold_an_action_and_a_switch)
{
    assert_string_equal(OVERRIDDEN(BY_RULE(FOR_RULE(JUDGE, .score_threshold = 6))), "LOG 4");
    assert_string_equal(OVERRIDDEN(BY_RULE(FOR_RULE(JUDGE, OFF))), "LOG 4");
    assert_string_equal(OVERRIDDEN(.of_set = OVERRIDE(.action = ACTION(LOG))), "LOG 4 LOG 99 5/5");
    assert_string_equal(OVERRIDDEN(.of_set = OVERRIDE(.action = ACTION(CHALLENGE)),
                                   BY_RULE(FOR_RULE(JUDGE, .action = ACTION(BLOCK), .score_threshold = 2))),
                        "CHALLENGE 4 BLOCK 99 5/2");
}

TEST(a_scoring_rule_with_an_action_of_its_own_does_not_count)
{
    assert_string_equal(OVERRIDDEN(BY_RULE(FOR_RULE(1, .action = ACTION(LOG)))), "LOG 1 LOG 4");
    assert_string_equal(
        OVERRIDDEN(BY_CATEGORY(FOR_CATEGORY("x", .action = ACTION(BLOCK))), BY_RULE(FOR_RULE(JUDGE, OFF))),
        "LOG 4 BLOCK 1");
}

TEST(an_exemption_spares_rules_or_fields_where_its_profile_and_chain_hold)
{
    Selvedge__Removal *whole = MESSAGE(Removal, removal, REPEATED(rules, uint32_t, 0));
    Selvedge__Removal *field = MESSAGE(Removal, removal, REPEATED(rules, uint32_t, 1),
                                       REPEATED(fields, Selvedge__Selector *, OF(ARGS, .name = TEXT("post"))));
    Selvedge__Exemption *exemption =
        MESSAGE(Exemption, exemption, .profile = "blog", REPEATED(removals, Selvedge__Removal *, whole, field),
                CHAIN(WHEN(EQUALS, "/edit", TARGETS(OF(REQUEST_FILENAME, )))));
    Selvedge__ManagedSet *set = SET(RULES(SCORING(1, 100, HAS("a")), SCORING(2, 10, HAS("a")), SCORING(3, 1, HAS("a"))),
                                    REPEATED(exemptions, Selvedge__Exemption *, exemption));
    Selvedge__Execute *blog = EXECUTE(REPEATED(profiles, char *, "gone", "blog"));
    assert_string_equal(VERDICTS(set, "GET /edit?post=a&x=a", .execute = blog), "BLOCK 99 12/5");
    assert_string_equal(VERDICTS(set, "GET /view?post=a&x=a", .execute = blog), "BLOCK 99 222/5");
    assert_string_equal(VERDICTS(set, "GET /edit?post=a&x=a", ), "BLOCK 99 222/5");
    exemption->profile = "";
    assert_string_equal(VERDICTS(set, "GET /edit?post=a&x=a", ), "BLOCK 99 12/5");
}

static const char *with_skip(const Selvedge__Skip *skip)
{
    Selvedge__ManagedSet *set =
        SET(RULES(SCORING(1, 100, HAS("a")), SCORING(2, 10, HAS("a")), ACTING(3, LOG, HAS("a"))));
    return VERDICTS(set, "GET /?x=a&y=a", .skip = skip);
}

#define SKIPPING(list, n, ...) with_skip(SKIP(REPEATED(list, ProtobufCBinaryData, id_of(n)), __VA_ARGS__))

TEST(a_skip_spares_no_more_than_it_names)
{
    assert_string_equal(SKIPPING(managed_sets, SET_ID, ), "");
    assert_string_equal(SKIPPING(managed_sets, SET_ID + 1, ), "LOG 3 BLOCK 99 220/5");
    assert_string_equal(SKIPPING(rules, 1, ), "LOG 3 BLOCK 99 20/5");
    assert_string_equal(SKIPPING(rules, JUDGE, ), "LOG 3");
    assert_string_equal(SKIPPING(rules, 1, REPEATED(fields, char *, "args:X")), "LOG 3 BLOCK 99 120/5");
    assert_string_equal(SKIPPING(managed_sets, SET_ID, REPEATED(fields, char *, "ARGS")), "");
    assert_string_equal(SKIPPING(managed_sets, SET_ID, REPEATED(fields, char *, "ARGS_NAMES:x", "ARGS:", "NOWHERE")),
                        "LOG 3 BLOCK 99 220/5");
}

TEST(with_any_budget_a_request_is_judged_in_full_or_is_told_to_be_exhausted)
{
    Selvedge__Condition *absent = HAS("z");
    absent->wants_no_match = true;
    Selvedge__ManagedSet *set =
        SET(RULES(ACTING(1, BLOCK, WHEN(REGEX, "(?=a).b", TARGETS(OF(ARGS, )), AFTER(TRANSFORMATION(LOWERCASE)))),
                  ACTING(2, LOG, WHEN(REGEX, ".", TARGETS(OF(ARGS, )), .is_negated = true)), ACTING(3, LOG, absent)));
    const char *verdicts;
    bool has_kept_a_verdict = false;
    int64_t budget = 0;
    for (; strcmp(verdicts = VERDICTS(set, "GET /?x=AB&y=z", .work = &(int64_t){budget}), "BLOCK 1") != 0;
         budget += 10) {
        has_kept_a_verdict |= strcmp(verdicts, "BLOCK 1 exhausted") == 0;
        assert_true(has_kept_a_verdict ? strcmp(verdicts, "BLOCK 1 exhausted") == 0
                                       : strcmp(verdicts, "exhausted") == 0);
    }
    assert_true(has_kept_a_verdict);
}

TEST(the_sets_of_one_request_share_a_budget)
{
    Selvedge__ManagedSet *set = SET(RULES(SCORING(1, 5, HAS("a"))));
    int64_t work = 10000;
    assert_string_equal(VERDICTS(set, "GET /?x=b", .work = &work), "");
    assert_in_range(work, 1, 9999);
    work = -1;
    assert_string_equal(VERDICTS(set, "GET /?x=b", .work = &work), "exhausted");
}

TEST(a_request_pays_for_the_time_that_it_really_takes)
{
    struct work work = work_begin(100000);
    assert_true(work_spend(&work, 60000));
    for (size_t audits = 0; audits < 10000000 && !work_ran_out(&work); audits++)
        work_audit(&work);
    assert_true(work_end(&work) < 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_request_line_is_taken_apart),
        cmocka_unit_test(arguments_come_from_the_query_and_the_body),
        cmocka_unit_test(cookies_come_from_every_header_that_has_them),
        cmocka_unit_test(a_faulty_body_is_told_but_a_cut_one_is_not_faulty),
        cmocka_unit_test(the_body_is_wanted_only_by_rules_that_run),
        cmocka_unit_test(each_matching_value_adds_to_the_score_once),
        cmocka_unit_test(a_value_may_be_judged_after_each_step_that_changes_it),
        cmocka_unit_test(a_chain_hands_on_its_matches_and_captures),
        cmocka_unit_test(a_condition_may_leave_fields_out_or_want_no_match),
        cmocka_unit_test(logs_come_first_then_one_challenge_then_one_block),
        cmocka_unit_test(many_matches_of_one_rule_do_not_hide_another),
        cmocka_unit_test(a_match_shows_its_part_of_the_value_but_no_credential),
        cmocka_unit_test(the_narrowest_and_latest_switch_wins),
        cmocka_unit_test(the_judge_takes_a_threshold_an_action_and_a_switch),
        cmocka_unit_test(a_scoring_rule_with_an_action_of_its_own_does_not_count),
        cmocka_unit_test(an_exemption_spares_rules_or_fields_where_its_profile_and_chain_hold),
        cmocka_unit_test(a_skip_spares_no_more_than_it_names),
        cmocka_unit_test(with_any_budget_a_request_is_judged_in_full_or_is_told_to_be_exhausted),
        cmocka_unit_test(the_sets_of_one_request_share_a_budget),
        cmocka_unit_test(a_request_pays_for_the_time_that_it_really_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
