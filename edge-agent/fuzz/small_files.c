/* However the files beside the store, or a GeoIP database, are damaged, what is read from them stays within bounds. */
#include "../tests/support/sample.h"
#include "challenge/spent.h"
#include "control/note.h"
#include "rules/geo.h"
#include "seeding.h"
#include "vitals/crash_log.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NOW = 1800000000
};

static const char *const names[] = {"renewal", "geoip", "spent-tokens", "crashes"};
static char path[] = "/tmp/selvedge-files-XXXXXX";
static int folder;

static void clean_up(void)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unlinkat(folder, names[i], 0);
    rmdir(path);
}

static void prepare(void)
{
    if (folder)
        return;
    REQUIRE(mkdtemp(path) && (folder = open(path, O_RDONLY | O_DIRECTORY)) > 0 && crash_log_open(folder));
    atexit(clean_up);
}

static void put_file(const char *name, struct bytes content)
{
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(fd >= 0 && write(fd, content.data, content.length) == (ssize_t)content.length && close(fd) == 0);
}

static size_t take_file(const char *name, uint8_t *data, size_t room)
{
    int fd = openat(folder, name, O_RDONLY);
    ssize_t length = read(fd, data, room);
    REQUIRE(length >= 0 && close(fd) == 0);
    return (size_t)length;
}

static void write_geo_text(struct writer *out, const char *text)
{
    write_u8(out, (uint8_t)(0x40 | strlen(text)));
    write_text(out, text);
}

static void write_geo_field(struct writer *out, const char *key, struct bytes value)
{
    write_geo_text(out, key);
    write_bytes(out, value);
}

/* One node, both of whose halves lead to the one record. */
static void write_geo(struct writer *out)
{
    write_bytes(out, BYTES("\0\0\x11\0\0\x11\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\xe2"));
    write_geo_field(out, "country_code", BYTES("\x42NL"));
    write_geo_field(out, "asn", BYTES("\x47\x41S64500"));
    write_bytes(out, BYTES("\xab\xcd\xefMaxMind.com\xe9"));
    write_geo_field(out, "node_count", BYTES("\xc1\1"));
    write_geo_field(out, "record_size", BYTES("\xa1\x18"));
    write_geo_field(out, "ip_version", BYTES("\xa1\4"));
    write_geo_field(out, "database_type", BYTES("\x41x"));
    write_geo_field(out, "languages", BYTES("\0\4"));
    write_geo_field(out, "binary_format_major_version", BYTES("\xa1\2"));
    write_geo_field(out, "binary_format_minor_version", BYTES("\xa0"));
    write_geo_field(out, "build_epoch", BYTES("\1\2\1"));
    write_geo_field(out, "description", BYTES("\xe0"));
}

static bool find_place(struct bytes content, struct geo_place *place)
{
    char file[sizeof path + 8], reason[GEO_REASON_SIZE];
    put_file("geoip", content);
    snprintf(file, sizeof file, "%s/geoip", path);
    struct geo *geo = geo_open((const char *[]){file}, 1, reason);
    *place = geo_find(geo, &(struct ip_address){4, {192, 0, 2, 1}});
    geo_close(geo);
    return geo;
}

static size_t make_file(unsigned kind, uint8_t *data, size_t room)
{
    static struct note note;
    struct writer out = writer_on(data, room);
    struct geo_place place;
    switch (kind) {
    case 0:
        put_file("renewal", BYTES(""));
        REQUIRE(note_open(&note, path, "renewal") && note_replace(&note, BYTES("a value")) && close(note.fd) == 0);
        return take_file("renewal", data, room);
    case 1:
        write_geo(&out);
        REQUIRE(out.overflowed || (find_place(writer_bytes(&out), &place) && place.country[0] == 'N'));
        return out.length;
    case 2:
        write_bytes(&out, bytes_of((uint64_t[]){7, UINT64_MAX, UINT64_MAX, 0}, 4 * sizeof(uint64_t)));
        return out.length;
    default:
        crash_log_add(&(struct crash){.role = "server", .signal = "SIGSEGV", .backtrace = "main\n"});
        return take_file("crashes", data, room);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    prepare();
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    data[0] = (seed >> 8) % COUNT_OF(names);
    return 1 + make_file(data[0], data + 1, max_size - 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct note note;
    static struct spent_set spent;
    prepare();
    if (!size)
        return 0;
    struct bytes content = bytes_of(data + 1, size - 1);
    put_file(names[data[0] % COUNT_OF(names)], content);
    struct geo_place place;
    struct crash_report report;
    switch (data[0] % COUNT_OF(names)) {
    case 0:
        REQUIRE(note_open(&note, path, "renewal") && note.length <= content.length && close(note.fd) == 0);
        break;
    case 1:
        if (find_place(content, &place))
            REQUIRE(!place.country[0] || (place.country[0] >= 'A' && place.country[0] <= 'Z'));
        break;
    case 2:
        REQUIRE(spent_load(&spent, folder, NOW) && spent.run);
        break;
    default:
        crash_log_refresh();
        for (size_t i = 0; i < MAX_CRASH_REPORTS; i++)
            if (crash_log_read(i, &report))
                REQUIRE(memchr(report.crash.backtrace, '\0', sizeof report.crash.backtrace));
    }
    return 0;
}
