#include "tls/policy.h"

#include "base/certificate.h"
#include "base/domain.h"
#include "base/writer.h"
#include "store/format.h"
#include "tls/suites.h"

#include <openssl/prov_ssl.h>
#include <stdlib.h>

enum {
    BUDGET = 16 << 20,
    DECODED_PER_PACKED_BYTE = 8,
};

/* Both kinds of rule are sorted and searched as this, which is how they start. */
struct host_rule {
    ProtobufCMessage base;
    char *host;
};
_Static_assert(offsetof(Selvedge__ClientCertificateHost, host) == offsetof(struct host_rule, host), "host is first");
_Static_assert(offsetof(Selvedge__OriginPullHost, host) == offsetof(struct host_rule, host), "host is first");

static struct bytes host_of(const void *place)
{
    const struct host_rule *rule;
    memcpy(&rule, place, sizeof(void *));
    return bytes_of_text(rule->host);
}

static int compare_rules(const void *a, const void *b)
{
    return bytes_compare(host_of(a), host_of(b));
}

static int compare_with_rule(const void *host, const void *place)
{
    return bytes_compare(*(const struct bytes *)host, host_of(place));
}

static void sort_rules(void *rules, size_t count)
{
    if (count)
        qsort(rules, count, sizeof(void *), compare_rules);
}

/* The place in `rules`, or NULL. */
static const void *find_rule(const void *rules, size_t count, struct bytes host)
{
    if (!count)
        return NULL;
    const void *found = bsearch(&host, rules, count, sizeof(void *), compare_with_rule);
    for (size_t i = 1; !found && i < host.length; i++) {
        if (host.data[i] != '.')
            continue;
        uint8_t room[DOMAIN_TEXT_SIZE];
        struct writer writer = writer_on(room, sizeof room);
        write_u8(&writer, '*');
        write_bytes(&writer, bytes_after(host, i));
        struct bytes wildcard = writer_bytes(&writer);
        found = bsearch(&wildcard, rules, count, sizeof(void *), compare_with_rule);
    }
    return found;
}

static void destroy(struct cached *cached)
{
    struct tls_policy *policy = CONTAINER_OF(cached, struct tls_policy, cached);
    sk_X509_pop_free(policy->client_authorities, X509_free);
    selvedge__zone_tls__free_unpacked(policy->settings, NULL);
    free(policy);
}

static struct cached *decode(const struct entry_name *name, struct bytes packed)
{
    (void)name;
    struct tls_policy *policy = malloc(sizeof *policy);
    Selvedge__ZoneTls *settings = policy ? selvedge__zone_tls__unpack(NULL, packed.length, packed.data) : NULL;
    if (!settings) {
        free(policy);
        return NULL;
    }
    *policy = (struct tls_policy){
        .cached.weight = sizeof *policy + sizeof *settings + DECODED_PER_PACKED_BYTE * packed.length,
        .cached.destroy = destroy,
        .settings = settings,
        .suites = settings->n_cipher_suites ? 0 : ALL_SUITES,
    };
    for (size_t i = 0; i < settings->n_cipher_suites; i++)
        policy->suites |= suite_bit(settings->cipher_suites[i]);
    sort_rules(settings->client_certificate_hosts, settings->n_client_certificate_hosts);
    sort_rules(settings->origin_pull_hosts, settings->n_origin_pull_hosts);
    return &policy->cached;
}

const struct cache_kind tls_policies = {KIND_ZONE_TLS, BUDGET, decode};

struct tls_policy *tls_policy_find(struct entry_cache *cache, const struct store_view *view, const uint8_t *zone_id)
{
    struct cached *cached = entry_cache_find(cache, view, zone_id, NULL);
    return cached ? CONTAINER_OF(cached, struct tls_policy, cached) : NULL;
}

void tls_policy_release(struct tls_policy *policy)
{
    if (policy)
        cached_release(&policy->cached);
}

const Selvedge__ClientCertificateHost *tls_policy_client_rule(const struct tls_policy *policy, struct bytes host)
{
    const Selvedge__ZoneTls *settings = policy->settings;
    Selvedge__ClientCertificateHost *const *rule =
        find_rule(settings->client_certificate_hosts, settings->n_client_certificate_hosts, host);
    return rule ? *rule : NULL;
}

const uint8_t *tls_policy_pull_certificate(const struct tls_policy *policy, struct bytes host)
{
    const Selvedge__ZoneTls *settings = policy->settings;
    Selvedge__OriginPullHost *const *rule = find_rule(settings->origin_pull_hosts, settings->n_origin_pull_hosts, host);
    ProtobufCBinaryData id = rule ? (*rule)->certificate : settings->origin_pull_certificate;
    return id.len == STORE_ID_SIZE ? id.data : NULL;
}

STACK_OF(X509) * tls_policy_client_authorities(struct tls_policy *policy)
{
    if (policy->client_authorities)
        return policy->client_authorities;
    const Selvedge__ZoneTls *settings = policy->settings;
    policy->client_authorities = sk_X509_new_reserve(NULL, (int)settings->n_client_authorities);
    for (size_t i = 0; policy->client_authorities && i < settings->n_client_authorities; i++) {
        X509 *authority = certificate_parse(bytes_of_field(settings->client_authorities[i]));
        if (authority)
            sk_X509_push(policy->client_authorities, authority);
    }
    return policy->client_authorities;
}

bool tls_policy_admits(const struct tls_policy *policy, const struct tls_terms *terms)
{
    return terms->version == TLS1_3_VERSION ||
           (policy->settings->versions != SELVEDGE__ZONE_TLS__VERSIONS__ONLY_TLS_1_3 &&
            policy->suites & suite_bit(terms->cipher_suite));
}

bool tls_policy_has_withdrawn(const struct tls_policy *policy, const struct tls_terms *terms)
{
    const Selvedge__ZoneTls *settings = policy->settings;
    return (terms->is_http2 && settings->refuses_http2) ||
           (terms->version == TLS1_3_VERSION && settings->versions == SELVEDGE__ZONE_TLS__VERSIONS__ONLY_TLS_1_2);
}
