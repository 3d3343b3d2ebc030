/* Columns that tables from different sources share. */
#ifndef TABLE_COLUMNS_H
#define TABLE_COLUMNS_H

#include "table/row.h"

/* clang-format off */
/* The columns that every table of processes starts with, whatever its source. */
enum { PROCESS_PID, PROCESS_PARENT_PID, PROCESS_IMAGE, PROCESS_START, PROCESS_END, PROCESS_DURATION, PROCESS_EXIT_CODE, PROCESS_SESSION,
       PROCESS_USER, PROCESS_INSTANCE, PROCESS_PARENT_INSTANCE, PROCESS_COMMAND_LINE, PROCESS_COLUMN_COUNT };
#define PROCESS_COLUMNS \
    {"Pid", COLUMN_ID, "process ID, which the system reuses", false}, {"ParentPid", COLUMN_ID, "the creator's", false}, \
    {"ImageName", COLUMN_TEXT, "program name", false}, {"Start", COLUMN_TIME, "empty if older than the recording", false}, \
    {"End", COLUMN_TIME, "empty if it outlived the recording", false}, {"Duration", COLUMN_DURATION, "End - Start", false}, \
    {"ExitCode", COLUMN_KEY, "unsigned", false}, {"Session", COLUMN_ID, "logon session", false}, {"User", COLUMN_TEXT, "owner", false}, \
    {"Instance", COLUMN_ID, "1, 2, ...: never reused", false}, {"ParentInstance", COLUMN_ID, "empty if not recorded", false}, \
    {"CommandLine", COLUMN_TEXT, "as recorded", false}

/* The columns that every table of actions starts with, and the one it may end with. */
enum { ACTION_TIME, ACTION_PID, ACTION_TID, ACTION_IMAGE, ACTION_INSTANCE, ACTION_COLUMN_COUNT };
#define ACTOR_COLUMNS \
    {"Pid", COLUMN_ID, "process ID", false}, {"Tid", COLUMN_ID, "thread ID", false}, {"ImageName", COLUMN_TEXT, "program name", false}, \
    {"Instance", COLUMN_ID, "the process, as in the processes table", false}
#define ACTION_COLUMNS {"Time", COLUMN_TIME, "when it began", false}, ACTOR_COLUMNS
#define COMMAND_LINE_COLUMN {"CommandLine", COLUMN_TEXT, "of the process", true}

#define FILE_COLUMNS \
    ACTION_COLUMNS, {"Type", COLUMN_TEXT, "Create, Read, Write, Close, ...", false}, {"FileName", COLUMN_TEXT, "path", false}, \
    {"Offset", COLUMN_ID, "in the file", false}, {"Size", COLUMN_BYTES, "bytes really moved", false}, \
    {"RequestedSize", COLUMN_BYTES, "bytes asked for", false}, {"IODuration", COLUMN_DURATION, "from issue to end", false}, \
    {"Status", COLUMN_TEXT, "NTSTATUS", false}, {"Paging", COLUMN_KEY, "1 if the memory or cache manager issued it", false}
enum { FILE_OP_TYPE = ACTION_COLUMN_COUNT, FILE_OP_NAME, FILE_OP_OFFSET, FILE_OP_SIZE, FILE_OP_REQUESTED, FILE_OP_DURATION, FILE_OP_STATUS, FILE_OP_PAGING, FILE_COLUMN_COUNT };
/* clang-format on */

#endif
