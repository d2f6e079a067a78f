#include "waf/dialect.h"

#include "base/writer.h"

#include <stdlib.h>

enum {
    MOST_GROWTH = 7
};

/* For the escapes that RE2 takes, but reads otherwise than PCRE does. The members of a class, or NULL. */
static const char *members_for_escape(uint8_t letter)
{
    switch (letter) {
    case 's':
        return "[:space:]";
    case 'S':
        return "[:^space:]";
    case 'v':
        return "\\x85\\n-\\r";
    default:
        return NULL;
    }
}

/* Writes a looser form of what `rest` starts with, if that needs backtracking. Returns how much it stands for. */
static size_t loosen(struct bytes rest, struct writer *out)
{
    /* What is looked around for becomes one choice beside nothing at all. */
    static const char *const forms[][2] = {{"(?=", "(?:|"}, {"(?!", "(?:|"}, {"(?<=", "(?:|"}, {"(?<!", "(?:|"},
                                           {"(?>", "(?:"},  {"*+", "*"},     {"++", "+"},      {"?+", "?"}};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (bytes_start_with(rest, bytes_of_text(forms[i][0]))) {
            write_text(out, forms[i][1]);
            return strlen(forms[i][0]);
        }
    }
    bool refers_back = rest.length > 1 && rest.data[0] == '\\' && (uint8_t)(rest.data[1] - '1') < 9 &&
                       (rest.length == 2 || (uint8_t)(rest.data[2] - '0') > 9);
    write_text(out, refers_back ? "(?s:.*?)" : "");
    return refers_back ? 2 : 0;
}

/* Fails for the rare syntax that would hide where classes start and end. */
static bool translate(struct bytes source, bool is_loose, struct writer *out)
{
    write_text(out, "(?m)");
    size_t first_member = 0; /* Of the class that is open. */
    for (size_t at = 0; at < source.length; at++) {
        struct bytes rest = bytes_after(source, at);
        if (bytes_start_with(rest, BYTES("\\Q")) || (first_member && bytes_start_with(rest, BYTES("[:"))))
            return false;
        size_t loosened = is_loose && !first_member ? loosen(rest, out) : 0;
        if (loosened) {
            at += loosened - 1;
        } else if (rest.data[0] == '\\' && rest.length > 1) {
            const char *members = members_for_escape(source.data[++at]);
            write_text(out, members && !first_member ? "[" : "");
            write_bytes(out, members ? bytes_of_text(members) : bytes_of(rest.data, 2));
            write_text(out, members && !first_member ? "]" : "");
        } else {
            if (rest.data[0] == '[' && !first_member)
                first_member = at + (bytes_start_with(rest, BYTES("[^")) ? 2 : 1);
            else if (rest.data[0] == ']' && at > first_member)
                first_member = 0;
            write_u8(out, rest.data[0]);
        }
    }
    return !out->overflowed;
}

static struct pattern *compile(struct bytes source, bool is_loose, struct pattern_options options)
{
    size_t room = source.length * MOST_GROWTH + sizeof "(?m)";
    uint8_t *buffer = malloc(room);
    struct writer translated = writer_on(buffer, room);
    char reason[PATTERN_REASON_SIZE];
    options.dot_matches_newline = true;
    bool is_translated = buffer && translate(source, is_loose, &translated);
    struct pattern *pattern = is_translated ? pattern_compile(writer_bytes(&translated), options, reason) : NULL;
    free(buffer);
    return pattern;
}

struct pattern *compile_exactly(struct bytes source, struct pattern_options options)
{
    return compile(source, false, options);
}

struct pattern *compile_loosely(struct bytes source, struct pattern_options options)
{
    options.captures = false;
    return compile(source, true, options);
}
