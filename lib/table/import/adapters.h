/* One adapter per program whose exports we read, or know and refuse. Each is in a file of that program's name. */
#ifndef TABLE_IMPORT_ADAPTERS_H
#define TABLE_IMPORT_ADAPTERS_H

#include "table/import/sheet.h"

/* Another program's titles for one of our columns. Earlier ones win. */
struct alias {
    const char *titles; /* between spaces; NULL ends a list */
    enum column_id id;
    const char *beside; /* if set, the table must also have one of these */
    const char *unit;   /* unless the title has one */
    field_view *view;
    bool overrides; /* the title is also a name of ours, for something else */
    bool extra;     /* the field gives this column besides its own */
    bool needs_unit;
    const char *rename; /* in place of `id`: a name that keeps it from being taken for ours */
};

/* Every member is optional, and each step first looks whether the sheet is its program's. False is a failure. */
struct adapter {
    /* Before the header is looked for: may refuse the file, or read the titles itself. */
    bool (*open)(struct sheet *sheet);
    /* With the titles read: may choose how records are read, or rewrite them. */
    bool (*take_rows)(struct sheet *sheet);
    const struct alias *aliases;
    /* With the columns named. */
    void (*adjust)(struct sheet *sheet);
};

extern const struct adapter ninja_log_adapter, unread_forms_adapter, xperf_adapter, wpa_adapter, wpa_stacks_adapter,
    powershell_adapter, wmic_adapter, tasklist_adapter, sysmon_adapter, perfmon_adapter;

#define ADAPTERS \
    &ninja_log_adapter, &unread_forms_adapter, &xperf_adapter, &wpa_adapter, &wpa_stacks_adapter, &powershell_adapter, \
        &wmic_adapter, &tasklist_adapter, &sysmon_adapter, &perfmon_adapter

/* Of "name.exe (1234)". */
field_view view_process_name, view_process_pid;

#endif
