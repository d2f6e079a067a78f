/* A request taken apart into the collections that managed rules name. */
#pragma once

#include "proto/managed.pb-c.h"
#include "waf/waf.h"

#define COLLECTION(name) SELVEDGE__SELECTOR__COLLECTION__##name
#define COLLECTION_BIT(name) ((collection_set)1 << COLLECTION(name))

typedef uint64_t collection_set;

enum {
    /* Those of a request. MATCHED and CAPTURE belong to a chain. */
    COLLECTION_COUNT = COLLECTION(MATCHED)
};

struct pair {
    struct bytes name;
    struct bytes text;
};

/* A collection of names shares the pairs of the collection of texts. */
struct collections {
    struct pairs {
        struct pair *items;
        size_t count;
    } of[COLLECTION_COUNT];
};

struct value {
    struct bytes name;
    struct bytes text;
    uint8_t collection; /* The widest that it belongs to, such as ARGS. */
    uint8_t narrower;   /* ARGS_GET and its like, or the same again. */
};

/* Fills at least the `wanted` ones. They point into `request` and `arena`. Fails if there is no room. */
bool collections_gather(struct collections *collections, const struct waf_request *request, collection_set wanted,
                        struct arena *arena);

struct value collections_value(const struct collections *collections, unsigned collection, size_t position);

bool collections_need_body(collection_set wanted);

/* Whether its values are all in a wider one too. */
bool collection_is_narrow(unsigned collection);
