/* Values go to two slots in turn, so a torn write spoils only the newer. A slot is: sequence, length, value, checksum.
 */
#include "control/note.h"

#include "base/reader.h"
#include "base/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    SLOT_SIZE = 64 << 10
};

static uint8_t slot[SLOT_SIZE];

static bool read_slot(struct note *note, off_t offset)
{
    ssize_t size = pread(note->fd, slot, sizeof slot, offset);
    if (size < 0)
        return false;
    struct reader reader = reader_on(bytes_of(slot, (size_t)size));
    uint64_t sequence = read_u64(&reader);
    struct bytes value = read_bytes(&reader, read_u16(&reader));
    bool is_intact = read_u64(&reader) == bytes_hash(value, sequence) && !reader.failed;
    if (is_intact && sequence > note->sequence && value.length <= NOTE_MAX_SIZE) {
        note->sequence = sequence;
        note->length = value.length;
        memcpy(note->value, value.data, value.length);
    }
    return true;
}

bool note_open(struct note *note, const char *directory, const char *name)
{
    note->sequence = note->length = 0;
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    note->fd = openat(folder, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    bool is_open = note->fd >= 0 && fsync(folder) == 0 && read_slot(note, 0) && read_slot(note, SLOT_SIZE);
    int error = errno;
    close(folder);
    errno = error;
    return is_open;
}

bool note_replace(struct note *note, struct bytes value)
{
    errno = EFBIG;
    if (value.length > NOTE_MAX_SIZE)
        return false;
    uint64_t sequence = note->sequence + 1;
    struct writer writer = writer_on(slot, sizeof slot);
    write_u64(&writer, sequence);
    write_u16(&writer, (uint16_t)value.length);
    write_bytes(&writer, value);
    write_u64(&writer, bytes_hash(value, sequence));

    errno = ENOSPC; /* What a short write means. */
    off_t offset = (off_t)(note->sequence % 2) * SLOT_SIZE;
    if (pwrite(note->fd, slot, writer.length, offset) != (ssize_t)writer.length || fdatasync(note->fd) != 0)
        return false;
    note->sequence = sequence;
    note->length = value.length;
    memcpy(note->value, value.data, value.length);
    return true;
}
