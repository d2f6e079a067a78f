#include "firewall/steps.h"

enum {
    THREAT_MEMORY_SECONDS = 15 * 60,
    POINTS_PER_BLOCK = 5,
    HIGHEST_SCORE = 100,
};

/* No rate limit's key starts with 0. */
static struct counter threat_counter(const struct judgement *judgement, uint8_t key[static 1 + 16])
{
    const struct ip_address *client = &judgement->facts.client;
    struct writer writer = writer_on(key, 1 + 16);
    write_u8(&writer, 0);
    write_bytes(&writer, network_of(bytes_of(client->bytes, client->length)));
    return (struct counter){
        .zone_id = judgement->zone_id,
        .key = writer_bytes(&writer),
        .period_seconds = THREAT_MEMORY_SECONDS,
        .limit = UINT32_MAX, /* So that in a full table it makes way for the counters of rate limits. */
    };
}

unsigned threat_score(struct judgement *judgement)
{
    uint8_t key[1 + 16];
    struct counter counter = threat_counter(judgement, key);
    uint64_t score = judgement->earlier_threat_score + counters_read(judgement->counters, &counter, judgement->now);
    return score < HIGHEST_SCORE ? (unsigned)score : HIGHEST_SCORE;
}

void raise_threat_score(struct judgement *judgement)
{
    uint8_t key[1 + 16];
    struct counter counter = threat_counter(judgement, key);
    counters_add(judgement->counters, &counter, POINTS_PER_BLOCK, judgement->now);
}

static bool is_exempt(const Selvedge__FirewallSettings *settings, struct bytes path)
{
    for (size_t i = 0; i < settings->n_exempt_paths; i++)
        if (bytes_start_with(path, bytes_of_text(settings->exempt_paths[i])))
            return true;
    return false;
}

enum ruling judge_security_level(struct judgement *judgement)
{
    const Selvedge__FirewallSettings *settings = firewall_settings(judgement->policies[SCOPE_ZONE]);
    bool is_under_attack = judgement->facts.microseconds / 1000000 < settings->under_attack_until;
    uint32_t threshold = is_under_attack ? 0 : settings->challenged_threat_score;
    if (!is_under_attack && !threshold)
        return RULING_PASS;
    struct verdict verdict = {
        .source = SELVEDGE__VERDICT__SOURCE__SECURITY_LEVEL,
        .action = SELVEDGE__ACTION__MANAGED_CHALLENGE,
        .score = is_under_attack ? 0 : threat_score(judgement),
        .threshold = threshold,
    };
    bool applies = verdict.score >= threshold && !is_exempt(settings, normalized_path(judgement, SCOPE_ZONE));
    enum ruling ruling = applies ? pronounce(judgement, &verdict) : RULING_PASS;
    if (judgement->reading == READING_LITERAL || ruling != RULING_PASS)
        trace(judgement, verdict.source, BYTES(""), BYTES(""), applies);
    return ruling;
}
