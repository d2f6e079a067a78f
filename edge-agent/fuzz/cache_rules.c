/*
 * Whatever policy loads decides any request, and its key keeps the path. A purge's prefix is a clean path. The input is
 * a target, the value of every header, and a CachePolicy.
 */
#include "../tests/rules/trees.h"
#include "../tests/support/sample.h"
#include "cache_rules/decide.h"
#include "purge/subjects.h"
#include "seeding.h"

#define SAMPLE_TARGET "/a/%2e./b//c\\..?z=1&%61[]=2&&a=3;b&z=0"
#define SAMPLE_VALUE "a=1; %61=2;; Mobile,de;q=1"

enum {
    TARGET_SIZE = sizeof SAMPLE_TARGET - 1,
    VALUE_SIZE = sizeof SAMPLE_VALUE - 1,
};

static void write_sample_policy(struct writer *input, unsigned seed, struct arena *arena)
{
    ProtobufCBinaryData name = field_of_bytes(BYTES("a"));
    Selvedge__HeaderWord word = SELVEDGE__HEADER_WORD__INIT;
    word.name = word.word = name;
    Selvedge__CacheKey key = SELVEDGE__CACHE_KEY__INIT;
    key.query = seed % 3;
    key.parameters = key.header_values = key.header_presences = key.cookie_values = key.cookie_presences = &name;
    key.n_parameters = key.n_header_values = key.n_header_presences = key.n_cookie_values = key.n_cookie_presences = 1;
    key.header_words = (Selvedge__HeaderWord *[]){&word};
    key.n_header_words = key.by_country = key.by_language = key.by_device_type = 1;

    Selvedge__StatusTtl status = SELVEDGE__STATUS_TTL__INIT;
    status.first = status.last = 404;
    Selvedge__CacheTtl ttl = SELVEDGE__CACHE_TTL__INIT;
    ttl.mode = SELVEDGE__CACHE_TTL__MODE__OVERRIDE_ORIGIN;
    ttl.by_status = (Selvedge__StatusTtl *[]){&status};
    ttl.n_by_status = 1;

    Selvedge__CacheRule rule = SELVEDGE__CACHE_RULE__INIT;
    rule.id = field_of_bytes(BYTES("a rule of caches"));
    rule.expression = &tree_write(tree_create(arena), "http.request.method 'GET EQUAL/2")->expression;
    rule.cache = rule.sorts_query = SELVEDGE__CACHE_RULE__SWITCH__ON;
    rule.edge_ttl = &ttl;
    rule.key = &key;
    Selvedge__CachePolicy policy = SELVEDGE__CACHE_POLICY__INIT;
    policy.level = seed / 3 % 3;
    policy.rules = (Selvedge__CacheRule *[]){&rule};
    policy.n_rules = 1;
    uint8_t *packed = writer_reserve(input, selvedge__cache_policy__get_packed_size(&policy));
    if (packed)
        selvedge__cache_policy__pack(&policy, packed);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct arena arena = arena_with_limit(1 << 20);
    struct writer input = writer_on(data, max_size);
    write_text(&input, SAMPLE_TARGET SAMPLE_VALUE);
    write_sample_policy(&input, seed / MUTATIONS_PER_SEED, &arena);
    arena_clear(&arena);
    return input.length;
}

static void require_clean_prefix(struct bytes target, struct arena *arena)
{
    struct purge_subject url;
    struct purge_subject prefix;
    REQUIRE(subjects_of_address(BYTES("shop.test"), target, arena, &url, &prefix));
    REQUIRE(subject_is_well_formed(subject_bytes(&url)) && subject_is_well_formed(subject_bytes(&prefix)));
    struct bytes path = bytes_after(subject_bytes(&prefix), SUBJECT_HEAD);
    REQUIRE(bytes_start_with(path, BYTES("/")));
    static const char *const unclean[] = {"//", "\\", "/./", "/../"};
    for (size_t i = 0; i < COUNT_OF(unclean); i++)
        REQUIRE(!memmem(path.data, path.length, unclean[i], strlen(unclean[i])));
}

static void require_decision(const struct cache_policy *policy, struct bytes target, struct bytes value,
                             struct arena *arena)
{
    struct http_field items[] = {
        {BYTES("A"), value, FIELD_OTHER},
        {BYTES("Cookie"), value, FIELD_OTHER},
        {BYTES("User-Agent"), value, FIELD_OTHER},
        {BYTES("Accept-Language"), value, FIELD_OTHER},
    };
    struct http_request request = {
        .method = BYTES("GET"),
        .scheme = BYTES("http"),
        .host = BYTES("shop.test"),
        .target = target,
        .fields = {items, COUNT_OF(items), COUNT_OF(items), FIELD_OTHER},
    };
    struct rule_facts facts = {
        .arena = arena,
        .budget = budget_of(RULE_BUDGET),
        .sources = &(struct rule_sources){0},
        .request = &request,
        .target = target,
        .raw_target = target,
        .client.length = 4,
    };
    struct cache_decision decision;
    if (!cache_policy_decide(policy, &request, 1, policy->program ? &facts : NULL, arena, &decision)) {
        REQUIRE(facts.budget.is_exhausted);
        return;
    }
    struct bytes key_target = decision.settings.key_target;
    REQUIRE(decision.settings.key_extra.length || bytes_equal(key_target, target));
    REQUIRE(bytes_equal(bytes_take_until(&key_target, '?'), bytes_take_until(&target, '?')));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = reader_on(bytes_of(data, size));
    struct bytes target = read_bytes(&input, TARGET_SIZE);
    struct bytes value = read_bytes(&input, VALUE_SIZE);
    if (input.failed)
        return 0;
    struct arena arena = arena_with_limit(RULE_MEMORY);
    require_clean_prefix(target, &arena);
    struct firewall_fault fault;
    struct cache_policy *policy = cache_policy_load(input.rest, &fault);
    if (policy)
        require_decision(policy, target, value, &arena);
    cache_policy_destroy(policy);
    arena_clear(&arena);
    return 0;
}
