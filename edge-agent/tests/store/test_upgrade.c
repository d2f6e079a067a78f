/* A store as the first release wrote it: without a keyring, and with zones that say nothing of samples. */
#include "../support/sample.h"
#include "../support/unit.h"
#include "store/check.h"
#include "store/route.h"

#include <lmdb.h>
#include <stdlib.h>
#include <unistd.h>

/* The zone a.test, with www.a.test proxied. The rows are in hex, with their checksums. */
static const struct {
    const char *table;
    const char *key;
    const char *value;
} released_rows[] = {
    {NULL, "666f726d6174", "31"},
    {"scopes", "7468652073616d706c65207a6f6e652e",
     "00000000000000016aa5a1c20929a9c5a29b47ea650a9ebabd1c21db30890b3792371aeeeb77e80000000000000000019fd14ba6"},
    {"entries", "7468652073616d706c65207a6f6e652e03",
     "010000000000000000070474657374016110616e206f7267616e697a6174696f6e2e0006000100000e100000001c001a016e0001"
     "6800000000010000000200000003000000040000000500020002000151800000002a0013036e73310873656c7665646765047465"
     "7374000013036e73320873656c76656467650474657374002189c1d09d6e5ee569908f6d7367cc51370a43be36847b314812c041"
     "5292a41e7a758642"},
    {"entries", "7468652073616d706c65207a6f6e652e040474657374016103777777",
     "010000000a047f00000100005001bb491bdff16bbb4ae0390ab87cf1a2d2698611de1cfa0490064a245aad98e543e2b3df224c"},
    {"claims", "01047465737401610000000000000000007468652073616d706c65207a6f6e652e",
     "010000000000000000070474657374016110616e206f7267616e697a6174696f6e2e0006000100000e100000001c001a016e0001"
     "6800000000010000000200000003000000040000000500020002000151800000002a0013036e73310873656c7665646765047465"
     "7374000013036e73320873656c7665646765047465737400edf49ed0"},
};

static MDB_val from_hex(const char *digits, struct arena *arena)
{
    size_t length = strlen(digits) / 2;
    uint8_t *data = sample_allocate(arena, length);
    for (size_t i = 0; i < length; i++)
        data[i] = (uint8_t)(hex_digit_value((uint8_t)digits[2 * i]) * 16 + hex_digit_value((uint8_t)digits[2 * i + 1]));
    return (MDB_val){length, data};
}

static void write_released_store(const char *directory)
{
    struct arena arena = arena_with_limit(1 << 20);
    MDB_env *environment;
    MDB_txn *transaction;
    REQUIRE(!mdb_env_create(&environment) && !mdb_env_set_maxdbs(environment, 3) &&
            !mdb_env_open(environment, directory, 0, 0600) && !mdb_txn_begin(environment, NULL, 0, &transaction));
    for (size_t i = 0; i < COUNT_OF(released_rows); i++) {
        MDB_dbi table;
        MDB_val key = from_hex(released_rows[i].key, &arena);
        MDB_val value = from_hex(released_rows[i].value, &arena);
        REQUIRE(!mdb_dbi_open(transaction, released_rows[i].table, MDB_CREATE, &table) &&
                !mdb_put(transaction, table, &key, &value, 0));
    }
    REQUIRE(!mdb_txn_commit(transaction));
    mdb_env_close(environment);
    arena_clear(&arena);
}

TEST(older_store_keeps_its_zones)
{
    char directory[] = "/tmp/selvedge-XXXXXX";
    REQUIRE(mkdtemp(directory));
    write_released_store(directory);

    /* As the preparer does, before any reader starts. */
    struct store *store;
    assert_int_equal(store_open(directory, STORE_WRITE, &store), STORE_OK);
    store_close(store);
    assert_int_equal(store_open(directory, STORE_READ, &store), STORE_OK);
    const struct store_view *view = store_view_begin(store);
    assert_true(store_is_sound(view));
    struct store_route route;
    assert_true(store_find_route(view, BYTES("www.a.test"), &route));
    assert_memory_equal(route.organization_id, SAMPLE_ORGANIZATION_ID, STORE_ID_SIZE);
    assert_int_equal(route.origins[0].port, 80);
    assert_false(route.is_unsampled);
    store_view_end(store);
    store_close(store);
    REQUIRE(store_discard(directory) && rmdir(directory) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(older_store_keeps_its_zones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
