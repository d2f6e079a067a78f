#include "tls/suites.h"

#include "base/writer.h"

const struct suite suites[SUITE_COUNT] = {
    {0xc02b, KEY_TYPES_ECDSA, "ECDHE-ECDSA-AES128-GCM-SHA256"}, {0xc02f, KEY_TYPE_RSA, "ECDHE-RSA-AES128-GCM-SHA256"},
    {0xc02c, KEY_TYPES_ECDSA, "ECDHE-ECDSA-AES256-GCM-SHA384"}, {0xc030, KEY_TYPE_RSA, "ECDHE-RSA-AES256-GCM-SHA384"},
    {0xcca9, KEY_TYPES_ECDSA, "ECDHE-ECDSA-CHACHA20-POLY1305"}, {0xcca8, KEY_TYPE_RSA, "ECDHE-RSA-CHACHA20-POLY1305"},
};

static const struct suite *find(uint32_t number)
{
    for (size_t i = 0; i < SUITE_COUNT; i++)
        if (suites[i].number == number)
            return &suites[i];
    return NULL;
}

unsigned suite_bit(uint32_t number)
{
    const struct suite *suite = find(number);
    return suite ? 1U << (suite - suites) : 0;
}

void suites_list(const uint32_t *numbers, size_t count, char list[static SUITE_LIST_SIZE])
{
    struct writer writer = writer_on(list, SUITE_LIST_SIZE - 1);
    for (size_t i = 0; i < (count ? count : SUITE_COUNT); i++) {
        const struct suite *suite = count ? find(numbers[i]) : &suites[i];
        if (suite) {
            write_text(&writer, writer.length ? ":" : "");
            write_text(&writer, suite->name);
        }
    }
    list[writer.length] = '\0';
}
