/* Any packet gets a well-formed reply or none. */
#include "../tests/support/asking.h"
#include "../tests/support/sample.h"
#include "seeding.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED || max_size < DNS_PLAIN_UDP_SIZE)
        return LLVMFuzzerMutate(data, size, max_size);
    uint8_t name[DOMAIN_MAX_NAME];
    const char *text = sample_names[(seed >> 16) % sample_name_count];
    return make_query(domain_from_text(bytes_of_text(text), name), (seed >> 8) % 64, seed & 128, data).length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct store *store;
    if (!store)
        store = sample_open_filled_store();
    const struct store_view *view = store_view_begin(store);
    struct verdict by_udp = ask(view, bytes_of(data, size), DNS_OVER_UDP);
    struct verdict by_tcp = ask(view, bytes_of(data, size), DNS_OVER_TCP);
    store_view_end(store);
    REQUIRE(by_udp.rcode == by_tcp.rcode);
    REQUIRE(by_udp.flags & DNS_TRUNCATED || by_udp.counts[DNS_ANSWER] == by_tcp.counts[DNS_ANSWER]);
    return 0;
}
