#include "traffic/head_size.h"
#include "traffic/spelling.h"
#include "traffic/traffic.h"
#include "traffic/walk.h"

/* The last word on each part. The texts may hold any byte. */
struct wishes {
    struct bytes path; /* Empty if it stays. */
    bool has_query;
    struct bytes query;
};

static struct wishes gather_wishes(const struct traffic_rules *rules, struct rule_facts *facts)
{
    struct wishes wishes = {0};
    struct walk walk = walk_start(rules, facts);
    for (const Selvedge__TrafficRule *rule; (rule = walk_next(&walk));) {
        const Selvedge__Rewrite *rewrite = rule->rewrite;
        struct bytes path = rewrite->path ? walk_text(&walk, rewrite->path) : BYTES("");
        if (path.length)
            wishes.path = path;
        if (rewrite->query || rewrite->drops_query) {
            wishes.has_query = true;
            wishes.query = rewrite->query ? walk_text(&walk, rewrite->query) : BYTES("");
        }
    }
    return wishes;
}

static bool is_dot_segment(struct bytes segment)
{
    size_t dots = 0;
    while (bytes_take_prefix_ignoring_case(&segment, BYTES(".")) ||
           bytes_take_prefix_ignoring_case(&segment, BYTES("%2e")))
        dots++;
    return !segment.length && (dots == 1 || dots == 2);
}

/* Resolving it would let the visitor of `/img../secret` out of the folder that a rule puts in place of `/img`. */
static bool has_dot_segment(struct bytes path)
{
    while (path.length)
        if (is_dot_segment(bytes_take_until(&path, '/')))
            return true;
    return false;
}

static size_t room_for_target(const struct http_request *request)
{
    size_t taken = bare_request_size(request);
    for (size_t i = 0; i < request->fields.count; i++)
        taken += field_size(&request->fields.items[i]);
    return room_in_head(taken);
}

static void write_target(struct writer *target, const struct wishes *wishes, const struct rule_facts *facts)
{
    if (wishes->path.length && wishes->path.data[0] != '/')
        write_u8(target, '/');
    if (wishes->path.length)
        write_url_part(target, wishes->path, "\\?#");
    else
        write_bytes(target, bytes_of(facts->target.data, facts->target.length - query_in(facts->target).length));

    if (!wishes->has_query) {
        write_bytes(target, query_in(facts->raw_target)); /* As it was sent, since signatures often cover it. */
    } else if (wishes->query.length) {
        write_u8(target, '?');
        write_url_part(target, wishes->query, "#");
    }
}

enum traffic_outcome traffic_rewrite(const struct traffic_policy *policy, struct rule_facts *facts, bool merges_slashes,
                                     struct arena *arena, struct normal_target *target)
{
    if (!bytes_start_with(facts->target, BYTES("/")))
        return TRAFFIC_UNCHANGED; /* `OPTIONS *` has neither a path nor a query. */
    struct wishes wishes = gather_wishes(&policy->phases[TRAFFIC_REWRITES], facts);
    if (facts->budget.is_exhausted)
        return TRAFFIC_EXHAUSTED;
    if (!wishes.path.length && !wishes.has_query)
        return TRAFFIC_UNCHANGED;
    uint8_t room[HTTP_MAX_HEAD];
    struct writer written = writer_on(room, room_for_target(facts->request));
    write_target(&written, &wishes, facts);
    if (written.overflowed)
        return TRAFFIC_TOO_LARGE;
    struct bytes rest = writer_bytes(&written);
    if (has_dot_segment(bytes_take_until(&rest, '?')))
        return TRAFFIC_AMBIGUOUS;
    struct bytes kept = arena_copy(arena, writer_bytes(&written));
    switch (kept.data ? normalize_target(kept, merges_slashes, arena, target) : NORMALIZATION_LACKED_ROOM) {
    case NORMALIZED:
        return TRAFFIC_APPLIED;
    case NORMALIZATION_REFUSED:
        return TRAFFIC_AMBIGUOUS;
    default:
        return TRAFFIC_EXHAUSTED;
    }
}
