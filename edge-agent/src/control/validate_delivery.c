#include "control/validate_delivery.h"

enum {
    MAX_ALLOWED_RANGES = 100,
    MAX_PAGE_PARTS = 101,
    MAX_PAGE_KIB = 256,
};

static bool is_understood(const ProtobufCMessage *message, struct problem *problem)
{
    return !message->n_unknown_fields || refuse(problem, "it has a field that is unknown to this edge");
}

static bool validate_maintenance(const Selvedge__Maintenance *maintenance, struct problem *problem)
{
    if (maintenance->n_allowed > MAX_ALLOWED_RANGES)
        return refuse(problem, "maintenance allows more than %d ranges", MAX_ALLOWED_RANGES);
    for (size_t i = 0; i < maintenance->n_allowed; i++) {
        const Selvedge__AllowedRange *range = maintenance->allowed[i];
        if ((range->address.len != 4 && range->address.len != 16) || range->prefix_length > 8 * range->address.len)
            return refuse(problem, "an address range is malformed");
        if (!is_understood(&range->base, problem))
            return false;
    }
    return is_understood(&maintenance->base, problem);
}

bool validate_delivery(const Selvedge__Delivery *delivery, struct problem *problem)
{
    if ((unsigned)delivery->pseudo_ipv4 > SELVEDGE__DELIVERY__PSEUDO_IPV4__OVERWRITE_HEADER)
        return refuse(problem, "its mode of Pseudo IPv4 is unknown");
    return is_understood(&delivery->base, problem) &&
           (!delivery->maintenance || validate_maintenance(delivery->maintenance, problem));
}

static bool validate_page(const Selvedge__ErrorPage *page, struct problem *problem)
{
    if (page->n_parts > MAX_PAGE_PARTS)
        return refuse(problem, "a page has more than %d parts", MAX_PAGE_PARTS);
    size_t length = 0;
    for (size_t i = 0; i < page->n_parts; i++) {
        length += page->parts[i]->text.len;
        if ((unsigned)page->parts[i]->blank > SELVEDGE__PAGE_PART__BLANK__EXPLANATION)
            return refuse(problem, "a page has a blank that is unknown to this edge");
        if (!is_understood(&page->parts[i]->base, problem))
            return false;
    }
    if (length > (size_t)MAX_PAGE_KIB << 10)
        return refuse(problem, "a page is larger than %d KiB", MAX_PAGE_KIB);
    return is_understood(&page->base, problem);
}

bool validate_error_pages(const Selvedge__ErrorPages *pages, struct problem *problem)
{
    unsigned seen = 0;
    for (size_t i = 0; i < pages->n_pages; i++) {
        unsigned occasion = pages->pages[i]->occasion;
        if (!occasion || occasion > SELVEDGE__ERROR_PAGE__OCCASION__MAINTENANCE)
            return refuse(problem, "a page's occasion is unknown");
        if (seen & 1U << occasion)
            return refuse(problem, "two pages have the same occasion");
        seen |= 1U << occasion;
        if (!validate_page(pages->pages[i], problem))
            return false;
    }
    return is_understood(&pages->base, problem);
}
