#include "peers/health.h"

#define HEAD_END BYTES("\r\n\r\n")

enum {
    STATUS_AT = sizeof "HTTP/1.1 " - 1,
    STATUS_END = STATUS_AT + 3,
};

struct bytes health_text(enum edge_health health)
{
    if (health == HEALTH_HEALTHY)
        return BYTES("healthy\n");
    return health == HEALTH_DRAINING ? BYTES("draining\n") : BYTES("filling\n");
}

static bool has_body(struct bytes response, struct bytes body)
{
    return bytes_end_with(response, body) &&
           bytes_end_with(bytes_of(response.data, response.length - body.length), HEAD_END);
}

enum edge_health health_of_response(struct bytes response, bool is_all)
{
    enum edge_health unfinished = is_all ? HEALTH_BROKEN : HEALTH_UNDECIDED;
    if (response.length < STATUS_END)
        return unfinished;
    uint64_t status;
    if (!bytes_start_with(response, BYTES("HTTP/1.")) ||
        !bytes_to_number(bytes_of(response.data + STATUS_AT, STATUS_END - STATUS_AT), 599, &status))
        return HEALTH_BROKEN;
    /* An edge from before the endpoint answers 404, and is alive all the same. */
    if (status == 200 || status == 404)
        return HEALTH_HEALTHY;
    if (status != 503)
        return HEALTH_BROKEN;
    if (has_body(response, health_text(HEALTH_DRAINING)))
        return HEALTH_DRAINING;
    return has_body(response, health_text(HEALTH_FILLING)) ? HEALTH_FILLING : unfinished;
}
