#include "../support/unit.h"
#include "vitals/crash_log.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void a_backtrace_names_code_and_leaves_out_all_else(void **state)
{
    (void)state;
    static char secret[] = "password";
    struct trace trace = {.count = UINT32_MAX, .frames = {(uintptr_t)secret, (uintptr_t)crash_log_add + 1, 0, 0}};
    memcpy(&trace.frames[2], secret, sizeof(uintptr_t));
    trace.frames[3] = (uintptr_t)&trace;
    char text[256] = "";
    struct writer writer = writer_on(text, sizeof text - 1);
    write_backtrace(&writer, &trace);
    assert_true(bytes_start_with(writer_bytes(&writer), BYTES("crash_log_add (selvedge-edge+0x")));
    assert_null(strchr(text, '\n'));
}

static uint64_t count_of(uint64_t exit_status)
{
    struct crash_report report;
    for (size_t place = 0; place < MAX_CRASH_REPORTS; place++)
        if (crash_log_read(place, &report) && report.crash.exit_status == exit_status)
            return report.count;
    return 0;
}

static void the_stalest_report_makes_way_and_damage_costs_only_what_it_hit(void **state)
{
    (void)state;
    char path[] = "/tmp/selvedge-crashes-XXXXXX";
    int folder = open(mkdtemp(path), O_RDONLY | O_CLOEXEC);
    assert_true(crash_log_open(folder));
    assert_int_equal(crash_log_mark(), 0);
    for (uint64_t status = 1; status <= MAX_CRASH_REPORTS + 1; status++) {
        crash_log_add(&(struct crash){.exit_status = 1});
        crash_log_add(&(struct crash){.exit_status = status + 1});
    }
    assert_int_equal(count_of(1), MAX_CRASH_REPORTS + 1);
    assert_int_equal(count_of(2) + count_of(3), 0);
    assert_int_equal(count_of(4), 1);

    int file = openat(folder, "crashes", O_WRONLY | O_CLOEXEC);
    assert_int_equal(lseek(file, 0, SEEK_END), MAX_CRASH_REPORTS * sizeof(struct crash_report));
    assert_int_equal(pwrite(file, "x", 1, offsetof(struct crash_report, count)), 1);
    crash_log_keep(false);
    assert_true(crash_log_open(folder));
    assert_int_equal(count_of(1), 0);
    assert_int_equal(count_of(4), 1);
    unlinkat(folder, "crashes", 0);
    rmdir(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_backtrace_names_code_and_leaves_out_all_else),
        cmocka_unit_test(the_stalest_report_makes_way_and_damage_costs_only_what_it_hit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
