/* A page's links gain an `s` and nothing else changes, wherever the page is cut. */
#include "delivery/links.h"
#include "../tests/support/sample.h"
#include "seeding.h"

#include <ctype.h>
#include <stdlib.h>

static const char *const seeds[] = {
    "<a href=\"http://own.test/a\" title=http://own.test>http://own.test</a><IMG SRC = ' HTTP://own.test.:8080?'>",
    "<img srcset=\"http://own.test/1 1x,http://o 2x\" src=http://o><object data=http://o:80>",
    "<style>@import 'http://o';a{b:url( \"http://o\")}</style><p style='b:URL(http://o)'>",
    "<script>'<a href=\"http://o\">'</script><!-- <a href=http://o> --><textarea><a href=http://o></textarea>",
};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_texts(data, size, max_size, seed, seeds, COUNT_OF(seeds));
}

static bool serves_https(void *context, struct bytes host)
{
    (void)context;
    return host.data[0] == 'o';
}

static struct bytes upgrade(struct bytes page, size_t cut, uint32_t port, uint8_t *room)
{
    struct link_upgrader upgrader = {.terms = {.serves_https = serves_https, .http_port = 8080, .https_port = port}};
    struct writer out = writer_on(room, LINKS_MOST_OUTPUT(page.length));
    while (page.length) {
        size_t length = cut < page.length ? cut : page.length;
        size_t before = out.length;
        links_feed(&upgrader, bytes_of(page.data, length), &out);
        REQUIRE(out.length - before <= LINKS_MOST_OUTPUT(length));
        page = bytes_after(page, length);
    }
    links_end(&upgrader, &out);
    REQUIRE(!out.overflowed);
    return writer_bytes(&out);
}

/* Without what an upgrade may add or take: the scheme's `s` and its case, and ports. */
static uint64_t outline_of(struct bytes page)
{
    uint64_t outline = 0;
    for (size_t i = 0; i < page.length; i++)
        if (page.data[i] != 's' && page.data[i] != ':' && !isdigit(page.data[i]))
            outline = 31 * outline + ascii_lower(page.data[i]);
    return outline;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes page = bytes_of(data, size);
    uint64_t chance = bytes_hash(page, 1);
    uint32_t port = chance % 2 ? 0 : UINT16_MAX;
    uint8_t *room = malloc(LINKS_MOST_OUTPUT(size));
    uint8_t *spare = malloc(LINKS_MOST_OUTPUT(LINKS_MOST_OUTPUT(size)));
    REQUIRE(room && spare);
    struct bytes whole = upgrade(page, SIZE_MAX, port, room);
    REQUIRE(outline_of(whole) == outline_of(page));
    REQUIRE(bytes_equal(whole, upgrade(page, 1, port, spare)));
    REQUIRE(bytes_equal(whole, upgrade(page, 1 + (chance >> 8) % 64, port, spare)));
    REQUIRE(bytes_equal(whole, upgrade(whole, SIZE_MAX, port, spare)));
    free(room);
    free(spare);
    return 0;
}
