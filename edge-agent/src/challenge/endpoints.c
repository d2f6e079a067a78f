#include "challenge/keys.h"
#include "challenge/privacy_pass.h"
#include "challenge/work.h"

static struct reply take_solution(struct challenge_visit *visit, struct bytes body)
{
    struct solution solution;
    if (!solution_parse(body, &solution))
        return TEXT_REPLY(400, "Bad Request", "A solution is the puzzle and 16 numbers of 4 bytes, in lower-case hex.");
    if (!visit_accepts_stamp(visit, STAMP_PUZZLE, PUZZLE_LIFETIME_SECONDS, solution.puzzle))
        return TEXT_REPLY(403, "Forbidden", "The puzzle has expired, or is for another site, address or browser.");
    if (!solution_is_right(&solution))
        return TEXT_REPLY(400, "Bad Request", "The numbers do not solve the puzzle.");
    return visit_grant_clearance(visit, stamp_read(solution.puzzle)) ? TEXT_REPLY(200, "OK", "Cleared.")
                                                                     : (struct reply){0};
}

/* The page asks before it reloads, since its script cannot see whether the browser kept the cookie. */
static struct reply confirm_clearance(struct challenge_visit *visit, struct bytes body)
{
    (void)body;
    return visit_find_clearance(visit, &(struct stamp){0})
               ? TEXT_REPLY(200, "OK", "Cleared.")
               : TEXT_REPLY(403, "Forbidden", "The request has no valid clearance.");
}

static const struct own_endpoint {
    const char *path;
    bool is_of_privacy_pass;
    bool is_posted;
    struct reply (*answer)(struct challenge_visit *visit, struct bytes body);
} endpoints[] = {
    {"/cdn-cgi/challenge-platform/solution", false, true, take_solution},
    {"/cdn-cgi/challenge-platform/clearance", false, false, confirm_clearance},
    {TOKEN_REQUEST_PATH, true, true, privacy_pass_issue},
    {"/.well-known/private-token-issuer-directory", true, false, privacy_pass_list_keys},
};

static const struct own_endpoint *find_endpoint(const struct challenge_visit *visit)
{
    struct bytes target = visit->request->target;
    for (const struct own_endpoint *endpoint = endpoints; endpoint < endpoints + COUNT_OF(endpoints); endpoint++) {
        struct bytes path = bytes_of_text(endpoint->path);
        if (bytes_start_with(target, path) && (target.length == path.length || target.data[path.length] == '?'))
            return visit->accepts_privacy_pass || !endpoint->is_of_privacy_pass ? endpoint : NULL;
    }
    return NULL;
}

bool challenge_owns(const struct challenge_visit *visit)
{
    return find_endpoint(visit) != NULL;
}

static enum challenge_progress refuse_method(const struct challenge_visit *visit, const struct own_endpoint *endpoint,
                                             struct http_response *response, struct bytes *page)
{
    enum challenge_progress progress =
        visit_reply(visit, TEXT_REPLY(405, "Method Not Allowed", "This address takes another method."), response, page);
    if (progress == CHALLENGE_ANSWERED)
        http_fields_add(&response->fields, FIELD_OTHER, BYTES("Allow"),
                        endpoint->is_posted ? BYTES("POST") : BYTES("GET, HEAD"));
    return progress;
}

enum challenge_progress challenge_serve(struct challenge_visit *visit, struct bytes body,
                                        struct http_response *response, struct bytes *page)
{
    const struct own_endpoint *endpoint = find_endpoint(visit);
    if (!endpoint)
        return CHALLENGE_FAILED;
    if (endpoint->is_posted ? !bytes_equal(visit->request->method, BYTES("POST"))
                            : !http_request_is_get_or_head(visit->request))
        return refuse_method(visit, endpoint, response, page);
    if (!visit->signing && !visit_is_ready(visit))
        return CHALLENGE_WAITING;
    struct reply reply = endpoint->answer(visit, body);
    if (reply.status)
        return visit_reply(visit, reply, response, page);
    return visit->signing ? CHALLENGE_WAITING : CHALLENGE_FAILED;
}
