#include "cache/http/date.h"

#include "base/reader.h"

#include <time.h>

enum {
    FIRST_TWO_DIGIT_YEAR = 1970
};

static const char *const weekdays[] = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
static const char *const months[] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                     "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

static bool skip(struct reader *in, const char *text)
{
    return bytes_take_prefix_ignoring_case(&in->rest, bytes_of_text(text));
}

static void expect(struct reader *in, const char *text)
{
    if (!skip(in, text))
        reader_fail(in);
}

static int read_digits(struct reader *in, size_t count, uint64_t max)
{
    uint64_t number = 0;
    if (!bytes_to_number(read_bytes(in, count), max, &number))
        reader_fail(in);
    return (int)number;
}

/* By its first three letters. */
static int read_name(struct reader *in, const char *const *names, int count)
{
    for (int i = 0; i < count; i++)
        if (bytes_take_prefix_ignoring_case(&in->rest, bytes_of(names[i], 3)))
            return i;
    reader_fail(in);
    return 0;
}

static void read_time(struct reader *in, struct tm *parts)
{
    expect(in, " ");
    parts->tm_hour = read_digits(in, 2, 23);
    expect(in, ":");
    parts->tm_min = read_digits(in, 2, 59);
    expect(in, ":");
    parts->tm_sec = read_digits(in, 2, 60);
    expect(in, " ");
}

/* "06 Nov 1994 08:49:37 GMT", or "06-Nov-94 08:49:37 GMT". */
static int read_day_first(struct reader *in, bool has_short_year, struct tm *parts)
{
    const char *separator = has_short_year ? "-" : " ";
    parts->tm_mday = read_digits(in, 2, 31);
    expect(in, separator);
    parts->tm_mon = read_name(in, months, COUNT_OF(months));
    expect(in, separator);
    int year = read_digits(in, has_short_year ? 2 : 4, 9999);
    read_time(in, parts);
    expect(in, "GMT");
    return !has_short_year ? year : year + (year + 1900 < FIRST_TWO_DIGIT_YEAR ? 2000 : 1900);
}

/* "Nov  6 08:49:37 1994". */
static int read_month_first(struct reader *in, struct tm *parts)
{
    parts->tm_mon = read_name(in, months, COUNT_OF(months));
    expect(in, " ");
    parts->tm_mday = read_digits(in, skip(in, " ") ? 1 : 2, 31);
    read_time(in, parts);
    return read_digits(in, 4, 9999);
}

bool http_date_read(struct bytes text, int64_t *seconds)
{
    struct reader in = reader_on(text);
    struct tm parts = {0};
    const char *weekday = weekdays[read_name(&in, weekdays, COUNT_OF(weekdays))];
    bool is_spelled_out = skip(&in, weekday + 3);
    bool is_day_first = skip(&in, ",");
    expect(&in, " ");
    parts.tm_year = (is_day_first ? read_day_first(&in, is_spelled_out, &parts) : read_month_first(&in, &parts)) - 1900;
    if (!reader_finished(&in) || !parts.tm_mday)
        return false;
    *seconds = timegm(&parts);
    return true;
}

bool http_date_of_field(const struct http_fields *fields, struct bytes name, int64_t *seconds)
{
    size_t at = 0;
    struct bytes value, another;
    return http_fields_next_named(fields, name, &at, &value) && !http_fields_next_named(fields, name, &at, &another) &&
           http_date_read(value, seconds);
}
