#include "rules/timed_hmac.h"

#include "rules/texts.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

enum {
    TIME_DIGITS = 10,
    SHORTEST_MAC = 43,
    HMAC_COST = 3000,
    HASHING_COST = 4, /* For a byte. */
};

/* How much comes before the hyphen, or 0. The HMAC may hold hyphens too, but none that far from the end. */
static size_t find_time(struct bytes link, uint64_t *issued)
{
    for (size_t after = link.length > SHORTEST_MAC ? link.length - SHORTEST_MAC : 0; after > TIME_DIGITS; after--)
        if (link.data[after - 1] == '-' &&
            bytes_to_number(bytes_of(link.data + after - 1 - TIME_DIGITS, TIME_DIGITS), INT64_MAX, issued))
            return after - 1;
    return 0;
}

static struct bytes read_mac(struct rule_facts *facts, struct bytes text, bool is_url_safe)
{
    if (is_url_safe && text.length != SHORTEST_MAC)
        return BYTES("");
    return text_decode_base64(facts, is_url_safe ? text : text_url_decode(facts, text, DECODING_KEEPS_PLUS).text).text;
}

bool timed_hmac_is_valid(struct rule_facts *facts, struct bytes link, struct timed_hmac terms)
{
    if (!budget_spend(&facts->budget, HMAC_COST + HASHING_COST * (link.length + terms.key.length)))
        return false;
    uint64_t issued = 0;
    size_t hyphen = find_time(link, &issued);
    if (hyphen <= TIME_DIGITS + terms.separator_length || terms.now > (int64_t)issued + terms.lifetime)
        return false;
    struct rule_value parts[] = {text_value(bytes_of(link.data, hyphen - TIME_DIGITS - terms.separator_length)),
                                 text_value(bytes_of(link.data + hyphen - TIME_DIGITS, TIME_DIGITS))};
    struct bytes covered = text_join(facts, (struct rule_array){parts, COUNT_OF(parts)}, BYTES("")).text;
    struct bytes shown = read_mac(facts, bytes_after(link, hyphen + 1), terms.is_url_safe);
    uint8_t expected[SHA256_DIGEST_LENGTH];
    return covered.length && shown.length == sizeof expected &&
           HMAC(EVP_sha256(), terms.key.data, (int)terms.key.length, covered.data, covered.length, expected, NULL) &&
           CRYPTO_memcmp(shown.data, expected, sizeof expected) == 0;
}
