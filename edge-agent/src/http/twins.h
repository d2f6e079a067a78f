/* Names that differ on the wire and are one to some origins. CGI and its heirs cannot tell X_Role from X-Role. */
#pragma once

#include "http/message.h"

#include <ctype.h>

/* Whether they differ at most in case and in which punctuation they have. */
static inline bool names_are_twins(struct bytes a, struct bytes b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]) && (isalnum(a.data[i]) || isalnum(b.data[i])))
            return false;
    return true;
}

/* With the field of that very name. */
static inline void fields_remove_twins(struct http_fields *fields, struct bytes name)
{
    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++)
        if (!names_are_twins(fields->items[i].name, name))
            fields->items[kept++] = fields->items[i];
    fields->count = kept;
}

/* For a parameter's or cookie's decoded name. PHP skips spaces before it, and ends it at a NUL or at `[`. */
static inline bool variable_may_be_read_as(struct bytes name, struct bytes listed)
{
    if (names_are_twins(name, listed))
        return true;
    while (name.length && (name.data[0] == ' ' || name.data[0] == '+'))
        name = bytes_after(name, 1);
    if (name.length > listed.length && (name.data[listed.length] == '[' || !name.data[listed.length]))
        name.length = listed.length;
    return names_are_twins(name, listed);
}
