/* The encodings and header values that challenges read and write. */
#pragma once

#include "base/writer.h"

/* These fail unless the text stands for exactly `size` bytes. The second takes only multiples of three. */
bool hex_decode(struct bytes text, void *output, size_t size);
bool base64url_decode(struct bytes text, void *output, size_t size);

/* Both with padding. */
void write_base64(struct writer *writer, struct bytes bytes);
void write_base64url(struct writer *writer, struct bytes bytes);

/* Takes the value of the next cookie with this name from what is left of a Cookie field. Fails at the end. */
bool take_cookie(struct bytes *cookies, struct bytes name, struct bytes *value);

/* Whether an Authorization field has the scheme PrivateToken. `token` is that parameter, and empty without one. */
bool read_private_token(struct bytes credentials, struct bytes *token);
