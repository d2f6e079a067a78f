#include "store/check.h"

#include "store/format.h"
#include "store/tables.h"

static bool scope_matches_its_digest(const struct store_view *view, struct store_row scope)
{
    struct digest sum = {0};
    struct store_row entry;
    bool found = table_first(view, TABLE_ENTRIES, scope.key, &entry);
    for (; found && bytes_start_with(entry.key, scope.key); found = table_next(view, TABLE_ENTRIES, &entry))
        digest_add(&sum, entry_hash(entry.value));
    return digest_equal(sum, decode_scope(scope.value).digest);
}

bool store_is_sound(const struct store_view *view)
{
    if (!tables_are_intact(view))
        return false;
    struct store_row scope;
    bool found = table_first(view, TABLE_SCOPES, BYTES(""), &scope);
    for (; found; found = table_next(view, TABLE_SCOPES, &scope))
        if (!scope_matches_its_digest(view, scope))
            return false;
    return true;
}
