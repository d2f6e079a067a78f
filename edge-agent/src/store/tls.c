#include "store/tls.h"

#include "store/lookup.h"

static bool find_message(const struct store_view *view, const uint8_t *scope_id, uint8_t kind, struct bytes rest,
                         struct store_message *message)
{
    struct bytes value;
    if (!store_find_entry(view, scope_id, kind, rest, &value))
        return false;
    *message = (struct store_message){entry_body(value), entry_hash(value)};
    return true;
}

bool store_find_platform_tls(const struct store_view *view, struct store_message *message)
{
    return find_message(view, platform_scope_id, KIND_PLATFORM_TLS, BYTES(""), message);
}

bool store_find_certificate(const struct store_view *view, const uint8_t *zone_id, const uint8_t *certificate_id,
                            struct store_message *message)
{
    return find_message(view, zone_id, KIND_CERTIFICATE, bytes_of(certificate_id, STORE_ID_SIZE), message);
}

bool store_find_certified_name(const struct store_view *view, const uint8_t *zone_id, struct bytes path,
                               struct store_message *message)
{
    return find_message(view, zone_id, KIND_CERTIFIED_NAME, path, message);
}

bool store_is_issued(const struct store_view *view, const uint8_t *zone_id, const struct digest *fingerprint,
                     Selvedge__Issued__Purpose purpose)
{
    struct bytes value;
    return store_find_entry(view, zone_id, KIND_ISSUED, digest_bytes(fingerprint), &value) &&
           bytes_equal(entry_body(value), bytes_of(&(uint8_t){(uint8_t)purpose}, 1));
}

bool store_find_http_challenge(const struct store_view *view, const uint8_t *zone_id, struct bytes token,
                               struct bytes *key_authorization)
{
    struct bytes value;
    if (token.length > MAX_CHALLENGE_TOKEN || !store_find_entry(view, zone_id, KIND_HTTP_CHALLENGE, token, &value))
        return false;
    *key_authorization = entry_body(value);
    return true;
}

bool store_find_dns_challenge(const struct store_view *view, const uint8_t *zone_id, struct bytes path,
                              struct record_set *set)
{
    struct bytes value;
    if (!store_find_entry(view, zone_id, KIND_DNS_CHALLENGE, path, &value))
        return false;
    *set = decode_dns_challenge(entry_body(value));
    return true;
}
