/* An update is first planned in full, with reads alone. Only a plan without a fault is written. */
#include "control/update.h"

#include "bpf/layout.h"
#include "control/entry.h"
#include "hot/epochs.h"
#include "hot/keeper.h"
#include "purge/lineage.h"
#include "store/lookup.h"
#include "store/ports.h"
#include "store/tables.h"

#include <stdlib.h>

#define PLAN_LIMIT ((size_t)2 << 30)

struct edit {
    struct bytes key;
    const Selvedge__Entry *put; /* NULL for a deletion */
    struct bytes value;
};

struct plan {
    struct entry_context context;
    bool is_delta;
    struct edit *edits;
    size_t edit_count;
    struct bytes old_zone; /* The bodies of the Zone entry before and after. Empty if there is none. */
    struct bytes new_zone;
    uint64_t untouched_names;
    struct store_scope scope;
};

static uint8_t kind_of(const struct edit *edit)
{
    return edit->key.data[STORE_ID_SIZE];
}

static int compare_edits(const void *a, const void *b)
{
    return bytes_compare(((const struct edit *)a)->key, ((const struct edit *)b)->key);
}

/* Sorting brings duplicates together, puts the zone before its names, and lets LMDB fill its pages in order. */
static bool list_edits(struct plan *plan, const Selvedge__Update *update, struct problem *problem)
{
    size_t count = update->n_puts + update->n_deletes;
    if (!(plan->edits = arena_allocate(plan->context.arena, count * sizeof *plan->edits)))
        return out_of_memory(problem);
    for (size_t i = 0; i < count; i++) {
        struct edit edit = {.put = i < update->n_puts ? update->puts[i] : NULL};
        struct bytes key = bytes_of_field(edit.put ? edit.put->key : update->deletes[i - update->n_puts]);
        /* A key that would be refused is not held, so deleting it is no fault. */
        if (entry_translate_key(&plan->context, key, &edit.key, problem))
            plan->edits[plan->edit_count++] = edit;
        else if (edit.put || problem->outcome != SELVEDGE__RESULT__OUTCOME__REFUSED)
            return false;
    }
    qsort(plan->edits, plan->edit_count, sizeof *plan->edits, compare_edits);
    for (size_t i = 1; i < plan->edit_count; i++)
        if (bytes_equal(plan->edits[i - 1].key, plan->edits[i].key))
            return refuse(problem, "the update has the same key twice");
    return true;
}

static void set_zone(struct plan *plan, struct bytes body)
{
    plan->new_zone = body;
    plan->context.has_zone = body.length > 0;
    plan->context.apex = decode_zone(plan->context.scope_id, body).apex;
}

static bool plan_base(struct plan *plan, const Selvedge__Update *update, struct problem *problem)
{
    plan->old_zone =
        arena_copy(plan->context.arena, store_read_section(plan->context.view, plan->context.scope_id, KIND_ZONE));
    if (!plan->old_zone.data)
        return out_of_memory(problem);
    if (!plan->is_delta)
        return true;

    struct bytes held;
    if (table_get(plan->context.view, TABLE_SCOPES, bytes_of_field(update->scope_id), &held))
        plan->scope = decode_scope(held);
    if (!bytes_equal(digest_bytes(&plan->scope.digest), bytes_of_field(update->base_digest)))
        return wrong_base(problem, "the edge holds another base");
    plan->untouched_names = plan->scope.name_count;
    set_zone(plan, plan->old_zone);
    return true;
}

static bool plan_edit(struct plan *plan, struct edit *edit, struct problem *problem)
{
    bool is_name = entry_kind_is_named(kind_of(edit));
    bool is_listed = kind_of(edit) == KIND_LISTED_RANGE;
    struct bytes held;
    if (plan->is_delta && table_get(plan->context.view, TABLE_ENTRIES, edit->key, &held)) {
        digest_subtract(&plan->scope.digest, entry_hash(held));
        plan->scope.name_count -= is_name;
        plan->untouched_names -= is_name;
        plan->scope.listed_count -= is_listed;
    }
    if (edit->put) {
        if (!entry_translate_value(&plan->context, edit->put, edit->key, &edit->value, problem))
            return false;
        digest_add(&plan->scope.digest, entry_hash(edit->value));
        plan->scope.name_count += is_name;
        plan->scope.listed_count += is_listed;
    }
    if (kind_of(edit) == KIND_ZONE)
        set_zone(plan, entry_body(edit->value));
    return true;
}

static bool make_plan(struct plan *plan, const Selvedge__Update *update, struct problem *problem)
{
    if (update->scope_id.len != STORE_ID_SIZE)
        return refuse(problem, "the scope's id is not %d bytes", STORE_ID_SIZE);
    if (update->digest.len != DIGEST_SIZE || (plan->is_delta && update->base_digest.len != DIGEST_SIZE))
        return refuse(problem, "a digest is not %d bytes", DIGEST_SIZE);
    if (!plan_base(plan, update, problem) || !list_edits(plan, update, problem))
        return false;
    for (size_t i = 0; i < plan->edit_count; i++)
        if (!plan_edit(plan, &plan->edits[i], problem))
            return false;
    plan->scope.version = update->version;

    if (!bytes_equal(digest_bytes(&plan->scope.digest), bytes_of_field(update->digest)))
        return plan->is_delta ? wrong_base(problem, "the delta does not lead to the digest")
                              : refuse(problem, "the entries do not match the digest");
    if (plan->scope.listed_count > MAX_LISTED_RANGES)
        return refuse(problem, "the lists have more than %d addresses and ranges", MAX_LISTED_RANGES);
    struct bytes old_apex = decode_zone(plan->context.scope_id, plan->old_zone).apex;
    if (plan->untouched_names && !(plan->context.has_zone && bytes_equal(old_apex, plan->context.apex)))
        return wrong_base(problem, "the zone's name changes, so the names that it holds must be checked again");
    if (plan->context.has_zone && !purge_choose_lineage(plan->context.view, update, &plan->scope.lineage))
        return out_of_memory(problem);
    return true;
}

static void write_claim(struct store *store, const struct plan *plan)
{
    if (bytes_equal(plan->old_zone, plan->new_zone))
        return;
    uint8_t key[MAX_KEY_SIZE];
    if (plan->old_zone.length) {
        struct store_zone zone = decode_zone(plan->context.scope_id, plan->old_zone);
        table_delete(store, TABLE_CLAIMS, claim_key(&zone, key));
    }
    if (plan->new_zone.length) {
        struct store_zone zone = decode_zone(plan->context.scope_id, plan->new_zone);
        table_put(store, TABLE_CLAIMS, claim_key(&zone, key), plan->new_zone);
    }
}

static void write_port_claims(struct store *store, const struct plan *plan)
{
    if (!plan->is_delta)
        store_drop_port_claims(store, plan->context.view, plan->context.scope_id);
    for (size_t i = 0; i < plan->edit_count; i++)
        if (kind_of(&plan->edits[i]) == KIND_SPECTRUM_PORT)
            store_set_port_claim(store, plan->edits[i].key, plan->edits[i].put);
}

static void write_plan(struct store *store, const struct plan *plan)
{
    struct bytes scope_id = bytes_of(plan->context.scope_id, STORE_ID_SIZE);
    write_port_claims(store, plan);
    if (!plan->is_delta)
        table_delete_prefix(store, TABLE_ENTRIES, scope_id);
    for (size_t i = 0; i < plan->edit_count; i++) {
        if (plan->edits[i].put)
            table_put(store, TABLE_ENTRIES, plan->edits[i].key, plan->edits[i].value);
        else
            table_delete(store, TABLE_ENTRIES, plan->edits[i].key);
    }
    write_claim(store, plan);

    uint8_t value[SCOPE_VALUE_SIZE];
    struct writer writer = writer_on(value, sizeof value);
    encode_scope(&writer, &plan->scope);
    if (digest_equal(plan->scope.digest, (struct digest){0}))
        table_delete(store, TABLE_SCOPES, scope_id);
    else
        table_put(store, TABLE_SCOPES, scope_id, writer_bytes(&writer));
}

/* This comes before the commit, so XDP never has an answer that the store no longer gives, even if control dies. */
static void end_hot_answers(struct hot_plan *hot, const struct plan *plan)
{
    bool changes_dns = !plan->is_delta;
    bool changes_edges = !plan->is_delta && memcmp(plan->context.scope_id, platform_scope_id, STORE_ID_SIZE) == 0;
    for (size_t i = 0; i < plan->edit_count; i++) {
        changes_dns |= hot_answers_depend_on(kind_of(&plan->edits[i]));
        changes_edges |= kind_of(&plan->edits[i]) == KIND_SWITCHES;
        changes_edges |= kind_of(&plan->edits[i]) == KIND_PLATFORM || kind_of(&plan->edits[i]) == KIND_ROSTER;
    }
    if (changes_edges)
        hot_end_all(hot);
    else if (changes_dns)
        hot_end_zone(hot, plan->context.scope_id, plan->old_zone, plan->new_zone);
}

bool update_apply(const struct control *control, const struct store_view *view, const Selvedge__Update *update,
                  struct problem *problem)
{
    struct arena arena = arena_with_limit(PLAN_LIMIT);
    struct plan plan = {
        .context = {.view = view,
                    .wrapper = &control->wrapper,
                    .vetter = control->vetter,
                    .scope_id = update->scope_id.data,
                    .arena = &arena},
        .is_delta = update->base_digest.len > 0,
    };
    bool is_sound = make_plan(&plan, update, problem);
    if (is_sound && control->hot)
        end_hot_answers(control->hot->table.plan, &plan);
    if (is_sound)
        write_plan(control->store, &plan);
    arena_clear(&arena);
    return is_sound;
}
