/* A sound pool or balancer fits its room in the store and reads back the same, and no cookie can be made up. */
#include "../tests/balancing/samples.h"
#include "balancing/affinity.h"
#include "base/unpack.h"
#include "control/validate_balancing.h"
#include "seeding.h"

#define BALANCER_ID ((const uint8_t *)"the one balancer")

enum {
    NOW = 1000
};

static const struct pool_origin pinned = {.key = 7, .secret = {(const uint8_t *)"a secret", ORIGIN_SECRET_SIZE}};

static void write_genuine_cookie(struct writer *writer)
{
    affinity_write_cookie(writer, &(struct store_affinity){.ttl = 60}, BALANCER_ID, &pinned, true, NOW);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct arena arena = arena_with_limit(1 << 20);
    Selvedge__Pool pool = sample_pool(&arena);
    Selvedge__Balancer balancer = sample_balancer(&arena);
    const ProtobufCMessage *message = (const ProtobufCMessage *[]){&pool.base, &balancer.base, NULL}[seed % 3];
    struct writer input = writer_on(data, max_size);
    if (!message)
        write_genuine_cookie(&input);
    else if (writer_reserve(&input, protobuf_c_message_get_packed_size(message)))
        protobuf_c_message_pack(message, data);
    arena_clear(&arena);
    return input.length;
}

static void try_pool(const Selvedge__Pool *message, struct writer body)
{
    encode_pool(&body, message, BYTES("a key"));
    struct store_pool pool;
    decode_pool(writer_bytes(&body), &pool);
    REQUIRE(!body.overflowed && pool.origin_count == message->n_origins && !pool.monitor.length == !message->monitor);
    for (size_t i = 0; i < pool.origin_count; i++) {
        const struct pool_origin *origin = &pool.origins[i];
        REQUIRE(origin->weight == message->origins[i]->weight && origin->target.port == message->origins[i]->port);
        REQUIRE(!origin->disabled_at == !message->origins[i]->is_disabled);
        REQUIRE(!origin->target.address.length != !origin->target.hostname.length);
        REQUIRE(origin->host.length < DOMAIN_TEXT_SIZE);
    }
}

static void try_balancer(const Selvedge__Balancer *message, struct writer body, const struct http_fields *fields)
{
    encode_balancer(&body, message);
    struct store_balancer balancer = decode_balancer(writer_bytes(&body));
    REQUIRE(!body.overflowed && balancer.ttl == message->ttl && !balancer.countries.length == !message->n_countries);
    size_t count = 0;
    struct reader list = reader_on(balancer_pools_for(&balancer, "--"));
    for (struct pool_choice choice; read_pool_choice(&list, &choice); count++)
        REQUIRE(count < message->n_pools && choice.weight == message->pools[count]->weight);
    REQUIRE(count == message->n_pools);
    uint64_t hash;
    REQUIRE(!affinity_hash_headers(&balancer.affinity, fields, &hash) || message->affinity->n_headers);
}

static void try_cookies(const struct http_fields *fields)
{
    uint8_t room[AFFINITY_MAX_SET_COOKIE];
    struct writer text = writer_on(room, sizeof room);
    write_genuine_cookie(&text);
    struct http_field field = {BYTES("cookie"), writer_bytes(&text), FIELD_OTHER};
    struct affinity_cookie genuine[AFFINITY_MAX_COOKIES];
    REQUIRE(affinity_read_cookies(&(struct http_fields){.items = &field, .count = 1}, NOW, genuine) == 1);

    struct affinity_cookie cookies[AFFINITY_MAX_COOKIES];
    for (size_t i = affinity_read_cookies(fields, NOW, cookies); i--;)
        REQUIRE(affinity_cookie_names(&cookies[i], BALANCER_ID, &pinned) ==
                (memcmp(&cookies[i], genuine, sizeof *genuine) == 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = bytes_of(data, size);
    struct http_field field = {BYTES("Cookie"), input, FIELD_OTHER};
    struct http_fields fields = {.items = &field, .count = 1};
    try_cookies(&fields);

    struct arena arena = arena_with_limit(1 << 26);
    size_t room = 3 * size + 128 - DIGEST_SIZE; /* As in control/entry.c. */
    struct writer body = writer_on(sample_allocate(&arena, room), room);
    bool lacked_room;
    struct problem problem;
    const Selvedge__Pool *pool = unpack(&selvedge__pool__descriptor, input, &arena, &lacked_room);
    if (pool && validate_pool(pool, &problem))
        try_pool(pool, body);
    const Selvedge__Balancer *balancer = unpack(&selvedge__balancer__descriptor, input, &arena, &lacked_room);
    if (balancer && validate_balancer(balancer, &problem))
        try_balancer(balancer, body, &fields);
    arena_clear(&arena);
    return 0;
}
