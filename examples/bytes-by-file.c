/* Sums the bytes read and written, by file. Usage: bytes-by-file TRACE... */
#define _GNU_SOURCE
#include <etl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sum {
    const char *name;
    long long bytes;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct sum *)a)->name, ((const struct sum *)b)->name);
}

static void add(void **sums, const char *name, long long bytes)
{
    struct sum **found = tfind(&(struct sum){name, 0}, sums, by_name), *sum = found ? *found : calloc(1, sizeof *sum);
    if (!found && (!sum || !(sum->name = strdup(name)) || !tsearch(sum, sums, by_name)))
        abort();
    sum->bytes += bytes;
}

static void print(const void *node, VISIT visit, int depth)
{
    (void)depth;
    if (visit == postorder || visit == leaf)
        printf("%lld %s\n", (*(struct sum *const *)node)->bytes, (*(struct sum *const *)node)->name);
}

int main(int argc, const char **argv)
{
    char error[256];
    void *sums = NULL;
    const char *options[] = {"columns=FileName,Size", NULL};
    etl_table *table = etl_table_open("file", argv + (argc > 0), options, error, sizeof error);
    while (table && etl_table_next(table))
        if (etl_cell_integer(table, 1))
            add(&sums, etl_cell_text(table, 0), etl_cell_integer(table, 1));
    twalk(sums, print);
    int whole = table && etl_table_status(table) < ETL_DAMAGED && !etl_table_gap(table, 0);
    if (!whole)
        fprintf(stderr, "%s\n", table ? etl_table_message(table) : error);
    etl_table_close(table);
    return !whole;
}
