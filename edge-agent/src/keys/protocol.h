/*
 * What a server and its keyholder say to each other, over a socket that keeps messages whole. Numbers are big-endian.
 *
 *   batch    its number (8), then for each request: operation (1), zone id, certificate id, length (2), input
 *   answer   the batch's number (8), then for each request: length (2), output, which is empty after a failure
 *
 * A keyholder that has just started sends the number 0 alone, so that a batch lost with the last one is sent again.
 */
#pragma once

#include "base/reader.h"
#include "base/writer.h"
#include "keys/keyring.h"
#include "store/digest.h"
#include "store/store.h"

enum key_operation {
    KEY_SIGN_ECDSA = 1, /* From a digest to a DER signature. */
    KEY_SIGN_PKCS1,     /* From a DigestInfo to a signature. */
    KEY_SIGN_PSS,       /* From a block that is already encoded to a signature. */
    KEY_LIST_TICKET_KEYS,
    KEY_LIST_CHALLENGE_KEYS,
    KEY_SIGN_BLINDED, /* From a day (4) and a blinded message to a signature under that day's token key. */
    KEY_SIGN_SET,     /* From a type (2), a name and any address_selection to one byte, once the set is signed. */
};

enum {
    KEY_MAX_BATCH = 256,
    KEY_MAX_MESSAGE = 80 << 10, /* A whole batch of the longest names fits. */
    KEY_MAX_SIGNATURE = 4096 / 8,

    TICKET_NAME_SIZE = 16,
    TICKET_SECRET_SIZE = 32,
    TICKET_KEY_SECONDS = 3600,
    TICKET_LIFETIME_SECONDS = 12 * TICKET_KEY_SECONDS,
    MAX_TICKET_SEEDS = 8,
    /* The hours that tickets live, the present one, the next for edges whose clock is ahead, and changes of seed. */
    MAX_TICKET_KEYS = TICKET_LIFETIME_SECONDS / TICKET_KEY_SECONDS + 2 + MAX_TICKET_SEEDS,

    DAY_SECONDS = 24 * 3600,
    MAX_CHALLENGE_KEYS = 16,
    CHALLENGE_DAYS = 2 + 365, /* Tomorrow, today, and as far back as a clearance can be from. */
    TOKEN_DAYS = 2 + 1,
    TOKEN_MODULUS_SIZE = 2048 / 8,
};

/* The supervisor keeps these open, so that either side can be restarted alone. */
struct keyholder_line {
    int server_end;
    int keyholder_end;
    int alarm; /* An eventfd, by which the server asks the supervisor for a new keyholder. */
};

struct key_request {
    enum key_operation operation;
    const uint8_t *zone_id;
    const uint8_t *certificate_id;
    struct bytes input;
};

struct ticket_key {
    uint64_t not_before;
    uint8_t name[TICKET_NAME_SIZE];
    uint8_t cipher_secret[TICKET_SECRET_SIZE];
    uint8_t mac_secret[TICKET_SECRET_SIZE];
};

/* The output of KEY_LIST_TICKET_KEYS, as it lies in memory: both sides are the same program. */
struct ticket_keys {
    struct digest source; /* The hash of the PlatformTls entry. */
    uint64_t hour;
    uint64_t count;
    struct ticket_key items[MAX_TICKET_KEYS]; /* In ascending order of `not_before`. */
};

/* The output of KEY_LIST_CHALLENGE_KEYS, likewise. Both lists start with tomorrow and go back. */
struct challenge_keys {
    struct digest source; /* The hash of the ChallengeKeys entry. */
    uint64_t today;
    uint64_t count;
    struct secret days[CHALLENGE_DAYS];
    uint8_t token_moduli[TOKEN_DAYS][TOKEN_MODULUS_SIZE];
};

void write_key_request(struct writer *writer, const struct key_request *request);

/* Fails at the end of a batch, and at a request that is cut short. The operation may be any number. */
bool read_key_request(struct reader *reader, struct key_request *request);
