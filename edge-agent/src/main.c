#include "doctor/doctor.h"
#include "join/join.h"
#include "process/supervisor.h"
#include "process/try.h"
#include "store/switches.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "doctor") == 0)
        return run_doctor(argc - 1, argv + 1);
    if (argc > 1 && strcmp(argv[1], "join") == 0)
        return run_join(argc - 1, argv + 1);
    static struct config config;
    config_parse(argc, argv, &config);
    /* As in any sandboxed process, no exit handler runs: a sanitizer's would be refused what it needs. */
    if (config.is_trial)
        _exit(run_try(config.account));
    switches_name_edge(config.name);
    return supervise(&config);
}
