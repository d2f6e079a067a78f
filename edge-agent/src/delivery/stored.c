#include "delivery/stored.h"

#include "store/format.h"

#include <stdlib.h>

enum {
    DELIVERY_BUDGET = 32 << 20,
    ERROR_PAGE_BUDGET = 128 << 20,
    WEIGHT_OF_A_MESSAGE = 96,
};

static void destroy_delivery(struct cached *cached)
{
    struct stored_delivery *delivery = CONTAINER_OF(cached, struct stored_delivery, cached);
    selvedge__delivery__free_unpacked(delivery->settings, NULL);
    free(delivery);
}

static struct cached *decode_delivery(const struct entry_name *name, struct bytes packed)
{
    (void)name;
    struct stored_delivery *delivery = calloc(1, sizeof *delivery);
    if (!delivery || !(delivery->settings = selvedge__delivery__unpack(NULL, packed.length, packed.data))) {
        free(delivery);
        return NULL;
    }
    const Selvedge__Maintenance *maintenance = delivery->settings->maintenance;
    delivery->cached.weight = sizeof *delivery + WEIGHT_OF_A_MESSAGE * (maintenance ? 2 + maintenance->n_allowed : 1);
    delivery->cached.destroy = destroy_delivery;
    return &delivery->cached;
}

static void destroy_pages(struct cached *cached)
{
    struct error_pages *pages = CONTAINER_OF(cached, struct error_pages, cached);
    selvedge__error_pages__free_unpacked(pages->message, NULL);
    free(pages);
}

static struct cached *decode_pages(const struct entry_name *name, struct bytes packed)
{
    (void)name;
    struct error_pages *pages = calloc(1, sizeof *pages);
    if (!pages || !(pages->message = selvedge__error_pages__unpack(NULL, packed.length, packed.data))) {
        free(pages);
        return NULL;
    }
    pages->cached.weight = sizeof *pages + packed.length;
    for (size_t i = 0; i < pages->message->n_pages; i++)
        pages->cached.weight += WEIGHT_OF_A_MESSAGE * (1 + pages->message->pages[i]->n_parts);
    pages->cached.destroy = destroy_pages;
    return &pages->cached;
}

const struct cache_kind stored_deliveries = {KIND_DELIVERY, DELIVERY_BUDGET, decode_delivery};
const struct cache_kind stored_error_pages = {KIND_ERROR_PAGES, ERROR_PAGE_BUDGET, decode_pages};

bool maintenance_allows(const Selvedge__Maintenance *maintenance, const struct ip_address *client)
{
    for (size_t i = 0; i < maintenance->n_allowed; i++) {
        struct ip_range range = {.prefix_length = (uint8_t)maintenance->allowed[i]->prefix_length};
        if (ip_address_from_bytes(bytes_of_field(maintenance->allowed[i]->address), &range.address) &&
            ip_range_contains(&range, client))
            return true;
    }
    return false;
}

const Selvedge__ErrorPage *error_page_for(const struct error_pages *pages, Selvedge__ErrorPage__Occasion occasion)
{
    for (size_t i = 0; i < pages->message->n_pages; i++)
        if (pages->message->pages[i]->occasion == occasion)
            return pages->message->pages[i];
    return NULL;
}
