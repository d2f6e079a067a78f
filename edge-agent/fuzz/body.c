/* Whatever a body holds, its items can be read, their size is in proportion, and a cut makes no sound body faulty. */
#include "waf/body/body.h"

#include "../tests/support/sample.h"
#include "base/reader.h"
#include "seeding.h"

enum {
    MAX_GROWTH = 400 /* Two bytes of a JSON array are an item, and a name of some 200 bytes. */
};

/* The content type, a line feed and the body. */
static const char *const seeds[] = {
    "application/x-www-form-urlencoded\na=1+2&b%5B%5D=%41&c",
    "application/json\n{\"a\\n\": [1.5, \"\\ud83d\\ude00\\\\\", {\"b\": null}, []], \"c\": true}\n[0]",
    "text/xml\n<?xml version='1.0' encoding='windows-1252'?><!DOCTYPE a [<!ENTITY e '<x y=\"1\"/>'>"
    "<!ATTLIST a z CDATA 'w'>]><a xmlns='u' b='&lt;'><![CDATA[<]]>&#233;&e;<!-- c --></a>",
    "multipart/form-data; boundary=\"cut\"\n--cut\r\nContent-Disposition: form-data; name=\"a\\\"\"\r\n\r\none\r\n"
    "--cut\r\nContent-Disposition: form-data; name=f; filename=g; filename*=utf-8''%41\r\nContent-Type: a/b\r\n\r\n"
    "two\r\n--cut--\r\n",
};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_texts(data, size, max_size, seed, seeds, COUNT_OF(seeds));
}

static struct parsed_body parse_within(struct body_input input, size_t limit)
{
    struct arena arena = arena_with_limit(limit);
    struct parsed_body parsed = body_parse(input, &arena);
    for (size_t i = 0; i < parsed.count; i++)
        REQUIRE(bytes_hash(parsed.items[i].name, 1) | bytes_hash(parsed.items[i].value, 1));
    arena_clear(&arena);
    return parsed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *line_end = size ? memchr(data, '\n', size) : NULL;
    if (!line_end)
        return 0;
    struct body_input input = {.content_type = bytes_of(data, (size_t)(line_end - data))};
    input.format = body_format_of(input.content_type);
    input.data = bytes_after(bytes_of(data, size), input.content_type.length + 1);
    size_t room = MAX_GROWTH * size + (16 << 10);
    struct parsed_body whole = parse_within(input, room);
    REQUIRE(!whole.lacked_room && whole.file_bytes <= size);

    uint64_t chance = bytes_hash(input.data, 1);
    struct parsed_body cramped = parse_within(input, chance % (8 << 10));
    REQUIRE(cramped.lacked_room || (cramped.count == whole.count && cramped.fault == whole.fault));

    /* Less XML may expand less far, and a cut may fall inside a byte order mark or a preamble. */
    input.is_cut = true;
    input.data.length -= chance % (input.data.length / 2 + 1);
    struct parsed_body cut = parse_within(input, room);
    bool may_differ =
        input.format == BODY_XML || input.data.length < 3 || (input.format == BODY_MULTIPART && cut.count == 1);
    REQUIRE(!cut.fault || whole.fault || may_differ);
    return 0;
}
