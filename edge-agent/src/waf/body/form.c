#include "waf/body/parser.h"

struct bytes parser_percent_decode(struct body_parser *parser, struct bytes text, bool is_plus_space)
{
    size_t plain = 0;
    while (plain < text.length && text.data[plain] != '%' && text.data[plain] != '+')
        plain++;
    uint8_t *decoded = plain < text.length ? parser_allocate(parser, text.length) : NULL;
    if (!decoded)
        return text;
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = text.data[i];
        int high = byte == '%' && i + 2 < text.length ? hex_digit_value(text.data[i + 1]) : -1;
        int low = high < 0 ? -1 : hex_digit_value(text.data[i + 2]);
        if (low >= 0) {
            byte = (uint8_t)(high << 4 | low);
            i += 2;
        } else if (byte == '+' && is_plus_space) {
            byte = ' ';
        }
        decoded[length++] = byte;
    }
    return bytes_of(decoded, length);
}

void parse_form(struct body_parser *parser)
{
    for (struct bytes rest = parser->input.data; rest.length;) {
        struct bytes pair = bytes_take_until(&rest, '&');
        if (!pair.length)
            continue;
        struct bytes name = parser_percent_decode(parser, bytes_take_until(&pair, '='), true);
        if (!parser_add(parser, ITEM_ARGUMENT, name, parser_percent_decode(parser, pair, true)))
            return;
    }
}
