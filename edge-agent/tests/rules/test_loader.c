/* The backend sends none of these trees. The edge must refuse them all the same. */
#include "../support/unit.h"
#include "base/writer.h"
#include "trees.h"

#include <stdio.h>

static struct arena arena;
static struct rule_program *program;
static struct rule_fault fault;

static int set_up(__attribute__((unused)) void **state)
{
    arena = arena_with_limit(SIZE_MAX);
    program = rule_program_create();
    return !program;
}

static int tear_down(__attribute__((unused)) void **state)
{
    rule_program_destroy(program);
    arena_clear(&arena);
    return 0;
}

static struct tree *tree_of(const char *postfix)
{
    return tree_write(tree_create(&arena), postfix);
}

static bool loads(const struct tree *tree)
{
    return rule_program_add(program, &tree->expression, RULE_CONDITION, &fault);
}

static void expect_refusal(const struct tree *tree, uint32_t node, const char *reason)
{
    if (loads(tree) || fault.node != node || !strstr(fault.reason, reason) || fault.lacked_memory)
        fail_msg("expected \"%s\" at node %u, and got \"%s\" at %u", reason, node, fault.reason, fault.node);
    rule_program_destroy(program);
    program = rule_program_create();
}

static struct tree *comparing_host(Selvedge__Node__Kind kind, struct bytes literal)
{
    struct tree *tree = tree_of("http.host");
    tree_add(tree, NODE(TEXT), 0, literal);
    tree_add(tree, kind, 2, BYTES(""));
    return tree;
}

static struct bytes filled(size_t length, char byte)
{
    return bytes_of(memset(arena_allocate(&arena, length), byte, length), length);
}

/* Equal patterns would be compiled, and counted, once. */
static struct tree *numbered_regex(const char *start, unsigned number)
{
    struct writer source = writer_on(arena_allocate(&arena, 1000), 1000);
    write_text(&source, start);
    write_decimal(&source, number);
    return comparing_host(NODE(MATCHES), writer_bytes(&source));
}

TEST(a_faulty_tree_is_refused_with_its_node_and_cause)
{
    static const struct {
        const char *postfix;
        uint32_t node;
        const char *reason;
    } cases[] = {
        {"", 0, "is empty"},
        {"http.host", 1, "is not a condition"},
        {"ssl ssl", 1, "nothing uses"},
        {"http.hots\xff", 1, "knows no field `http.hots?`"},
        {"ssl sha256/1", 2, "knows no function `sha256`"},
        {"KIND_UNSPECIFIED/0", 1, "knows no node of kind 0"},
        {"ssl FIELD/1:ssl", 2, "too many operands"},
        {"ssl AND/1", 2, "too few operands"},
        {"ssl ssl NOT/2", 3, "too many operands"},
        {"http.host NOT/1", 2, "operand 1 has the wrong type"},
        {"ssl http.request.headers.names EACH/1 'a EQUAL/2 OR/2", 6, "operand 2 has the wrong type"},
        {"http.host #1 EQUAL/2", 3, "operand 2 has the wrong type"},
        {"http.host http.referer EQUAL/2", 3, "operand 2 is not a literal"},
        {"ip.src ADDRESS/0:abcd LESS/2", 3, "operand 1 has the wrong type"},
        {"ip.src ADDRESS/0:abc EQUAL/2", 2, "4 or 16 bytes"},
        {"ip.src.asnum #1 CONTAINS/2", 3, "operand 1 has the wrong type"},
        {"http.host 'a BITWISE_AND/2", 3, "operand 1 has the wrong type"},
        {"ip.src IN_LIST/1:short", 2, "16 bytes"},
        {"http.request.headers IN_SET/1", 2, "operand 1 has the wrong type"},
        {"http.request.headers INDEX/1", 2, "operand 1 has the wrong type"},
        {"http.request.headers.names KEY/1:a", 2, "operand 1 has the wrong type"},
        {"http.request.headers.names EACH/1 EACH/1", 3, "operand 1 has the wrong type"},
        {"http.request.headers.names EACH/1 'a EQUAL/2 EACH/1", 5, "is not a condition"},
        {"http.request.headers.names EACH/1 'a EQUAL/2 EACH/1 NOT/1", 6, "`[*]` cannot be used in operand 1"},
        {"http.host http.request.headers.names EACH/1 starts_with/2", 4, "`[*]` cannot be used in operand 2"},
        {"http.request.headers.names EACH/1 ', split/2", 4, "`[*]` cannot be used in operand 1"},
        {"ssl any/1", 2, "operand 1 has the wrong type"},
        {"http.host ' split/2", 3, "argument 2 is not a literal that `split` takes"},
        {"http.host http.host remove_bytes/2", 3, "argument 2 is not a literal"},
        {"http.host 'x url_decode/2", 3, "argument 2 is not a literal"},
        {"ip.src #33 #64 cidr/3", 4, "argument 2 is not a literal"},
        {"http.host 'a #-1 lookup_json_string/3", 4, "argument 3 is not a literal"},
        {"http.host 'a** WILDCARD/2", 3, "two stars"},
        {"http.host 'a\\ STRICT_WILDCARD/2", 3, "backslash"},
        {"http.host '(\xc3\xa9|b MATCHES/2", 3, "missing ): (??|b"},
        {"http.host '\\pL MATCHES/2", 3, "Unicode class"},
        {"http.host '(a{999}b{999}c{1,999}){0} MATCHES/2", 3, "counted repetitions"},
        {"http.host '(abc){900} MATCHES/2", 3, "2,000 instructions"},
        {"http.host '(a) '${2} regex_replace/3", 4, "a capture that the pattern does not have"},
        {"http.host '* '$1 wildcard_replace/3", 4, "`$` comes only as"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refusal(tree_of(cases[i].postfix), cases[i].node, cases[i].reason);
}

TEST(operands_must_make_a_tree)
{
    const uint32_t wrong[] = {0, 2, 3, UINT32_MAX}; /* One used twice, the node itself, and two that are not there. */
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_true(loads(tree_of("ssl ssl ssl AND/3"))); /* It leaves nothing for the next one to use. */
        struct tree *tree = tree_of("ssl ssl AND/2");
        tree->nodes[2]->operands[1] = wrong[i];
        expect_refusal(tree, 3, "operand 2 is not an earlier node");
    }
}

TEST(numbers_and_ranges_must_make_sense)
{
    struct tree *tree = tree_of("BOOLEAN/0");
    tree->nodes[0]->number = 2;
    expect_refusal(tree, 1, "0 or 1");
    tree = tree_of("http.request.headers.names INDEX/1");
    tree->nodes[1]->number = -1;
    expect_refusal(tree, 2, "negative");
    tree_add_set(tree = tree_of("ip.src.asnum"), 1)->members[0]->last = -1;
    expect_refusal(tree, 2, "ends before it starts");
    Selvedge__Member *member = tree_add_set(tree = tree_of("ip.src"), 1)->members[0];
    member->text = field_of_bytes(filled(4, 0));
    member->last_address = field_of_bytes(filled(16, 1));
    expect_refusal(tree, 2, "one family");
}

TEST(a_value_to_count_by_is_no_condition_and_no_map)
{
    assert_true(rule_program_add(program, &tree_of("http.request.headers KEY/1:a")->expression, RULE_VALUE, &fault));
    assert_false(rule_program_add(program, &tree_of("http.request.headers")->expression, RULE_VALUE, &fault));
    assert_non_null(strstr(fault.reason, "gives no address"));
}

TEST(an_expression_is_bounded_in_depth_and_size)
{
    struct tree *tree = tree_of("ssl");
    while (tree->expression.n_nodes < MAX_EXPRESSION_DEPTH)
        tree_write(tree, "NOT/1");
    assert_true(loads(tree));
    expect_refusal(tree_write(tree, "NOT/1"), MAX_EXPRESSION_DEPTH + 1, "nested more than 64 deep");

    tree = tree_of("");
    while (tree->expression.n_nodes < MAX_EXPRESSION_NODES - 1)
        tree_write(tree, "ssl");
    tree_add(tree, NODE(OR), tree->unused_count, BYTES(""));
    assert_true(loads(tree));
    expect_refusal(tree_write(tree, "NOT/1"), 0, "more than 4,096 nodes");
    expect_refusal(comparing_host(NODE(MATCHES), filled(REGEX_MAX_LENGTH + 1, '|')), 3, "longer than 4,096 bytes");
}

TEST(a_program_is_bounded_in_nodes_and_text)
{
    struct tree *tree = tree_of("ip.src.asnum");
    tree_add_set(tree, MAX_PROGRAM_NODES - 2);
    assert_true(loads(tree));
    expect_refusal(tree_of("ssl"), 1, "more than 65,536");
    assert_true(loads(comparing_host(NODE(WILDCARD), filled(MAX_PROGRAM_TEXT, 'a'))));
    expect_refusal(tree_of("http.host 'a EQUAL/2"), 2, "more than 1 MiB");
}

TEST(a_program_is_bounded_in_regular_expressions)
{
    for (unsigned i = 0; i < MAX_PROGRAM_REGEXES; i++)
        assert_true(loads(numbered_regex("", i)));
    assert_true(loads(numbered_regex("", 0)));
    expect_refusal(numbered_regex("a", 0), 3, "more than 256 regular expressions");
    for (unsigned i = 0; i < MAX_PROGRAM_REGEX_SIZE / 1000 - 1; i++)
        assert_true(loads(numbered_regex("(a{999}){0}", i)));
    expect_refusal(numbered_regex("(a{999}){0}b", 0), 3, "more than 30,000 instructions");
}

TEST(a_pattern_with_many_literals_may_be_used_by_every_rule)
{
    char source[256] = "";
    for (int letter = 'a'; letter < 'q'; letter++)
        snprintf(source + strlen(source), sizeof source - strlen(source), "|%c[a-d][a-d]", letter);
    struct tree *tree = comparing_host(NODE(MATCHES), bytes_of_text(source + 1));
    for (size_t i = 0; i < MAX_PROGRAM_TEXT / strlen(source); i++)
        assert_true(loads(tree));
    assert_true(rule_program_finish(program));
    assert_in_range(rule_program_weight(program), 1, 8 << 20);
}

#define LOADING(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LOADING(a_faulty_tree_is_refused_with_its_node_and_cause),
        LOADING(operands_must_make_a_tree),
        LOADING(numbers_and_ranges_must_make_sense),
        LOADING(a_value_to_count_by_is_no_condition_and_no_map),
        LOADING(an_expression_is_bounded_in_depth_and_size),
        LOADING(a_program_is_bounded_in_nodes_and_text),
        LOADING(a_program_is_bounded_in_regular_expressions),
        LOADING(a_pattern_with_many_literals_may_be_used_by_every_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
