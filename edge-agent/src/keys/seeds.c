#include "keys/seeds.h"

#include "store/tls.h"

static bool derive_part(const struct secret *seed, const char *part, uint64_t hour, uint8_t *place, size_t size)
{
    uint8_t buffer[64];
    struct writer purpose = writer_on(buffer, sizeof buffer);
    write_text(&purpose, part);
    write_u64(&purpose, hour);
    struct secret secret;
    if (!secret_derive(bytes_of(seed->bytes, SECRET_SIZE), writer_bytes(&purpose), &secret))
        return false;
    memcpy(place, secret.bytes, size);
    return true;
}

static bool add_key(struct ticket_keys *keys, const struct secret *seed, uint64_t not_before)
{
    if (keys->count == MAX_TICKET_KEYS)
        return false;
    uint64_t hour = not_before / TICKET_KEY_SECONDS;
    struct ticket_key *key = &keys->items[keys->count++];
    key->not_before = not_before;
    return derive_part(seed, "selvedge ticket name", hour, key->name, TICKET_NAME_SIZE) &&
           derive_part(seed, "selvedge ticket cipher", hour, key->cipher_secret, TICKET_SECRET_SIZE) &&
           derive_part(seed, "selvedge ticket mac", hour, key->mac_secret, TICKET_SECRET_SIZE);
}

/* One key for each hour, or part of one, from `start` until before `end`. */
static bool add_keys(const struct store_view *view, const struct secret *wrapper, const Selvedge__Sealed *sealed,
                     uint64_t start, uint64_t end, struct ticket_keys *keys)
{
    struct secret seed;
    struct writer plain = writer_on(seed.bytes, SECRET_SIZE);
    bool is_sound = keyring_unseal(view, wrapper, platform_scope_id, sealed, &plain) == UNSEALED;
    for (; is_sound && start < end; start += TICKET_KEY_SECONDS - start % TICKET_KEY_SECONDS)
        is_sound = add_key(keys, &seed, start);
    OPENSSL_cleanse(&seed, sizeof seed);
    return is_sound;
}

bool seeds_list_ticket_keys(const struct store_view *view, const struct secret *wrapper, uint64_t now,
                            struct ticket_keys *keys)
{
    *keys = (struct ticket_keys){.hour = now / TICKET_KEY_SECONDS};
    struct store_message entry;
    if (!store_find_platform_tls(view, &entry))
        return true;
    keys->source = entry.hash;
    Selvedge__PlatformTls *platform = selvedge__platform_tls__unpack(NULL, entry.packed.length, entry.packed.data);
    if (!platform)
        return false;

    uint64_t earliest = keys->hour * TICKET_KEY_SECONDS - TICKET_LIFETIME_SECONDS;
    uint64_t latest = (keys->hour + 2) * TICKET_KEY_SECONDS;
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < platform->n_ticket_seeds; i++) {
        uint64_t start = platform->ticket_seeds[i]->not_before;
        uint64_t end = i + 1 < platform->n_ticket_seeds ? platform->ticket_seeds[i + 1]->not_before : latest;
        is_sound = add_keys(view, wrapper, platform->ticket_seeds[i]->secret, start > earliest ? start : earliest,
                            end < latest ? end : latest, keys);
    }
    selvedge__platform_tls__free_unpacked(platform, NULL);
    return is_sound;
}
