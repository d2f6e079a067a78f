#include "waf/selector.h"

bool any_selects(struct selectors selectors, const struct value *value, struct work *work)
{
    for (size_t i = 0; i < selectors.count && work_spend(work, 1); i++)
        if (selects(selectors.items[i], value, work))
            return true;
    return false;
}

/* As the Core Rule Set spells it, which for all but two is as the contract does. */
static struct bytes name_of_collection(unsigned collection)
{
    if (collection == COLLECTION(XML_TEXT))
        return BYTES("XML:/*");
    if (collection == COLLECTION(XML_ATTRIBUTES))
        return BYTES("XML://@*");
    return bytes_of_text(
        protobuf_c_enum_descriptor_get_value(&selvedge__selector__collection__descriptor, (int)collection)->name);
}

void write_field(struct writer *out, const struct value *value)
{
    write_bytes(out, name_of_collection(value->collection));
    if (!value->name.length || value->collection == COLLECTION(XML_ATTRIBUTES))
        return;
    write_u8(out, ':');
    size_t room = out->capacity - out->length;
    write_bytes(out, bytes_of(value->name.data, value->name.length < room ? value->name.length : room));
}

bool read_field(struct bytes field, struct selector *selector)
{
    for (unsigned collection = 1; collection < COLLECTION_COUNT; collection++) {
        struct bytes name = field;
        if (bytes_take_prefix_ignoring_case(&name, name_of_collection(collection)) &&
            (!name.length || (bytes_take_prefix_ignoring_case(&name, BYTES(":")) && name.length))) {
            *selector = (struct selector){.collection = (uint8_t)collection, .name = name};
            return true;
        }
    }
    return false;
}
