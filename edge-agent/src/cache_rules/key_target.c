#include "base/query.h"
#include "cache_rules/key.h"
#include "http/twins.h"
#include "store/format.h"

#include <stdlib.h>

enum {
    COST_OF_A_COMPARISON = 8,
    COMPARISONS_TO_SORT = 16,
};

struct parameter {
    struct bytes whole;
    struct bytes name; /* Decoded. */
};

static bool is_in_key(const Selvedge__CacheKey *key, struct parameter parameter)
{
    /* Some origins begin another parameter at a semicolon. */
    if (!key || !key->query || (key->n_parameters && memchr(parameter.whole.data, ';', parameter.whole.length)))
        return true;
    bool lists_kept = key->query == SELVEDGE__CACHE_KEY__QUERY__ONLY_LISTED;
    for (size_t i = 0; i < key->n_parameters; i++) {
        struct bytes listed = bytes_of_field(key->parameters[i]);
        if (lists_kept ? variable_may_be_read_as(parameter.name, listed) : bytes_equal(parameter.name, listed))
            return lists_kept;
    }
    return !lists_kept;
}

/* Those of one name keep their order, which matters to the origin. */
static int compare_parameters(const void *a, const void *b)
{
    const struct parameter *first = a;
    const struct parameter *second = b;
    int order = bytes_compare(first->name, second->name);
    return order ? order : (first->whole.data > second->whole.data) - (first->whole.data < second->whole.data);
}

static bool write_query(struct writer *target, const struct key_recipe *recipe, struct bytes query,
                        struct rule_facts *facts)
{
    size_t most = query_most_parameters(query);
    size_t comparisons = COMPARISONS_TO_SORT + (recipe->custom ? recipe->custom->n_parameters : 0);
    struct parameter *kept = rule_facts_allocate(facts, most * sizeof *kept);
    struct writer names = writer_on(rule_facts_allocate(facts, query.length), query.length);
    if (!kept || !names.data ||
        !budget_spend(&facts->budget, comparisons * (COST_OF_A_COMPARISON * most + query.length)))
        return false;
    size_t count = 0;
    for (struct bytes whole; query_take_parameter(&query, &whole);) {
        struct bytes value = whole;
        kept[count] = (struct parameter){whole, write_percent_decoded(&names, bytes_take_until(&value, '='))};
        count += is_in_key(recipe->custom, kept[count]);
    }
    if (recipe->sorts_query)
        qsort(kept, count, sizeof *kept, compare_parameters);
    for (size_t i = 0; i < count; i++) {
        write_u8(target, i ? '&' : '?');
        write_bytes(target, kept[i].whole);
    }
    return true;
}

bool cache_key_target(const struct key_recipe *recipe, struct bytes target, struct rule_facts *facts,
                      struct arena *arena, struct bytes *key_target)
{
    struct bytes query = target;
    struct bytes path = bytes_take_until(&query, '?');
    *key_target = recipe->ignores_query ? path : target;
    if (recipe->ignores_query || !query.length || !(recipe->sorts_query || (recipe->custom && recipe->custom->query)))
        return true;
    struct writer writer = writer_on(arena_allocate(arena, target.length), target.length);
    if (!writer.data)
        return false;
    write_bytes(&writer, path);
    bool is_written = write_query(&writer, recipe, query, facts);
    *key_target = writer_bytes(&writer);
    return is_written;
}
