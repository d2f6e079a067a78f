#include "sample.h"

#include "base/record_types.h"
#include "base/unpack.h"
#include "control/request.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_PUTS = 32
};

const char *const sample_names[] = {
    "shop.test",        "www.shop.test",      "alias.shop.test",  "loop.shop.test",   "deep.shop.test",
    "a.deep.shop.test", "b.a.deep.shop.test", "x.apps.shop.test", "*.apps.shop.test", "cut.shop.test",
    "ns.cut.shop.test", "x.ns.cut.shop.test", "big.shop.test",    "absent.shop.test", "test",
};
const size_t sample_name_count = COUNT_OF(sample_names);

void sample_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    abort();
}

struct store *sample_open_store(void)
{
    /* In memory if possible, since fuzzers commit all the time. */
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s/selvedge-XXXXXX", access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
    struct store *store;
    REQUIRE(mkdtemp(directory) && store_open(directory, STORE_WRITE, &store) == STORE_OK);
    REQUIRE(store_discard(directory) && rmdir(directory) == 0);
    return store;
}

void *sample_allocate(struct arena *arena, size_t size)
{
    void *piece = arena_allocate(arena, size);
    REQUIRE(piece);
    return piece;
}

ProtobufCBinaryData sample_field(struct bytes bytes)
{
    return (ProtobufCBinaryData){bytes.length, (uint8_t *)bytes.data};
}

static struct bytes pack(struct arena *arena, const ProtobufCMessage *message)
{
    uint8_t *packed = sample_allocate(arena, protobuf_c_message_get_packed_size(message));
    return bytes_of(packed, protobuf_c_message_pack(message, packed));
}

static Selvedge__Update *new_update(struct arena *arena, const void *id)
{
    Selvedge__Update *update = sample_allocate(arena, sizeof *update);
    selvedge__update__init(update);
    update->scope_id = sample_field(bytes_of(id, STORE_ID_SIZE));
    update->puts = sample_allocate(arena, MAX_PUTS * sizeof(Selvedge__Entry *));
    return update;
}

void sample_put(struct arena *arena, Selvedge__Update *update, uint8_t kind, struct bytes rest,
                const ProtobufCMessage *message)
{
    struct writer key = writer_on(sample_allocate(arena, 1 + rest.length), 1 + rest.length);
    write_u8(&key, kind);
    write_bytes(&key, rest);
    Selvedge__Entry *entry = sample_allocate(arena, sizeof *entry);
    selvedge__entry__init(entry);
    entry->key = sample_field(writer_bytes(&key));
    entry->value = sample_field(pack(arena, message));
    REQUIRE(update->n_puts < MAX_PUTS);
    update->puts[update->n_puts++] = entry;
}

static void put(struct arena *arena, Selvedge__Update *update, uint8_t kind, const char *name,
                const ProtobufCMessage *message)
{
    uint8_t room[DOMAIN_MAX_NAME];
    sample_put(arena, update, kind, domain_from_text(bytes_of_text(name), room), message);
}

static Selvedge__RecordSet *new_set(struct arena *arena, uint16_t type, struct bytes rdata, size_t copies)
{
    Selvedge__RecordSet *set = sample_allocate(arena, sizeof *set);
    selvedge__record_set__init(set);
    set->type = type;
    set->ttl = 300;
    set->rdata = sample_allocate(arena, copies * sizeof *set->rdata);
    while (set->n_rdata < copies)
        set->rdata[set->n_rdata++] = sample_field(rdata);
    return set;
}

static void put_records(struct arena *arena, Selvedge__Update *update, const char *owner, Selvedge__RecordSet *set)
{
    Selvedge__Name name = SELVEDGE__NAME__INIT;
    name.n_sets = 1;
    name.sets = &set;
    put(arena, update, KIND_NAME, owner, &name.base);
}

static void put_proxied(struct arena *arena, Selvedge__Update *update, const char *owner)
{
    Selvedge__Origin origins[2];
    for (size_t i = 0; i < COUNT_OF(origins); i++) {
        selvedge__origin__init(&origins[i]);
        origins[i].port = 8080;
        origins[i].tls_port = 8443;
    }
    origins[0].target_case = SELVEDGE__ORIGIN__TARGET_ADDRESS;
    origins[0].address = sample_field(BYTES("\xc6\x33\x64\x07"));
    origins[1].target_case = SELVEDGE__ORIGIN__TARGET_HOSTNAME;
    origins[1].hostname = "origin.example";

    Selvedge__Name name = SELVEDGE__NAME__INIT;
    name.addresses = SELVEDGE__NAME__ADDRESSES__EDGES;
    name.n_origins = COUNT_OF(origins);
    name.origins = (Selvedge__Origin *[]){&origins[0], &origins[1]};
    put(arena, update, KIND_NAME, owner, &name.base);
}

Selvedge__Update *sample_platform(struct arena *arena)
{
    Selvedge__AddressRange range = SELVEDGE__ADDRESS_RANGE__INIT;
    range.address = sample_field(BYTES("\xcb\0\x71\0"));
    range.prefix_length = 24;
    Selvedge__Platform platform = SELVEDGE__PLATFORM__INIT;
    platform.n_edge_addresses = 2;
    platform.edge_addresses =
        (ProtobufCBinaryData[]){sample_field(BYTES("\xcb\0\x71\1")), sample_field(BYTES("sixteen of bytes"))};
    platform.n_own_ranges = 1;
    platform.own_ranges = (Selvedge__AddressRange *[]){&range};
    platform.n_reserved_ports = 1;
    platform.reserved_ports = (uint32_t[]){0x1234};

    Selvedge__Update *update = new_update(arena, platform_scope_id);
    put(arena, update, KIND_PLATFORM, "", &platform.base);
    return update;
}

Selvedge__Update *sample_bare_zone(struct arena *arena, const char *id, const char *apex)
{
    uint8_t name[DOMAIN_MAX_NAME];
    Selvedge__Zone zone = SELVEDGE__ZONE__INIT;
    zone.name = sample_field(domain_from_text(bytes_of_text(apex), name));
    zone.served = true;
    zone.organization_id = sample_field(BYTES(SAMPLE_ORGANIZATION_ID));
    zone.soa = new_set(arena, TYPE_SOA, BYTES("\2ns\4test\0\4root\4test\0serial, four timers."), 1);
    zone.name_servers = new_set(arena, TYPE_NS, BYTES("\2ns\4test\0"), 1);

    Selvedge__Update *update = new_update(arena, id);
    put(arena, update, KIND_ZONE, "", &zone.base);
    return update;
}

Selvedge__Update *sample_zone(struct arena *arena)
{
    Selvedge__Update *zone = sample_bare_zone(arena, SAMPLE_ZONE_ID, "shop.test");
    put_records(arena, zone, "shop.test", new_set(arena, TYPE_MX, BYTES("\0\1\3www\4shop\4test\0"), 1));
    put_records(arena, zone, "alias.shop.test", new_set(arena, TYPE_CNAME, BYTES("\3www\4shop\4test\0"), 1));
    put_records(arena, zone, "loop.shop.test", new_set(arena, TYPE_CNAME, BYTES("\4LOOP\4shop\4test\0"), 1));
    put_records(arena, zone, "b.a.deep.shop.test", new_set(arena, TYPE_A, BYTES("\xc0\0\2\1"), 1));
    put_records(arena, zone, "cut.shop.test", new_set(arena, TYPE_NS, BYTES("\2ns\3cut\4shop\4test\0"), 1));
    put_records(arena, zone, "big.shop.test", new_set(arena, TYPE_TXT, BYTES("\3abc"), 40));
    put_proxied(arena, zone, "www.shop.test");
    put_proxied(arena, zone, "*.apps.shop.test");
    put_proxied(arena, zone, "ns.cut.shop.test");
    return zone;
}

struct digest sample_digest(const Selvedge__Update *update)
{
    struct digest sum = {0};
    for (size_t i = 0; i < update->n_puts; i++) {
        struct digest hash;
        REQUIRE(digest_of_entry(bytes_of_field(update->puts[i]->key), bytes_of_field(update->puts[i]->value), &hash));
        digest_add(&sum, hash);
    }
    return sum;
}

Selvedge__Result__Outcome sample_offer(struct store *store, Selvedge__Update *update, struct digest digest)
{
    Selvedge__Update sealed = *update;
    sealed.digest = sample_field(digest_bytes(&digest));
    Selvedge__Updates updates = SELVEDGE__UPDATES__INIT;
    updates.n_updates = 1;
    updates.updates = (Selvedge__Update *[]){&sealed};
    Selvedge__Request request = SELVEDGE__REQUEST__INIT;
    request.body_case = SELVEDGE__REQUEST__BODY_UPDATES;
    request.updates = &updates;

    struct arena arena = arena_with_limit(CONTROL_ARENA_LIMIT);
    struct bytes frame = control_respond(&(struct control){.store = store}, pack(&arena, &request.base), &arena);
    REQUIRE(frame.length > CONTROL_LENGTH_SIZE);
    bool lacked_room;
    Selvedge__Reply *reply =
        unpack(&selvedge__reply__descriptor, bytes_after(frame, CONTROL_LENGTH_SIZE), &arena, &lacked_room);
    REQUIRE(reply && reply->body_case == SELVEDGE__REPLY__BODY_RESULTS && reply->results->n_results == 1);
    Selvedge__Result__Outcome outcome = reply->results->results[0]->outcome;
    arena_clear(&arena);
    return outcome;
}

void sample_push(struct store *store, Selvedge__Update *update)
{
    REQUIRE(sample_offer(store, update, sample_digest(update)) == SELVEDGE__RESULT__OUTCOME__APPLIED);
}

struct store *sample_open_filled_store(void)
{
    struct store *store = sample_open_store();
    struct arena arena = arena_with_limit(1 << 20);
    sample_push(store, sample_platform(&arena));
    sample_push(store, sample_zone(&arena));
    arena_clear(&arena);
    return store;
}
