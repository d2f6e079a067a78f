/* Each attempt runs in a child of its own, and touches nothing but what this test made. */
#include "../support/unit.h"
#include "process/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOBODY = 65534,
    NOT_ENTERED = 255,
};

static char own_file[] = "/tmp/selvedge-XXXXXX";

/* The errno of the attempt, or 0 if it worked. */
static int try_in(enum sandbox_profile profile, bool (*attempt)(void))
{
    pid_t child = fork();
    if (child == 0) {
        int outcome = NOT_ENTERED;
        if (sandbox_enter(profile, (struct account){NOBODY, NOBODY}))
            outcome = attempt() ? 0 : errno;
        /* The sanitizer's own way out makes calls that the sandbox forbids. */
        syscall(SYS_exit_group, outcome);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static bool open_file(void)
{
    return open(own_file, O_RDONLY) >= 0;
}

static bool run_file(void)
{
    return syscall(SYS_execve, own_file, (char *[]){own_file, NULL}, NULL) == 0;
}

static bool map_code(void)
{
    return mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

/* As with the plan of the flood limits, which servers inherit from a process that writes it. */
static bool write_to_guarded_memory(void)
{
    void *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return page == MAP_FAILED || mprotect(page, 4096, PROT_READ | PROT_WRITE) == 0;
}

static bool erase_guarded_memory(void)
{
    void *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return page == MAP_FAILED || madvise(page, 4096, MADV_REMOVE) == 0;
}

static bool send_signal(void)
{
    return kill(getpid(), 0) == 0;
}

static bool read_memory(void)
{
    char copy;
    return process_vm_readv(getpid(), &(struct iovec){&copy, 1}, 1, &(struct iovec){own_file, 1}, 1, 0) == 1;
}

/* Unfiltered, this fails with ESRCH. */
static bool trace(void)
{
    return ptrace(PTRACE_CONT, getpid(), NULL, NULL) == 0;
}

static bool make_local_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM, 0) >= 0;
}

static bool make_ip_socket(void)
{
    return socket(AF_INET, SOCK_STREAM, 0) >= 0;
}

/* Unfiltered, these two fail with EBADF. */
static bool write_to_map(void)
{
    return syscall(SYS_bpf, BPF_MAP_UPDATE_ELEM, &(uint32_t){INT32_MAX}, sizeof(uint32_t)) == 0;
}

static bool detach_program(void)
{
    return syscall(SYS_bpf, BPF_LINK_DETACH, &(uint32_t){INT32_MAX}, sizeof(uint32_t)) == 0;
}

TEST(no_child_can_reach_files_programs_or_other_processes)
{
    int fd = mkstemp(own_file);
    assert_true(fd >= 0 && fchmod(fd, 0755) == 0 && close(fd) == 0);
    for (enum sandbox_profile profile = SANDBOX_CHECKER; profile <= SANDBOX_SERVER; profile++) {
        if (profile != SANDBOX_LOGGER)
            assert_int_equal(try_in(profile, open_file), EPERM);
        else if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) >= 1)
            assert_int_equal(try_in(profile, open_file), EACCES);
        assert_int_equal(try_in(profile, run_file), EPERM);
        assert_int_equal(try_in(profile, map_code), EPERM);
        assert_int_equal(try_in(profile, write_to_guarded_memory), EPERM);
        if (profile != SANDBOX_CONTROL)
            assert_int_equal(try_in(profile, erase_guarded_memory), EPERM);
        assert_int_equal(try_in(profile, send_signal), EPERM);
        assert_int_equal(try_in(profile, read_memory), EPERM);
        assert_int_equal(try_in(profile, trace), EPERM);
        assert_int_equal(try_in(profile, make_local_socket), EPERM);
    }
    unlink(own_file);
}

TEST(only_servers_can_make_connections)
{
    assert_int_equal(try_in(SANDBOX_SERVER, make_ip_socket), 0);
    assert_int_equal(try_in(SANDBOX_CONTROL, make_ip_socket), EPERM);
    assert_int_equal(try_in(SANDBOX_KEYHOLDER, make_ip_socket), EPERM);
    assert_int_equal(try_in(SANDBOX_CACHE, make_ip_socket), EPERM);
    assert_int_equal(try_in(SANDBOX_LOGGER, make_ip_socket), EPERM);
    assert_int_equal(try_in(SANDBOX_CHECKER, make_ip_socket), EPERM);
    assert_int_equal(try_in(SANDBOX_TRIAL, make_ip_socket), EPERM);
}

TEST(only_control_can_write_to_maps_and_nobody_can_detach_a_program)
{
    for (enum sandbox_profile profile = SANDBOX_CHECKER; profile <= SANDBOX_SERVER; profile++) {
        if (profile != SANDBOX_CONTROL)
            assert_int_equal(try_in(profile, write_to_map), EPERM);
        assert_int_equal(try_in(profile, detach_program), EPERM);
    }
}

/* This one comes last, because the process cannot get Landlock back. */
TEST(kernel_without_landlock_still_gets_the_rest)
{
    scmp_filter_ctx older_kernel = seccomp_init(SCMP_ACT_ALLOW);
    assert_int_equal(seccomp_rule_add(older_kernel, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0), 0);
    assert_int_equal(seccomp_load(older_kernel), 0);
    seccomp_release(older_kernel);
    assert_int_equal(try_in(SANDBOX_SERVER, open_file), EPERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_child_can_reach_files_programs_or_other_processes),
        cmocka_unit_test(only_servers_can_make_connections),
        cmocka_unit_test(only_control_can_write_to_maps_and_nobody_can_detach_a_program),
        cmocka_unit_test(kernel_without_landlock_still_gets_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
