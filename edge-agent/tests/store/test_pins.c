/* A server's view while control goes on writing. */
#include "../support/sample.h"
#include "../support/unit.h"
#include "store/handles.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    COMMITS = 20
};

struct stores {
    struct store_pins pins;
    struct store *writer;
    struct store *readers[2];
};

static void put(struct store *store, uint8_t value)
{
    store_begin(store);
    table_put(store, TABLE_KEYRING, BYTES("key"), bytes_of(&value, 1));
    REQUIRE(!store_commit(store));
}

static void put_many(struct store *store)
{
    for (size_t i = 0; i < COMMITS; i++)
        put(store, UINT8_MAX);
}

static uint8_t get(const struct store_view *view)
{
    struct bytes value;
    REQUIRE(table_get(view, TABLE_KEYRING, BYTES("key"), &value));
    return value.data[0];
}

static size_t pages_of(const struct store *store)
{
    MDB_envinfo information;
    REQUIRE(!mdb_env_info(store->environment, &information));
    return information.me_last_pgno;
}

static void open_stores(struct stores *stores)
{
    char directory[] = "/tmp/selvedge-XXXXXX";
    REQUIRE(mkdtemp(directory) && store_pins_create(&stores->pins, COUNT_OF(stores->readers)) &&
            store_open(directory, STORE_WRITE, &stores->writer) == STORE_OK &&
            store_heed_pins(stores->writer, &stores->pins));
    for (size_t i = 0; i < COUNT_OF(stores->readers); i++)
        REQUIRE(store_open_pinned(directory, &stores->pins.items[i], &stores->readers[i]) == STORE_OK);
    REQUIRE(store_discard(directory) && rmdir(directory) == 0);
}

static void close_stores(struct stores *stores)
{
    for (size_t i = 0; i < COUNT_OF(stores->readers); i++)
        store_close(stores->readers[i]);
    store_close(stores->writer);
}

TEST(views_outlast_many_commits)
{
    struct stores stores;
    open_stores(&stores);
    const struct store_view *views[COUNT_OF(stores.readers)];
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        put(stores.writer, (uint8_t)i);
        views[i] = store_view_begin(stores.readers[i]);
        put_many(stores.writer);
    }
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        assert_int_equal(get(views[i]), i);
        store_view_end(stores.readers[i]);
        put_many(stores.writer);
        assert_int_equal(get(store_view_begin(stores.readers[i])), UINT8_MAX);
        store_view_end(stores.readers[i]);
    }
    close_stores(&stores);
}

TEST(ended_views_and_made_up_pins_hold_no_pages)
{
    struct stores stores;
    open_stores(&stores);
    put(stores.writer, 0);
    assert_int_equal(get(store_view_begin(stores.readers[0])), 0);
    store_view_end(stores.readers[0]);
    stores.pins.items[1].generation = UINT64_MAX;
    put_many(stores.writer);
    size_t pages = pages_of(stores.writer);
    put_many(stores.writer);
    assert_int_equal(pages_of(stores.writer), pages);
    close_stores(&stores);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_outlast_many_commits),
        cmocka_unit_test(ended_views_and_made_up_pins_hold_no_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
