#include "base/date.h"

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

static void add_part(struct buf *buf, char before, int64_t value, size_t digits)
{
    if (before)
        buf_char(buf, before);
    char *out = buf_reserve(buf, digits);
    buf->len += digits;
    for (; digits-- > 0; value /= 10)
        out[digits] = (char)('0' + value % 10);
}

bool buf_filetime(struct buf *buf, uint64_t filetime)
{
    int64_t days = (int64_t)(filetime / FILETIME_DAY), time = (int64_t)(filetime % FILETIME_DAY);
    if (days >= date_days(10000, 1, 1))
        return false;
    int year = 1601 + (int)(days / 366), month = 1;
    while (date_days(year + 1, 1, 1) <= days)
        year++;
    for (days -= date_days(year, 1, 1); days >= date_month_length(year, month); month++)
        days -= date_month_length(year, month);
    int64_t seconds = time / FILETIME_SECOND;
    add_part(buf, 0, year, 4);
    add_part(buf, '-', month, 2);
    add_part(buf, '-', days + 1, 2);
    add_part(buf, 'T', seconds / 3600, 2);
    add_part(buf, ':', seconds / 60 % 60, 2);
    add_part(buf, ':', seconds % 60, 2);
    add_part(buf, '.', time % FILETIME_SECOND, 7);
    return true;
}
