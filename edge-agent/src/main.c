#include "process/supervisor.h"
#include "process/try.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    static struct config config;
    config_parse(argc, argv, &config);
    /* As in any sandboxed process, no exit handler runs: a sanitizer's would be refused what it needs. */
    if (config.is_trial)
        _exit(run_try(config.account));
    return supervise(&config);
}
