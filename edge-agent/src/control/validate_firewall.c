#include "control/validate_firewall.h"

#include "firewall/access.h"
#include "firewall/check.h"
#include "rules/list.h"
#include "rules/redirect_list.h"
#include "store/candidate.h"
#include "store/format.h"

bool validate_access_rule(const Selvedge__AccessRule *rule, struct problem *problem)
{
    return access_rule_is_valid(rule) || refuse(problem, "its id or its action is not valid");
}

bool validate_list(struct bytes packed, struct problem *problem)
{
    const char *reason = rule_list_check(packed);
    return !reason || refuse(problem, "%s", reason);
}

bool validate_redirect_list(const Selvedge__RedirectList *list, struct problem *problem)
{
    const char *reason =
        list->base.n_unknown_fields ? "it has an unknown part" : redirect_list_check(bytes_of_field(list->table));
    return !reason || refuse(problem, "%s", reason);
}

bool validate_firewall(const struct entry_context *context, const Selvedge__Firewall *firewall, struct bytes packed,
                       struct problem *problem)
{
    enum firewall_scope scope = context->has_zone ? SCOPE_ZONE : SCOPE_ORGANIZATION;
    if (memcmp(context->scope_id, platform_scope_id, STORE_ID_SIZE) == 0 || is_candidate_scope(context->scope_id))
        scope = SCOPE_PLATFORM;
    struct firewall_fault fault;
    if (!check_scope(firewall, scope, &fault))
        return refuse(problem, "%s", fault.reason);
    return vet_entry(context->vetter, KIND_FIREWALL, packed, problem);
}
