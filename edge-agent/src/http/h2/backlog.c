#include "http/h2/backlog.h"

#include <stdlib.h>

/* Frames are packed into pieces of one size, so that tiny ones take no more memory than their bytes. */
struct h2_piece {
    struct h2_piece *next;
    size_t start;
    size_t end;
    uint8_t data[16384];
};

static bool add_piece(struct h2_backlog *backlog)
{
    struct h2_piece *piece = malloc(sizeof *piece);
    if (!piece)
        return false;
    piece->next = NULL;
    piece->start = piece->end = 0;
    *(backlog->last ? &backlog->last->next : &backlog->first) = piece;
    backlog->last = piece;
    return true;
}

static void drop_piece(struct h2_backlog *backlog)
{
    struct h2_piece *piece = backlog->first;
    backlog->first = piece->next;
    if (!backlog->first)
        backlog->last = NULL;
    free(piece);
}

bool h2_backlog_append(struct h2_backlog *backlog, struct bytes data)
{
    while (data.length) {
        if ((!backlog->last || backlog->last->end == sizeof backlog->last->data) && !add_piece(backlog))
            return false;
        struct h2_piece *piece = backlog->last;
        size_t room = sizeof piece->data - piece->end;
        size_t count = data.length < room ? data.length : room;
        memcpy(piece->data + piece->end, data.data, count);
        piece->end += count;
        data = bytes_after(data, count);
    }
    return true;
}

struct bytes h2_backlog_peek(const struct h2_backlog *backlog)
{
    const struct h2_piece *piece = backlog->first;
    return piece ? bytes_of(piece->data + piece->start, piece->end - piece->start) : BYTES("");
}

void h2_backlog_take(struct h2_backlog *backlog, size_t count)
{
    if (count && (backlog->first->start += count) == backlog->first->end)
        drop_piece(backlog);
}

void h2_backlog_clear(struct h2_backlog *backlog)
{
    while (backlog->first)
        drop_piece(backlog);
}
