/* Texts by process ID, from a class of WMI. Where there is no WMI, no namespace opens. */
#ifndef SOURCE_LIVE_WMI_H
#define SOURCE_LIVE_WMI_H

#include "base/map.h"

struct wmi_answers {
    struct map by_pid; /* to a number in `texts` */
    struct dict texts;
};

/* NULL if the namespace is not there. */
struct wmi *wmi_open(const char *space);
/* Adds `property` of each instance that has a ProcessId. False if the query fails. */
bool wmi_ask(struct wmi *wmi, const char *class_name, const char *property, struct wmi_answers *answers);
void wmi_close(struct wmi *wmi);

#endif
