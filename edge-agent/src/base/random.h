#pragma once

/*
 * Has OpenSSL take its random numbers straight from the kernel. That costs less than its own generator, which makes a
 * system call each time too, and leaves no state to steal, or to repeat when a virtual machine is cloned.
 */
void random_use_kernel(void);
