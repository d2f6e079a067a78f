/* Lists of redirects, which are searched where they lie. traffic.proto gives the layout of their table. */
#pragma once

#include "base/bytes.h"
#include "rules/budget.h"

struct listed_redirect {
    unsigned status;
    bool preserves_query;
    struct bytes target; /* In the table. */
    struct bytes suffix; /* In the URL, for the end of the target's path. It is empty, or begins with a slash. */
};

static inline bool is_redirect_status(unsigned status)
{
    return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

/* Why this is no table, or NULL if it is one. */
const char *redirect_list_check(struct bytes table);

/* The table must have passed the check. Also fails if the budget runs out. */
bool redirect_list_find(struct bytes table, struct bytes url, struct budget *budget, struct listed_redirect *found);
