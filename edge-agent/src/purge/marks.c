#include "purge/marks.h"

#include "http/message.h"
#include "store/lookup.h"
#include "store/tables.h"

enum {
    SCRATCH_LIMIT = 4 << 20
};

_Static_assert(ENTRY_KEY_HEAD + SUBJECT_HEAD + MAX_PURGED_PREFIX <= MAX_KEY_SIZE, "every subject must fit a key");

const char *purge_mark_fault(struct bytes subject, const Selvedge__PurgeMark *mark)
{
    if (mark->base.n_unknown_fields)
        return "it has a part that this edge is too old to know";
    if (!mark->stamp || mark->floor > mark->stamp)
        return "its stamp is missing, or below its floor";
    return mark->floor && !bytes_equal(subject, ZONE_SUBJECT) ? "only the zone's own mark has a floor" : NULL;
}

void encode_purge_mark(struct writer *writer, const Selvedge__PurgeMark *mark)
{
    write_u64(writer, mark->stamp);
    write_u64(writer, mark->floor);
}

struct purge_mark decode_purge_mark(struct bytes body)
{
    struct reader reader = reader_on(body);
    uint64_t stamp = read_u64(&reader);
    return (struct purge_mark){stamp, read_u64(&reader)};
}

struct purge_mark purge_find_mark(const struct store_view *view, const uint8_t *zone_id, struct bytes subject)
{
    struct bytes value;
    if (!store_find_entry(view, zone_id, KIND_PURGE_MARK, subject, &value))
        return (struct purge_mark){0};
    return decode_purge_mark(entry_body(value));
}

struct purge_stamp purge_present_stamp(const struct store_view *view, const uint8_t *zone_id)
{
    struct bytes scope;
    bool is_held = table_get(view, TABLE_SCOPES, bytes_of(zone_id, STORE_ID_SIZE), &scope);
    uint64_t stamp = purge_find_mark(view, zone_id, ZONE_SUBJECT).stamp;
    return (struct purge_stamp){is_held ? decode_scope(scope).lineage : 0, stamp, stamp};
}

struct search {
    const struct store_view *view;
    const struct purge_question *question;
    struct arena scratch;
};

static bool is_marked(const struct search *search, struct bytes subject, uint64_t since)
{
    return purge_find_mark(search->view, search->question->zone_id, subject).stamp > since;
}

static size_t shared_length(struct bytes a, struct bytes b)
{
    size_t length = 0;
    while (length < a.length && length < b.length && a.data[length] == b.data[length])
        length++;
    return length;
}

/* Any key that begins `key` also begins the last one before it, so each search leaves only what those two share. */
static bool has_marked_prefix(const struct search *search, struct bytes subject, uint64_t since)
{
    uint8_t room[MAX_KEY_SIZE];
    struct bytes key = entry_key(search->question->zone_id, KIND_PURGE_MARK, subject, room);
    for (struct store_row row; key.length >= ENTRY_KEY_HEAD + SUBJECT_HEAD; key.length = shared_length(key, row.key)) {
        if (is_marked(search, bytes_after(key, ENTRY_KEY_HEAD), since))
            return true;
        if (!table_last_before(search->view, TABLE_ENTRIES, key, &row))
            break;
    }
    return false;
}

static bool has_marked_address(struct search *search, struct bytes target, uint64_t since)
{
    struct purge_subject url;
    struct purge_subject prefix;
    return !subjects_of_address(search->question->host, target, &search->scratch, &url, &prefix) ||
           is_marked(search, subject_bytes(&url), since) || has_marked_prefix(search, subject_bytes(&prefix), since);
}

static bool has_marked_tag(struct search *search, uint64_t since)
{
    for (struct bytes tags = search->question->tags; tags.length;) {
        struct bytes tag = http_trim(bytes_take_until(&tags, ','));
        struct purge_subject subject;
        if (tag.length &&
            (!subject_of_tag(tag, &search->scratch, &subject) || is_marked(search, subject_bytes(&subject), since)))
            return true;
    }
    return false;
}

/* Aliases go by `fetched`, since whoever raised `checked` may have come by others. */
static bool find_fitting_mark(struct search *search, struct purge_mark zone, const struct purge_stamp *stamp)
{
    const struct purge_question *question = search->question;
    if (stamp->checked < zone.stamp &&
        (stamp->checked < zone.floor || has_marked_address(search, question->target, stamp->checked) ||
         has_marked_tag(search, stamp->checked)))
        return true;
    for (size_t i = 0; i < question->alias_count && stamp->fetched < zone.stamp; i++)
        if (stamp->fetched < zone.floor || has_marked_address(search, question->aliases[i], stamp->fetched))
            return true;
    return false;
}

bool purge_fits(const struct store_view *view, const struct purge_question *question, struct purge_stamp *stamp)
{
    if (stamp->lineage != purge_present_stamp(view, question->zone_id).lineage)
        return true;
    struct purge_mark zone = purge_find_mark(view, question->zone_id, ZONE_SUBJECT);
    struct search search = {view, question, arena_with_limit(SCRATCH_LIMIT)};
    bool fits = find_fitting_mark(&search, zone, stamp);
    arena_clear(&search.scratch);
    if (!fits && stamp->checked < zone.stamp)
        stamp->checked = zone.stamp;
    return fits;
}
