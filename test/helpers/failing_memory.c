/* Reads a trace through libetl again and again, failing each allocation in turn. Prints how many there were. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "etl.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static atomic_long left;
static bool stays_out;

static bool fails(void)
{
    long before = left--;
    errno = before == 1 ? ENOMEM : errno;
    return before == 1 || (stays_out && before < 1);
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return fails() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return fails() ? NULL : __libc_realloc(ptr, size);
}

static int entries(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* -1 after an error. */
static long count_events(const char *path)
{
    long events = 0;
    etl_reader *reader = etl_open(path, NULL, 0);
    while (reader && etl_next(reader))
        events++;
    events = !reader || etl_status(reader) >= ETL_DAMAGED ? -1 : events;
    etl_close(reader);
    etl_table *table = events < 0 ? NULL : etl_table_open("file", (const char *[]){path, NULL}, NULL, NULL, 0);
    while (table && etl_table_next(table))
        events++;
    events = !table || etl_table_status(table) >= ETL_DAMAGED ? -1 : events;
    etl_table_close(table);
    return events;
}

int main(int argc, char **argv)
{
    long whole = count_events(argv[1]), errors = 0;
    int threads = entries("/proc/self/task"), files = entries("/proc/self/fd");
    for (long nth = 1; whole > 0; nth++) {
        left = nth;
        stays_out = argc > 2;
        long events = count_events(argv[1]);
        stays_out = false;
        if (atomic_exchange(&left, -1) > 0 && nth > 20)
            return printf("%ld\n", errors) < 0;
        errors += events < 0;
        /* A joined thread stays listed for a moment. */
        for (int tries = 0; tries < 1000 && entries("/proc/self/task") > threads; tries++)
            usleep(1000);
        if ((events >= 0 && events != whole) || entries("/proc/self/task") > threads ||
            entries("/proc/self/fd") > files)
            return printf("allocation %ld: %ld of %ld events, or a leaked thread or file\n", nth, events, whole) > 0;
    }
    return 1;
}
