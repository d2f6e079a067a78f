#include "challenge/challenge.h"

#include "challenge/keys.h"
#include "challenge/privacy_pass.h"
#include "challenge/text.h"
#include "store/challenge.h"

#include <time.h>

void challenge_start(struct loop *loop, struct store *store, struct spent_set *spent)
{
    held_keys_start(loop, store);
    privacy_pass_start(spent);
}

static void take_token(struct challenge_visit *visit)
{
    struct http_fields *fields = &visit->request->fields;
    if (!(fields->kinds & FIELD_AUTHORIZATION))
        return;
    size_t count = fields->count;
    fields->count = fields->kinds = 0;
    for (size_t i = 0; i < count; i++) {
        struct http_field field = fields->items[i];
        if (field.kind != FIELD_AUTHORIZATION || !read_private_token(field.value, &visit->token))
            http_fields_add(fields, field.kind, field.name, field.value);
    }
}

bool challenge_prepare(struct challenge_visit *visit, const struct store_view *view)
{
    if (visit->accepts_privacy_pass)
        take_token(visit);
    if (visit->token.length || challenge_owns(visit))
        visit->zone_name = store_read_zone_name(view, visit->zone_id, visit->request->host);
    held_keys_check(view);
    bool would_wait = held_keys_are_coming((uint64_t)time(NULL) / DAY_SECONDS);
    return !would_wait || !(visit->token.length || visit_has_cookie(visit)) || visit_is_ready(visit);
}

/* A token's clearance names no issuer, and so earns no tokens. */
static bool redeem_token(struct challenge_visit *visit)
{
    if (!privacy_pass_spend(visit))
        return false;
    visit_grant_clearance(visit, (struct stamp){0});
    return true;
}

bool challenge_is_passed(struct challenge_visit *visit)
{
    if (!visit->is_judged) {
        visit->now = (uint64_t)time(NULL);
        visit->is_passed = visit_find_clearance(visit, &(struct stamp){0}) || redeem_token(visit);
        visit->is_judged = true;
    }
    return visit->is_passed;
}

void challenge_add_clearance(const struct challenge_visit *visit, struct http_fields *fields)
{
    if (visit->new_cookie.length)
        http_fields_add(fields, FIELD_OTHER, BYTES("Set-Cookie"), visit->new_cookie);
}

void challenge_end(struct challenge_visit *visit)
{
    list_remove(&visit->waiting);
    privacy_pass_stop_signing(visit);
}
