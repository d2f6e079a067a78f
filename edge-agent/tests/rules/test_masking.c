#include "../support/unit.h"
#include "rules/credentials.h"
#include "rules/masking.h"

static void expect(struct bytes got, const char *expected)
{
    char text[1024] = "";
    memcpy(text, got.data, got.length);
    assert_string_equal(text, expected);
}

static void expect_header(const char *name, const char *value, const char *expected)
{
    uint8_t buffer[1000];
    struct writer out = writer_on(buffer, sizeof buffer);
    mask_header(&out, bytes_of_text(name), bytes_of_text(value));
    expect(writer_bytes(&out), expected);
}

static void expect_text(const char *text, const char *expected)
{
    expect_header("Referer", text, expected);
}

static void expect_match(const char *field, const char *text, const char *whole, const char *expected)
{
    uint8_t buffer[MAX_MATCH_TEXT];
    struct match match = {.field = bytes_of_text(field), .text = bytes_of_text(text), .whole = bytes_of_text(whole)};
    expect(mask_match(&match, buffer), expected);
}

TEST(a_name_says_so_in_any_spelling)
{
    const char *secret[] = {"password", "user[PassWord]", "pass%77ord", "X-API-Key", "apiKey",       "PHPSESSID",
                            "new_pwd2", "myPin",          "code",       "user.code", "access_token", "X-Amz-Signature"};
    const char *plain[] = {"", "note", "author", "keyword", "passenger", "country_code", "shipping", "User-Agent"};
    for (size_t i = 0; i < COUNT_OF(secret); i++)
        assert_true(names_credential(bytes_of_text(secret[i])));
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        assert_false(names_credential(bytes_of_text(plain[i])));
}

TEST(a_query_loses_only_its_credentials)
{
    expect_text("/a?q=1&token=s3;cr et&x=token&pw=", "/a?q=1&token=MASKED&x=token&pw=");
    expect_text("password=%26s3\"cret&b=2", "password=MASKED&b=2");
    expect_text("password=\"s3\"cret&b=2", "password=MASKED&b=2");
    expect_text("next=%2Fin%3Fkey%3Ds3%26page%3D2&b=2", "next=%2Fin%3Fkey%3DMASKED%26page%3D2&b=2");
    expect_text("/cart;jsessionid=s3", "/cart;jsessionid=MASKED");
    expect_text("https://session.example:8443/token/x", "https://session.example:8443/token/x");
}

TEST(a_web_token_needs_no_name)
{
    expect_text("/reset/eyJhbGciOiJub25lIn0.eyJhIjoxfQ.s3/x", "/reset/eyJMASKED/x");
    expect_text("t=Bearer+eyJhbGciOiJub25lIn0.eyJhIjoxfQ.s3&b=2", "t=Bearer+eyJMASKED&b=2");
    expect_header("DPoP", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.s3", "eyJMASKED");
    expect_match("ARGS:t", "s3--", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.s3--", "eyJMASKED");
    expect_text("/honeyJars_and_other_goods.html?f=eyJjb2xvdXIiOiJyZWQiLCJzaXplIjo0fQ",
                "/honeyJars_and_other_goods.html?f=eyJjb2xvdXIiOiJyZWQiLCJzaXplIjo0fQ");
}

TEST(bodies_of_every_kind_lose_theirs)
{
    expect_text("{\"a\":\"b\",\"password\" : \"s\\\"3\",\"pin\":1234}",
                "{\"a\":\"b\",\"password\" : \"MASKED\",\"pin\":MASKED}");
    expect_text("{\"tokens\":[\"s3\",\"s4\"]}", "{\"tokens\":MASKED");
    expect_text("{\"a\":\"{\\\"pw\\\":\\\"s3\\\"}\"}", "{\"a\":\"{\\\"pw\\\":MASKED");
    expect_text("{\"password\":\"cut sho", "{\"password\":\"MASKED");
    expect_text("d=%7B%22pw%22%3A%22s3%22%7D", "d=%7B%22pw%22%3A%22MASKED%22%7D");
    expect_text("<a key='s3' b='c'><w:Password t='x'>s4</w:Password></a>",
                "<a key='MASKED' b='c'><w:Password t='x'>MASKED</w:Password></a>");
    expect_text("form-data; name=\"pw\"\r\n\r\ns3\r\n--b\r\nform-data; name=\"a\"\r\n\r\nb",
                "form-data; name=\"pw\"\r\n\r\nMASKED\r\n--b\r\nform-data; name=\"a\"\r\n\r\nb");
}

TEST(headers_keep_what_rules_can_go_by)
{
    expect_header("cookie", "a=s3; empty=; s4;b=s=5", "a=MASKED; empty=; MASKED;b=MASKED");
    expect_header("Authorization", "bearer s3", "bearer MASKED");
    expect_header("Proxy-Authorization", "s3 s4", "MASKED");
    expect_header("X-Auth-Token", "", "");
    expect_header("Accept", "text/html;q=0.9,*/*", "text/html;q=0.9,*/*");
}

TEST(a_match_in_a_credential_shows_no_part_of_it)
{
    expect_match("ARGS:note", "union select", "1 UNION SELECT", "union select");
    expect_match("ARGS:json.user.password", "<s3>", "a<s3>", "MASKED");
    expect_match("REQUEST_COOKIES:theme", "s3", "s3", "MASKED");
    expect_match("http.request.headers[\"authorization\"]", "s3", "Bearer s3", "MASKED");
    expect_match("http.request.headers.values", "s3", "s3", "MASKED");
    expect_match("REQUEST_URI", "s3", "/a?token=xs3x&b=../", "/a?token=MASKED&b=../");
    expect_match("REQUEST_URI", "../", "/a?token=xs3x&b=../", "../");
    expect_match("http.request.body.raw", "s 3", "pw=S%203", "pw=MASKED");
}

static void overwrite(char *place, struct bytes text)
{
    memcpy(place, text.data, text.length);
}

TEST(a_long_text_is_masked_before_it_is_cut)
{
    char whole[400];
    memset(whole, 'a', sizeof whole);
    overwrite(whole + MAX_MATCH_TEXT - 8, BYTES("&pw=s3s3s3s3"));
    uint8_t buffer[MAX_MATCH_TEXT];
    struct match match = {.field = BYTES("QUERY_STRING"), .text = bytes_of(whole, sizeof whole)};
    expect(bytes_after(mask_match(&match, buffer), MAX_MATCH_TEXT - 8), "&pw=MASK");
}

TEST(a_match_too_far_in_to_be_traced_shows_the_start_of_its_value)
{
    static char whole[20000];
    memset(whole, '.', sizeof whole - 1);
    overwrite(whole + 16000, BYTES("<b>"));
    overwrite(whole + 19000, BYTES("&pw=s3"));
    expect_match("REQUEST_BODY", "<b>", whole, "<b>");
    uint8_t buffer[MAX_MATCH_TEXT];
    struct match match = {.field = BYTES("REQUEST_BODY"), .text = BYTES("s3"), .whole = bytes_of_text(whole)};
    assert_true(bytes_equal(mask_match(&match, buffer), bytes_of(whole, MAX_MATCH_TEXT)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_says_so_in_any_spelling),
        cmocka_unit_test(a_query_loses_only_its_credentials),
        cmocka_unit_test(a_web_token_needs_no_name),
        cmocka_unit_test(bodies_of_every_kind_lose_theirs),
        cmocka_unit_test(headers_keep_what_rules_can_go_by),
        cmocka_unit_test(a_match_in_a_credential_shows_no_part_of_it),
        cmocka_unit_test(a_long_text_is_masked_before_it_is_cut),
        cmocka_unit_test(a_match_too_far_in_to_be_traced_shows_the_start_of_its_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
