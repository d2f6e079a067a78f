/*
 * What a zone's traffic rules make of one request and its response. They know no socket, no store and no clock.
 *
 * The caller gives the facts an arena and a budget. Results live in `arena`, in the policy or where they were before,
 * and never in the facts' arena.
 */
#pragma once

#include "firewall/normalize.h"
#include "traffic/policy.h"

enum {
    MAX_LOCATION = 16 * 1024
};

enum traffic_outcome {
    TRAFFIC_UNCHANGED,
    TRAFFIC_APPLIED,
    TRAFFIC_EXHAUSTED, /* The budget ran out, or memory did. Nothing has been changed, with this or those below. */
    TRAFFIC_TOO_LARGE,
    TRAFFIC_AMBIGUOUS, /* A rewritten path has a dot segment, or cannot be normalized. */
};

struct redirect {
    unsigned status;
    struct bytes location; /* Printable ASCII without spaces, whatever it was computed from. */
};

enum traffic_outcome traffic_find_redirect(const struct traffic_policy *policy, struct rule_facts *facts,
                                           struct arena *arena, struct redirect *redirect);

/* The facts' sources must find lists of redirects. */
enum traffic_outcome traffic_find_bulk_redirect(const struct traffic_policy *policy, struct rule_facts *facts,
                                                struct arena *arena, struct redirect *redirect);

/* The new target is normal, is printable ASCII without spaces, and leaves the request within HTTP_MAX_HEAD. */
enum traffic_outcome traffic_rewrite(const struct traffic_policy *policy, struct rule_facts *facts, bool merges_slashes,
                                     struct arena *arena, struct normal_target *target);

/* With these two, the head stays within HTTP_MAX_HEAD and HTTP_MAX_FIELDS, and keeps its spare fields. */
enum traffic_outcome traffic_edit_request(const struct traffic_policy *policy, struct rule_facts *facts,
                                          struct arena *arena, struct http_request *request);
enum traffic_outcome traffic_edit_response(const struct traffic_policy *policy, struct rule_facts *facts,
                                           struct arena *arena, struct http_response *response);
