/* Whatever a hello holds, the host that is read from it is a valid name in its one spelling. */
#include "../tests/support/sample.h"
#include "seeding.h"
#include "tls/hello.h"
#include "tls/suites.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct bytes host = bytes_of_text(sample_names[(seed >> 16) % sample_name_count]);
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct writer extension = writer_on(data, max_size);
    write_u16(&extension, (uint16_t)(3 + host.length));
    write_u8(&extension, 0);
    write_u16(&extension, (uint16_t)host.length);
    write_bytes(&extension, host);
    return extension.length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = bytes_of(data, size);
    struct hello hello = {input, input, input, input, input};
    hello_offers_tls_1_3(&hello);
    hello_key_types_in_tls_1_3(&hello);
    REQUIRE(!hello_key_types_in_tls_1_2(&hello, 0));

    uint8_t room[DOMAIN_TEXT_SIZE];
    uint8_t name[DOMAIN_MAX_NAME];
    struct bytes host = hello_host(&hello, room);
    REQUIRE(!host.length || domain_is_valid(domain_from_text(host, name)));
    REQUIRE(!host.length || host.data[host.length - 1] != '.');
    for (size_t i = 0; i < host.length; i++)
        REQUIRE(host.data[i] > ' ' && host.data[i] != '*' && host.data[i] == ascii_lower(host.data[i]));
    return 0;
}
