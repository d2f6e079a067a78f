#include "control/sealing.h"

#include "store/format.h"
#include "store/tables.h"

enum {
    MAX_KEYS_SENT = 16,
    MAX_KEYS_HELD = 1024,
};

static bool validate_keyring(const Selvedge__Keyring *keyring, struct problem *problem)
{
    if (keyring->n_keys > MAX_KEYS_SENT)
        return refuse(problem, "there are more than %d sealing keys", MAX_KEYS_SENT);
    for (size_t i = 0; i < keyring->n_keys; i++) {
        if (keyring->keys[i]->id.len != STORE_ID_SIZE || keyring->keys[i]->secret.len != SECRET_SIZE)
            return refuse(problem, "a sealing key is not %d bytes with an id of %d", SECRET_SIZE, STORE_ID_SIZE);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (bytes_equal(bytes_of_field(keyring->keys[earlier]->id), bytes_of_field(keyring->keys[i]->id)))
                return refuse(problem, "two sealing keys have the same id");
    }
    return true;
}

/* Counts those that the edge lacks. To replace one that it has would spoil all that is sealed under it. */
static bool count_new_keys(const struct store_view *view, const struct secret *wrapper,
                           const Selvedge__Keyring *keyring, size_t *count, struct problem *problem)
{
    *count = 0;
    for (size_t i = 0; i < keyring->n_keys; i++) {
        struct secret held;
        bool is_held = keyring_find(view, wrapper, bytes_of_field(keyring->keys[i]->id), &held);
        bool differs = is_held && CRYPTO_memcmp(held.bytes, keyring->keys[i]->secret.data, SECRET_SIZE) != 0;
        OPENSSL_cleanse(&held, sizeof held);
        if (differs)
            return refuse(problem, "the edge holds another sealing key under the same id");
        *count += !is_held;
    }
    return true;
}

static bool write_keyring(struct store *store, const struct store_view *view, const struct secret *wrapper,
                          const Selvedge__Keyring *keyring, struct problem *problem)
{
    size_t new_count;
    if (!count_new_keys(view, wrapper, keyring, &new_count, problem))
        return false;
    size_t held_count = table_size(view, TABLE_KEYRING);
    if (!new_count && (!keyring->is_exclusive || held_count == keyring->n_keys))
        return true;
    if (!keyring->is_exclusive && held_count + new_count > MAX_KEYS_HELD)
        return refuse(problem, "the edge would hold more than %d sealing keys", MAX_KEYS_HELD);

    struct wrapped_key wrapped[MAX_KEYS_SENT];
    for (size_t i = 0; i < keyring->n_keys; i++)
        if (!keyring_wrap(wrapper, keyring->keys[i], &wrapped[i]))
            return out_of_memory(problem);
    if (keyring->is_exclusive)
        table_delete_prefix(store, TABLE_KEYRING, BYTES(""));
    for (size_t i = 0; i < keyring->n_keys; i++)
        table_put(store, TABLE_KEYRING, bytes_of_field(keyring->keys[i]->id), bytes_of(&wrapped[i], sizeof *wrapped));
    return true;
}

bool sealing_keys_take(struct store *store, const struct secret *wrapper, const Selvedge__Keyring *keyring,
                       struct problem *problem)
{
    if (!validate_keyring(keyring, problem))
        return false;
    bool is_written = write_keyring(store, store_begin(store), wrapper, keyring, problem);
    const char *failure = store_commit(store);
    return failure ? cannot_now(problem, failure) : is_written;
}
