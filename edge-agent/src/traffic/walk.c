#include "traffic/walk.h"

#include "store/format.h"

#include <inttypes.h>
#include <stdio.h>

struct walk walk_conditions(const struct rule_program *program, size_t count, struct rule_facts *facts)
{
    return (struct walk){.count = count, .facts = facts, .run = count ? rule_run_start(program, facts) : NULL};
}

bool walk_advance(struct walk *walk, size_t *position)
{
    while (walk->run && !walk->facts->budget.is_exhausted) {
        *position = rule_run_next(walk->run, walk->next_rule);
        if (*position >= walk->count)
            break;
        walk->next_rule = *position + 1;
        if (rule_run_test(walk->run, *position) == RULE_TRUE)
            return true;
    }
    return false;
}

struct walk walk_start(const struct traffic_rules *rules, struct rule_facts *facts)
{
    struct walk walk = walk_conditions(rules->program, rules->count, facts);
    walk.rules = rules;
    return walk;
}

const Selvedge__TrafficRule *walk_next(struct walk *walk)
{
    size_t position;
    if (!walk_advance(walk, &position))
        return NULL;
    walk->next_value = walk->rules->first_values[position];
    return walk->rules->items[position];
}

static struct bytes spell(struct rule_facts *facts, struct rule_value value)
{
    char *text = rule_facts_allocate(facts, INET6_ADDRSTRLEN);
    if (!text)
        return BYTES("");
    if (value.kind == VALUE_INTEGER) {
        snprintf(text, INET6_ADDRSTRLEN, "%" PRId64, value.number);
        return bytes_of_text(text);
    }
    struct ip_address address = {.length = (uint8_t)value.text.length};
    memcpy(address.bytes, value.text.data, address.length);
    return bytes_of_text(ip_address_format(&address, text));
}

struct bytes walk_text(struct walk *walk, const Selvedge__TrafficText *text)
{
    if (!text_is_computed(text))
        return bytes_of_field(text->literal);
    struct rule_value value;
    if (rule_run_value(walk->run, walk->next_value++, &value) != RULE_TRUE)
        return BYTES("");
    if (value.kind == VALUE_INTEGER || value.kind == VALUE_ADDRESS)
        return spell(walk->facts, value);
    return value.kind == VALUE_TEXT ? value.text : BYTES("");
}
