#pragma once

#include "rules/facts.h"
#include "rules/value.h"

/*
 * The text or the integer that `keys`, which are names and positions, lead to in a JSON document. Missing if there is
 * anything else, or nothing. Of several members of one name the last counts, as it does in most applications. The rest
 * of the document need not be sound, so that neither a cut nor a flaw that the application forgives hides the value.
 */
struct rule_value json_lookup(struct rule_facts *facts, struct bytes document, struct rule_array keys);
