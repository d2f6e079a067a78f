#include "waf/body/parameters.h"

#include "base/writer.h"

void skip_blanks(struct bytes *rest)
{
    while (rest->length && (rest->data[0] == ' ' || rest->data[0] == '\t'))
        *rest = bytes_after(*rest, 1);
}

static bool take_byte(struct bytes *rest, uint8_t wanted)
{
    skip_blanks(rest);
    return bytes_take_prefix_ignoring_case(rest, bytes_of(&wanted, 1));
}

static struct bytes take_word(struct bytes *rest, const char *enders)
{
    skip_blanks(rest);
    struct bytes word = bytes_of(rest->data, 0);
    while (word.length < rest->length && !strchr(enders, word.data[word.length]))
        word.length++;
    *rest = bytes_after(*rest, word.length);
    return word;
}

/* Old browsers send Windows paths unescaped, so a backslash before anything else is itself. */
static bool escapes_next(struct bytes text, size_t at)
{
    return text.data[at] == '\\' && at + 1 < text.length && (text.data[at + 1] == '"' || text.data[at + 1] == '\\');
}

static bool take_quoted(struct body_parser *parser, struct bytes *rest, struct bytes *value)
{
    size_t end = 0;
    while (end < rest->length && rest->data[end] != '"')
        end += 1 + escapes_next(*rest, end);
    struct writer text = writer_on(end < rest->length ? parser_allocate(parser, end) : NULL, end);
    if (!text.data)
        return false;
    for (size_t i = 0; i < end; i++) {
        i += escapes_next(*rest, i);
        write_u8(&text, rest->data[i]);
    }
    *value = writer_bytes(&text);
    *rest = bytes_after(*rest, end + 1);
    return true;
}

enum parameter_outcome take_parameter(struct body_parser *parser, struct bytes *rest, struct parameter *parameter)
{
    bool is_separated = take_byte(rest, ';');
    skip_blanks(rest);
    if (!rest->length)
        return PARAMETER_NONE_LEFT;
    parameter->name = take_word(rest, "=;,\"' \t");
    if (!is_separated || !parameter->name.length || !take_byte(rest, '='))
        return PARAMETER_MALFORMED;
    if (take_byte(rest, '"'))
        return take_quoted(parser, rest, &parameter->value) ? PARAMETER_READ : PARAMETER_MALFORMED;
    /* PHP takes single quotes for quotes, and the standard does not. */
    parameter->value = take_word(rest, ";,\" \t");
    return bytes_start_with(parameter->value, BYTES("'")) ? PARAMETER_MALFORMED : PARAMETER_READ;
}
