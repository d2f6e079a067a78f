#include "store/switches.h"

#include "store/lookup.h"

static struct bytes edge_name;

void switches_name_edge(const char *name)
{
    edge_name = bytes_of_text(name);
}

static module_set read_switches(const struct store_view *view, struct bytes name)
{
    struct bytes value;
    if (!store_find_entry(view, platform_scope_id, KIND_SWITCHES, name, &value))
        return 0;
    struct reader reader = reader_on(entry_body(value));
    return read_u32(&reader);
}

module_set switched_off(const struct store_view *view)
{
    static uint64_t read_in;
    static module_set off;
    if (read_in != store_view_generation(view)) {
        read_in = store_view_generation(view);
        off = read_switches(view, BYTES("")) | (edge_name.length ? read_switches(view, edge_name) : 0);
    }
    return off;
}

bool switches_are_known(const Selvedge__Switches *switches)
{
    for (size_t i = 0; i < switches->n_off; i++)
        if (!switches->off[i] ||
            !protobuf_c_enum_descriptor_get_value(&selvedge__switches__module__descriptor, switches->off[i]))
            return false;
    return true;
}

void encode_switches(struct writer *writer, const Selvedge__Switches *switches)
{
    module_set off = 0;
    for (size_t i = 0; i < switches->n_off; i++)
        off |= (module_set)1 << switches->off[i];
    write_u32(writer, off);
}
