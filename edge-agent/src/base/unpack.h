#pragma once

#include "base/arena.h"

#include <protobuf-c/protobuf-c.h>

/* Parses a message into `arena`. NULL if it is malformed or there is no room, and `lacked_room` says which. */
void *unpack(const ProtobufCMessageDescriptor *descriptor, struct bytes packed, struct arena *arena, bool *lacked_room);
