#include "firewall/fault.h"

#include <stdarg.h>
#include <stdio.h>

bool firewall_fail(struct firewall_fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->reason, sizeof fault->reason, format, arguments);
    va_end(arguments);
    /* It may quote part of a pattern, and must be UTF-8 wherever it was cut. */
    for (char *letter = fault->reason; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    return false;
}

bool firewall_lack_memory(struct firewall_fault *fault)
{
    fault->lacked_memory = true;
    return firewall_fail(fault, "out of memory");
}

bool firewall_blame(struct firewall_fault *fault, struct bytes rule_id)
{
    fault->is_in_rule = rule_id.length == FIREWALL_ID_SIZE;
    if (fault->is_in_rule)
        memcpy(fault->rule_id, rule_id.data, FIREWALL_ID_SIZE);
    return false;
}
