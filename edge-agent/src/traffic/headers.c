#include "http/twins.h"
#include "store/format.h"
#include "traffic/head_size.h"
#include "traffic/traffic.h"
#include "traffic/walk.h"

enum {
    COST_OF_A_COMPARISON = 4, /* Beside that of the name's bytes. */
};

struct drafted_field {
    struct http_field field;
    bool is_computed; /* Then its value lies in the facts' arena, and may hold any byte. */
};

/* Rules edit this, so that each sees the head as it came, and a failure leaves that whole. */
struct draft {
    bool is_request;
    size_t count;
    struct drafted_field items[HTTP_MAX_FIELDS];
};

static bool append(struct draft *draft, struct http_field field, bool is_computed)
{
    if (draft->count == COUNT_OF(draft->items))
        return false;
    draft->items[draft->count++] = (struct drafted_field){field, is_computed};
    return true;
}

/* A visitor could slip a twin past a rule on the name itself. */
static void remove_named(struct draft *draft, struct bytes name)
{
    bool (*are_alike)(struct bytes, struct bytes) = draft->is_request ? names_are_twins : bytes_equal_ignoring_case;
    size_t kept = 0;
    for (size_t i = 0; i < draft->count; i++)
        if (!are_alike(draft->items[i].field.name, name))
            draft->items[kept++] = draft->items[i];
    draft->count = kept;
}

static struct bytes trim(struct bytes value)
{
    while (value.length && (value.data[0] <= ' ' || is_control_character(value.data[0])))
        value = bytes_after(value, 1);
    while (value.length && (value.data[value.length - 1] <= ' ' || is_control_character(value.data[value.length - 1])))
        value.length--;
    return value;
}

/* Fails if there are too many fields. */
static bool apply(struct walk *walk, const Selvedge__HeaderEdit *edit, struct draft *draft)
{
    struct bytes name = bytes_of_field(edit->name);
    struct bytes value = edit->value ? walk_text(walk, edit->value) : BYTES("");
    bool is_computed = edit->value && text_is_computed(edit->value);
    if (!budget_spend(&walk->facts->budget, (draft->count + 1) * (COST_OF_A_COMPARISON + name.length) + value.length))
        return true;
    if (edit->operation != SELVEDGE__HEADER_EDIT__OPERATION__ADD)
        remove_named(draft, name);
    struct http_field field = {name, trim(value), http_field_kind(name)};
    /* A later phase removes that kind, which visitors could forge. This one is the zone's own word. */
    if (draft->is_request && field.kind == FIELD_FORWARDING)
        field.kind = FIELD_OTHER;
    return !field.value.length || append(draft, field, is_computed);
}

/* Control characters become spaces, as in RFC 9110, 5.5, so that no value can end its line. */
static struct bytes copy_as_one_line(struct arena *arena, struct bytes value)
{
    uint8_t *copy = arena_allocate(arena, value.length);
    for (size_t i = 0; copy && i < value.length; i++)
        copy[i] = is_control_character(value.data[i]) ? ' ' : value.data[i];
    return bytes_of(copy, value.length);
}

static enum traffic_outcome commit(const struct draft *draft, size_t room, struct arena *arena,
                                   struct http_fields *fields)
{
    size_t size = 0;
    for (size_t i = 0; i < draft->count; i++)
        size += field_size(&draft->items[i].field);
    if (size > room)
        return TRAFFIC_TOO_LARGE;
    struct http_fields edited = {.capacity = draft->count + HTTP_SPARE_FIELDS};
    if (!(edited.items = arena_allocate(arena, edited.capacity * sizeof *edited.items)))
        return TRAFFIC_EXHAUSTED;
    for (size_t i = 0; i < draft->count; i++) {
        struct http_field field = draft->items[i].field;
        if (draft->items[i].is_computed && !(field.value = copy_as_one_line(arena, field.value)).data)
            return TRAFFIC_EXHAUSTED;
        http_fields_add(&edited, field.kind, field.name, field.value);
    }
    *fields = edited;
    return TRAFFIC_APPLIED;
}

/* `room` is how many bytes the fields may come to. */
static enum traffic_outcome edit_fields(const struct traffic_policy *policy, enum traffic_phase phase,
                                        struct rule_facts *facts, size_t room, struct arena *arena,
                                        struct http_fields *fields)
{
    struct walk walk = walk_start(&policy->phases[phase], facts);
    const Selvedge__TrafficRule *rule = walk_next(&walk);
    if (!rule)
        return facts->budget.is_exhausted ? TRAFFIC_EXHAUSTED : TRAFFIC_UNCHANGED;
    struct draft draft;
    draft.is_request = phase == TRAFFIC_REQUEST_HEADERS;
    draft.count = 0;
    bool fits = true;
    for (size_t i = 0; fits && i < fields->count; i++)
        fits = append(&draft, fields->items[i], false);
    for (; fits && rule; rule = walk_next(&walk))
        for (size_t i = 0; fits && i < rule->n_header_edits; i++)
            fits = apply(&walk, rule->header_edits[i], &draft);
    if (facts->budget.is_exhausted)
        return TRAFFIC_EXHAUSTED;
    return fits ? commit(&draft, room, arena, fields) : TRAFFIC_TOO_LARGE;
}

enum traffic_outcome traffic_edit_request(const struct traffic_policy *policy, struct rule_facts *facts,
                                          struct arena *arena, struct http_request *request)
{
    size_t room = room_in_head(bare_request_size(request) + request->target.length);
    return edit_fields(policy, TRAFFIC_REQUEST_HEADERS, facts, room, arena, &request->fields);
}

enum traffic_outcome traffic_edit_response(const struct traffic_policy *policy, struct rule_facts *facts,
                                           struct arena *arena, struct http_response *response)
{
    facts->response = response;
    size_t room = room_in_head(response->reason.length);
    return edit_fields(policy, TRAFFIC_RESPONSE_HEADERS, facts, room, arena, &response->fields);
}
