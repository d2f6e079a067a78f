#include "delivery/links.h"

#include <ctype.h>

#define SCHEME BYTES("http://")

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

static enum link_place place_of_attribute(const struct link_upgrader *upgrader)
{
    static const struct {
        char name[sizeof upgrader->attribute];
        enum link_place place;
    } attributes[] = {
        {"href", LINKS_AT_START},       {"src", LINKS_AT_START},        {"style", LINKS_IN_STYLE},
        {"srcset", LINKS_IN_LIST},      {"action", LINKS_AT_START},     {"data-src", LINKS_AT_START},
        {"data-srcset", LINKS_IN_LIST}, {"imagesrcset", LINKS_IN_LIST}, {"formaction", LINKS_AT_START},
        {"poster", LINKS_AT_START},     {"background", LINKS_AT_START}, {"xlink:href", LINKS_AT_START},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (memcmp(upgrader->attribute, attributes[i].name, sizeof upgrader->attribute) == 0)
            return attributes[i].place;
    bool is_objects_data = html_tag_is(&upgrader->tokenizer, BYTES("object")) &&
                           bytes_equal(bytes_of(upgrader->attribute, upgrader->attribute_length), BYTES("data"));
    return is_objects_data ? LINKS_AT_START : LINKS_NOWHERE;
}

static void enter(struct link_upgrader *upgrader, enum link_place place)
{
    upgrader->place = place;
    upgrader->recent = ',';
}

static void spell_attribute(struct link_upgrader *upgrader, uint8_t character, bool is_first)
{
    if (html_is_space(character)) {
        upgrader->has_attribute_ended = true;
        return;
    }
    if (is_first || upgrader->has_attribute_ended) {
        memset(upgrader->attribute, 0, sizeof upgrader->attribute);
        upgrader->attribute_length = 0;
        upgrader->has_attribute_ended = false;
    }
    if (upgrader->attribute_length < sizeof upgrader->attribute)
        upgrader->attribute[upgrader->attribute_length++] = ascii_lower(character);
}

static void end_tag(struct link_upgrader *upgrader)
{
    struct html_tokenizer *tokenizer = &upgrader->tokenizer;
    bool opens = !tokenizer->is_end_tag;
    enter(upgrader, opens && html_tag_is(tokenizer, BYTES("style")) ? LINKS_IN_STYLE : LINKS_NOWHERE);
    /* The tokenizer knows only the raw text of a page's head. What a visitor edits in these must come back as it was.
     */
    if (opens && (html_tag_is(tokenizer, BYTES("textarea")) || html_tag_is(tokenizer, BYTES("xmp"))))
        tokenizer->state = HTML_IN_RAW_TEXT;
}

/* Tells whether the character is part of an attribute's value, or of raw text. */
static bool follow_markup(struct link_upgrader *upgrader, uint8_t character)
{
    enum html_state before = upgrader->tokenizer.state;
    if (html_step(&upgrader->tokenizer, character) == HTML_TAG_END) {
        end_tag(upgrader);
        return false;
    }
    enum html_state state = upgrader->tokenizer.state;
    if (state == HTML_IN_ATTRIBUTE_NAME)
        spell_attribute(upgrader, character, before != state);
    else if (state == HTML_BEFORE_VALUE && before != state)
        enter(upgrader, place_of_attribute(upgrader));
    return state == HTML_IN_BARE_VALUE ||
           (state == before && (state == HTML_IN_QUOTED_VALUE || state == HTML_IN_RAW_TEXT));
}

static bool came_last(uint64_t recent, struct bytes text)
{
    for (size_t i = text.length; i--; recent >>= 8)
        if ((uint8_t)recent != text.data[i])
            return false;
    return true;
}

static bool begins_link(struct link_upgrader *upgrader, uint8_t character)
{
    enum link_place place = upgrader->place;
    bool is_css_quote = place == LINKS_IN_STYLE && (character == '"' || character == '\'');
    if (place == LINKS_NOWHERE || html_is_space(character) || is_css_quote)
        return false;
    uint64_t recent = upgrader->recent;
    upgrader->recent = recent << 8 | ascii_lower(character);
    if (place == LINKS_AT_START)
        upgrader->place = LINKS_NOWHERE;
    if (ascii_lower(character) != SCHEME.data[0])
        return false;
    return place == LINKS_IN_STYLE ? came_last(recent, BYTES("url(")) || came_last(recent, BYTES("@import"))
                                   : came_last(recent, BYTES(","));
}

/* None of these characters means anything to the tokenizer where a link can be, so it need not see them. */
static bool continues_link(const struct link_upgrader *upgrader, uint8_t character)
{
    if (upgrader->held_length < SCHEME.length)
        return ascii_lower(character) == SCHEME.data[upgrader->held_length];
    return upgrader->held_length < sizeof upgrader->held &&
           (isalnum(character) || character == '.' || character == '-' || character == '_' || character == ':');
}

static bool ends_authority(uint8_t character)
{
    return html_is_space(character) || (character && strchr("/?#\"'>)", character));
}

static bool write_upgraded(const struct link_terms *terms, struct bytes link, struct writer *out)
{
    if (!bytes_take_prefix_ignoring_case(&link, SCHEME))
        return false;
    struct bytes host = bytes_take_until(&link, ':');
    uint64_t port = HTTP_PORT;
    if (link.length && (!bytes_to_number(link, UINT16_MAX, &port) || !port))
        return false;
    struct bytes name = bytes_of(host.data, host.length - bytes_end_with(host, BYTES(".")));
    if ((port != HTTP_PORT && port != terms->http_port) || !name.length || !terms->serves_https(terms->context, name))
        return false;
    write_text(out, "https://");
    write_bytes(out, host);
    if (terms->https_port && terms->https_port != HTTPS_PORT) {
        write_u8(out, ':');
        write_decimal(out, terms->https_port);
    }
    return true;
}

static void let_go(struct link_upgrader *upgrader, bool is_whole, struct writer *out)
{
    struct bytes link = bytes_of(upgrader->held, upgrader->held_length);
    if (!is_whole || !write_upgraded(&upgrader->terms, link, out))
        write_bytes(out, link);
    upgrader->held_length = 0;
}

/* How many of the first bytes can change no state. Most of a page is passed over so. */
static size_t count_inert(const struct link_upgrader *upgrader, struct bytes text)
{
    const struct html_tokenizer *tokenizer = &upgrader->tokenizer;
    bool is_idle = upgrader->place == LINKS_NOWHERE;
    if (tokenizer->state == HTML_IN_DATA || (tokenizer->state == HTML_IN_RAW_TEXT && is_idle && !tokenizer->matched))
        return bytes_take_until(&text, '<').length;
    return tokenizer->state == HTML_IN_QUOTED_VALUE && is_idle ? bytes_take_until(&text, tokenizer->quote).length : 0;
}

void links_feed(struct link_upgrader *upgrader, struct bytes piece, struct writer *out)
{
    size_t written = 0; /* Or held. */
    for (size_t at = 0; at < piece.length; at++) {
        if (upgrader->held_length) {
            if (continues_link(upgrader, piece.data[at])) {
                upgrader->held[upgrader->held_length++] = piece.data[written++];
                continue;
            }
            let_go(upgrader, ends_authority(piece.data[at]), out);
        }
        at += count_inert(upgrader, bytes_after(piece, at));
        if (at < piece.length && follow_markup(upgrader, piece.data[at]) && begins_link(upgrader, piece.data[at])) {
            write_bytes(out, bytes_of(piece.data + written, at - written));
            upgrader->held[upgrader->held_length++] = piece.data[at];
            written = at + 1;
        }
    }
    write_bytes(out, bytes_after(piece, written));
}

void links_end(struct link_upgrader *upgrader, struct writer *out)
{
    let_go(upgrader, false, out);
}
