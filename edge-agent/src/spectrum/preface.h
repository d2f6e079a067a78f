/* What tells an origin who the client is: HAProxy's PROXY protocol, or Cloudflare's Simple Proxy Protocol. */
#pragma once

#include "base/address.h"
#include "base/writer.h"
#include "proto/spectrum.pb-c.h"

enum {
    PREFACE_MAX_SIZE = 108
};

/* The two ends of what a client sent. They are of one family. */
struct passage {
    uint8_t transport; /* IPPROTO_TCP or IPPROTO_UDP */
    union endpoint client;
    union endpoint edge;
};

/* Both addresses and then both ports, in at most 36 bytes. */
void passage_write(struct writer *writer, const struct passage *passage);

void preface_write(struct writer *writer, Selvedge__SpectrumPort__Preface preface, const struct passage *passage);

/* Takes from an origin's datagram what the protocol has it repeat. Fails if that is missing, or is another client's. */
bool preface_take_from_reply(struct bytes *reply, Selvedge__SpectrumPort__Preface preface,
                             const struct passage *passage);
