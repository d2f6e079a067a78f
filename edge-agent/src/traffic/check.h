/* What the edge demands of a traffic rule, apart from its expressions. */
#pragma once

#include "firewall/fault.h"
#include "proto/traffic.pb-c.h"

enum {
    MAX_TRAFFIC_RULES = 4096, /* In one phase. */
    MAX_HEADER_EDITS = 100,
    MAX_HEADER_NAME = 128,
    MAX_TRAFFIC_LITERAL = 8192,
};

bool check_known_fields(const ProtobufCMessage *message, struct firewall_fault *fault);

bool check_redirect_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault);
bool check_bulk_redirect_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault);
bool check_rewrite_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault);
bool check_request_header_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault);
bool check_response_header_rule(const Selvedge__TrafficRule *rule, struct firewall_fault *fault);

static inline bool is_control_character(uint8_t byte)
{
    return (byte < ' ' && byte != '\t') || byte == 0x7f;
}
