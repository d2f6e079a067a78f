#include "cache/http/directives.h"

/* Each name costs a pass over the fields. A directive with more counts as one that names none: it covers them all. */
enum {
    MAX_NAMED_FIELDS = 32
};

/* People also write "max-age=0; private", and no directive may be lost for that. Quoted text is never parted. */
static bool take_item(struct bytes *list, struct bytes *item)
{
    if (!list->length)
        return false;
    size_t end = 0;
    for (bool is_quoted = false;
         end < list->length && (is_quoted || (list->data[end] != ',' && list->data[end] != ';')); end++) {
        if (list->data[end] == '"')
            is_quoted = !is_quoted;
        else if (is_quoted && list->data[end] == '\\' && end + 1 < list->length)
            end++;
    }
    *item = http_trim(bytes_of(list->data, end));
    *list = bytes_after(*list, end + (end < list->length));
    return true;
}

bool delta_seconds_read(struct bytes text, int64_t *seconds)
{
    int64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        if ((uint8_t)(text.data[i] - '0') > 9)
            return false;
        sum = sum * 10 + (text.data[i] - '0');
        sum = sum < MAX_DELTA_SECONDS ? sum : MAX_DELTA_SECONDS;
    }
    *seconds = sum;
    return text.length > 0;
}

struct directive {
    struct bytes name;
    struct bytes argument; /* Without its quotes. */
    bool is_quoted;
};

struct cursor {
    const struct http_fields *fields;
    struct bytes source;
    size_t at;
    struct bytes rest;
};

static bool next_directive(struct cursor *cursor, struct directive *directive)
{
    struct bytes item;
    while (!take_item(&cursor->rest, &item))
        if (!http_fields_next_named(cursor->fields, cursor->source, &cursor->at, &cursor->rest))
            return false;
    directive->name = http_trim(bytes_take_until(&item, '='));
    directive->is_quoted = item.length >= 2 && item.data[0] == '"' && item.data[item.length - 1] == '"';
    directive->argument = directive->is_quoted ? bytes_of(item.data + 1, item.length - 2) : item;
    return true;
}

static bool is_named(const struct directive *directive, const char *name)
{
    return bytes_equal_ignoring_case(directive->name, bytes_of_text(name));
}

static void take_least(int64_t *least, const struct directive *directive)
{
    int64_t seconds;
    if (!delta_seconds_read(directive->argument, &seconds))
        seconds = 0;
    if (*least == DIRECTIVE_ABSENT || seconds < *least)
        *least = seconds;
}

static bool covers_whole_response(const struct directive *directive, size_t *named)
{
    for (struct bytes list = directive->argument, name; http_take_token(&list, &name);)
        ++*named;
    return !directive->is_quoted || !directive->argument.length || *named > MAX_NAMED_FIELDS;
}

static struct directives read_field(const struct http_fields *response, struct bytes source)
{
    struct directives found = {
        .source = source,
        .max_age = DIRECTIVE_ABSENT,
        .s_maxage = DIRECTIVE_ABSENT,
        .stale_while_revalidate = DIRECTIVE_ABSENT,
        .stale_if_error = DIRECTIVE_ABSENT,
    };
    struct cursor cursor = {.fields = response, .source = source};
    size_t named = 0;
    for (struct directive directive; next_directive(&cursor, &directive);) {
        if (is_named(&directive, "max-age"))
            take_least(&found.max_age, &directive);
        else if (is_named(&directive, "s-maxage"))
            take_least(&found.s_maxage, &directive);
        else if (is_named(&directive, "stale-while-revalidate"))
            take_least(&found.stale_while_revalidate, &directive);
        else if (is_named(&directive, "stale-if-error"))
            take_least(&found.stale_if_error, &directive);
        else if (is_named(&directive, "no-cache"))
            found.no_cache |= covers_whole_response(&directive, &named);
        else if (is_named(&directive, "private"))
            found.is_private |= covers_whole_response(&directive, &named);
        found.no_store |= is_named(&directive, "no-store");
        found.is_public |= is_named(&directive, "public");
        found.must_revalidate |= is_named(&directive, "must-revalidate");
        found.proxy_revalidate |= is_named(&directive, "proxy-revalidate");
        found.must_understand |= is_named(&directive, "must-understand");
        found.no_transform |= is_named(&directive, "no-transform");
    }
    return found;
}

struct directives directives_for_browser(const struct http_fields *response)
{
    return read_field(response, BYTES("Cache-Control"));
}

struct directives directives_for_edge(const struct http_fields *response)
{
    const struct bytes targeted[] = {BYTES("Cloudflare-CDN-Cache-Control"), BYTES("CDN-Cache-Control")};
    for (size_t i = 0; i < COUNT_OF(targeted); i++) {
        const struct http_field *field = http_fields_named(response, targeted[i]);
        if (field && field->value.length) {
            struct directives found = read_field(response, targeted[i]);
            found.is_targeted = true;
            return found;
        }
    }
    return directives_for_browser(response);
}

void directives_remove_named_fields(const struct directives *directives, const struct http_fields *response,
                                    struct http_fields *from)
{
    struct cursor cursor = {.fields = response, .source = directives->source};
    size_t named = 0;
    for (struct directive directive; next_directive(&cursor, &directive);) {
        if ((!is_named(&directive, "private") && !is_named(&directive, "no-cache")) ||
            covers_whole_response(&directive, &named))
            continue;
        for (struct bytes name; http_take_token(&directive.argument, &name);)
            http_fields_remove_named(from, name);
    }
}
