#include "rules/redirect_list.h"

#include "base/reader.h"
#include "proto/traffic.pb-c.h"

#define FLAG(name) SELVEDGE__REDIRECT_LIST__FLAG__##name
#define SCHEME(name) SELVEDGE__REDIRECT_LIST__SCHEME__##name

enum {
    END_SIZE = 4,
    MAX_HOST = 255,
    ALL_FLAGS = FLAG(INCLUDES_SUBDOMAINS) | FLAG(MATCHES_SUBPATHS) | FLAG(PRESERVES_SUFFIX) | FLAG(PRESERVES_QUERY),
    PROBE_COST = 100, /* A miss of the processor's cache. */
    BYTES_IN_A_UNIT = 8,
};

struct table {
    size_t count;
    const uint8_t *ends;
    struct bytes records;
};

struct source {
    struct bytes host;
    struct bytes path;
    uint8_t scheme;
};

struct record {
    struct source source;
    uint8_t flags;
    uint16_t status;
    struct bytes target; /* Empty if the record is cut short. */
};

static bool read_table(struct bytes bytes, struct table *table)
{
    struct reader reader = reader_on(bytes);
    table->count = read_u32(&reader);
    table->ends = read_bytes(&reader, END_SIZE * table->count).data;
    table->records = reader.rest;
    return !reader.failed;
}

static size_t start_of(const struct table *table, size_t index)
{
    return index ? load_u32(table->ends + END_SIZE * (index - 1)) : 0;
}

static struct record record_at(const struct table *table, size_t index)
{
    size_t start = start_of(table, index);
    struct reader reader = reader_on(bytes_of(table->records.data + start, start_of(table, index + 1) - start));
    struct record record;
    record.source.host = read_bytes(&reader, read_u8(&reader));
    record.source.path = read_bytes(&reader, read_u16(&reader));
    record.source.scheme = read_u8(&reader);
    record.flags = read_u8(&reader);
    record.status = read_u16(&reader);
    record.target = reader.rest;
    return record;
}

/* Without the scheme. */
static int compare_places(const struct source *a, const struct source *b)
{
    int order = bytes_compare(a->host, b->host);
    return order ? order : bytes_compare(a->path, b->path);
}

static bool is_in_order(const struct source *earlier, const struct source *later)
{
    int order = compare_places(earlier, later);
    return order ? order < 0 : earlier->scheme < later->scheme;
}

static uint8_t take_scheme(struct bytes *url)
{
    if (bytes_take_prefix_ignoring_case(url, BYTES("https://")))
        return SCHEME(HTTPS);
    return bytes_take_prefix_ignoring_case(url, BYTES("http://")) ? SCHEME(HTTP) : SCHEME(EITHER);
}

/* Otherwise the visitor's suffix would name the host. */
static bool names_host(struct bytes target)
{
    return take_scheme(&target) != SCHEME(EITHER) && target.length && !strchr("/?#", target.data[0]);
}

static const char *check_record(const struct record *record)
{
    const struct source *source = &record->source;
    if (!names_host(record->target))
        return "a redirect is cut short, or its target lacks a scheme or a host";
    if (!source->host.length || !bytes_start_with(source->path, BYTES("/")))
        return "a redirect's source lacks a host or a path";
    for (size_t i = 0; i < source->host.length; i++)
        if (source->host.data[i] != ascii_lower(source->host.data[i]))
            return "a redirect's host is not in lower case";
    bool is_known = source->scheme <= SCHEME(EITHER) && !(record->flags & ~ALL_FLAGS);
    return is_known && is_redirect_status(record->status) ? NULL : "a redirect has an unknown scheme, flag or status";
}

const char *redirect_list_check(struct bytes table)
{
    struct table list;
    if (!read_table(table, &list) || start_of(&list, list.count) != list.records.length)
        return "the table of redirects is cut short, or something follows it";
    struct source previous = {BYTES(""), BYTES(""), 0};
    for (size_t i = 0; i < list.count; i++) {
        size_t end = start_of(&list, i + 1);
        if (end < start_of(&list, i) || end > list.records.length)
            return "a redirect lies outside the table";
        struct record record = record_at(&list, i);
        const char *reason = check_record(&record);
        if (reason)
            return reason;
        if (!is_in_order(&previous, &record.source))
            return "the redirects are not in ascending order";
        previous = record.source;
    }
    return NULL;
}

struct search {
    struct table table;
    struct budget *budget;
    struct source url;
    struct record best; /* Its path is empty until one fits. */
};

/* The first from `low` on that is not before `place`. The count if the budget runs out. */
static size_t seek(const struct search *search, size_t low, const struct source *place)
{
    uint64_t cost = PROBE_COST + (place->host.length + place->path.length) / BYTES_IN_A_UNIT;
    for (size_t high = search->table.count; low < high;) {
        if (!budget_spend(search->budget, cost))
            return search->table.count;
        size_t middle = (low + high) / 2;
        struct record record = record_at(&search->table, middle);
        if (compare_places(&record.source, place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool fits(const struct record *record, const struct source *url)
{
    return (record->source.scheme == url->scheme || record->source.scheme == SCHEME(EITHER)) &&
           (record->source.host.length == url->host.length || record->flags & FLAG(INCLUDES_SUBDOMAINS)) &&
           (record->source.path.length == url->path.length || record->flags & FLAG(MATCHES_SUBPATHS));
}

/* Tells whether a longer source on that host begins with that path. */
static bool try_place(struct search *search, size_t *position, const struct source *place)
{
    *position = seek(search, *position, place);
    for (size_t i = *position; i < search->table.count; i++) {
        struct record record = record_at(&search->table, i);
        if (!bytes_equal(record.source.host, place->host) || !bytes_start_with(record.source.path, place->path))
            break;
        if (record.source.path.length > place->path.length)
            return true;
        /* Longer hosts come first, and so do schemes. */
        if (place->path.length > search->best.source.path.length && fits(&record, &search->url))
            search->best = record;
    }
    return false;
}

/* From the root down, and only as far as the list's own paths go, however deep the visitor's is. */
static void try_host(struct search *search, struct bytes host)
{
    struct bytes path = search->url.path;
    size_t position = 0;
    for (size_t length = 1; length <= path.length; length++) {
        bool is_boundary = length == path.length || path.data[length] == '/' || path.data[length - 1] == '/';
        if (is_boundary && !try_place(search, &position, &(struct source){host, bytes_of(path.data, length), 0}))
            return;
    }
}

static bool read_url(struct bytes text, uint8_t host[static MAX_HOST], struct source *url)
{
    text = bytes_take_until(&text, '?');
    url->scheme = take_scheme(&text);
    size_t length = 0;
    for (; length < text.length && text.data[length] != '/'; length++) {
        if (length == MAX_HOST)
            return false;
        host[length] = ascii_lower(text.data[length]);
    }
    url->host = bytes_of(host, length);
    url->path = length < text.length ? bytes_after(text, length) : BYTES("/");
    return true;
}

static struct bytes suffix_of(const struct record *record, struct bytes path)
{
    struct bytes own = record->source.path;
    if (!(record->flags & FLAG(PRESERVES_SUFFIX)) || own.length == path.length)
        return BYTES("");
    return bytes_after(path, own.length - bytes_end_with(own, BYTES("/")));
}

bool redirect_list_find(struct bytes table, struct bytes url, struct budget *budget, struct listed_redirect *found)
{
    uint8_t host[MAX_HOST];
    struct search search = {.budget = budget};
    if (!budget_spend(budget, url.length) || !read_table(table, &search.table) || !read_url(url, host, &search.url))
        return false;
    for (struct bytes rest = search.url.host; rest.length; bytes_take_until(&rest, '.'))
        try_host(&search, rest);
    const struct record *best = &search.best;
    if (!best->source.path.length || budget->is_exhausted)
        return false;
    *found = (struct listed_redirect){
        .status = best->status,
        .preserves_query = best->flags & FLAG(PRESERVES_QUERY),
        .target = best->target,
        .suffix = suffix_of(best, search.url.path),
    };
    return true;
}
