/* `selvedge-edge join`: makes this machine an edge of the control plane that issued a token. */
#pragma once

/* `argv[0]` is "join". Returns 0 once it has joined, 1 if it has not, and 2 if the command line is wrong. */
int run_join(int argc, char **argv);
