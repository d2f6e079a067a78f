#include "process/try.h"

#include "base/clock.h"
#include "base/log.h"
#include "firewall/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_INPUT_MIB = 256
};

/* Returns NULL, or why it failed. */
static const char *read_input(struct bytes *input)
{
    /* Only the pages that are filled take memory. */
    size_t room = ((size_t)MAX_INPUT_MIB << 20) + 1;
    uint8_t *memory = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return "out of memory";
    *input = bytes_of(memory, fread(memory, 1, room, stdin));
    if (ferror(stdin))
        return "the input cannot be read";
    return input->length == room ? "the input is larger than 256 MiB" : NULL;
}

static void write_output(ProtobufCBuffer *buffer, size_t length, const uint8_t *data)
{
    (void)buffer;
    if (length)
        fwrite(data, 1, length, stdout);
}

int run_try(struct account account)
{
    log_identify("selvedge-edge", "try");
    if (!sandbox_enter(SANDBOX_TRIAL, account))
        return EXIT_FAILURE;
    struct bytes input;
    const char *failure = read_input(&input);
    if (!failure)
        failure = trial_run(input, clock_microseconds(), &(ProtobufCBuffer){write_output});
    if (!failure && (fflush(stdout) != 0 || ferror(stdout)))
        failure = "the report cannot be written";
    if (failure)
        log_error("%s", failure);
    return failure ? EXIT_FAILURE : EXIT_SUCCESS;
}
