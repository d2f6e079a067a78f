/* Finds credentials in text whose format is not known, and which may be cut short. In doubt it finds too much. */
#pragma once

#include "base/bytes.h"

/* For the name of a header, an argument or a field of a body, in any case, and percent-encoded or not. */
bool names_credential(struct bytes name);

/*
 * Splits `*rest` at the first value that has a credential's name, as a URL, a form, JSON, XML or a multipart body would
 * write it, or that is a JSON Web Token. Gives what precedes the value, and leaves what follows it. Fails if there is
 * none. Takes linear time.
 */
bool skip_credential(struct bytes *rest, struct bytes *before);

/* Far quicker. If it is false, skip_credential would fail. */
bool may_hold_credential(struct bytes text);
