#include "rules/wildcard.h"

static const char *survey(struct bytes source, size_t *star_count)
{
    for (size_t i = 0; i < source.length; i++) {
        uint8_t next = i + 1 < source.length ? source.data[i + 1] : 0;
        if (source.data[i] == '*' && next == '*')
            return "a wildcard cannot have two stars in a row";
        if (source.data[i] == '\\' && next != '*' && next != '\\')
            return "in a wildcard, a backslash can only come before a star or another backslash";
        *star_count += source.data[i] == '*';
        i += source.data[i] == '\\';
    }
    return NULL;
}

static uint8_t fold(const struct wildcard *wildcard, uint8_t byte)
{
    return wildcard->is_strict ? byte : ascii_lower(byte);
}

/* A step of Knuth, Morris and Pratt: how much of the piece has matched after one more byte. */
static uint32_t advance(const struct wildcard_piece *piece, uint32_t matched, uint8_t byte)
{
    while (matched && piece->text.data[matched] != byte)
        matched = piece->fallbacks[matched - 1];
    return matched + (piece->text.data[matched] == byte);
}

const struct wildcard *wildcard_compile(struct bytes source, bool is_strict, struct arena *arena, const char **reason)
{
    size_t star_count = 0;
    if ((*reason = survey(source, &star_count)))
        return NULL;
    struct wildcard *wildcard = arena_allocate(arena, sizeof *wildcard + (star_count + 1) * sizeof *wildcard->pieces);
    uint8_t *text = arena_allocate(arena, source.length);
    uint32_t *fallbacks = arena_allocate(arena, source.length * sizeof *fallbacks);
    if (!wildcard || !text || !fallbacks)
        return NULL;
    *wildcard = (struct wildcard){is_strict, star_count};
    struct wildcard_piece *piece = wildcard->pieces;
    *piece = (struct wildcard_piece){bytes_of(text, 0), fallbacks};
    for (size_t i = 0; i < source.length; i++) {
        if (source.data[i] == '*') {
            *++piece = (struct wildcard_piece){bytes_of(text, 0), fallbacks};
            continue;
        }
        i += source.data[i] == '\\';
        *text = fold(wildcard, source.data[i]);
        *fallbacks = piece->text.length++ ? advance(piece, fallbacks[-1], *text) : 0;
        text++;
        fallbacks++;
    }
    return wildcard;
}

static bool is_piece(const struct wildcard *wildcard, struct bytes text, struct bytes piece)
{
    return wildcard->is_strict ? bytes_equal(text, piece) : bytes_equal_ignoring_case(text, piece);
}

/* Takes `rest` up to the end of the first occurrence. */
static bool take_piece(const struct wildcard *wildcard, const struct wildcard_piece *piece, struct bytes *rest,
                       struct bytes *skipped)
{
    uint32_t matched = 0;
    for (size_t i = 0; i < rest->length; i++) {
        matched = advance(piece, matched, fold(wildcard, rest->data[i]));
        if (matched == piece->text.length) {
            *skipped = bytes_of(rest->data, i + 1 - matched);
            *rest = bytes_after(*rest, i + 1);
            return true;
        }
    }
    return false;
}

bool wildcard_matches(const struct wildcard *wildcard, struct bytes text, struct bytes captures[WILDCARD_MAX_CAPTURES])
{
    struct bytes head = wildcard->pieces[0].text;
    struct bytes tail = wildcard->pieces[wildcard->star_count].text;
    if (!wildcard->star_count)
        return is_piece(wildcard, text, head);
    if (text.length < head.length + tail.length || !is_piece(wildcard, bytes_of(text.data, head.length), head) ||
        !is_piece(wildcard, bytes_after(text, text.length - tail.length), tail))
        return false;
    struct bytes rest = bytes_after(bytes_of(text.data, text.length - tail.length), head.length);
    for (size_t star = 0; star < wildcard->star_count; star++) {
        struct bytes taken = rest;
        if (star + 1 < wildcard->star_count && !take_piece(wildcard, &wildcard->pieces[star + 1], &rest, &taken))
            return false;
        if (captures && star < WILDCARD_MAX_CAPTURES)
            captures[star] = taken;
    }
    return true;
}

uint64_t wildcard_cost(const struct wildcard *wildcard, struct bytes text)
{
    size_t ends = wildcard->pieces[0].text.length + wildcard->pieces[wildcard->star_count].text.length;
    return 3 * (wildcard->star_count > 1 || text.length < ends ? text.length : ends);
}
