/* The kinds of children, by what they keep of the supervisor's memory and descriptors. */
#pragma once

enum sharer {
    SHARER_NONE,
    SHARER_CONTROL,
    SHARER_VETTER,
    SHARER_CACHE,
    SHARER_PROBER,
    SHARER_LOGGER,
    SHARER_EXPORTER,
    SHARER_SERVER,
    SHARER_KEYHOLDER,
};
