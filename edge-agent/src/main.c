#include "process/supervisor.h"

int main(int argc, char **argv)
{
    static struct config config;
    config_parse(argc, argv, &config);
    return supervise(&config);
}
