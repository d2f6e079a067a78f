#include "sample_trial.h"

#include "../support/sample.h"
#include "firewall/check.h"
#include "proto/managed.pb-c.h"

#define ID "an id, 16 bytes."
#define NODE(name) SELVEDGE__NODE__KIND__##name
#define ACTION(name) SELVEDGE__ACTION__##name
#define MAKE(maker, type, name) ((type *)make(maker, &selvedge__##name##__descriptor))
#define PICK(maker, choices) (choices)[below(maker, COUNT_OF(choices))]

enum {
    MOST_ITEMS = 8
};

struct maker {
    struct arena *arena;
    uint64_t state;
};

static size_t below(struct maker *maker, size_t bound)
{
    maker->state++;
    return (bytes_hash(bytes_of(&maker->state, sizeof maker->state), 1) >> 32) * bound >> 32;
}

static void *make(struct maker *maker, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = sample_allocate(maker->arena, descriptor->sizeof_message);
    protobuf_c_message_init(descriptor, message);
    return message;
}

static void *make_list(struct maker *maker)
{
    return sample_allocate(maker->arena, MOST_ITEMS * sizeof(void *));
}

static ProtobufCBinaryData text(const char *content)
{
    return sample_field(bytes_of_text(content));
}

static ProtobufCBinaryData make_id(struct maker *maker)
{
    uint64_t id[] = {++maker->state, 0};
    return sample_field(arena_copy(maker->arena, bytes_of(id, sizeof id)));
}

/* Its operands are the nodes just before it. */
static void add_node(struct maker *maker, Selvedge__Expression *expression, Selvedge__Node__Kind kind,
                     const char *content, size_t operand_count)
{
    Selvedge__Node *node = MAKE(maker, Selvedge__Node, node);
    node->kind = kind;
    node->text = text(content);
    node->operands = make_list(maker);
    for (; node->n_operands < operand_count; node->n_operands++)
        node->operands[node->n_operands] = (uint32_t)(expression->n_nodes - operand_count + node->n_operands);
    expression->nodes[expression->n_nodes++] = node;
}

static Selvedge__Expression *make_field(struct maker *maker, const char *name)
{
    Selvedge__Expression *expression = MAKE(maker, Selvedge__Expression, expression);
    expression->nodes = make_list(maker);
    add_node(maker, expression, NODE(FIELD), name, 0);
    return expression;
}

static Selvedge__Expression *make_condition(struct maker *maker, bool may_see_response)
{
    static const char *const fields[] = {"http.request.uri.path", "http.request.uri", "http.request.body.raw",
                                         "http.response.content_type.media_type"};
    static const char *const words[] = {"a", "/a/b", "x"};
    static const Selvedge__Node__Kind comparisons[] = {NODE(CONTAINS), NODE(CONTAINS), NODE(NOT_EQUAL), NODE(MATCHES)};
    if (!below(maker, 8)) {
        Selvedge__Expression *listed = make_field(maker, "ip.src");
        add_node(maker, listed, NODE(IN_LIST), ID, 1);
        return listed;
    }
    Selvedge__Expression *expression = make_field(maker, fields[below(maker, COUNT_OF(fields) - !may_see_response)]);
    add_node(maker, expression, NODE(TEXT), PICK(maker, words), 0);
    add_node(maker, expression, PICK(maker, comparisons), "", 2);
    return expression;
}

static Selvedge__Skip *make_skip(struct maker *maker)
{
    static ProtobufCBinaryData id = {sizeof ID - 1, (uint8_t *)ID};
    Selvedge__Skip *skip = MAKE(maker, Selvedge__Skip, skip);
    protobuf_c_boolean *flags[] = {&skip->rest_of_ruleset, &skip->rest_of_phase, &skip->security_level,
                                   &skip->rate_limits, &skip->managed_rules};
    *PICK(maker, flags) = true;
    skip->rules = skip->managed_sets = &id;
    skip->n_rules = !below(maker, 3);
    skip->n_managed_sets = !below(maker, 3);
    return skip;
}

static Selvedge__RateLimit *make_limit(struct maker *maker)
{
    static const char *const fields[] = {"ip.src", "http.request.uri.path", "http.request.body.form.values"};
    Selvedge__RateLimit *limit = MAKE(maker, Selvedge__RateLimit, rate_limit);
    limit->characteristics = make_list(maker);
    for (size_t count = below(maker, 3); limit->n_characteristics < count;)
        limit->characteristics[limit->n_characteristics++] = make_field(maker, PICK(maker, fields));
    limit->period_seconds = 10;
    limit->limit = 1 + (uint32_t)below(maker, 2);
    limit->mitigation_seconds = (uint32_t)below(maker, 2);
    limit->counting_expression = below(maker, 2) ? make_condition(maker, true) : NULL;
    limit->score_header = below(maker, 4) ? "" : "score";
    limit->counter_id = make_id(maker);
    return limit;
}

static Selvedge__Rule *make_rule(struct maker *maker, enum firewall_phase phase, size_t room_for_group)
{
    static const Selvedge__Action actions[PHASE_COUNT][6] = {
        {ACTION(LOG), ACTION(LOG), ACTION(LOG), ACTION(SKIP), ACTION(SKIP), ACTION(BLOCK)},
        {ACTION(LOG), ACTION(LOG), ACTION(LOG), ACTION(BLOCK), ACTION(BLOCK), ACTION(CHALLENGE)},
        {ACTION(SKIP), ACTION(SKIP), ACTION(EXECUTE), ACTION(EXECUTE), ACTION(EXECUTE), ACTION(EXECUTE)},
    };
    Selvedge__Rule *rule = MAKE(maker, Selvedge__Rule, rule);
    rule->id = rule->ruleset_id = make_id(maker);
    rule->expression = make_condition(maker, false);
    rule->action = room_for_group && !below(maker, 4) ? ACTION(GROUP) : PICK(maker, actions[phase]);
    if (rule->action == ACTION(GROUP)) {
        rule->group_size = 1 + (uint32_t)below(maker, room_for_group);
    } else if (rule->action == ACTION(SKIP)) {
        rule->skip = make_skip(maker);
    } else if (rule->action == ACTION(EXECUTE)) {
        rule->execute = MAKE(maker, Selvedge__Execute, execute);
        rule->execute->set_id = text(ID);
    } else if (phase == PHASE_RATE_LIMITS) {
        rule->rate_limit = make_limit(maker);
    }
    if (rule->action == ACTION(BLOCK) && below(maker, 2))
        (rule->response = MAKE(maker, Selvedge__BlockResponse, block_response))->status = 404;
    return rule;
}

static Selvedge__Rule **make_rules(struct maker *maker, enum firewall_phase phase, size_t *count)
{
    Selvedge__Rule **rules = make_list(maker);
    *count = below(maker, 4);
    for (size_t i = 0, group_end = 0; i < *count; i++) {
        rules[i] = make_rule(maker, phase, i < group_end ? 0 : *count - i - 1);
        if (rules[i]->group_size)
            group_end = i + 1 + rules[i]->group_size;
    }
    return rules;
}

static Selvedge__Firewall *make_firewall(struct maker *maker, Selvedge__TrialEntry__Scope scope)
{
    static char *exempt_paths[] = {"/a"};
    Selvedge__Firewall *firewall = MAKE(maker, Selvedge__Firewall, firewall);
    firewall->custom_rules = make_rules(maker, PHASE_CUSTOM, &firewall->n_custom_rules);
    if (scope == SELVEDGE__TRIAL_ENTRY__SCOPE__PLATFORM)
        return firewall;
    firewall->rate_limits = make_rules(maker, PHASE_RATE_LIMITS, &firewall->n_rate_limits);
    firewall->managed_rules = make_rules(maker, PHASE_MANAGED, &firewall->n_managed_rules);
    firewall->has_access_rules = !below(maker, 4);
    if (scope == SELVEDGE__TRIAL_ENTRY__SCOPE__ZONE) {
        firewall->settings = MAKE(maker, Selvedge__FirewallSettings, firewall_settings);
        firewall->settings->challenged_threat_score = 5 * (uint32_t)below(maker, 3);
        firewall->settings->exempt_paths = exempt_paths;
        firewall->settings->n_exempt_paths = below(maker, 2);
    }
    return firewall;
}

static void add_entry(struct maker *maker, Selvedge__Trial *trial, Selvedge__TrialEntry__Scope scope, uint8_t kind,
                      struct bytes rest, const ProtobufCMessage *message)
{
    Selvedge__TrialEntry *entry = trial->entries[trial->n_entries++] = MAKE(maker, Selvedge__TrialEntry, trial_entry);
    struct writer key = writer_on(sample_allocate(maker->arena, 1 + rest.length), 1 + rest.length);
    write_u8(&key, kind);
    write_bytes(&key, rest);
    entry->scope = scope;
    entry->key = sample_field(writer_bytes(&key));
    entry->value.data = sample_allocate(maker->arena, protobuf_c_message_get_packed_size(message) + 1);
    entry->value.len = protobuf_c_message_pack(message, entry->value.data);
}

static void add_set(struct maker *maker, Selvedge__Trial *trial)
{
    Selvedge__Selector target = SELVEDGE__SELECTOR__INIT;
    target.collection = SELVEDGE__SELECTOR__COLLECTION__ARGS;
    Selvedge__Condition condition = SELVEDGE__CONDITION__INIT;
    condition.targets = (Selvedge__Selector *[]){&target};
    condition.comparison = SELVEDGE__CONDITION__COMPARISON__CONTAINS;
    condition.argument = text("x");
    Selvedge__ManagedRule rule = SELVEDGE__MANAGED_RULE__INIT;
    rule.id = text(ID);
    rule.level = 1;
    rule.action = below(maker, 2) ? ACTION(BLOCK) : ACTION(LOG);
    rule.conditions = (Selvedge__Condition *[]){&condition};
    Selvedge__ManagedSet set = SELVEDGE__MANAGED_SET__INIT;
    set.rules = (Selvedge__ManagedRule *[]){&rule};
    set.n_rules = rule.n_conditions = condition.n_targets = 1;
    add_entry(maker, trial, SELVEDGE__TRIAL_ENTRY__SCOPE__PLATFORM, KIND_MANAGED_SET, BYTES(ID), &set.base);
}

static void add_addresses(struct maker *maker, Selvedge__Trial *trial)
{
    Selvedge__List list = SELVEDGE__LIST__INIT;
    list.kind = SELVEDGE__LIST__KIND__ADDRESSES;
    list.narrow_ranges = text("\12\1\1\1\12\1\1\1");
    add_entry(maker, trial, SELVEDGE__TRIAL_ENTRY__SCOPE__ORGANIZATION, KIND_LIST, BYTES(ID), &list.base);
    Selvedge__AccessRule rule = SELVEDGE__ACCESS_RULE__INIT;
    rule.id = make_id(maker);
    rule.action = below(maker, 2) ? ACTION(ALLOW) : ACTION(CHALLENGE);
    add_entry(maker, trial, SELVEDGE__TRIAL_ENTRY__SCOPE__ZONE, KIND_ACCESS_RULE, BYTES("\1\12\2"), &rule.base);
}

static Selvedge__Visit *make_visit(struct maker *maker)
{
    static const char *const targets[] = {"/", "/a/b", "/c?d=x", "/a%2Fb", "/a;x/b%40"};
    static const char *const bodies[] = {"", "b=a", "b=x"};
    static const char *const clients[] = {"\12\1\1\1", "\12\2\2\2"};
    Selvedge__Header *header = MAKE(maker, Selvedge__Header, header);
    header->name = text("Content-Type");
    header->value = text("application/x-www-form-urlencoded");
    Selvedge__Visit *visit = MAKE(maker, Selvedge__Visit, visit);
    visit->headers = make_list(maker);
    visit->headers[visit->n_headers++] = header;
    visit->host = text("shop.test");
    visit->target = text(PICK(maker, targets));
    visit->body = text(PICK(maker, bodies));
    visit->client_address = text(PICK(maker, clients));
    visit->has_clearance = !below(maker, 3);
    return visit;
}

Selvedge__Trial *sample_trial(uint64_t seed, struct arena *arena)
{
    struct maker maker = {arena, seed << 20};
    Selvedge__Trial *trial = MAKE(&maker, Selvedge__Trial, trial);
    trial->entries = make_list(&maker);
    for (Selvedge__TrialEntry__Scope scope = 0; scope <= SELVEDGE__TRIAL_ENTRY__SCOPE__PLATFORM; scope++)
        if (below(&maker, 4))
            add_entry(&maker, trial, scope, KIND_FIREWALL, BYTES(""), &make_firewall(&maker, scope)->base);
    add_set(&maker, trial);
    add_addresses(&maker, trial);
    trial->visits = make_list(&maker);
    while (trial->n_visits < 4)
        trial->visits[trial->n_visits++] = make_visit(&maker);
    trial->wants_steps = !below(&maker, 2);
    return trial;
}
