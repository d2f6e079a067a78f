#include "balancing/affinity.h"

#include "challenge/text.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#define COOKIE_NAME "__cflb"

static uint64_t number_of(const uint8_t bytes[static 8])
{
    return (uint64_t)load_u32(bytes) << 32 | load_u32(bytes + 4);
}

static bool is_cookie_field(const struct http_field *field)
{
    return bytes_equal_ignoring_case(field->name, BYTES("Cookie"));
}

size_t affinity_read_cookies(const struct http_fields *fields, uint64_t now,
                             struct affinity_cookie cookies[static AFFINITY_MAX_COOKIES])
{
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        struct bytes rest = is_cookie_field(&fields->items[i]) ? fields->items[i].value : BYTES("");
        for (struct bytes value; count < AFFINITY_MAX_COOKIES && take_cookie(&rest, BYTES(COOKIE_NAME), &value);)
            count += hex_decode(value, &cookies[count], sizeof *cookies) && now < number_of(cookies[count].expires_at);
    }
    return count;
}

static bool make_cookie(struct affinity_cookie *cookie, const uint8_t *balancer_id, const struct pool_origin *origin,
                        uint64_t expires_at)
{
    uint8_t room[ORIGIN_SECRET_SIZE + STORE_ID_SIZE + sizeof expires_at];
    struct writer sealed = writer_on(room, sizeof room);
    write_bytes(&sealed, origin->secret);
    write_bytes(&sealed, bytes_of(balancer_id, STORE_ID_SIZE));
    write_u64(&sealed, expires_at);
    struct digest digest;
    if (!SHA256(sealed.data, sealed.length, digest.bytes))
        return false;
    struct writer writer = writer_on(cookie, sizeof *cookie);
    write_u64(&writer, origin->key);
    write_u64(&writer, expires_at);
    write_bytes(&writer, bytes_of(digest.bytes, sizeof cookie->seal));
    return true;
}

bool affinity_cookie_names(const struct affinity_cookie *cookie, const uint8_t *balancer_id,
                           const struct pool_origin *origin)
{
    struct affinity_cookie genuine;
    return number_of(cookie->origin_key) == origin->key &&
           make_cookie(&genuine, balancer_id, origin, number_of(cookie->expires_at)) &&
           CRYPTO_memcmp(&genuine, cookie, sizeof genuine) == 0;
}

void affinity_write_cookie(struct writer *writer, const struct store_affinity *affinity, const uint8_t *balancer_id,
                           const struct pool_origin *origin, bool is_https, uint64_t now)
{
    struct affinity_cookie cookie = {0};
    writer->overflowed |= !make_cookie(&cookie, balancer_id, origin, now + affinity->ttl);
    write_text(writer, COOKIE_NAME "=");
    write_hex(writer, bytes_of(&cookie, sizeof cookie));
    write_text(writer, "; Path=/; Max-Age=");
    write_decimal(writer, affinity->ttl);
    write_text(writer, "; HttpOnly; SameSite=");

    bool is_secure = affinity->secure == SELVEDGE__AFFINITY__SECURE__ALWAYS ||
                     (affinity->secure == SELVEDGE__AFFINITY__SECURE__AUTO && is_https);
    /* Browsers drop a cookie that has None without Secure. */
    if (affinity->same_site == SELVEDGE__AFFINITY__SAME_SITE__CROSS_SITE && is_secure)
        write_text(writer, "None");
    else
        write_text(writer, affinity->same_site == SELVEDGE__AFFINITY__SAME_SITE__STRICT ? "Strict" : "Lax");
    if (is_secure)
        write_text(writer, "; Secure");
}

static struct bytes find_cookie(const struct http_fields *fields, struct bytes name)
{
    for (size_t i = 0; i < fields->count; i++) {
        struct bytes rest = fields->items[i].value;
        struct bytes value;
        if (is_cookie_field(&fields->items[i]) && take_cookie(&rest, name, &value))
            return value;
    }
    return BYTES("");
}

/* Tells whether the request has anything under that name. */
static bool hash_header(const struct http_fields *fields, struct bytes name, uint64_t *hash)
{
    if (!bytes_take_prefix_ignoring_case(&name, BYTES("cookie:"))) {
        struct bytes value = http_fields_value_named(fields, name);
        *hash = bytes_hash(value, *hash);
        return value.length;
    }
    bool is_present = false;
    while (name.length) {
        struct bytes value = find_cookie(fields, bytes_take_until(&name, ','));
        *hash = bytes_hash(value, *hash);
        is_present |= value.length > 0;
    }
    return is_present;
}

bool affinity_hash_headers(const struct store_affinity *affinity, const struct http_fields *fields, uint64_t *hash)
{
    bool has_any = false;
    bool has_all = true;
    *hash = 0;
    for (struct reader names = reader_on(affinity->headers); names.rest.length;) {
        bool is_present = hash_header(fields, read_short(&names), hash);
        has_any |= is_present;
        has_all &= is_present;
    }
    return has_any && (has_all || !affinity->requires_all_headers);
}
