/*
 * Whatever rules load make a sound head of any request, and whatever table of redirects passes can be searched. The
 * input is a kind of entry, a count of fields, a target and the entry's body.
 */
#include "../tests/support/sample.h"
#include "../tests/traffic/laws.h"
#include "rules/redirect_list.h"
#include "seeding.h"
#include "store/format.h"

#define SAMPLE_TARGET "/go?//a%0d%0ab:%20c#d?e"
#define SAMPLE_URL "http://b.a.test/a/b?c/d"

enum {
    TARGET_SIZE = sizeof SAMPLE_TARGET - 1
};

static const uint8_t kinds[] = {KIND_TRAFFIC, KIND_REQUEST_RULES, KIND_BULK_REDIRECTS, KIND_REDIRECT_LIST};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    seed /= MUTATIONS_PER_SEED;
    uint8_t kind = kinds[seed % COUNT_OF(kinds)];
    struct arena arena = arena_with_limit(1 << 20);
    struct writer input = writer_on(data, max_size);
    write_u8(&input, (uint8_t)seed);
    write_u8(&input, (uint8_t)(seed / COUNT_OF(kinds)));
    write_text(&input, kind == KIND_REDIRECT_LIST ? SAMPLE_URL : SAMPLE_TARGET);
    write_bytes(&input, kind == KIND_REDIRECT_LIST ? BYTES(SAMPLE_TABLE) : sample_traffic(kind, &arena));
    arena_clear(&arena);
    return input.length;
}

static void search(struct bytes table, struct bytes url)
{
    struct budget budget = budget_of(RULE_BUDGET);
    struct listed_redirect found;
    if (redirect_list_check(table) || !redirect_list_find(table, url, &budget, &found))
        return;
    REQUIRE(is_redirect_status(found.status) && bytes_take_prefix_ignoring_case(&found.target, BYTES("http")));
    REQUIRE(!found.suffix.length || found.suffix.data[0] == '/');
}

static void apply(uint8_t kind, struct bytes packed, struct bytes target, size_t field_count)
{
    struct firewall_fault fault;
    struct traffic_policy *policy = traffic_policy_load(kind, packed, &fault);
    struct arena arena = arena_with_limit(1 << 20);
    if (policy)
        require_traffic_laws(policy, target, field_count, RULE_BUDGET, &arena);
    arena_clear(&arena);
    traffic_policy_destroy(policy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader input = reader_on(bytes_of(data, size));
    uint8_t kind = kinds[read_u8(&input) % COUNT_OF(kinds)];
    uint8_t field_count = read_u8(&input);
    struct bytes target = read_bytes(&input, TARGET_SIZE);
    if (input.failed)
        return 0;
    if (kind == KIND_REDIRECT_LIST)
        search(input.rest, target);
    else
        apply(kind, input.rest, target, field_count);
    return 0;
}
