#include "purge/lineage.h"

#include "purge/marks.h"
#include "store/format.h"
#include "store/tables.h"

#include <sys/random.h>

struct comparison {
    const struct store_view *view;
    const Selvedge__Update *update;
    struct purge_mark before; /* The zone's own. */
    struct purge_mark after;
    bool lacked_memory;
};

/* Empty for the key of another kind. */
static struct bytes subject_in(ProtobufCBinaryData key)
{
    struct bytes subject = key.len && key.data[0] == KIND_PURGE_MARK ? bytes_after(bytes_of_field(key), 1) : BYTES("");
    return subject_is_well_formed(subject) ? subject : BYTES("");
}

static struct purge_mark held_mark(const struct comparison *comparison, struct bytes subject)
{
    return purge_find_mark(comparison->view, comparison->update->scope_id.data, subject);
}

static struct purge_mark sent_mark(struct comparison *comparison, const Selvedge__Entry *put)
{
    Selvedge__PurgeMark *message = selvedge__purge_mark__unpack(NULL, put->value.len, put->value.data);
    struct purge_mark mark = message ? (struct purge_mark){message->stamp, message->floor} : (struct purge_mark){0};
    comparison->lacked_memory |= !message;
    selvedge__purge_mark__free_unpacked(message, NULL);
    return mark;
}

static struct purge_mark zone_mark_after(struct comparison *comparison)
{
    const Selvedge__Update *update = comparison->update;
    for (size_t i = 0; i < update->n_puts; i++)
        if (bytes_equal(subject_in(update->puts[i]->key), ZONE_SUBJECT))
            return sent_mark(comparison, update->puts[i]);
    for (size_t i = 0; i < update->n_deletes; i++)
        if (bytes_equal(subject_in(update->deletes[i]), ZONE_SUBJECT))
            return (struct purge_mark){0};
    return update->base_digest.len ? comparison->before : (struct purge_mark){0};
}

/* Whether it is a mark of something less than the zone, for which the new floor does not stand in. */
static bool is_needed(const struct comparison *comparison, struct bytes subject, struct purge_mark held)
{
    return subject.length > 1 && held.stamp > comparison->after.floor;
}

static size_t count_needed_marks(const struct comparison *comparison)
{
    uint8_t room[MAX_KEY_SIZE];
    struct bytes head = entry_key(comparison->update->scope_id.data, KIND_PURGE_MARK, BYTES(""), room);
    size_t count = 0;
    struct store_row row;
    bool is_found = table_first(comparison->view, TABLE_ENTRIES, head, &row);
    for (; is_found && bytes_start_with(row.key, head); is_found = table_next(comparison->view, TABLE_ENTRIES, &row))
        count += is_needed(comparison, bytes_after(row.key, head.length), decode_purge_mark(entry_body(row.value)));
    return count;
}

static bool keeps_every_purge(struct comparison *comparison)
{
    const Selvedge__Update *update = comparison->update;
    if (comparison->after.stamp < comparison->before.stamp || comparison->after.floor < comparison->before.floor)
        return false;
    for (size_t i = 0; i < update->n_deletes; i++) {
        struct bytes subject = subject_in(update->deletes[i]);
        if (subject.length && is_needed(comparison, subject, held_mark(comparison, subject)))
            return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < update->n_puts; i++) {
        struct bytes subject = subject_in(update->puts[i]->key);
        if (subject.length <= 1)
            continue;
        struct purge_mark held = held_mark(comparison, subject);
        uint64_t stamp = sent_mark(comparison, update->puts[i]).stamp;
        /* An object that was checked since would never be compared with it. */
        if (stamp != held.stamp && stamp <= comparison->before.stamp)
            return false;
        kept += is_needed(comparison, subject, held);
    }
    return update->base_digest.len || kept == count_needed_marks(comparison);
}

bool purge_choose_lineage(const struct store_view *view, const Selvedge__Update *update, uint64_t *lineage)
{
    struct bytes scope;
    *lineage =
        table_get(view, TABLE_SCOPES, bytes_of_field(update->scope_id), &scope) ? decode_scope(scope).lineage : 0;
    if (*lineage) {
        struct comparison comparison = {.view = view, .update = update};
        comparison.before = held_mark(&comparison, ZONE_SUBJECT);
        comparison.after = zone_mark_after(&comparison);
        bool is_kept = keeps_every_purge(&comparison);
        if (is_kept || comparison.lacked_memory)
            return !comparison.lacked_memory;
    }
    return getrandom(lineage, sizeof *lineage, 0) == sizeof *lineage;
}
