#include "purge/subjects.h"

#include "base/query.h"
#include "base/writer.h"
#include "store/digest.h"

#include <stdlib.h>

bool subject_is_well_formed(struct bytes subject)
{
    if (!subject.length)
        return false;
    switch (subject.data[0]) {
    case SELVEDGE__PURGE_MARK__SUBJECT__ZONE:
        return subject.length == 1;
    case SELVEDGE__PURGE_MARK__SUBJECT__URL:
    case SELVEDGE__PURGE_MARK__SUBJECT__TAG:
        return subject.length == SUBJECT_HEAD;
    case SELVEDGE__PURGE_MARK__SUBJECT__PREFIX:
        return subject.length >= SUBJECT_HEAD && subject.length <= SUBJECT_HEAD + MAX_PURGED_PREFIX;
    default:
        return false;
    }
}

static bool begin_subject(struct purge_subject *subject, uint8_t type, struct bytes first, struct bytes second)
{
    struct digest digest;
    if (!digest_of_entry(first, second, &digest))
        return false;
    subject->bytes[0] = type;
    memcpy(subject->bytes + 1, digest.bytes, SUBJECT_DIGEST_SIZE);
    subject->length = SUBJECT_HEAD;
    return true;
}

static struct bytes take_segment(struct bytes *path)
{
    size_t length = 0;
    while (length < path->length && path->data[length] != '/' && path->data[length] != '\\')
        length++;
    struct bytes segment = bytes_of(path->data, length);
    *path = bytes_after(*path, length + (length < path->length));
    return segment;
}

/* Spellings that some origin takes for one are made one. At worst that purges a neighbour too. */
static void write_path(struct writer *address, struct bytes decoded)
{
    write_u8(address, '/');
    while (decoded.length) {
        size_t before = decoded.length;
        struct bytes segment = take_segment(&decoded);
        if (bytes_equal(segment, BYTES(".."))) {
            address->length -= address->length > 1;
            while (address->data[address->length - 1] != '/')
                address->length--;
        } else if (segment.length && !bytes_equal(segment, BYTES("."))) {
            write_bytes(address, segment);
            if (segment.length < before)
                write_u8(address, '/');
        }
    }
}

static bool write_query(struct writer *address, struct bytes query, struct arena *scratch)
{
    if (!query.length)
        return true;
    struct bytes *parameters = arena_allocate(scratch, query_most_parameters(query) * sizeof *parameters);
    struct writer decoded = writer_on(arena_allocate(scratch, query.length), query.length);
    if (!parameters || !decoded.data)
        return false;
    size_t count = 0;
    for (struct bytes parameter; query_take_parameter(&query, &parameter);)
        parameters[count++] = write_percent_decoded(&decoded, parameter);
    qsort(parameters, count, sizeof *parameters, bytes_order);
    for (size_t i = 0; i < count; i++) {
        write_u8(address, i ? '&' : '?');
        write_bytes(address, parameters[i]);
    }
    return true;
}

bool subjects_of_address(struct bytes host, struct bytes target, struct arena *scratch, struct purge_subject *url,
                         struct purge_subject *prefix)
{
    size_t room = target.length + 1;
    struct writer address = writer_on(arena_allocate(scratch, room), room);
    struct writer decoded = writer_on(arena_allocate(scratch, room), room);
    if (!address.data || !decoded.data ||
        !begin_subject(prefix, SELVEDGE__PURGE_MARK__SUBJECT__PREFIX, host, BYTES("")))
        return false;
    write_path(&address, write_percent_decoded(&decoded, bytes_take_until(&target, '?')));
    size_t kept = address.length < MAX_PURGED_PREFIX ? address.length : MAX_PURGED_PREFIX;
    memcpy(prefix->bytes + SUBJECT_HEAD, address.data, kept);
    prefix->length += kept;
    return write_query(&address, target, scratch) &&
           begin_subject(url, SELVEDGE__PURGE_MARK__SUBJECT__URL, host, writer_bytes(&address));
}

bool subject_of_tag(struct bytes tag, struct arena *scratch, struct purge_subject *subject)
{
    uint8_t *lowered = arena_allocate(scratch, tag.length + 1);
    if (!lowered)
        return false;
    for (size_t i = 0; i < tag.length; i++)
        lowered[i] = ascii_lower(tag.data[i]);
    return begin_subject(subject, SELVEDGE__PURGE_MARK__SUBJECT__TAG, BYTES(""), bytes_of(lowered, tag.length));
}
