#include "http/origin/trust.h"

#include "base/certificate.h"
#include "store/tls.h"

static STACK_OF(X509) * parse_authorities(struct bytes packed)
{
    Selvedge__PlatformTls *platform = selvedge__platform_tls__unpack(NULL, packed.length, packed.data);
    STACK_OF(X509) *authorities = platform ? sk_X509_new_reserve(NULL, (int)platform->n_origin_authorities) : NULL;
    for (size_t i = 0; authorities && i < platform->n_origin_authorities; i++) {
        X509 *authority = certificate_parse(bytes_of_field(platform->origin_authorities[i]));
        if (authority)
            sk_X509_push(authorities, authority);
    }
    selvedge__platform_tls__free_unpacked(platform, NULL);
    return authorities;
}

static bool refresh_authorities(struct origin_trust *trust, const struct store_view *view)
{
    struct store_message entry = {0};
    store_find_platform_tls(view, &entry);
    if (!trust->authorities || !digest_equal(entry.hash, trust->source)) {
        sk_X509_pop_free(trust->authorities, X509_free);
        trust->authorities = parse_authorities(entry.packed);
        trust->source = entry.hash;
    }
    return trust->authorities != NULL;
}

static enum http_failure failure_of(int error)
{
    switch (error) {
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
        return FAILURE_ORIGIN_SELF_SIGNED;
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
        return FAILURE_ORIGIN_UNKNOWN_ISSUER;
    case X509_V_ERR_CERT_HAS_EXPIRED:
        return FAILURE_ORIGIN_EXPIRED;
    case X509_V_ERR_CERT_NOT_YET_VALID:
        return FAILURE_ORIGIN_NOT_YET_VALID;
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
        return FAILURE_ORIGIN_MISNAMED;
    case X509_V_ERR_CA_KEY_TOO_SMALL:
    case X509_V_ERR_CA_MD_TOO_WEAK:
    case X509_V_ERR_EE_KEY_TOO_SMALL:
        return FAILURE_ORIGIN_WEAK_CERTIFICATE;
    case X509_V_ERR_OUT_OF_MEM:
        return FAILURE_EDGE_BUSY;
    default:
        return FAILURE_ORIGIN_INVALID_CERTIFICATE;
    }
}

static enum http_failure verify(struct origin_trust *trust, X509_STORE_CTX *chain)
{
    STACK_OF(X509) *anchors = sk_X509_dup(trust->authorities);
    if (!anchors)
        return FAILURE_EDGE_BUSY;
    /* These include the leaf. */
    const STACK_OF(X509) *shown = X509_STORE_CTX_get0_untrusted(chain);
    for (int i = 0; i < sk_X509_num(shown); i++)
        public_roots_find(trust->roots, X509_get_issuer_name(sk_X509_value(shown, i)), anchors);
    X509_STORE_CTX_set0_trusted_stack(chain, anchors);
    bool is_verified = X509_verify_cert(chain) == 1;
    sk_X509_free(anchors);
    return is_verified ? FAILURE_NONE : failure_of(X509_STORE_CTX_get_error(chain));
}

static time_t first_expiry(const STACK_OF(X509) * path)
{
    time_t first = 0;
    for (int i = 0; i < sk_X509_num(path); i++) {
        struct tm parts = {0};
        ASN1_TIME_to_tm(X509_get0_notAfter(sk_X509_value(path, i)), &parts);
        time_t expiry = timegm(&parts);
        if (!i || expiry < first)
            first = expiry;
    }
    return first;
}

static bool is_our_authority(const struct origin_trust *trust, const X509 *anchor)
{
    for (int i = 0; i < sk_X509_num(trust->authorities); i++)
        if (X509_cmp(sk_X509_value(trust->authorities, i), anchor) == 0)
            return true;
    return false;
}

static enum http_failure judge(struct origin_trust *trust, const struct store_view *view, const uint8_t *zone_id,
                               X509_STORE_CTX *chain, struct origin_grounds *grounds)
{
    enum http_failure failure = refresh_authorities(trust, view) ? verify(trust, chain) : FAILURE_EDGE_BUSY;
    if (failure)
        return failure;
    const STACK_OF(X509) *path = X509_STORE_CTX_get0_chain(chain);
    *grounds = (struct origin_grounds){
        .not_after = first_expiry(path),
        .is_ours = is_our_authority(trust, sk_X509_value(path, sk_X509_num(path) - 1)),
        .source = trust->source,
        .generation = store_view_generation(view),
    };
    if (!grounds->is_ours)
        return FAILURE_NONE;
    if (!X509_digest(sk_X509_value(path, 0), EVP_sha256(), grounds->fingerprint.bytes, NULL))
        return FAILURE_EDGE_BUSY;
    if (store_is_issued(view, zone_id, &grounds->fingerprint, SELVEDGE__ISSUED__PURPOSE__ORIGIN))
        return FAILURE_NONE;
    X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REVOKED);
    return FAILURE_ORIGIN_REVOKED;
}

enum http_failure origin_trust_judge(struct origin_trust *trust, const uint8_t *zone_id, X509_STORE_CTX *chain,
                                     struct origin_grounds *grounds)
{
    const struct store_view *view = store_view_begin(trust->store);
    if (!view)
        return FAILURE_EDGE_BUSY;
    enum http_failure failure = judge(trust, view, zone_id, chain, grounds);
    store_view_end(trust->store);
    return failure;
}

bool origin_trust_holds(const struct origin_trust *trust, const uint8_t *zone_id, uint64_t generation,
                        struct origin_grounds *grounds)
{
    if (time(NULL) >= grounds->not_after)
        return false;
    if (!grounds->is_ours || grounds->generation >= generation)
        return true;
    const struct store_view *view = store_view_begin(trust->store);
    if (!view)
        return false;
    struct store_message platform;
    bool holds = store_find_platform_tls(view, &platform) && digest_equal(platform.hash, grounds->source) &&
                 store_is_issued(view, zone_id, &grounds->fingerprint, SELVEDGE__ISSUED__PURPOSE__ORIGIN);
    if (holds)
        grounds->generation = store_view_generation(view);
    store_view_end(trust->store);
    return holds;
}
