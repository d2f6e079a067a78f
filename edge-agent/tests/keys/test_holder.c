/* The keyholder's answers to a server that asks for anything at all. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "../support/sample_tls.h"
#include "../support/unit.h"
#include "keys/holder.h"

#include <openssl/rsa.h>
#include <stdio.h>

#define DIGEST BYTES("thirty-two bytes, to be a digest")

static struct keyholder holder;
static struct arena arena;

static int set_up(void **state)
{
    (void)state;
    arena = arena_with_limit(64 << 20);
    holder = (struct keyholder){.store = sample_open_store(), .cache = key_cache_create()};
    sample_push_keyring(holder.store);
    Selvedge__Update *zone = sample_tls_zone(&arena);
    sample_put_certificate(&arena, zone, SAMPLE_RSA_ID, sample_rsa_key());
    sample_push(holder.store, zone);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    key_cache_destroy(holder.cache);
    store_close(holder.store);
    arena_clear(&arena);
    return 0;
}

static struct bytes ask_in(const char *zone_id, enum key_operation operation, const char *id, struct bytes input)
{
    struct writer batch = writer_on(sample_allocate(&arena, 1024), 1024);
    write_u64(&batch, 7);
    write_key_request(&batch, &(struct key_request){operation, (const void *)zone_id, (const void *)id, input});
    struct writer answer = writer_on(sample_allocate(&arena, 1024), 1024);
    assert_true(keyholder_answer(&holder, writer_bytes(&batch), &answer));

    struct reader reader = reader_on(writer_bytes(&answer));
    assert_int_equal(read_u64(&reader), 7);
    struct bytes output = read_bytes(&reader, read_u16(&reader));
    assert_true(reader_finished(&reader));
    return output;
}

static struct bytes ask(enum key_operation operation, const char *id, struct bytes input)
{
    return ask_in(SAMPLE_ZONE_ID, operation, id, input);
}

static bool signs_with(const char *id, EVP_PKEY *key)
{
    struct bytes signature = ask(KEY_SIGN_ECDSA, id, DIGEST);
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(key, NULL);
    bool verifies = EVP_PKEY_verify_init(context) == 1 &&
                    EVP_PKEY_verify(context, signature.data, signature.length, DIGEST.data, DIGEST.length) == 1;
    EVP_PKEY_CTX_free(context);
    return verifies;
}

static RSA *rsa(void)
{
    return (RSA *)EVP_PKEY_get0_RSA(sample_rsa_key());
}

static void assert_signed_by_rsa(struct bytes signature, int padding, struct bytes input)
{
    uint8_t opened[KEY_MAX_SIGNATURE];
    assert_int_equal(RSA_public_decrypt((int)signature.length, signature.data, opened, rsa(), padding), input.length);
    assert_memory_equal(opened, input.data, input.length);
}

TEST(it_signs_in_each_way_that_tls_needs)
{
    assert_true(signs_with(SAMPLE_EC_ID, sample_ec_key()));
    assert_signed_by_rsa(ask(KEY_SIGN_PKCS1, SAMPLE_RSA_ID, DIGEST), RSA_PKCS1_PADDING, DIGEST);
    const EVP_MD *algorithms[] = {EVP_sha256(), EVP_sha384(), EVP_sha512()};
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        uint8_t block[256];
        assert_true(RSA_padding_add_PKCS1_PSS(rsa(), block, (uint8_t[64]){1}, algorithms[i], RSA_PSS_SALTLEN_DIGEST));
        struct bytes input = bytes_of(block, sizeof block);
        assert_signed_by_rsa(ask(KEY_SIGN_PSS, SAMPLE_RSA_ID, input), RSA_NO_PADDING, input);
    }
}

TEST(it_decrypts_nothing_even_if_that_ends_as_a_signature_block_does)
{
    uint8_t block[256] = {0};
    while (block[sizeof block - 1] != 0xbc)
        assert_int_equal(RSA_public_encrypt(6, (const uint8_t *)"secret", block, rsa(), RSA_PKCS1_PADDING), 256);
    for (unsigned operation = 0; operation <= UINT8_MAX; operation++)
        if (operation != KEY_LIST_TICKET_KEYS && operation != KEY_LIST_CHALLENGE_KEYS)
            assert_int_equal(ask(operation, SAMPLE_RSA_ID, bytes_of(block, sizeof block)).length, 0);
}

TEST(it_signs_only_with_a_key_of_that_zone_and_that_type)
{
    sample_push(holder.store, sample_bare_zone(&arena, "another zone id.", "bank.test"));
    assert_true(signs_with(SAMPLE_EC_ID, sample_ec_key()));
    assert_int_equal(ask_in("another zone id.", KEY_SIGN_ECDSA, SAMPLE_EC_ID, DIGEST).length, 0);
    assert_int_equal(ask(KEY_SIGN_ECDSA, SAMPLE_RSA_ID, DIGEST).length, 0);
    assert_int_equal(ask(KEY_SIGN_PKCS1, SAMPLE_EC_ID, DIGEST).length, 0);
    assert_int_equal(ask(KEY_SIGN_ECDSA, SAMPLE_EC_ID, BYTES("")).length, 0);
}

TEST(key_that_is_replaced_or_removed_signs_no_more)
{
    assert_true(signs_with(SAMPLE_EC_ID, sample_ec_key()));
    EVP_PKEY *next = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-384");
    Selvedge__Update *zone = sample_bare_zone(&arena, SAMPLE_ZONE_ID, "shop.test");
    sample_put_certificate(&arena, zone, SAMPLE_EC_ID, next);
    sample_push(holder.store, zone);
    assert_true(signs_with(SAMPLE_EC_ID, next));
    EVP_PKEY_free(next);

    sample_push(holder.store, sample_bare_zone(&arena, SAMPLE_ZONE_ID, "shop.test"));
    assert_int_equal(ask(KEY_SIGN_ECDSA, SAMPLE_EC_ID, DIGEST).length, 0);
}

TEST(it_goes_on_signing_as_keys_push_each_other_out_of_the_cache)
{
    for (unsigned number = 0; number < 20; number++) {
        char id[32];
        snprintf(id, sizeof id, "%016u", number % 2);
        EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
        Selvedge__Update *zone = sample_bare_zone(&arena, SAMPLE_ZONE_ID, "shop.test");
        sample_put_certificate(&arena, zone, id, key);
        sample_push(holder.store, zone);
        assert_true(signs_with(id, key));
        EVP_PKEY_free(key);
    }
}

TEST(batch_that_is_cut_short_or_too_long_has_no_answer)
{
    struct key_request request = {KEY_SIGN_ECDSA, platform_scope_id, platform_scope_id, DIGEST};
    struct writer batch = writer_on(sample_allocate(&arena, KEY_MAX_MESSAGE), KEY_MAX_MESSAGE);
    write_u64(&batch, 1);
    for (size_t count = 1; count <= KEY_MAX_BATCH + 1; count++) {
        write_key_request(&batch, &request);
        uint8_t room[1024];
        struct writer answer = writer_on(room, sizeof room);
        assert_int_equal(keyholder_answer(&holder, writer_bytes(&batch), &answer), count <= KEY_MAX_BATCH);
        writer_rewind(&answer, 0);
        assert_false(keyholder_answer(&holder, bytes_of(batch.data, batch.length - 1), &answer));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(it_signs_in_each_way_that_tls_needs, set_up, tear_down),
        cmocka_unit_test_setup_teardown(it_decrypts_nothing_even_if_that_ends_as_a_signature_block_does, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(it_signs_only_with_a_key_of_that_zone_and_that_type, set_up, tear_down),
        cmocka_unit_test_setup_teardown(key_that_is_replaced_or_removed_signs_no_more, set_up, tear_down),
        cmocka_unit_test_setup_teardown(it_goes_on_signing_as_keys_push_each_other_out_of_the_cache, set_up, tear_down),
        cmocka_unit_test_setup_teardown(batch_that_is_cut_short_or_too_long_has_no_answer, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
