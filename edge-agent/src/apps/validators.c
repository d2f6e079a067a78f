#include "apps/validators.h"

#include "base/writer.h"

#include <ctype.h>

#define WEAK BYTES("W/")
#define IF_NONE_MATCH BYTES("If-None-Match")
#define IF_MODIFIED_SINCE BYTES("If-Modified-Since")
#define ETAG BYTES("ETag")
#define LAST_MODIFIED BYTES("Last-Modified")

/* W/"v1-apps-s0123456789abcdef" wraps the strong "v1", for a script whose hash starts so. */
#define MARK "-apps-"

enum wrapped_form {
    FORM_STRONG = 's',
    FORM_WEAK = 'w',
    FORM_DATE = 'd',
};

enum {
    MARKED_HASH_BYTES = 8,
    SUFFIX_LENGTH = sizeof MARK + 2 * MARKED_HASH_BYTES,
    DATE_LENGTH = sizeof "Sun, 06 Nov 1994 08:49:37 GMT" - 1,
};

struct etag {
    struct bytes whole;
    struct bytes opaque; /* Without the quotes. */
    bool is_weak;
};

/* Fails at the end of the list, and at whatever is not an entity tag. */
static bool take_etag(struct bytes *list, struct etag *etag)
{
    while (list->length && (list->data[0] == ',' || isblank(list->data[0])))
        *list = bytes_after(*list, 1);
    const uint8_t *start = list->data;
    etag->is_weak = bytes_take_prefix_ignoring_case(list, WEAK);
    if (!bytes_take_prefix_ignoring_case(list, BYTES("\"")) || !memchr(list->data, '"', list->length))
        return false;
    etag->opaque = bytes_take_until(list, '"');
    etag->whole = bytes_of(start, (size_t)(list->data - start));
    return true;
}

static void write_suffix(struct writer *out, uint8_t form, const struct digest *script)
{
    write_text(out, MARK);
    write_u8(out, form);
    write_hex(out, bytes_of(script->bytes, MARKED_HASH_BYTES));
}

/* An entity tag may hold no space, and many a parser trips over a comma. `from` and `to` are the two and their
 * stand-ins. */
static bool write_date(struct writer *out, struct bytes date, const char *from, const char *to)
{
    for (size_t i = 0; i < date.length; i++) {
        const char *swapped = memchr(from, date.data[i], 2);
        if (!swapped && !isalnum(date.data[i]) && date.data[i] != ':')
            return false;
        write_u8(out, swapped ? (uint8_t)to[swapped - from] : date.data[i]);
    }
    return date.length == DATE_LENGTH;
}

/* 0 unless the ETag is ours and names this script. */
static uint8_t form_of(const struct etag *etag, const struct digest *script)
{
    if (etag->opaque.length < SUFFIX_LENGTH)
        return 0;
    uint8_t form = etag->opaque.data[etag->opaque.length - SUFFIX_LENGTH + sizeof MARK - 1];
    uint8_t room[SUFFIX_LENGTH];
    struct writer suffix = writer_on(room, sizeof room);
    write_suffix(&suffix, form, script);
    return bytes_end_with(etag->opaque, writer_bytes(&suffix)) ? form : 0;
}

/* Gives the origin the validators inside the current ETags of `list`, and the first such ETag to the caller. */
static struct bytes unwrap_list(struct bytes list, const struct digest *script, struct writer *etags,
                                struct writer *date)
{
    struct bytes first = BYTES("");
    for (struct etag etag; take_etag(&list, &etag);) {
        uint8_t form = form_of(&etag, script);
        struct bytes inner = bytes_of(etag.opaque.data, form ? etag.opaque.length - SUFFIX_LENGTH : 0);
        if (form == FORM_STRONG || form == FORM_WEAK) {
            write_text(etags, etags->length ? ", " : "");
            write_text(etags, form == FORM_WEAK ? "W/\"" : "\"");
            write_bytes(etags, inner);
            write_text(etags, "\"");
        } else if (form != FORM_DATE || date->length) {
            continue;
        } else if (!write_date(date, inner, "_.", " ,")) {
            writer_rewind(date, 0);
            continue;
        }
        first = first.length ? first : etag.whole;
    }
    return first;
}

bool validators_unwrap(struct http_fields *request, const struct digest *script, bool may_be_for_page,
                       struct arena *arena, struct revalidation *revalidation)
{
    *revalidation = (struct revalidation){0};
    struct bytes list = http_fields_value_named(request, IF_NONE_MATCH);
    struct bytes since = http_fields_value_named(request, IF_MODIFIED_SINCE);
    if ((!list.length && !since.length) || bytes_equal(list, BYTES("*")))
        return true;
    uint8_t *room = arena_allocate(arena, list.length + DATE_LENGTH);
    if (!room)
        return false;
    struct writer etags = writer_on(room, list.length);
    struct writer date = writer_on(room + list.length, DATE_LENGTH);
    revalidation->unwrapped = unwrap_list(list, script, &etags, &date);
    if (!revalidation->unwrapped.length && !may_be_for_page)
        return true;

    http_fields_remove_named(request, IF_NONE_MATCH);
    http_fields_remove_named(request, IF_MODIFIED_SINCE);
    if (etags.length)
        http_fields_add(request, FIELD_OTHER, IF_NONE_MATCH, writer_bytes(&etags));
    else if (date.length)
        http_fields_add(request, FIELD_OTHER, IF_MODIFIED_SINCE, writer_bytes(&date));
    else if (list.length)
        revalidation->withheld_etags = list;
    else
        revalidation->withheld_date = since;
    return true;
}

bool validators_list_holds(struct bytes list, struct bytes wanted)
{
    struct etag own;
    bool is_well_formed = take_etag(&wanted, &own);
    for (struct etag etag; is_well_formed && take_etag(&list, &etag);)
        if (bytes_equal(etag.opaque, own.opaque))
            return true;
    return false;
}

bool validators_match_withheld(const struct revalidation *revalidation, const struct http_fields *response)
{
    if (revalidation->withheld_date.length)
        return bytes_equal(revalidation->withheld_date, http_fields_value_named(response, LAST_MODIFIED));
    struct bytes list = revalidation->withheld_etags;
    struct bytes etag = list.length ? http_fields_value_named(response, ETAG) : BYTES("");
    return etag.length && (bytes_equal(list, etag) || validators_list_holds(list, etag));
}

/* Empty if the origin gave nothing to wrap. */
static struct bytes wrap(struct bytes origins_etag, struct bytes date, const struct digest *script, struct arena *arena)
{
    struct etag etag;
    bool has_etag = take_etag(&origins_etag, &etag);
    size_t capacity = (has_etag ? etag.opaque.length : DATE_LENGTH) + SUFFIX_LENGTH + sizeof "W/\"\"";
    struct writer out = writer_on(has_etag || date.length ? arena_allocate(arena, capacity) : NULL, capacity);
    if (!out.data)
        return BYTES("");
    write_text(&out, "W/\"");
    if (has_etag)
        write_bytes(&out, etag.opaque);
    else if (!write_date(&out, date, " ,", "_."))
        return BYTES("");
    write_suffix(&out, !has_etag ? FORM_DATE : etag.is_weak ? FORM_WEAK : FORM_STRONG, script);
    write_text(&out, "\"");
    return writer_bytes(&out);
}

void validators_wrap(struct http_response *response, const struct digest *script,
                     const struct revalidation *revalidation, struct arena *arena)
{
    struct http_fields *fields = &response->fields;
    struct bytes etag = http_fields_value_named(fields, ETAG);
    struct bytes date = http_fields_value_named(fields, LAST_MODIFIED);
    if (!etag.length && !date.length)
        return;
    bool keeps_etag = response->status == 304 && !etag.length;
    struct bytes wrapped = keeps_etag ? revalidation->unwrapped : wrap(etag, date, script, arena);
    http_fields_remove_named(fields, ETAG);
    http_fields_remove_named(fields, LAST_MODIFIED);
    if (wrapped.length)
        http_fields_add(fields, FIELD_OTHER, ETAG, wrapped);
}
