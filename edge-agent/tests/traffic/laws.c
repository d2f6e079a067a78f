#include "laws.h"

#include "../rules/trees.h"
#include "../support/sample.h"
#include "store/format.h"

#define DECODED_QUERY "http.request.uri.query url_decode/1"

static Selvedge__Expression *written(struct arena *arena, const char *postfix)
{
    return &tree_write(tree_create(arena), postfix)->expression;
}

static Selvedge__HeaderEdit edit_of(Selvedge__HeaderEdit__Operation operation, const char *name,
                                    Selvedge__TrafficText *value)
{
    Selvedge__HeaderEdit edit = SELVEDGE__HEADER_EDIT__INIT;
    edit.operation = operation;
    edit.name = field_of_bytes(bytes_of_text(name));
    edit.value = value;
    return edit;
}

static Selvedge__TrafficRule rule_of(Selvedge__Expression *condition)
{
    Selvedge__TrafficRule rule = SELVEDGE__TRAFFIC_RULE__INIT;
    rule.id = field_of_bytes(BYTES("a traffic rule.."));
    rule.expression = condition;
    return rule;
}

struct bytes sample_traffic(uint8_t kind, struct arena *arena)
{
    Selvedge__TrafficText query = SELVEDGE__TRAFFIC_TEXT__INIT;
    Selvedge__TrafficText client = SELVEDGE__TRAFFIC_TEXT__INIT;
    Selvedge__TrafficText literal = SELVEDGE__TRAFFIC_TEXT__INIT;
    query.expression = written(arena, DECODED_QUERY);
    client.expression = written(arena, "ip.src");
    literal.literal = field_of_bytes(BYTES("text/plain"));

    Selvedge__Redirect redirect = SELVEDGE__REDIRECT__INIT;
    redirect.target = &query;
    redirect.status = 302;
    Selvedge__TrafficRule redirecting = rule_of(written(arena, "http.request.uri.path '/go EQUAL/2"));
    redirecting.redirect = &redirect;

    Selvedge__BulkRedirect by_list = SELVEDGE__BULK_REDIRECT__INIT;
    by_list.list_id = redirecting.id;
    by_list.key = &query;
    Selvedge__TrafficRule looking_up = rule_of(redirecting.expression);
    looking_up.bulk_redirect = &by_list;

    Selvedge__Rewrite rewrite = SELVEDGE__REWRITE__INIT;
    rewrite.path = &query;
    rewrite.query = &client;
    Selvedge__TrafficRule rewriting = rule_of(redirecting.expression);
    rewriting.rewrite = &rewrite;

    Selvedge__HeaderEdit edits[] = {
        edit_of(SELVEDGE__HEADER_EDIT__OPERATION__REMOVE, "x-first", NULL),
        edit_of(SELVEDGE__HEADER_EDIT__OPERATION__SET, "X-Query", &query),
        edit_of(SELVEDGE__HEADER_EDIT__OPERATION__SET, "Content-Type", &literal),
        edit_of(SELVEDGE__HEADER_EDIT__OPERATION__ADD, "X-Client", &client),
    };
    Selvedge__TrafficRule editing =
        rule_of(kind == KIND_TRAFFIC ? written(arena, "http.response.code #200 EQUAL/2") : redirecting.expression);
    editing.n_header_edits = COUNT_OF(edits);
    editing.header_edits = (Selvedge__HeaderEdit *[]){&edits[0], &edits[1], &edits[2], &edits[3]};

    Selvedge__Traffic traffic = SELVEDGE__TRAFFIC__INIT;
    traffic.n_redirects = traffic.n_response_headers = kind == KIND_TRAFFIC;
    traffic.n_rewrites = traffic.n_request_headers = kind == KIND_REQUEST_RULES;
    traffic.n_bulk_redirects = kind == KIND_BULK_REDIRECTS;
    traffic.bulk_redirects = (Selvedge__TrafficRule *[]){&looking_up};
    traffic.rewrites = (Selvedge__TrafficRule *[]){&rewriting};
    traffic.redirects = (Selvedge__TrafficRule *[]){&redirecting};
    traffic.request_headers = traffic.response_headers = (Selvedge__TrafficRule *[]){&editing};
    uint8_t *packed = arena_allocate(arena, selvedge__traffic__get_packed_size(&traffic));
    REQUIRE(packed);
    return bytes_of(packed, selvedge__traffic__pack(&traffic, packed));
}

static struct http_fields fields_of(size_t field_count, struct arena *arena)
{
    struct http_fields fields = {.capacity = field_count + HTTP_SPARE_FIELDS};
    fields.items = arena_allocate(arena, fields.capacity * sizeof *fields.items);
    REQUIRE(fields.items);
    for (size_t i = 0; i < field_count; i++)
        http_fields_add(&fields, FIELD_OTHER, i ? BYTES("X-Other") : BYTES("X-First"), BYTES("origin"));
    return fields;
}

static void require_one_line(struct bytes text, uint8_t lowest, uint8_t highest)
{
    REQUIRE(text.length && text.data[0] > ' ' && text.data[text.length - 1] > ' ');
    for (size_t i = 0; i < text.length; i++)
        REQUIRE(text.data[i] >= lowest && text.data[i] <= highest && !is_control_character(text.data[i]));
}

static void require_sound_head(const struct http_fields *fields)
{
    size_t size = 0;
    unsigned kinds = 0;
    for (const struct http_field *field = fields->items; field < fields->items + fields->count; field++) {
        require_one_line(field->name, '-', 'z');
        REQUIRE(!memchr(field->name.data, ':', field->name.length));
        require_one_line(field->value, '\t', 0xff);
        size += field->name.length + field->value.length + 4;
        kinds |= http_field_kind(field->name);
    }
    REQUIRE(size <= HTTP_MAX_HEAD && fields->count <= HTTP_MAX_FIELDS);
    REQUIRE(fields->capacity >= fields->count + HTTP_SPARE_FIELDS &&
            (fields->kinds | FIELD_OTHER | FIELD_FORWARDING) == (kinds | FIELD_OTHER | FIELD_FORWARDING));
    REQUIRE(!(kinds & (FIELD_CONTENT_LENGTH | FIELD_TRANSFER_ENCODING | FIELD_CONNECTION | FIELD_HOP_BY_HOP)));
}

static void require_normal(struct bytes target, struct arena *arena)
{
    struct normal_target again;
    REQUIRE(target.length <= HTTP_MAX_HEAD && target.data[0] == '/');
    REQUIRE(normalize_target(target, true, arena, &again) == NORMALIZED && bytes_equal(again.for_origin, target));
}

static bool find_sample_list(__attribute__((unused)) void *context, __attribute__((unused)) struct bytes id,
                             struct bytes *table)
{
    *table = BYTES(SAMPLE_TABLE);
    return true;
}

struct traffic_result require_traffic_laws(const struct traffic_policy *policy, struct bytes target, size_t field_count,
                                           uint64_t budget, struct arena *arena)
{
    struct arena scratch = arena_with_limit(RULE_MEMORY);
    const struct http_request request = {
        .method = BYTES("GET"),
        .scheme = BYTES("http"),
        .host = BYTES("shop.test"),
        .target = target,
        .fields = fields_of(field_count, arena),
    };
    const struct rule_facts fresh = {
        .arena = &scratch,
        .budget = budget_of(budget),
        .sources = &(struct rule_sources){.find_redirect_list = find_sample_list},
        .request = &request,
        .target = target,
        .raw_target = target,
        .client = {.length = 4, .bytes = {192, 0, 2, 1}},
        .has_place = true,
    };
    struct traffic_result result = {.request = request, .response = {200, BYTES("OK"), request.fields, {0}}};
    const struct http_fields before = result.response.fields;
    struct rule_facts facts = fresh;
    result.of_redirects = traffic_find_redirect(policy, &facts, arena, &result.redirect);
    facts = fresh;
    if (result.of_redirects == TRAFFIC_UNCHANGED)
        result.of_redirects = traffic_find_bulk_redirect(policy, &facts, arena, &result.redirect);
    facts = fresh;
    result.of_rewrites = traffic_rewrite(policy, &facts, true, arena, &result.target);
    facts = fresh;
    result.of_request_headers = traffic_edit_request(policy, &facts, arena, &result.request);
    facts = fresh;
    result.of_headers = traffic_edit_response(policy, &facts, arena, &result.response);
    arena_clear(&scratch); /* First, so that ASan sees a result that points into it. */

    REQUIRE((result.of_redirects == TRAFFIC_APPLIED) == (result.redirect.status != 0));
    if (result.redirect.status)
        require_one_line(result.redirect.location, '!', '~');
    if (result.of_headers != TRAFFIC_APPLIED)
        REQUIRE(result.response.fields.items == before.items && result.response.fields.count == field_count);
    if (result.of_rewrites == TRAFFIC_APPLIED)
        require_normal(result.target.for_origin, arena);
    require_sound_head(&result.request.fields);
    require_sound_head(&result.response.fields);
    return result;
}
