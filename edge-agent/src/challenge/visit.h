/* What the parts of a challenge share about one request. */
#pragma once

#include "challenge/challenge.h"
#include "challenge/stamp.h"

/* Reads the clock. False if the keys are on their way, and then `wake` is started when they have come. */
bool visit_is_ready(struct challenge_visit *visit);

/* These two choose the day's key, and fail without it. */
bool visit_make_stamp(const struct challenge_visit *visit, enum stamp_purpose purpose, struct stamp stamp,
                      uint8_t sealed[static STAMP_SIZE]);
bool visit_accepts_stamp(const struct challenge_visit *visit, enum stamp_purpose purpose, uint32_t lifetime,
                         const uint8_t sealed[static STAMP_SIZE]);

/* Finds the newest of the request's valid clearances. */
bool visit_find_clearance(const struct challenge_visit *visit, struct stamp *clearance);
bool visit_has_cookie(const struct challenge_visit *visit);

/* Sets `new_cookie`. `origin` gives its issuer and serial. */
bool visit_grant_clearance(struct challenge_visit *visit, struct stamp origin);

/* A writer on the arena, which has overflowed already if there is no room. */
struct writer visit_writer(const struct challenge_visit *visit, size_t capacity);

struct reply {
    unsigned status;
    const char *reason;
    const char *content_type;
    struct bytes body; /* It must outlive the response. */
};

#define TEXT_REPLY(status, reason, text) ((struct reply){status, reason, "text/plain", BYTES(text "\n")})

/* Never to be stored. It leaves room for three more fields, beside the spare ones. */
enum challenge_progress visit_reply(const struct challenge_visit *visit, struct reply reply,
                                    struct http_response *response, struct bytes *page);
