#include "challenge/privacy_pass.h"

#include "challenge/keys.h"
#include "challenge/text.h"
#include "store/format.h"

#include <openssl/sha.h>

enum {
    MAX_CHALLENGE = 1024,
    MAX_SIGNINGS = 32,
    /* Longer than any clearance from one puzzle can go on earning. */
    EARNED_KEPT_SECONDS = 3600,
};

static struct spent_set *spent;
static size_t signings;

void privacy_pass_start(struct spent_set *set)
{
    spent = set;
}

uint32_t privacy_pass_issuer(void)
{
    return spent->run;
}

/* Gives the day's key too, or NULL if no token of that day passes. */
static const struct token_key *write_challenge(struct writer *writer, const struct challenge_visit *visit, uint64_t day)
{
    const struct secret *key = held_day_key(day);
    struct bearer anyone = {.zone_id = visit->zone_id, .user_agent = BYTES("")};
    uint8_t context[STAMP_SIZE];
    if (!key || day < spent->whole_from || !stamp_make(key, STAMP_TOKEN_CONTEXT, &anyone, (struct stamp){0}, context))
        return NULL;
    write_token_challenge(writer, visit->request->host, visit->request->port, context);
    return writer->overflowed ? NULL : held_token_key(day);
}

static uint64_t end_of_tokens(uint64_t day)
{
    return (day + 2) * DAY_SECONDS;
}

struct bytes privacy_pass_offer(const struct challenge_visit *visit)
{
    uint64_t today = visit->now / DAY_SECONDS;
    uint8_t buffer[MAX_CHALLENGE];
    struct writer challenge = writer_on(buffer, sizeof buffer);
    const struct token_key *key = write_challenge(&challenge, visit, today);
    if (!key)
        return BYTES("");
    struct writer offer = visit_writer(visit, 2 * (challenge.length + TOKEN_KEY_SIZE));
    write_text(&offer, "PrivateToken challenge=\"");
    write_base64url(&offer, writer_bytes(&challenge));
    write_text(&offer, "\", token-key=\"");
    write_base64url(&offer, bytes_of(key->encoded, TOKEN_KEY_SIZE));
    write_text(&offer, "\", max-age=");
    write_decimal(&offer, end_of_tokens(today) - visit->now);
    return offer.overflowed ? BYTES("") : writer_bytes(&offer);
}

static bool claim(const struct challenge_visit *visit, struct bytes thing, uint64_t expiry)
{
    uint8_t name[SHA256_DIGEST_LENGTH];
    return SHA256(thing.data, thing.length, name) && spent_claim(spent, visit->zone_id, name, visit->now, expiry);
}

bool privacy_pass_spend(const struct challenge_visit *visit)
{
    struct token token;
    if (!token_parse(visit->token, &token))
        return false;
    for (uint64_t age = 0; age < 2; age++) {
        uint64_t day = visit->now / DAY_SECONDS - age;
        uint8_t buffer[MAX_CHALLENGE];
        struct writer challenge = writer_on(buffer, sizeof buffer);
        const struct token_key *key = write_challenge(&challenge, visit, day);
        if (key && token_is_valid(&token, writer_bytes(&challenge), key))
            return claim(visit, bytes_of(&token, offsetof(struct token, authenticator)), end_of_tokens(day));
    }
    return false;
}

struct reply privacy_pass_list_keys(struct challenge_visit *visit, struct bytes body)
{
    (void)body;
    const struct token_key *key = held_token_key(visit->now / DAY_SECONDS);
    if (!key)
        return (struct reply){0};
    struct writer json = visit_writer(visit, 2 * (size_t)TOKEN_KEY_SIZE);
    write_text(&json, "{\"issuer-request-uri\":\"" TOKEN_REQUEST_PATH "\",");
    write_text(&json, "\"token-keys\":[{\"token-type\":2,\"token-key\":\"");
    write_base64url(&json, bytes_of(key->encoded, TOKEN_KEY_SIZE));
    write_text(&json, "\"}]}\n");
    return (struct reply){json.overflowed ? 0 : 200, "OK", "application/private-token-issuer-directory",
                          writer_bytes(&json)};
}

/* Replaying a solution gives a clearance with the same serial, and so nothing more. */
static bool claim_one_of_batch(const struct challenge_visit *visit, struct stamp clearance)
{
    for (uint64_t number = 0; number < TOKENS_PER_SOLUTION; number++) {
        uint64_t thing[] = {clearance.serial, number};
        if (claim(visit, bytes_of(thing, sizeof thing), visit->now + EARNED_KEPT_SECONDS))
            return true;
    }
    return false;
}

/* All zones' tokens share the platform's lane, so they get one turn among the zones' handshakes. */
static void start_signing(struct challenge_visit *visit, uint64_t day, const struct token_request *request)
{
    struct writer input = visit_writer(visit, 4 + TOKEN_MODULUS_SIZE);
    write_u32(&input, (uint32_t)day);
    write_bytes(&input, bytes_of(request->blinded, TOKEN_MODULUS_SIZE));
    struct key_call *call = arena_allocate(visit->arena, sizeof *call);
    if (!call || input.overflowed)
        return;
    *call = (struct key_call){
        .request = {KEY_SIGN_BLINDED, platform_scope_id, platform_scope_id, writer_bytes(&input)},
        .is_slow = true,
        .output = visit_writer(visit, TOKEN_MODULUS_SIZE),
        .wake = visit->wake,
    };
    if (key_call_begin(call)) {
        visit->signing = call;
        signings++;
    }
}

void privacy_pass_stop_signing(struct challenge_visit *visit)
{
    if (!visit->signing)
        return;
    key_call_end(visit->signing);
    visit->signing = NULL;
    signings--;
}

static struct reply take_signature(struct challenge_visit *visit)
{
    if (!visit->signing->is_done)
        return (struct reply){0};
    struct bytes signature = writer_bytes(&visit->signing->output);
    privacy_pass_stop_signing(visit);
    return (struct reply){signature.length ? 200 : 0, "OK", "application/private-token-response", signature};
}

/* Yesterday's key too, for a client that was challenged just before it changed. */
static bool find_day_of_request(struct bytes body, uint64_t *day, struct token_request *request)
{
    for (uint64_t age = 0; age < 2; age++, --*day) {
        const struct token_key *key = held_token_key(*day);
        if (key && token_request_parse(body, key, request))
            return true;
    }
    return false;
}

struct reply privacy_pass_issue(struct challenge_visit *visit, struct bytes body)
{
    if (visit->signing)
        return take_signature(visit);
    struct stamp clearance;
    if (!visit_find_clearance(visit, &clearance) || !clearance.issuer ||
        !stamp_is_fresh(clearance, visit->now, TOKEN_EARNING_SECONDS))
        return TEXT_REPLY(403, "Forbidden", "Tokens need the clearance of a challenge solved in the last 10 minutes.");
    if (clearance.issuer != spent->run)
        return TEXT_REPLY(403, "Forbidden", "Only the edge that set a challenge gives tokens for it.");
    uint64_t day = visit->now / DAY_SECONDS;
    struct token_request request;
    if (!find_day_of_request(body, &day, &request))
        return TEXT_REPLY(422, "Unprocessable Content", "This is no token request of type 2 for the issuer's key.");
    if (signings == MAX_SIGNINGS)
        return TEXT_REPLY(503, "Service Unavailable", "Too many tokens are being signed. Try again in a moment.");
    if (!claim_one_of_batch(visit, clearance))
        return TEXT_REPLY(429, "Too Many Requests", "This challenge earns no more tokens.");
    start_signing(visit, day, &request);
    return (struct reply){0};
}
