#include "control/entry.h"

#include "control/unpack.h"
#include "control/validate.h"
#include "store/format.h"

enum {
    MAX_VALUE_MIB = 4,
    SCRATCH_LIMIT = 1 << 30,
};

static const struct {
    const char *label;
    const ProtobufCMessageDescriptor *descriptor;
} kinds[] = {
    [KIND_PLATFORM] = {"the platform's entry", &selvedge__platform__descriptor},
    [KIND_ORGANIZATION] = {"the organization's entry", &selvedge__organization__descriptor},
    [KIND_ZONE] = {"the zone's entry", &selvedge__zone__descriptor},
    [KIND_NAME] = {"a name's entry", &selvedge__name__descriptor},
};

static bool is_lower_case(struct bytes name)
{
    for (size_t i = 0; i < name.length; i++)
        if (ascii_lower(name.data[i]) != name.data[i])
            return false;
    return true;
}

bool entry_translate_key(const struct entry_context *context, struct bytes key, struct bytes *stored,
                         struct problem *problem)
{
    struct reader reader = reader_on(key);
    uint8_t kind = read_u8(&reader);
    if (kind >= COUNT_OF(kinds) || !kinds[kind].descriptor)
        return refuse(problem, "entries of kind %u are unknown to this edge", kind);
    struct bytes name = kind == KIND_NAME ? read_domain(&reader) : bytes_of("", 1);
    if (!reader_finished(&reader) || !is_lower_case(name))
        return refuse(problem, "the key of %s is malformed", kinds[kind].label);

    struct domain_path path;
    uint8_t buffer[MAX_KEY_SIZE];
    *stored = arena_copy(context->arena, entry_key(context->scope_id, kind, domain_to_path(name, &path), buffer));
    return stored->data || out_of_memory(problem);
}

static bool encode(const struct entry_context *context, struct bytes stored_key, const void *message,
                   struct writer *body, struct problem *problem)
{
    bool is_platform_scope = memcmp(context->scope_id, platform_scope_id, STORE_ID_SIZE) == 0;
    struct bytes path = bytes_after(stored_key, ENTRY_KEY_HEAD);
    switch (stored_key.data[STORE_ID_SIZE]) {
    case KIND_PLATFORM:
        if (!is_platform_scope)
            return refuse(problem, "it is outside the platform's scope");
        if (!validate_platform(message, problem))
            return false;
        encode_platform(body, message);
        return true;
    case KIND_ORGANIZATION:
        if (is_platform_scope)
            return refuse(problem, "it is in the platform's scope");
        if (!validate_organization(message, problem))
            return false;
        encode_organization(body, message);
        return true;
    case KIND_ZONE:
        if (!validate_zone(message, problem))
            return false;
        encode_zone(body, message);
        return true;
    default:
        if (!context->has_zone || !bytes_start_with(path, context->apex))
            return refuse(problem, "it is outside the scope's zone");
        if (!validate_name(message, path.length == context->apex.length, problem))
            return false;
        encode_node(body, message);
        return true;
    }
}

static bool translate(const struct entry_context *context, const Selvedge__Entry *entry, struct bytes stored_key,
                      struct arena *scratch, struct bytes *stored, struct problem *problem)
{
    struct bytes value = bytes_of_field(entry->value);
    if (value.length > MAX_VALUE_MIB << 20)
        return refuse(problem, "it is larger than %d MiB", MAX_VALUE_MIB);
    bool lacked_room;
    const void *message = unpack(kinds[stored_key.data[STORE_ID_SIZE]].descriptor, value, scratch, &lacked_room);
    if (!message)
        return lacked_room ? out_of_memory(problem) : refuse(problem, "it cannot be parsed");

    /* No valid field grows threefold in the store. The rest is for fixed parts and the hash. */
    size_t room = 3 * value.length + 128;
    struct writer writer = writer_on(arena_allocate(scratch, room), room);
    struct digest hash;
    if (!writer.data || !digest_of_entry(bytes_of_field(entry->key), value, &hash))
        return out_of_memory(problem);
    if (!encode(context, stored_key, message, &writer, problem))
        return false;
    write_bytes(&writer, digest_bytes(&hash));
    *stored = arena_copy(context->arena, writer_bytes(&writer));
    return (stored->data && !writer.overflowed) || out_of_memory(problem);
}

bool entry_translate_value(const struct entry_context *context, const Selvedge__Entry *entry, struct bytes stored_key,
                           struct bytes *stored, struct problem *problem)
{
    struct arena scratch = arena_with_limit(SCRATCH_LIMIT);
    bool accepted = translate(context, entry, stored_key, &scratch, stored, problem);
    arena_clear(&scratch);
    if (accepted || problem->outcome != SELVEDGE__RESULT__OUTCOME__REFUSED)
        return accepted;

    struct problem cause = *problem;
    struct bytes key = bytes_of_field(entry->key);
    char name[DOMAIN_TEXT_SIZE];
    const char *subject =
        key.data[0] == KIND_NAME ? domain_format(bytes_after(key, 1), name) : kinds[key.data[0]].label;
    return refuse(problem, "%s: %s", subject, cause.reason);
}
