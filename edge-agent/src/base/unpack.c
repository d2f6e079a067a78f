#include "base/unpack.h"

struct source {
    struct arena *arena;
    bool ran_dry;
};

static void *allocate(void *context, size_t size)
{
    struct source *source = context;
    void *piece = arena_allocate(source->arena, size);
    source->ran_dry |= !piece;
    return piece;
}

static void keep(void *context, void *piece)
{
    (void)context;
    (void)piece;
}

void *unpack(const ProtobufCMessageDescriptor *descriptor, struct bytes packed, struct arena *arena, bool *lacked_room)
{
    struct source source = {.arena = arena};
    ProtobufCAllocator allocator = {.alloc = allocate, .free = keep, .allocator_data = &source};
    void *message = protobuf_c_message_unpack(descriptor, &allocator, packed.length, packed.data);
    *lacked_room = source.ran_dry;
    return message;
}
