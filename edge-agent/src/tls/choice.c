#include "tls/choice.h"

#include "store/tls.h"

#include <time.h>

enum {
    MAX_CANDIDATES = 2 * 32, /* The name's own, and its wildcard's. */
    EXPIRED_BIT = 33,
};

struct candidate {
    uint64_t order; /* The lowest is best. */
    bool is_rsa;
    uint8_t id[STORE_ID_SIZE];
};

struct candidates {
    size_t count;
    struct candidate items[MAX_CANDIDATES]; /* The best first, and among equals the first found. */
};

static void insert(struct candidates *candidates, const Selvedge__Candidate *listed, uint64_t now)
{
    if (candidates->count == MAX_CANDIDATES || listed->certificate_id.len != STORE_ID_SIZE)
        return;
    bool is_expired = listed->not_after < now;
    struct candidate candidate = {
        .order = (uint64_t)is_expired << EXPIRED_BIT | (uint64_t)listed->rank << 1 | (listed->is_rsa != 0),
        .is_rsa = listed->is_rsa,
    };
    memcpy(candidate.id, listed->certificate_id.data, STORE_ID_SIZE);
    size_t place = candidates->count++;
    for (; place && candidates->items[place - 1].order > candidate.order; place--)
        candidates->items[place] = candidates->items[place - 1];
    candidates->items[place] = candidate;
}

static void gather(struct candidates *candidates, const struct store_view *view, const uint8_t *zone_id,
                   struct bytes path)
{
    struct store_message entry;
    if (!store_find_certified_name(view, zone_id, path, &entry))
        return;
    Selvedge__CertifiedName *name = selvedge__certified_name__unpack(NULL, entry.packed.length, entry.packed.data);
    uint64_t now = (uint64_t)time(NULL);
    for (size_t i = 0; name && i < name->n_candidates; i++)
        insert(candidates, name->candidates[i], now);
    selvedge__certified_name__free_unpacked(name, NULL);
}

static struct bytes wildcard_of(struct bytes path, struct domain_path *room)
{
    size_t parent_length = 0;
    for (size_t at = 0; at < path.length; at += 1 + path.data[at])
        parent_length = at;
    struct writer writer = writer_on(room->bytes, sizeof room->bytes);
    write_bytes(&writer, bytes_of(path.data, parent_length));
    write_bytes(&writer, BYTES("\1*"));
    return writer_bytes(&writer);
}

static void gather_all(struct candidates *candidates, const struct store_view *view, const uint8_t *zone_id,
                       struct bytes path)
{
    struct domain_path room;
    candidates->count = 0;
    gather(candidates, view, zone_id, path);
    gather(candidates, view, zone_id, wildcard_of(path, &room));
}

bool has_certificate(const struct store_view *view, const uint8_t *zone_id, struct bytes path)
{
    struct candidates candidates;
    gather_all(&candidates, view, zone_id, path);
    return candidates.count && !(candidates.items[0].order >> EXPIRED_BIT);
}

enum choice choose_certificate(struct entry_cache *certificates, const struct store_view *view, const uint8_t *zone_id,
                               struct bytes path, unsigned key_types, struct tls_certificate **chosen)
{
    struct candidates candidates;
    gather_all(&candidates, view, zone_id, path);
    for (size_t i = 0; i < candidates.count; i++) {
        const struct candidate *candidate = &candidates.items[i];
        if (!(key_types & (candidate->is_rsa ? KEY_TYPE_RSA : KEY_TYPES_ECDSA)))
            continue;
        /* Only the certificate itself tells its curve. */
        struct tls_certificate *certificate = tls_certificate_find(certificates, view, zone_id, candidate->id);
        if (certificate && certificate->key_type & key_types) {
            *chosen = certificate;
            return CHOICE_MADE;
        }
        tls_certificate_release(certificate);
    }
    return candidates.count ? CHOICE_NONE_USABLE : CHOICE_NO_CANDIDATE;
}
