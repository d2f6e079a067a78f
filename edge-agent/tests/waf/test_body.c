#include "../support/unit.h"
#include "base/writer.h"
#include "waf/body/body.h"

#define FORM "application/x-www-form-urlencoded"
#define JSON "application/json"
#define XML "text/xml"
#define MULTIPART "multipart/form-data; boundary=cut"
#define FIELD(name) "--cut\r\nContent-Disposition: form-data; name=\"" name "\"\r\n\r\n"
#define END "\r\n--cut--\r\n"

static uint8_t large[128 << 10];

static struct parsed_body parse(const char *type, struct bytes data, bool is_cut, struct arena *arena)
{
    struct bytes content_type = bytes_of_text(type);
    return body_parse((struct body_input){body_format_of(content_type), content_type, data, is_cut}, arena);
}

/* The items but part headers, as `name=value|`, with `@` for a file's, and then `!fault`. */
static const char *describe(const char *type, const char *body, bool is_cut)
{
    static char text[1024];
    struct arena arena = arena_with_limit(1 << 20);
    struct parsed_body parsed = parse(type, bytes_of_text(body), is_cut, &arena);
    struct writer writer = writer_on(text, sizeof text);
    for (size_t i = 0; i < parsed.count; i++) {
        if (parsed.items[i].kind == ITEM_PART_HEADER)
            continue;
        write_bytes(&writer, parsed.items[i].name);
        write_u8(&writer, parsed.items[i].kind == ITEM_FILE ? '@' : '=');
        write_bytes(&writer, parsed.items[i].value);
        write_u8(&writer, '|');
    }
    if (parsed.fault) {
        write_u8(&writer, '!');
        write_text(&writer, parsed.fault);
    }
    write_u8(&writer, 0);
    assert_false(parsed.lacked_room || writer.overflowed);
    arena_clear(&arena);
    return text;
}

#define assert_whole(type, body, items) assert_string_equal(describe(type, body, false), items)
#define assert_cut(type, body, items) assert_string_equal(describe(type, body, true), items)
#define assert_fault(type, body, words) assert_non_null(strstr(describe(type, body, false), words))

TEST(the_format_follows_the_media_type_alone)
{
    assert_int_equal(body_format_of(BYTES("Application/JSON;charset=utf-8")), BODY_JSON);
    assert_int_equal(body_format_of(BYTES("application/vnd.api+json")), BODY_JSON);
    assert_int_equal(body_format_of(BYTES("application/x-amz-json-1.1+json")), BODY_JSON);
    assert_int_equal(body_format_of(BYTES("application/soap+xml; action=json")), BODY_XML);
    assert_int_equal(body_format_of(BYTES(FORM ",text/plain")), BODY_FORM);
    assert_int_equal(body_format_of(BYTES("MULTIPART/form-data;boundary=xml")), BODY_MULTIPART);
    assert_int_equal(body_format_of(BYTES("text/plain; note=application/json")), BODY_OPAQUE);
    assert_int_equal(body_format_of((struct bytes){0}), BODY_OPAQUE);
}

TEST(a_form_is_decoded_once)
{
    assert_whole(FORM, "a=1+2&b%3D=%41%2541&&flag&=x=y", "a=1 2|b==A%41|flag=|=x=y|");
    assert_whole(FORM, "a=100%&b=%4&c=%zz;d=%41", "a=100%|b=%4|c=%zz;d=A|");
}

TEST(json_values_are_named_by_their_path)
{
    assert_whole(JSON, "{\"a\": {\"b\": [1, -2.5e3, {\"c\": null}, [true]]}, \"a\": \"again\"}",
                 "json.a.b.array_0=1|json.a.b.array_1=-2.5e3|json.a.b.array_2.c=|json.a.b.array_3.array_0=true|"
                 "json.a=again|");
    assert_whole(JSON, "\xef\xbb\xbf \"alone\"\r\n", "json=alone|");
    assert_whole(JSON, "{\"a\":1}\n{\"b\":2}\n", "json.a=1|json.b=2|");
    assert_whole(JSON, "{}", "");
    assert_whole(JSON, "{\"<key>\": {}}", "json.<key>=|");
}

TEST(json_escapes_are_undone)
{
    assert_whole(JSON, "{\"\\u0041\": \"\\\"\\\\\\/\\t\\u003C\\u00e9\\u20ac\\ud83d\\ude00\"}",
                 "json.A=\"\\/\t<\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80|");
    assert_whole(JSON, "[\"\\ud83d\\u003c\"]", "json.array_0=\xed\xa0\xbd<|");
}

TEST(what_follows_a_fault_in_json_is_still_given)
{
    assert_whole(JSON, "{\"a\": 1, 'b': '<x>'}", "json.a=1|='b': '<x>'}|!a JSON key is missing");
    assert_whole(JSON, "1 or 1", "json=1|=or 1|!something follows the JSON");
    assert_whole(JSON, "[\"\\x3c\"]", "=\\x3c\"]|!a JSON string has an unknown escape");
    assert_fault(JSON, "[\"open", "!a JSON string is not closed");
    assert_fault(JSON, "[1,", "!the JSON ends early");
    assert_fault(JSON, "[1}", "!a comma or a closing bracket");
}

TEST(a_cut_value_is_given_as_far_as_it_goes)
{
    assert_cut(JSON, "{\"a\": \"one\\u00", "json.a=one|");
    assert_cut(JSON, "{\"a\": 1, \"lon", "json.a=1|json.lon=|");
    assert_cut(XML, "<a>one<b>two", "=onetwo|");
    assert_cut(MULTIPART, FIELD("a") "one", "a=one|");
}

TEST(no_cut_makes_a_fault_of_a_sound_body)
{
    static const char *const bodies[][2] = {
        {JSON, "\xef\xbb\xbf{\"a\\n\": [1.5, \"\\ud83d\\ude00\\\\\", {\"b\": null}, []], \"c\": true}"},
        {XML, "<?xml version=\"1.0\"?><a b='&lt;'><![CDATA[<]]>&#233;\xc3\xa9<!-- c --></a>"},
        {MULTIPART, FIELD("a") "one\r\n" FIELD("b") END},
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        for (size_t length = 3; length <= strlen(bodies[i][1]); length++) {
            struct arena arena = arena_with_limit(1 << 20);
            assert_null(parse(bodies[i][0], bytes_of(bodies[i][1], length), true, &arena).fault);
            arena_clear(&arena);
        }
}

TEST(xml_gives_its_attributes_and_all_its_text)
{
    assert_whole(XML, "<a xmlns:s='urn:s' b='&lt;1'>&#60;x<c d=\"2\"/><![CDATA[&y]]><!-- z --></a>", "b=<1|d=2|=<x&y|");
    assert_whole(XML, "<!DOCTYPE a [<!ENTITY e 'hidden'>]><a>&e;</a>", "=hidden|");
    assert_whole(XML, "<?xml version='1.0' encoding='Windows-1252'?><a>\xe9</a>", "=\xc3\xa9|");
    assert_whole(XML, "<a>one</b>two", "=one|=b>two|!the XML is not well formed");
    assert_fault(XML, "<?xml version='1.0' encoding='UTF-7'?><a>+ADw-</a>", "!the XML is not well formed");
}

TEST(xml_loads_no_external_entity)
{
    assert_whole(XML, "<!DOCTYPE a [<!ENTITY e SYSTEM '" __FILE__ "'>]><a>(&e;)</a>", "=()|");
}

TEST(xml_entities_cannot_multiply)
{
    static const char *const leaves[] = {"text", "<x/>", ""};
    for (size_t i = 0; i < COUNT_OF(leaves); i++) {
        struct writer body = writer_on(large, sizeof large);
        write_text(&body, "<!DOCTYPE a [<!ENTITY e0 '");
        write_text(&body, leaves[i]);
        for (uint64_t level = 0; level < 40; level++) {
            write_text(&body, "'><!ENTITY e");
            write_decimal(&body, level + 1);
            write_text(&body, " '");
            for (int copy = 0; copy < 2; copy++) {
                write_text(&body, "&e");
                write_decimal(&body, level);
                write_u8(&body, ';');
            }
        }
        write_text(&body, "'>]><a>&e40;</a>");
        struct arena arena = arena_with_limit(1 << 20);
        assert_non_null(parse(XML, writer_bytes(&body), false, &arena).fault);
        arena_clear(&arena);
    }
}

TEST(nesting_is_limited)
{
    static const char *const openers[][2] = {{JSON, "["}, {XML, "<a>"}};
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        for (size_t depth = BODY_MAX_DEPTH; depth <= BODY_MAX_DEPTH + 1; depth++) {
            struct writer body = writer_on(large, sizeof large);
            for (size_t level = 0; level < depth; level++)
                write_text(&body, openers[i][1]);
            write_u8(&body, '1');
            struct arena arena = arena_with_limit(1 << 20);
            assert_int_equal(!!parse(openers[i][0], writer_bytes(&body), true, &arena).fault, depth > BODY_MAX_DEPTH);
            arena_clear(&arena);
        }
}

TEST(a_long_key_is_given_once)
{
    struct writer body = writer_on(large, sizeof large);
    write_text(&body, "{\"");
    memset(writer_reserve(&body, sizeof large / 2), 'k', sizeof large / 2);
    write_text(&body, "\":[");
    for (int i = 0; i < 1000; i++)
        write_text(&body, "0,");
    struct arena arena = arena_with_limit(4 * sizeof large);
    struct parsed_body parsed = parse(JSON, writer_bytes(&body), true, &arena);
    assert_false(parsed.lacked_room);
    assert_int_equal(parsed.count, 1001);
    assert_int_equal(parsed.items[0].name.length, strlen("json.") + sizeof large / 2);
    arena_clear(&arena);
}

TEST(multipart_tells_fields_from_files)
{
    assert_whole(MULTIPART, "A preamble.\r\n" FIELD("a\\\"b") "one\r\ntwo\r\n" FIELD("empty") END "An epilogue.",
                 "a\"b=one\r\ntwo|empty=|");
    assert_whole("multipart/form-data; charset=utf-8; BOUNDARY=\"a boundary\"",
                 "--a boundary \r\ncontent-disposition: form-data; name=f; filename=\"C:\\me.jpg\"; "
                 "filename*=utf-8''a%2Ephp\r\n\r\nunseen\r\n--a boundary--",
                 "f@C:\\me.jpg|f@a.php|");
    assert_whole(MULTIPART, "--cut\r\nContent-Disposition: form-data; name=f; filename=\"\"\r\n\r\nseen" END,
                 "f=seen|");
    assert_whole(MULTIPART, "--cut--\r\n", "");
}

TEST(a_part_keeps_its_headers_and_its_size)
{
    struct arena arena = arena_with_limit(1 << 20);
    struct parsed_body parsed =
        parse(MULTIPART,
              BYTES("--cut\r\nContent-Type: a/b\r\nContent-Disposition: form-data; name=f; filename=g\r\n\r\n123" END),
              false, &arena);
    assert_int_equal(parsed.items[0].kind, ITEM_PART_HEADER);
    assert_true(bytes_equal(parsed.items[0].name, BYTES("f")));
    assert_true(bytes_equal(parsed.items[0].value, BYTES("Content-Type: a/b")));
    assert_int_equal(parsed.file_bytes, 3);
    arena_clear(&arena);
}

TEST(multipart_that_could_be_read_in_two_ways_is_a_fault)
{
    static const char *const types[] = {
        "multipart/form-data",
        MULTIPART "; boundary=other",
        MULTIPART ",other",
        "multipart/form-data; note=\"boundary=other\"; boundary=cut",
        "multipart/form-data; boundary*0=other; boundary=cut",
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        assert_fault(types[i], FIELD("a") "seen" END, "seen\r\n--cut--\r\n|!the multipart boundary is missing");

    static const char *const bodies[] = {
        "x" FIELD("a") "seen" END,
        FIELD("a") "seen",
        FIELD("a") "one\n" FIELD("b") "seen" END,
        FIELD("a") "one\r\n--cutlery\r\nseen" END,
        FIELD("a") "one" END FIELD("b") "seen" END,
        "--cut\nContent-Disposition: form-data; name=a\n\nseen\n--cut--\n",
        "--cut\r\nContent-Type: text/plain\r\n\r\nseen" END,
        "--cut\r\nContent-Disposition: form-data; name=a;\r\n filename=b\r\n\r\nseen" END,
        "--cut\r\nContent-Disposition: form-data; name=a\nX: ; filename=b\r\n\r\nseen" END,
        "--cut\r\nContent-Disposition: form-data; name='a; filename=b'\r\n\r\nseen" END,
        "--cut\r\nContent-Disposition: form-data; name=a; name=b; filename=c\r\n\r\nseen" END,
        "--cut\r\nContent-Disposition: form-data; name=a; filename*=''b\r\n\r\nseen" END,
        "--cut\r\nContent-Disposition: form-data; name=a\r\nContent-Disposition: form-data; filename=b\r\n\r\nseen" END,
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        assert_fault(MULTIPART, bodies[i], "|!");
        assert_fault(MULTIPART, bodies[i], "seen");
    }
}

TEST(running_out_of_room_is_told)
{
    static const char *const bodies[][2] = {{FORM, "a=1"}, {JSON, "[1]"}, {XML, "<a/>"}, {MULTIPART, FIELD("a") END}};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct arena arena = arena_with_limit(64);
        assert_true(parse(bodies[i][0], bytes_of_text(bodies[i][1]), false, &arena).lacked_room);
        arena_clear(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_format_follows_the_media_type_alone),
        cmocka_unit_test(a_form_is_decoded_once),
        cmocka_unit_test(json_values_are_named_by_their_path),
        cmocka_unit_test(json_escapes_are_undone),
        cmocka_unit_test(what_follows_a_fault_in_json_is_still_given),
        cmocka_unit_test(a_cut_value_is_given_as_far_as_it_goes),
        cmocka_unit_test(no_cut_makes_a_fault_of_a_sound_body),
        cmocka_unit_test(xml_gives_its_attributes_and_all_its_text),
        cmocka_unit_test(xml_loads_no_external_entity),
        cmocka_unit_test(xml_entities_cannot_multiply),
        cmocka_unit_test(nesting_is_limited),
        cmocka_unit_test(a_long_key_is_given_once),
        cmocka_unit_test(multipart_tells_fields_from_files),
        cmocka_unit_test(a_part_keeps_its_headers_and_its_size),
        cmocka_unit_test(multipart_that_could_be_read_in_two_ways_is_a_fault),
        cmocka_unit_test(running_out_of_room_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
