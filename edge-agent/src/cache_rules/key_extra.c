#include "base/query.h"
#include "cache_rules/check.h"
#include "cache_rules/key.h"
#include "http/twins.h"
#include "store/format.h"

#define ACCEPT_LANGUAGE BYTES("Accept-Language")

enum {
    COST_OF_A_COMPARISON = 8,
    COST_OF_HASHING_A_BYTE = 4,
};

static bool contains_ignoring_case(struct bytes text, struct bytes word)
{
    for (; text.length >= word.length; text = bytes_after(text, 1))
        if (bytes_equal_ignoring_case(bytes_of(text.data, word.length), word))
            return true;
    return false;
}

struct bytes cache_device_type(const struct http_fields *fields)
{
    /* In order: an iPad says "Mobile" too, and only Android's tablets do not. */
    static const struct {
        const char *word;
        const char *type;
    } signs[] = {
        {"ipad", "tablet"}, {"tablet", "tablet"}, {"mobi", "mobile"}, {"phone", "mobile"}, {"android", "tablet"},
    };
    const struct http_field *agent = http_fields_named(fields, BYTES("User-Agent"));
    for (size_t i = 0; agent && i < COUNT_OF(signs); i++)
        if (contains_ignoring_case(agent->value, bytes_of_text(signs[i].word)))
            return bytes_of_text(signs[i].type);
    return BYTES("desktop");
}

/* Each piece is hashed with all that came before it, so no two lists of pieces end alike. */
struct chain {
    struct digest digest;
    struct rule_facts *facts;
};

static void add(struct chain *chain, struct bytes piece)
{
    struct digest before = chain->digest;
    if (!budget_spend(&chain->facts->budget, COST_OF_HASHING_A_BYTE * (piece.length + 2 * sizeof before)) ||
        !digest_of_entry(digest_bytes(&before), piece, &chain->digest))
        budget_exhaust(&chain->facts->budget);
}

/* For each item of a list in the key: nothing, or how the request has it. */
enum sighting {
    UNSEEN,
    SEEN = 1 << 0,
    SEEN_MISSPELT = 1 << 1,
};

static uint8_t sight_header(struct bytes name, ProtobufCBinaryData listed)
{
    if (!names_are_twins(name, bytes_of_field(listed)))
        return UNSEEN;
    return bytes_equal_ignoring_case(name, bytes_of_field(listed)) ? SEEN : SEEN_MISSPELT;
}

static void add_header_values(struct chain *chain, const Selvedge__CacheKey *key, const struct http_fields *fields)
{
    for (size_t i = 0; i < key->n_header_values; i++) {
        for (const struct http_field *field = fields->items; field < fields->items + fields->count; field++) {
            uint8_t label[] = {(uint8_t)i, sight_header(field->name, key->header_values[i])};
            if (label[1]) {
                add(chain, bytes_of(label, sizeof label));
                add(chain, field->value);
            }
        }
    }
    add(chain, BYTES(""));
}

static void add_header_sightings(struct chain *chain, const Selvedge__CacheKey *key, const struct http_fields *fields)
{
    uint8_t presences[MAX_KEY_ITEMS] = {0};
    uint8_t words[MAX_KEY_ITEMS] = {0};
    for (const struct http_field *field = fields->items; field < fields->items + fields->count; field++) {
        for (size_t i = 0; i < key->n_header_presences; i++)
            presences[i] |= sight_header(field->name, key->header_presences[i]);
        for (size_t i = 0; i < key->n_header_words; i++) {
            const Selvedge__HeaderWord *pair = key->header_words[i];
            uint8_t sighting = sight_header(field->name, pair->name);
            if (sighting && field->value.length && budget_spend(&chain->facts->budget, field->value.length) &&
                memmem(field->value.data, field->value.length, pair->word.data, pair->word.len))
                words[i] |= sighting;
        }
    }
    add(chain, bytes_of(presences, key->n_header_presences));
    add(chain, bytes_of(words, key->n_header_words));
}

static uint8_t sight_cookie(struct bytes name, struct bytes decoded, ProtobufCBinaryData listed)
{
    if (bytes_equal(name, bytes_of_field(listed)))
        return SEEN;
    return variable_may_be_read_as(decoded, bytes_of_field(listed)) ? SEEN_MISSPELT : UNSEEN;
}

static void add_cookies(struct chain *chain, const Selvedge__CacheKey *key, const struct http_fields *fields)
{
    uint8_t presences[MAX_KEY_ITEMS] = {0};
    size_t listed = key->n_cookie_values + key->n_cookie_presences;
    for (const struct http_field *field = fields->items; listed && field < fields->items + fields->count; field++) {
        struct bytes rest = bytes_equal_ignoring_case(field->name, BYTES("Cookie")) ? field->value : BYTES("");
        while (rest.length && budget_spend(&chain->facts->budget, COST_OF_A_COMPARISON * listed)) {
            struct bytes cookie = http_trim(bytes_take_until(&rest, ';'));
            struct bytes value = cookie;
            struct bytes name = http_trim(bytes_take_until(&value, '='));
            uint8_t room[MAX_KEY_ITEM + 1];
            struct writer writer = writer_on(room, sizeof room);
            struct bytes decoded = write_percent_decoded(&writer, name);
            for (size_t i = 0; i < key->n_cookie_presences; i++)
                presences[i] |= sight_cookie(name, decoded, key->cookie_presences[i]);
            for (size_t i = 0; i < key->n_cookie_values; i++)
                if (sight_cookie(name, decoded, key->cookie_values[i]))
                    add(chain, cookie);
        }
    }
    add(chain, BYTES(""));
    add(chain, bytes_of(presences, key->n_cookie_presences));
}

static void add_language(struct chain *chain, const struct http_fields *fields)
{
    struct bytes list = http_fields_value_named(fields, ACCEPT_LANGUAGE);
    struct bytes first;
    add(chain, http_take_token(&list, &first) ? first : BYTES(""));
    for (const struct http_field *field = fields->items; field < fields->items + fields->count; field++)
        if (names_are_twins(field->name, ACCEPT_LANGUAGE) && !bytes_equal_ignoring_case(field->name, ACCEPT_LANGUAGE))
            add(chain, field->value);
}

static bool digest_custom_parts(const struct key_recipe *recipe, const struct http_fields *fields,
                                struct rule_facts *facts, struct digest *digest)
{
    const Selvedge__CacheKey *key = recipe->custom;
    struct chain chain = {recipe->custom_digest, facts};
    size_t listed = key->n_header_values + key->n_header_presences + key->n_header_words;
    if (listed && budget_spend(&facts->budget, COST_OF_A_COMPARISON * listed * fields->count)) {
        add_header_values(&chain, key, fields);
        add_header_sightings(&chain, key, fields);
    }
    if (key->n_cookie_values || key->n_cookie_presences)
        add_cookies(&chain, key, fields);
    if (key->by_country) {
        struct geo_place place = rule_facts_place(facts);
        add(&chain, bytes_of(place.country, sizeof place.country));
    }
    if (key->by_language)
        add_language(&chain, fields);
    *digest = chain.digest;
    return !facts->budget.is_exhausted;
}

/* The recipe is in it too. Otherwise what was fetched with its query left out would be found by those who have none. */
bool cache_key_extra(const struct key_recipe *recipe, const struct http_fields *fields, struct rule_facts *facts,
                     struct arena *arena, struct bytes *key_extra)
{
    *key_extra = BYTES("");
    if (!recipe->custom && !recipe->ignores_query && !recipe->sorts_query && !recipe->device_type.length)
        return true;
    uint8_t room[3 + DIGEST_SIZE];
    struct writer extra = writer_on(room, sizeof room);
    write_u8(&extra, recipe->ignores_query);
    write_u8(&extra, recipe->sorts_query);
    write_u8(&extra, recipe->device_type.length ? recipe->device_type.data[0] : 0);
    if (recipe->custom) {
        struct digest digest;
        if (!digest_custom_parts(recipe, fields, facts, &digest))
            return false;
        write_bytes(&extra, digest_bytes(&digest));
    }
    *key_extra = arena_copy(arena, writer_bytes(&extra));
    return key_extra->data;
}
