/*
 * Addresses and numbers, wherever they come as text: in flags, and in X-Forwarded-For, which counts only from a trusted
 * proxy. And an origin's datagram is passed on only behind its own client's header.
 */
#include "../tests/support/sample.h"
#include "http/client.h"
#include "http/options.h"
#include "seeding.h"
#include "spectrum/options.h"
#include "spectrum/preface.h"

#include <stdlib.h>

#define SIMPLE SELVEDGE__SPECTRUM_PORT__PREFACE__SIMPLE

static struct passage sample_passage(void)
{
    struct passage passage = {.transport = IPPROTO_UDP};
    REQUIRE(endpoint_parse("192.0.2.1:4000", &passage.client) && endpoint_parse("192.0.2.2:53", &passage.edge));
    return passage;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const char *const texts[] = {
        "192.0.2.1:53", "[2001:db8::1]:2000-2099",          "10.0.0.0/8", "::ffff:10.0.0.1/120",
        "idle=1.250",   "192.0.2.7, 10.0.0.2:80,,10.0.0.3", "pool=100",
    };
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct writer writer = writer_on(data, max_size);
    size_t choice = (seed >> 8) % (COUNT_OF(texts) + 1);
    struct passage passage = sample_passage();
    if (choice < COUNT_OF(texts))
        write_text(&writer, texts[choice]);
    else
        preface_write(&writer, SIMPLE, &passage);
    return writer.length;
}

static void check_flags(const char *text)
{
    union endpoint endpoint, again;
    char written[ENDPOINT_TEXT_SIZE];
    if (endpoint_parse(text, &endpoint)) {
        REQUIRE(endpoint_port(&endpoint) && endpoint_parse(endpoint_format(&endpoint, written), &again));
        REQUIRE(bytes_equal(bytes_of(&endpoint, endpoint_size(&endpoint)), bytes_of(&again, endpoint_size(&again))));
    }
    struct ip_range range;
    if (ip_range_parse(text, &range))
        REQUIRE(range.prefix_length <= 8 * range.address.length && ip_range_contains(&range, &range.address));

    struct spectrum_options spectrum = {0};
    if (!spectrum_options_add(&spectrum, text))
        REQUIRE(spectrum.count && spectrum.count <= SPECTRUM_MAX_ENDPOINTS && endpoint_port(spectrum.endpoints));
    free(spectrum.endpoints);

    struct http_options options = http_options_default();
    http_options_set_timeout(&options, text);
    http_options_set_limit(&options, text);
    REQUIRE(options.timeouts.idle && options.limits.pool);
}

static void check_forwarding(struct bytes value)
{
    struct http_field field = {BYTES("X-Forwarded-For"), value, FIELD_FORWARDING};
    struct http_fields fields = {&field, 1, 1, FIELD_FORWARDING};
    Selvedge__FirewallSettings settings = SELVEDGE__FIREWALL_SETTINGS__INIT;
    struct ip_range proxies;
    struct ip_address stranger;
    REQUIRE(ip_range_parse("10.0.0.0/8", &proxies) && ip_address_parse("198.51.100.1", &stranger));
    struct proxy_trust trust = {{&proxies, 1}, &settings};
    struct ip_address client = http_find_client(stranger, &fields, trust);
    REQUIRE(memcmp(&client, &stranger, sizeof client) == 0);
    client = http_find_client(proxies.address, &fields, trust);
    REQUIRE(client.length == 4 || client.length == 16);
}

static void check_reply(struct bytes datagram)
{
    struct passage passage = sample_passage();
    uint8_t room[PREFACE_MAX_SIZE];
    struct writer header = writer_on(room, sizeof room);
    preface_write(&header, SIMPLE, &passage);
    struct bytes payload = datagram;
    if (preface_take_from_reply(&payload, SIMPLE, &passage))
        REQUIRE(bytes_start_with(datagram, writer_bytes(&header)) && payload.length == datagram.length - header.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    check_flags(text);
    free(text);
    check_forwarding(bytes_of(data, size));
    check_reply(bytes_of(data, size));
    return 0;
}
