/* The edge's key, which never leaves its folder. */
#pragma once

#include "base/writer.h"
#include "join/files.h"

/*
 * Writes a certificate request, in base64 of its DER, which shows that we hold the key. The key is the folder's, or
 * else a new one that is on the disk by then. False after saying what went wrong.
 */
bool join_key_write_request(const struct join_folder *folder, struct writer *out);
