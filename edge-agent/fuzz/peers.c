/*
 * No roster that is let into the store empties an answer, whatever the verdicts. And a peer's response that is judged
 * before its end is not called healthy unless all of it would be.
 */
#include "../tests/support/sample.h"
#include "base/record_types.h"
#include "base/unpack.h"
#include "peers/standing.h"
#include "peers/verdicts.h"
#include "seeding.h"
#include "store/roster.h"

#define DRAINING "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 9\r\n\r\ndraining\n"

static size_t make_roster(uint8_t *data, size_t max_size)
{
    ProtobufCBinaryData addresses[] = {sample_field(BYTES("four")), sample_field(BYTES("sixteen of bytes"))};
    Selvedge__HealthEndpoint endpoint = SELVEDGE__HEALTH_ENDPOINT__INIT;
    endpoint.address = addresses[0];
    endpoint.port = 80;
    Selvedge__Peer own = SELVEDGE__PEER__INIT;
    own.name = "own";
    own.n_addresses = 2;
    own.addresses = (uint32_t[]){0, 1};
    Selvedge__Peer other = own;
    other.name = "other";
    other.is_drained = true;
    other.n_health_endpoints = 1;
    other.health_endpoints = (Selvedge__HealthEndpoint *[]){&endpoint};
    Selvedge__Roster roster = SELVEDGE__ROSTER__INIT;
    roster.n_addresses = roster.n_peers = 2;
    roster.addresses = addresses;
    roster.peers = (Selvedge__Peer *[]){&own, &other};
    roster.probe_pause_ms = roster.probe_timeout_ms = 1000;
    return selvedge__roster__get_packed_size(&roster) <= max_size ? selvedge__roster__pack(&roster, data) : 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    if (seed / MUTATIONS_PER_SEED % 2)
        return make_roster(data, max_size);
    struct writer writer = writer_on(data, max_size);
    write_text(&writer, DRAINING);
    return writer.length;
}

static void judge_response(struct bytes response)
{
    enum edge_health whole = health_of_response(response, true);
    enum edge_health half = health_of_response(bytes_up_to(response, response.length / 2), false);
    REQUIRE(whole != HEALTH_UNDECIDED);
    REQUIRE(half != HEALTH_HEALTHY || whole == HEALTH_HEALTHY);
}

static void answer(const struct store_view *view, size_t peer_count, struct bytes chance)
{
    struct store_roster roster;
    REQUIRE(store_find_roster(view, &roster));
    size_t count = 0;
    struct reader peers = reader_on(roster.peers);
    for (struct store_peer peer; read_peer(&peers, &peer); count++)
        verdict_set(count, peer.name, bytes_hash(chance, count) % (PEER_DEAD + 1));
    REQUIRE(count == peer_count);
    verdicts_set_count(count);

    struct store_node node = {.addresses = SELVEDGE__NAME__ADDRESSES__EDGES};
    struct record_set set;
    REQUIRE(peers_find_addresses(view, &node, TYPE_A, &set));
    REQUIRE(set.count && set.rdata.length == set.count * (2 + sizeof(struct in_addr)));
    REQUIRE(peers_find_addresses(view, &node, TYPE_AAAA, &set));
    REQUIRE(set.count && set.rdata.length == set.count * (2 + sizeof(struct in6_addr)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct store *store;
    if (!store) {
        store = sample_open_store();
        REQUIRE(verdicts_create("own"));
    }
    judge_response(bytes_of(data, size));

    struct arena arena = arena_with_limit(64 << 20);
    bool lacked_room;
    Selvedge__Roster *roster = unpack(&selvedge__roster__descriptor, bytes_of(data, size), &arena, &lacked_room);
    if (roster) {
        Selvedge__Update *update = sample_platform(&arena);
        sample_put(&arena, update, KIND_ROSTER, BYTES(""), &roster->base);
        if (sample_offer(store, update, sample_digest(update)) == SELVEDGE__RESULT__OUTCOME__APPLIED) {
            answer(store_view_begin(store), roster->n_peers, bytes_of(data, size));
            store_view_end(store);
        }
    }
    arena_clear(&arena);
    return 0;
}
