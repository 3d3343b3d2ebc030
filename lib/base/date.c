#define _POSIX_C_SOURCE 200809L
#include "base/date.h"
#include <time.h>

int date_month_length(int year, int month)
{
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return lengths[month - 1] + (month == 2 && leap);
}

int64_t date_days(int year, int month, int day)
{
    int64_t years = year - 1601, days = years * 365 + years / 4 - years / 100 + years / 400;
    for (int earlier = 1; earlier < month; earlier++)
        days += date_month_length(year, earlier);
    return days + day - 1;
}

bool buf_filetime(struct buf *buf, uint64_t filetime)
{
    if (filetime >= (uint64_t)(date_days(10000, 1, 1) * FILETIME_DAY))
        return false;
    /* The calendar repeats every 400 years, and Windows' gmtime knows nothing before 1970. */
    const int64_t cycle = date_days(2001, 1, 1) * FILETIME_DAY;
    time_t seconds = ((int64_t)filetime % cycle + cycle - FILETIME_UNIX_EPOCH) / FILETIME_SECOND;
    struct tm parts;
    gmtime_r(&seconds, &parts);
    buf_printf(buf, "%04d-%02d-%02dT%02d:%02d:%02d.%07d", parts.tm_year + 1500 + 400 * (int)((int64_t)filetime / cycle),
               parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
               (int)(filetime % FILETIME_SECOND));
    return true;
}
