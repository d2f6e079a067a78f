/* Strict mode's judgement of an origin's certificate, and for how long that holds. */
#pragma once

#include "http/failure.h"
#include "http/origin/roots.h"
#include "store/digest.h"
#include "store/store.h"

/* Zero it and set the first two. */
struct origin_trust {
    struct store *store;
    struct public_roots *roots;

    STACK_OF(X509) * authorities; /* The Origin CA's. */
    struct digest source;         /* The hash of the PlatformTls entry that they came from. */
};

/* What the trust in one connection rests on. */
struct origin_grounds {
    time_t not_after;
    bool is_ours; /* The rest is set only for a certificate from the Origin CA. */
    struct digest fingerprint;
    struct digest source;
    uint64_t generation; /* Of the store, when they last held. */
};

/* Verifies the chain, and the name that its parameters ask for. After a failure its error says what alert to send. */
enum http_failure origin_trust_judge(struct origin_trust *trust, const uint8_t *zone_id, X509_STORE_CTX *chain,
                                     struct origin_grounds *grounds);

/* False once the chain has expired or the certificate is revoked. `generation` is the store's, as lately seen. */
bool origin_trust_holds(const struct origin_trust *trust, const uint8_t *zone_id, uint64_t generation,
                        struct origin_grounds *grounds);
