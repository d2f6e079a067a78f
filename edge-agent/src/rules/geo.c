#include "rules/geo.h"

#include <errno.h>
#include <fcntl.h>
#include <maxminddb.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    REMEMBERED = 4096,
    SAMPLES = 4096, /* Of a file's tree, to learn what its records hold. */
};

/* A lookup takes about a microsecond, and a visitor's requests come in runs. */
struct remembered {
    struct ip_address address;
    struct geo_place place;
};

struct geo {
    MMDB_s files[GEO_MAX_FILES];
    size_t file_count;
    bool knows_countries;
    bool knows_as_numbers;
    uint64_t seed;
    struct remembered remembered[REMEMBERED];
};

/* Where records keep each part: as MaxMind and DB-IP have it, and then as IPinfo's present and earlier files do. */
typedef const char *const record_path[3];
static record_path country_paths[] = {{"country", "iso_code"}, {"country_code"}, {"country"}, {NULL}};
static record_path continent_paths[] = {{"continent", "code"}, {"continent_code"}, {"continent"}, {NULL}};
static record_path as_number_paths[] = {
    {"autonomous_system_number"}, {"traits", "autonomous_system_number"}, {"asn"}, {NULL}};

static bool read_at(MMDB_entry_s *record, record_path path, MMDB_entry_data_s *data)
{
    return MMDB_aget_value(record, data, path) == MMDB_SUCCESS && data->has_data;
}

static bool is_capital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static void read_code(MMDB_entry_s *record, record_path *paths, char code[static 2])
{
    for (MMDB_entry_data_s data; !code[0] && **paths; paths++)
        if (read_at(record, *paths, &data) && data.type == MMDB_DATA_TYPE_UTF8_STRING && data.data_size == 2 &&
            is_capital(data.utf8_string[0]) && is_capital(data.utf8_string[1]))
            memcpy(code, data.utf8_string, 2);
}

static uint32_t as_number_in(const MMDB_entry_data_s *data)
{
    if (data->type != MMDB_DATA_TYPE_UTF8_STRING)
        return data->type == MMDB_DATA_TYPE_UINT32   ? data->uint32
               : data->type == MMDB_DATA_TYPE_UINT16 ? data->uint16
                                                     : 0;
    struct bytes text = bytes_of(data->utf8_string, data->data_size);
    uint64_t number = 0;
    bytes_take_prefix_ignoring_case(&text, BYTES("AS"));
    return bytes_to_number(text, UINT32_MAX, &number) ? (uint32_t)number : 0;
}

static void complete_place(MMDB_entry_s *record, struct geo_place *place)
{
    read_code(record, country_paths, place->country);
    read_code(record, continent_paths, place->continent);
    MMDB_entry_data_s data;
    for (record_path *path = as_number_paths; !place->as_number && **path; path++)
        if (read_at(record, *path, &data))
            place->as_number = as_number_in(&data);
}

/* libmaxminddb maps what it opens, and a server would die of SIGBUS if that file were then cut short. */
static int copy_to_memory(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int copy = file < 0 ? -1 : memfd_create("geoip", MFD_CLOEXEC);
    ssize_t copied = copy < 0 ? -1 : 1;
    while (copied > 0)
        copied = sendfile(copy, file, NULL, 1 << 30);
    int error = errno;
    if (file >= 0)
        close(file);
    if (copied < 0 && copy >= 0)
        close(copy);
    errno = error;
    return copied < 0 ? -1 : copy;
}

static const char *open_file(const char *path, MMDB_s *file)
{
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !status.st_size))
        return S_ISREG(status.st_mode) ? "it is empty" : "it is not a regular file";
    int copy = copy_to_memory(path);
    if (copy < 0)
        return strerror(errno);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    int error = MMDB_open(name, MMDB_MODE_MMAP, file);
    close(copy);
    if (error == MMDB_FILE_OPEN_ERROR)
        return "its copy cannot be opened, for which /proc must be mounted";
    if (error == MMDB_INVALID_METADATA_ERROR)
        return "it is not in MaxMind's format (.mmdb), or it is cut short or still compressed";
    return error ? MMDB_strerror(error) : NULL;
}

/* Follows a node's branches, and its descendants' left ones, to the first record. */
static bool sample_below(const MMDB_s *file, uint32_t number, struct geo_place *seen)
{
    for (unsigned depth = 0; depth < 128; depth++) {
        MMDB_search_node_s node;
        if (MMDB_read_node(file, number, &node) != MMDB_SUCCESS || node.left_record_type == MMDB_RECORD_TYPE_INVALID ||
            node.right_record_type == MMDB_RECORD_TYPE_INVALID)
            return false;
        bool is_left = node.left_record_type != MMDB_RECORD_TYPE_EMPTY;
        uint8_t type = is_left ? node.left_record_type : node.right_record_type;
        if (node.right_record_type == MMDB_RECORD_TYPE_DATA)
            complete_place(&node.right_record_entry, seen);
        if (node.left_record_type == MMDB_RECORD_TYPE_DATA)
            complete_place(&node.left_record_entry, seen);
        if (type != MMDB_RECORD_TYPE_SEARCH_NODE)
            return true;
        number = (uint32_t)(is_left ? node.left_record : node.right_record);
    }
    return false;
}

static const char *learn_contents(struct geo *geo, const MMDB_s *file)
{
    struct geo_place seen = {0};
    uint64_t count = file->metadata.node_count;
    for (uint64_t number = 0; number < count; number += 1 + count / SAMPLES)
        if (!sample_below(file, (uint32_t)number, &seen))
            return "its search tree is damaged";
    geo->knows_countries |= seen.country[0] != 0;
    geo->knows_as_numbers |= seen.as_number != 0;
    return seen.country[0] || seen.as_number ? NULL : "its records hold neither countries nor AS numbers";
}

struct geo *geo_open(const char *const *paths, size_t count, char reason[static GEO_REASON_SIZE])
{
    struct geo *geo = calloc(1, sizeof *geo);
    if (!geo || getrandom(&geo->seed, sizeof geo->seed, 0) < 0) {
        snprintf(reason, GEO_REASON_SIZE, "cannot read the GeoIP files: %s", strerror(errno));
        free(geo);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const char *fault = i < GEO_MAX_FILES ? open_file(paths[i], &geo->files[i]) : "there may be only four";
        if (!fault)
            fault = learn_contents(geo, &geo->files[geo->file_count++]);
        if (fault) {
            snprintf(reason, GEO_REASON_SIZE, "cannot use the GeoIP file %s: %s", paths[i], fault);
            geo_close(geo);
            return NULL;
        }
    }
    return geo;
}

void geo_close(struct geo *geo)
{
    for (size_t i = 0; geo && i < geo->file_count; i++)
        MMDB_close(&geo->files[i]);
    free(geo);
}

bool geo_knows_countries(const struct geo *geo)
{
    return geo && geo->knows_countries;
}

bool geo_knows_as_numbers(const struct geo *geo)
{
    return geo && geo->knows_as_numbers;
}

static struct geo_place look_up(const struct geo *geo, const struct ip_address *address)
{
    struct geo_place place = {0};
    union endpoint endpoint = endpoint_of(address, 0);
    for (size_t i = 0; i < geo->file_count; i++) {
        int error = MMDB_SUCCESS;
        MMDB_lookup_result_s result = MMDB_lookup_sockaddr(&geo->files[i], &endpoint.any, &error);
        if (!error && result.found_entry)
            complete_place(&result.entry, &place);
    }
    return place;
}

struct geo_place geo_find(struct geo *geo, const struct ip_address *address)
{
    if (!geo || !geo->file_count || !address->length)
        return (struct geo_place){0};
    struct bytes key = bytes_of(address->bytes, address->length);
    struct remembered *slot = &geo->remembered[bytes_hash(key, geo->seed) % REMEMBERED];
    if (!bytes_equal(key, bytes_of(slot->address.bytes, slot->address.length)))
        *slot = (struct remembered){*address, look_up(geo, address)};
    return slot->place;
}
