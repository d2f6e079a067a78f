#include "http/proxy.h"

#include <time.h>

uint64_t proxy_next_id(struct proxy *proxy)
{
    /* Each step can be undone, so different counts give different ids. */
    uint64_t id = proxy->ray_counter++;
    for (int round = 0; round < 3; round++) {
        id = (id ^ proxy->secret) * 0x9e3779b97f4a7c15;
        id ^= id >> 29;
    }
    return id;
}

struct bytes proxy_date(struct proxy *proxy)
{
    time_t now = time(NULL);
    struct tm parts;
    if (now != proxy->date_second && gmtime_r(&now, &parts)) {
        strftime(proxy->date, sizeof proxy->date, "%a, %d %b %Y %H:%M:%S GMT", &parts);
        proxy->date_second = now;
    }
    return bytes_of(proxy->date, HTTP_DATE_LENGTH);
}
