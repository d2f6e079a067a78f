#include "process/sandbox.h"

#include "base/bytes.h"
#include "base/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef LANDLOCK_ACCESS_FS_TRUNCATE
#define LANDLOCK_ACCESS_FS_TRUNCATE (1ULL << 14)
#endif

enum {
    CHECKER = 1 << SANDBOX_CHECKER,
    KEYHOLDER = 1 << SANDBOX_KEYHOLDER,
    TRIAL = 1 << SANDBOX_TRIAL,
    CACHE = 1 << SANDBOX_CACHE,
    LOGGER = 1 << SANDBOX_LOGGER,
    CONTROL = 1 << SANDBOX_CONTROL,
    SERVER = 1 << SANDBOX_SERVER,
    EXPORTER = 1 << SANDBOX_EXPORTER,
    NETWORKED = CONTROL | EXPORTER | SERVER,
    EVERYONE = CACHE | CHECKER | KEYHOLDER | LOGGER | TRIAL | NETWORKED,
};

/* Who may make a call. With a mask, only if those bits of that argument have that value. */
static const struct permission {
    unsigned profiles;
    int call;
    unsigned argument;
    uint32_t mask;
    uint32_t value;
} permissions[] = {
    {EVERYONE, .call = SCMP_SYS(brk)},
    {EVERYONE, .call = SCMP_SYS(clock_gettime)},
    {EVERYONE, .call = SCMP_SYS(close)},
    {EVERYONE, .call = SCMP_SYS(exit_group)},
    {EVERYONE, .call = SCMP_SYS(futex)},
    {EVERYONE, .call = SCMP_SYS(getpid)},
    {EVERYONE, .call = SCMP_SYS(getrandom)},
    {EVERYONE, .call = SCMP_SYS(gettid)},
    {EVERYONE, .call = SCMP_SYS(gettimeofday)},
    {EVERYONE, SCMP_SYS(madvise), 2, UINT32_MAX, MADV_DONTNEED},
    {EVERYONE, SCMP_SYS(mmap), 2, PROT_EXEC, 0},
    {EVERYONE, SCMP_SYS(mprotect), 2, PROT_EXEC | PROT_WRITE, 0}, /* What was made read-only stays so. */
    {EVERYONE, .call = SCMP_SYS(mremap)},
    {EVERYONE, .call = SCMP_SYS(munmap)},
    {EVERYONE, .call = SCMP_SYS(restart_syscall)},
    {EVERYONE, .call = SCMP_SYS(rt_sigprocmask)},
    {EVERYONE, .call = SCMP_SYS(rt_sigreturn)},
    {EVERYONE, .call = SCMP_SYS(sigaltstack)}, /* AddressSanitizer asks before any call that does not return. */
    {EVERYONE, .call = SCMP_SYS(write)},
    {EVERYONE, .call = SCMP_SYS(writev)},

    {NETWORKED, .call = SCMP_SYS(accept4)},
    {NETWORKED, .call = SCMP_SYS(epoll_ctl)},
    {NETWORKED, .call = SCMP_SYS(epoll_pwait)},
    {NETWORKED, .call = SCMP_SYS(epoll_wait)},
    {NETWORKED, .call = SCMP_SYS(getsockopt)},
    {NETWORKED | KEYHOLDER | TRIAL, .call = SCMP_SYS(read)},

    {TRIAL, .call = SCMP_SYS(setitimer)},

    {CACHE, .call = SCMP_SYS(epoll_pwait)},
    {CACHE, .call = SCMP_SYS(epoll_wait)},
    {CACHE, .call = SCMP_SYS(fdatasync)},
    {CACHE, .call = SCMP_SYS(pread64)},
    {CACHE, .call = SCMP_SYS(pwrite64)},
    {CACHE, .call = SCMP_SYS(read)},
    {CACHE, .call = SCMP_SYS(sched_yield)},
    {CACHE, .call = SCMP_SYS(sync_file_range)},

    {LOGGER, .call = SCMP_SYS(epoll_pwait)},
    {LOGGER, .call = SCMP_SYS(epoll_wait)},
    {LOGGER, .call = SCMP_SYS(fstat)},
    {LOGGER, .call = SCMP_SYS(ftruncate)},
    {LOGGER, .call = SCMP_SYS(newfstatat)},
    {LOGGER, .call = SCMP_SYS(openat)},
    {LOGGER, .call = SCMP_SYS(pread64)},
    {LOGGER, .call = SCMP_SYS(renameat)},
    {LOGGER, .call = SCMP_SYS(renameat2)},

    {CONTROL, SCMP_SYS(bpf), 0, UINT32_MAX, BPF_MAP_DELETE_ELEM},
    {CONTROL, SCMP_SYS(bpf), 0, UINT32_MAX, BPF_MAP_GET_NEXT_KEY},
    {CONTROL, SCMP_SYS(bpf), 0, UINT32_MAX, BPF_MAP_LOOKUP_ELEM},
    {CONTROL, SCMP_SYS(bpf), 0, UINT32_MAX, BPF_MAP_UPDATE_ELEM},
    {CONTROL, SCMP_SYS(fcntl), 1, UINT32_MAX, F_GETLK},
    {CONTROL, .call = SCMP_SYS(fdatasync)},
    {CONTROL, .call = SCMP_SYS(fsync)},
    {CONTROL, .call = SCMP_SYS(lseek)},
    {CONTROL, SCMP_SYS(madvise), 2, UINT32_MAX, MADV_REMOVE}, /* It erases shared memory, even if that is read-only. */
    {CONTROL, .call = SCMP_SYS(pwrite64)},
    {CONTROL, .call = SCMP_SYS(pwritev)},

    {SERVER, .call = SCMP_SYS(connect)},
    {SERVER, SCMP_SYS(fcntl), 1, UINT32_MAX, F_GETFL},
    {SERVER, SCMP_SYS(fcntl), 1, UINT32_MAX, F_SETFD},
    {SERVER, SCMP_SYS(fcntl), 1, UINT32_MAX, F_SETFL},
    {SERVER, SCMP_SYS(fcntl), 1, UINT32_MAX, F_SETPIPE_SZ},
    {SERVER, .call = SCMP_SYS(getsockname)},
    {SERVER, .call = SCMP_SYS(pipe2)},
    {SERVER, .call = SCMP_SYS(recvfrom)},
    {SERVER, .call = SCMP_SYS(recvmmsg)},
    {SERVER, .call = SCMP_SYS(sched_yield)},
    {SERVER, .call = SCMP_SYS(sendmmsg)},
    {SERVER, .call = SCMP_SYS(sendmsg)},
    {SERVER, .call = SCMP_SYS(sendto)},
    {SERVER, .call = SCMP_SYS(setsockopt)},
    {SERVER, .call = SCMP_SYS(shutdown)},
    {SERVER, SCMP_SYS(socket), 0, UINT32_MAX, AF_INET},
    {SERVER, SCMP_SYS(socket), 0, UINT32_MAX, AF_INET6},
    {SERVER, .call = SCMP_SYS(splice)},
};

static bool fail(const char *step)
{
    log_error("cannot %s: %s", step, strerror(errno));
    return false;
}

bool die_with_parent(pid_t parent)
{
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent;
}

static bool drop_privileges(struct account account)
{
    pid_t parent = getppid();
    if (geteuid() == 0 && (setgroups(0, NULL) != 0 || setgid(account.group) != 0 || setuid(account.user) != 0))
        return fail("change user");

    /* An ordinary user may have been given some, to bind port 53. */
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    if (syscall(SYS_capset, &header, none) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return fail("drop capabilities");

    /* The kernel forgets this request at a change of user. */
    return die_with_parent(parent);
}

static bool allow_folder(int ruleset, int folder, uint64_t handled)
{
    uint64_t wanted = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_TRUNCATE |
                      LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE;
    struct landlock_path_beneath_attr rule = {.allowed_access = wanted & handled, .parent_fd = folder};
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

/* A ruleset that handles every right, and grants none outside `folder`, which may be -1. */
static bool deny_files(int folder)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 1) {
        log_warning("Landlock is not available, so %s",
                    folder < 0 ? "seccomp alone keeps this process from files" : "it can open all its user's files");
        return true;
    }
    /* Rights are consecutive bits: 13 at first, and one more in each of versions 2, 3 and 5. */
    unsigned rights = 13 + (version >= 2) + (version >= 3) + (version >= 5);
    struct landlock_ruleset_attr attributes = {.handled_access_fs = (UINT64_C(1) << rights) - 1};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0);
    if (ruleset < 0 || (folder >= 0 && !allow_folder(ruleset, folder, attributes.handled_access_fs)) ||
        syscall(SYS_landlock_restrict_self, ruleset, 0) != 0)
        return fail("enter Landlock");
    close(ruleset);
    return true;
}

static int permit(scmp_filter_ctx filter, const struct permission *permission)
{
    struct scmp_arg_cmp condition = {permission->argument, SCMP_CMP_MASKED_EQ, permission->mask, permission->value};
    return seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, permission->call, permission->mask ? 1 : 0, &condition);
}

/* Failing a call, and not killing for it, keeps the edge up when a newer C library tries one that it can do without. */
static bool filter_system_calls(enum sandbox_profile profile)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    struct permission to_abort = {EVERYONE, SCMP_SYS(tgkill), 0, UINT32_MAX, (uint32_t)getpid()};
    int error = filter ? permit(filter, &to_abort) : -ENOMEM;
    for (size_t i = 0; !error && i < COUNT_OF(permissions); i++)
        if (permissions[i].profiles & 1U << profile)
            error = permit(filter, &permissions[i]);
    if (!error)
        error = seccomp_load(filter);
    seccomp_release(filter);
    errno = -error;
    return !error || fail("filter system calls");
}

bool hide_memory(void)
{
    return prctl(PR_SET_DUMPABLE, 0) == 0 || fail("hide this process's memory");
}

/* Whatever the edge opens itself is close-on-exec, which no descriptor that came through exec can be. */
static void close_if_inherited(int fd)
{
    if (fd != STDOUT_FILENO && fd != STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
        close(fd);
}

void close_inherited_files(void)
{
    DIR *list = opendir("/proc/self/fd");
    if (list) {
        for (const struct dirent *entry; (entry = readdir(list));)
            close_if_inherited((int)strtol(entry->d_name, NULL, 10));
        closedir(list);
    } else {
        for (int fd = 0; fd < FD_SETSIZE; fd++)
            close_if_inherited(fd);
    }
}

/* It may have been meant for other programs, and hold their passwords. */
static void wipe_environment(void)
{
    for (char **variable = environ; variable && *variable; variable++)
        explicit_bzero(*variable, strlen(*variable));
    clearenv();
}

bool account_can_write(struct account account, int folder)
{
    pid_t pid = fork();
    if (pid == 0) {
        /* A disk that is full or read-only may recover, and is no reason not to serve. */
        bool is_denied = !drop_privileges(account) || (faccessat(folder, ".", W_OK | X_OK, 0) != 0 && errno == EACCES);
        _exit(is_denied ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    int status;
    return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0;
}

bool sandbox_enter_folder(enum sandbox_profile profile, struct account account, int folder)
{
    wipe_environment();
    /* A change of user makes a process dumpable or not afresh. */
    bool holds_keys = profile == SANDBOX_CONTROL || profile == SANDBOX_KEYHOLDER;
    return drop_privileges(account) && (!holds_keys || hide_memory()) && deny_files(folder) &&
           filter_system_calls(profile);
}

bool sandbox_enter(enum sandbox_profile profile, struct account account)
{
    return sandbox_enter_folder(profile, account, -1);
}
