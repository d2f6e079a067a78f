/* The parts of a request that are lists of names and values. Each is missing if the budget is exhausted. */
#pragma once

#include "rules/facts.h"
#include "rules/value.h"

/* With those that the edge holds apart from the others: Host, Content-Length and Upgrade. */
struct rule_value collect_request_headers(struct rule_facts *facts);
struct rule_value collect_response_headers(struct rule_facts *facts);

/* Only their names are decoded. */
struct rule_value collect_cookies(struct rule_facts *facts, struct bytes header);

/* Of a query or a form. Nothing is decoded. */
struct rule_value collect_arguments(struct rule_facts *facts, struct bytes text);

/* A file's value is its name. */
struct rule_value collect_parts(struct rule_facts *facts, struct bytes content_type);

/* An array of tags, the most wanted first. */
struct rule_value collect_languages(struct rule_facts *facts, struct bytes header);

/* The values of all the request's headers of that name, joined, so that a second cannot hide behind a first. */
struct rule_value collect_header(struct rule_facts *facts, struct bytes name, struct bytes separator);

/* These two give arrays. */
struct rule_value map_column(struct rule_facts *facts, struct rule_map map, bool wants_names);
struct rule_value map_lookup(struct rule_facts *facts, struct rule_value map, struct bytes key);
