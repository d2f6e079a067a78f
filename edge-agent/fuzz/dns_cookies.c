/* Whatever options a query has, cookies above all, a server's reply under the limits fits and is to that query. */
#include "../tests/support/asking.h"
#include "../tests/support/sample.h"
#include "floods/guard.h"
#include "seeding.h"

#include <stdlib.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED || max_size < DNS_PLAIN_UDP_SIZE)
        return LLVMFuzzerMutate(data, size, max_size);
    uint8_t name[DOMAIN_MAX_NAME];
    struct bytes asked = domain_from_text(bytes_of_text(sample_names[(seed >> 16) % sample_name_count]), name);
    size_t length = make_query(asked, 1, true, data).length;
    uint16_t cookie_length = 8 * (1 + (seed >> 8) % 5);
    put_u16(data + length - 2, 4 + cookie_length);
    put_u16(data + length, COOKIE_OPTION);
    put_u16(data + length + 2, cookie_length);
    memset(data + length + 4, 1, cookie_length);
    return length + 4 + cookie_length;
}

static struct floods start(void)
{
    struct floods floods = {.cores = 1};
    floods.plan = calloc(1, sizeof *floods.plan);
    floods.state = aligned_alloc(_Alignof(struct flood_state), sizeof *floods.state);
    REQUIRE(floods.plan && floods.state && floods_prepare(&floods));
    memset(floods.state, 0, sizeof *floods.state);
    return floods;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct floods floods;
    static struct store *store;
    if (!store) {
        floods = start();
        store = sample_open_filled_store();
    }
    union endpoint peer;
    REQUIRE(endpoint_parse("192.0.2.1:4000", &peer));
    struct flood_guard guard = flood_guard_for(&floods, 0);
    struct dns_arrival arrival = {.peer = &peer, .transport = DNS_OVER_UDP, .now = floods_now()};
    uint8_t reply[DNS_EDNS_UDP_SIZE];
    struct dns_outcome outcome;
    size_t length =
        flood_guard_answer(&guard, store_view_begin(store), bytes_of(data, size), &arrival, reply, &outcome);
    store_view_end(store);
    REQUIRE(length <= sizeof reply && (!length || memcmp(reply, data, 2) == 0));
    return 0;
}
