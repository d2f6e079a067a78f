#include "traffic/check.h"

#include "http/message.h"
#include "rules/redirect_list.h"
#include "store/format.h"

#include <ctype.h>

bool check_known_fields(const ProtobufCMessage *message, struct firewall_fault *fault)
{
    return !message->n_unknown_fields || firewall_fail(fault, "it has a part that this edge is too old to know");
}

static bool check_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault)
{
    return check_known_fields(&rule->base, fault) &&
           (rule->id.len == FIREWALL_ID_SIZE || firewall_fail(fault, "a rule's id is malformed"));
}

static bool has_one_action(const Selvedge__TrafficRule *rule)
{
    return !!rule->redirect + !!rule->n_header_edits + !!rule->rewrite + !!rule->bulk_redirect == 1;
}

static bool check_text(const Selvedge__TrafficText *text, struct firewall_fault *fault)
{
    if (!text || !text->expression == !text->literal.len)
        return firewall_fail(fault, "a value must be either written out or computed");
    struct bytes literal = bytes_of_field(text->literal);
    if (literal.length > MAX_TRAFFIC_LITERAL)
        return firewall_fail(fault, "a value has more than %d bytes", MAX_TRAFFIC_LITERAL);
    for (size_t i = 0; i < literal.length; i++)
        if (is_control_character(literal.data[i]))
            return firewall_fail(fault, "a value has a control character");
    return check_known_fields(&text->base, fault);
}

bool check_redirect_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault)
{
    const Selvedge__Redirect *redirect = rule->redirect;
    if (!redirect || !has_one_action(rule))
        return firewall_fail(fault, "a rule of this phase must redirect, and do nothing else");
    if (!is_redirect_status(redirect->status))
        return firewall_fail(fault, "%u is not the status of a redirect", redirect->status);
    return check_rule(rule, fault) && check_known_fields(&redirect->base, fault) && check_text(redirect->target, fault);
}

bool check_bulk_redirect_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault)
{
    const Selvedge__BulkRedirect *redirect = rule->bulk_redirect;
    if (!redirect || !has_one_action(rule) || redirect->list_id.len != STORE_ID_SIZE)
        return firewall_fail(fault, "a rule of this phase must redirect by a list, and do nothing else");
    return check_rule(rule, fault) && check_known_fields(&redirect->base, fault) && check_text(redirect->key, fault);
}

bool check_rewrite_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault)
{
    const Selvedge__Rewrite *rewrite = rule->rewrite;
    if (!rewrite || !has_one_action(rule) || (!rewrite->path && !rewrite->query && !rewrite->drops_query))
        return firewall_fail(fault, "a rule of this phase must rewrite the path or the query, and do nothing else");
    if (rewrite->query && rewrite->drops_query)
        return firewall_fail(fault, "a rule cannot both rewrite and remove the query");
    return check_rule(rule, fault) && check_known_fields(&rewrite->base, fault) &&
           (!rewrite->path || check_text(rewrite->path, fault)) &&
           (!rewrite->query || check_text(rewrite->query, fault));
}

static bool is_header_name(struct bytes name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!isalnum(name.data[i]) && name.data[i] != '-' && name.data[i] != '_')
            return false;
    return name.length && name.length <= MAX_HEADER_NAME;
}

/* These say how to read the body or the connection, or are the edge's own word. */
static bool is_reserved(struct bytes name)
{
    unsigned kinds =
        FIELD_CONNECTION | FIELD_CONTENT_LENGTH | FIELD_TRANSFER_ENCODING | FIELD_UPGRADE | FIELD_HOP_BY_HOP;
    return http_field_kind(name) & kinds || bytes_equal_ignoring_case(name, BYTES("content-encoding")) ||
           bytes_equal_ignoring_case(name, BYTES("content-range")) ||
           bytes_take_prefix_ignoring_case(&name, BYTES("sec-websocket-")) ||
           bytes_take_prefix_ignoring_case(&name, BYTES("cf-"));
}

/* The edge writes these itself, after the rules. */
static bool is_reserved_in_request(struct bytes name)
{
    return is_reserved(name) || http_field_kind(name) & (FIELD_HOST | FIELD_EXPECT | FIELD_CDN_LOOP) ||
           bytes_equal_ignoring_case(name, BYTES("accept-encoding")) ||
           bytes_equal_ignoring_case(name, BYTES("x-forwarded-for")) ||
           bytes_equal_ignoring_case(name, BYTES("x-forwarded-proto"));
}

static bool check_edit(const Selvedge__HeaderEdit *edit, bool (*is_forbidden)(struct bytes name),
                       struct firewall_fault *fault)
{
    struct bytes name = bytes_of_field(edit->name);
    if (!is_header_name(name))
        return firewall_fail(fault, "a header's name is malformed");
    if (is_forbidden(name))
        return firewall_fail(fault, "no rule may change the header %.*s", (int)name.length, (const char *)name.data);
    switch (edit->operation) {
    case SELVEDGE__HEADER_EDIT__OPERATION__SET:
    case SELVEDGE__HEADER_EDIT__OPERATION__ADD:
        return check_text(edit->value, fault);
    case SELVEDGE__HEADER_EDIT__OPERATION__REMOVE:
        return !edit->value || firewall_fail(fault, "removing a header takes no value");
    default:
        return firewall_fail(fault, "an operation on a header is unknown");
    }
}

static bool check_edits(const Selvedge__TrafficRule *rule, bool (*is_forbidden)(struct bytes name),
                        struct firewall_fault *fault)
{
    if (!rule->n_header_edits || !has_one_action(rule) || rule->n_header_edits > MAX_HEADER_EDITS)
        return firewall_fail(fault, "a rule of this phase must edit 1 to %d headers, and do nothing else",
                             MAX_HEADER_EDITS);
    for (size_t i = 0; i < rule->n_header_edits; i++)
        if (!check_known_fields(&rule->header_edits[i]->base, fault) ||
            !check_edit(rule->header_edits[i], is_forbidden, fault))
            return false;
    return check_rule(rule, fault);
}

bool check_request_header_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault)
{
    return check_edits(rule, is_reserved_in_request, fault);
}

bool check_response_header_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault)
{
    return check_edits(rule, is_reserved, fault);
}
