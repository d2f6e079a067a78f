/* What a server tells of its traffic: events, hits and samples. No call here locks, waits, allocates or fails. */
#pragma once

#include "base/address.h"
#include "base/loop.h"
#include "http/message.h"
#include "proto/events.pb-c.h"
#include "rules/masking.h"
#include "stats/privacy.h"

enum {
    MAX_EVENT_MATCHES = 16 /* Further ones are left out. */
};

/* As the message of that name. */
struct verdict {
    Selvedge__Verdict__Source source;
    Selvedge__Action action;
    struct bytes ruleset_id; /* These three have 16 bytes, or none. */
    struct bytes rule_id;
    struct bytes executor_id;
    const struct match *matches;
    size_t match_count;
    uint32_t score;
    uint32_t threshold;
    Selvedge__Verdict__Passage passage;
    bool is_unlogged; /* It counts as a hit, and leaves no event. */
};

struct visit {
    const uint8_t *zone_id;
    const uint8_t *organization_id;
    const struct http_request *request; /* For an event its target is the normalized one, for a sample the original. */
    struct ip_address client;
    enum address_privacy privacy;
    struct bytes country; /* Each of these is two capitals, or nothing. */
    struct bytes continent;
    uint32_t as_number;
    struct bytes version; /* As in `HTTP/1.1`. */
    bool has_clearance;
};

struct journal;
struct recorder;

/* One for each server, which alone writes to `journal`. NULL without memory. */
struct recorder *recorder_create(struct loop *loop, struct journal *journal);
void recorder_destroy(struct recorder *recorder);

/* Writes out its tallies ahead of time. */
void recorder_flush(struct recorder *recorder);

/* Counts a hit for the rule and for each managed rule among the matches, and writes an event if the zone has room. */
void record_verdict(struct recorder *recorder, const struct visit *visit, const struct verdict *verdict);

/* Ask this of every proxied request, before any rule stops it. It is cheap, and seldom true. */
bool recorder_wants_sample(struct recorder *recorder, const uint8_t *zone_id);
void record_sample(struct recorder *recorder, const struct visit *visit);

/* Writes the fields of a Verdict message, masked as in an event. */
void write_verdict(struct writer *out, const struct verdict *verdict);
