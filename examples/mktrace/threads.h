/* A busy server: threads that take turns at a lock, with wake-ups, samples and stacks. */
#include "machine.h"

/* Logs this many context switches, and a sample with a stack for each tenth. With `named`, the code is that of .NET
 * methods. */
void threads_run(struct machine *machine, struct lane *lane, const struct task *server, uint64_t switches, bool named);
