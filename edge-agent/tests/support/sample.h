/* A temporary store, and a sample zone with one of everything. For tests and fuzzers alike, so failures abort. */
#pragma once

#include "base/arena.h"
#include "store/format.h"

#define REQUIRE(condition) ((condition) ? (void)0 : sample_fail(#condition, __FILE__, __LINE__))
_Noreturn void sample_fail(const char *condition, const char *file, int line);

#define SAMPLE_ZONE_ID "the sample zone."
#define SAMPLE_ORGANIZATION_ID "an organization."

/* Names in and around the sample zone, which is shop.test. */
extern const char *const sample_names[];
extern const size_t sample_name_count;

/* Empty, and gone when it is closed. */
struct store *sample_open_store(void);

/* Each gives a whole scope, without a digest. */
Selvedge__Update *sample_platform(struct arena *arena);
Selvedge__Update *sample_zone(struct arena *arena);
Selvedge__Update *sample_bare_zone(struct arena *arena, const char *id, const char *apex);

void *sample_allocate(struct arena *arena, size_t size);
ProtobufCBinaryData sample_field(struct bytes bytes);

/* Adds an entry. `rest` follows the kind in its key. */
void sample_put(struct arena *arena, Selvedge__Update *update, uint8_t kind, struct bytes rest,
                const ProtobufCMessage *message);

/* The sum of the hashes of its puts. */
struct digest sample_digest(const Selvedge__Update *update);

/* Sends the update through the control protocol, with this digest. */
Selvedge__Result__Outcome sample_offer(struct store *store, Selvedge__Update *update, struct digest digest);

/* Offers a whole scope, which must be applied. */
void sample_push(struct store *store, Selvedge__Update *update);

/* A store with the sample platform and zone. */
struct store *sample_open_filled_store(void);
