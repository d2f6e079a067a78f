/* A store from before there was a keyring. */
#include "../support/sample.h"
#include "../support/unit.h"
#include "store/check.h"

#include <lmdb.h>
#include <stdlib.h>
#include <unistd.h>

static void drop_keyring(const char *directory)
{
    MDB_env *environment;
    MDB_txn *transaction;
    MDB_dbi table;
    REQUIRE(!mdb_env_create(&environment) && !mdb_env_set_maxdbs(environment, 1) &&
            !mdb_env_open(environment, directory, 0, 0600) && !mdb_txn_begin(environment, NULL, 0, &transaction) &&
            !mdb_dbi_open(transaction, "keyring", 0, &table) && !mdb_drop(transaction, table, true) &&
            !mdb_txn_commit(transaction));
    mdb_env_close(environment);
}

TEST(older_store_keeps_its_zones)
{
    char directory[] = "/tmp/selvedge-XXXXXX";
    struct store *store;
    REQUIRE(mkdtemp(directory) && store_open(directory, STORE_WRITE, &store) == STORE_OK);
    struct arena arena = arena_with_limit(1 << 20);
    sample_push(store, sample_zone(&arena));
    arena_clear(&arena);
    store_close(store);
    drop_keyring(directory);

    /* As the preparer does, before any reader starts. */
    assert_int_equal(store_open(directory, STORE_WRITE, &store), STORE_OK);
    store_close(store);
    assert_int_equal(store_open(directory, STORE_READ, &store), STORE_OK);
    const struct store_view *view = store_view_begin(store);
    assert_true(store_is_sound(view));
    assert_true(store_find_route(view, BYTES("www.shop.test"), &(struct store_route){0}));
    store_view_end(store);
    store_close(store);
    REQUIRE(store_discard(directory) && rmdir(directory) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(older_store_keeps_its_zones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
