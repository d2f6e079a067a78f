/* What a child gives up once it has opened all that it needs. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct account {
    uid_t user;
    gid_t group;
};

enum sandbox_profile {
    SANDBOX_CHECKER,   /* Reads what it has mapped. */
    SANDBOX_KEYHOLDER, /* Also reads the socket that it has. */
    SANDBOX_TRIAL,     /* Reads its input. So does the vetter. */
    SANDBOX_CACHE,     /* Reads, writes and syncs the file that it has. */
    SANDBOX_LOGGER,    /* Opens, writes and renames files in its folder. */
    SANDBOX_EXPORTER,  /* Accepts connections. */
    SANDBOX_CONTROL,   /* Also accepts connections, and writes to the store and to the BPF maps that it has. */
    SANDBOX_SERVER,    /* Also accepts connections, and makes them over IP. */
};

/*
 * Wipes the environment, becomes `account` if this is root, drops all capabilities, and from then on can open no file,
 * start no program and signal no other process. A forbidden system call fails with EPERM. Logs why it fails; the
 * process must then exit.
 */
bool sandbox_enter(enum sandbox_profile profile, struct account account);

/* The same, but it keeps the use of plain files in one folder, which is open. */
bool sandbox_enter_folder(enum sandbox_profile profile, struct account account, int folder);

/* Whether a child may make files in this open folder. It forks one to find out. */
bool account_can_write(struct account account, int folder);

/* All that the edge was started with but its output, since the key may be one. Call it before opening the store. */
void close_inherited_files(void);

/* Keeps a process that holds keys from other processes of its user, and from core dumps. Logs why it fails. */
bool hide_memory(void);

/* Has the kernel kill this process when `parent` ends. Fails if that has already happened. */
bool die_with_parent(pid_t parent);
