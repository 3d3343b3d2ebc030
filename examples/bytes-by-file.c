/* Sums the bytes read and written in a trace, by file. Build with: cc bytes-by-file.c $(pkg-config --cflags --libs
 * libetl) */
#define _GNU_SOURCE
#include <etl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sum {
    char *name;
    long long bytes;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct sum *)a)->name, ((const struct sum *)b)->name);
}

static void print(const void *node, VISIT visit, int depth)
{
    (void)depth;
    if (visit == postorder || visit == leaf)
        printf("%lld %s\n", (*(struct sum *const *)node)->bytes, (*(struct sum *const *)node)->name);
}

int main(int argc, char **argv)
{
    char error[256];
    void *sums = NULL;
    etl_table *table = etl_table_open("file", (const char *const *)argv + (argc > 0),
                                      (const char *[]){"columns=FileName,Size", NULL}, error, sizeof error);
    while (table && etl_table_next(table)) {
        if (!etl_cell_integer(table, 1))
            continue;
        struct sum key = {(char *)etl_cell_text(table, 0), 0}, **sum = tsearch(&key, &sums, by_name);
        if (!sum || (*sum == &key && (!(key.name = strdup(key.name)) || !(*sum = malloc(sizeof key)) ||
                                      !memcpy(*sum, &key, sizeof key))))
            abort();
        (*sum)->bytes += etl_cell_integer(table, 1);
    }
    twalk(sums, print);
    int whole = table && etl_table_status(table) < ETL_DAMAGED && !etl_table_gap(table, 0);
    if (!whole)
        fprintf(stderr, "%s\n", table ? etl_table_message(table) : error);
    etl_table_close(table);
    return !whole;
}
