/* Windows' list of processes. It is parsed apart from the call that gets it, so that any system can test it. */
#ifndef SOURCE_LIVE_NT_LIST_H
#define SOURCE_LIVE_NT_LIST_H

#include "source/live/proc.h"

/* `bytes` is what NtQuerySystemInformation returned on x64, at `address`. False if an offset points outside it. */
bool nt_list_parse(struct str bytes, uint64_t address, struct snapshot *snapshot);

#endif
