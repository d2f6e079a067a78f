#include "http/work_shares.h"

enum {
    SECOND = 1000 * 1000,
    SHARES = 4,
    CREDIT = SHARES * SECOND, /* So that a second's work may come at once. */
    MOST_DEBT = 2 * CREDIT,   /* What it took of a server that nobody else wanted is soon forgotten. */
    CONTENTION = 10 * SECOND,
};

static bool is_same(const uint8_t *id, const uint8_t *other)
{
    return memcmp(id, other, STORE_ID_SIZE) == 0;
}

void work_shares_note_request(struct work_shares *shares, const uint8_t *organization_id, uint64_t now)
{
    if (shares->has_served && !is_same(shares->last_served, organization_id))
        shares->contended_until = now + CONTENTION;
    shares->has_served = true;
    memcpy(shares->last_served, organization_id, STORE_ID_SIZE);
}

/* A newcomer takes the place of the one that owes least. */
static struct debtor *open_account(struct work_shares *shares, const uint8_t *organization_id)
{
    struct debtor *least = shares->debtors;
    for (struct debtor *debtor = least; debtor < shares->debtors + COUNT_OF(shares->debtors); debtor++) {
        if (is_same(debtor->organization_id, organization_id))
            return debtor;
        if (debtor->even_at < least->even_at)
            least = debtor;
    }
    memcpy(least->organization_id, organization_id, STORE_ID_SIZE);
    least->even_at = least->loads_even_at = 0;
    return least;
}

static void add_debt(uint64_t *even_at, uint64_t work, uint64_t now)
{
    uint64_t debt = (*even_at > now ? *even_at - now : 0) + SHARES * work;
    *even_at = now + (debt < MOST_DEBT ? debt : MOST_DEBT);
}

void work_shares_charge(struct work_shares *shares, const uint8_t *organization_id, uint64_t work, uint64_t now)
{
    if (work >= COSTLY_WORK)
        add_debt(&open_account(shares, organization_id)->even_at, work, now);
}

void work_shares_charge_load(struct work_shares *shares, const uint8_t *organization_id, uint64_t work, uint64_t now)
{
    if (work < COSTLY_WORK)
        return;
    struct debtor *debtor = open_account(shares, organization_id);
    add_debt(&debtor->even_at, work, now);
    add_debt(&debtor->loads_even_at, work, now);
}

/* NULL unless its share is used up. */
static const struct debtor *find_overdrawn(const struct work_shares *shares, const uint8_t *organization_id,
                                           uint64_t now)
{
    for (size_t i = 0; now < shares->contended_until && i < COUNT_OF(shares->debtors); i++)
        if (shares->debtors[i].even_at > now + CREDIT && is_same(shares->debtors[i].organization_id, organization_id))
            return &shares->debtors[i];
    return NULL;
}

bool work_share_is_used_up(const struct work_shares *shares, const uint8_t *organization_id, uint64_t now)
{
    return find_overdrawn(shares, organization_id, now);
}

bool work_share_allows_load(const struct work_shares *shares, const uint8_t *organization_id, uint64_t now)
{
    const struct debtor *debtor = find_overdrawn(shares, organization_id, now);
    return !debtor || debtor->loads_even_at <= now + CREDIT;
}
