/* What must hold of any traffic rules that load, whatever the request. For the tests and the fuzzer. */
#pragma once

#include "traffic/traffic.h"

struct traffic_result {
    enum traffic_outcome of_redirects; /* Of the bulk ones, if there are no others. */
    struct redirect redirect;
    enum traffic_outcome of_rewrites;
    struct normal_target target;
    enum traffic_outcome of_request_headers;
    struct http_request request;
    enum traffic_outcome of_headers;
    struct http_response response;
};

/*
 * A packed Traffic for an entry of that kind. With the path `/go`, it redirects to the decoded query, looks that up in
 * the sample list, or makes it the path. It edits headers in every way.
 */
struct bytes sample_traffic(uint8_t kind, struct arena *arena);

/* A RedirectList's table, whose one redirect leads from `a.test/a` and all below it to `http://b.test/b`. */
#define SAMPLE_TABLE    \
    "\0\0\0\1\0\0\0\36" \
    "\6a.test\0\2/a\2\17\1\56http://b.test/b"

/* Runs all phases for this target, each with that budget. Request and response come with `field_count` fields. */
struct traffic_result require_traffic_laws(const struct traffic_policy *policy, struct bytes target, size_t field_count,
                                           uint64_t budget, struct arena *arena);
