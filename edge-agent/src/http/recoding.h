/* Puts decoders and encoders into a response's flow, as far as the server and the zone's share of it allow. */
#pragma once

#include "http/body/coding.h"
#include "http/exchange.h"

/* For a request whose answer will be decoded if it is a page. */
void recoding_offer_cheap_coding(struct exchange *exchange);

/* Whether recoding_decode would succeed. */
bool recoding_can_decode(const struct exchange *exchange);

/*
 * Lets the stages that are added from now on read the body as the origin wrote it, before any compression. It may be
 * called again. Fails, and changes nothing, for an unknown coding and at a limit.
 */
bool recoding_decode(struct exchange *exchange);

/* The phase that gives a decoded body its coding back. */
void recoding_restore(struct exchange *exchange);

/* Fails, and changes nothing, at a limit or beyond the organization's share of time. The head is the caller's to
 * correct. */
bool recoding_encode(struct exchange *exchange, enum content_coding coding, bool is_thorough);
