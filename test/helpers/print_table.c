/* print_table [-q] TABLE TRACE OPTION...: a table through the public interface, with tabs; with -q, only its size. */
#include <stdio.h>
#include <string.h>

#include "etl.h"

int main(int argc, char **argv)
{
    char error[300];
    int quiet = argc > 1 && strcmp(argv[1], "-q") == 0;
    etl_table *table = etl_table_open(argv[1 + quiet], (const char *[]){argv[2 + quiet], NULL},
                                      (const char *const *)argv + 3 + quiet, error, sizeof error);
    if (!table)
        return puts(error) ? 2 : 3;
    size_t count = quiet ? 0 : etl_table_column_count(table), size = etl_table_column(table, "Size"),
           time = etl_table_column(table, "Time");
    long long bytes = 0, last = 0;
    for (size_t i = 0; i < count; i++)
        printf("%s%c", etl_table_column_name(table, i), i + 1 < count ? '\t' : '\n');
    while (etl_table_next(table)) {
        for (size_t i = 0; i < count; i++)
            printf("%s%c", etl_cell_text(table, i), i + 1 < count ? '\t' : '\n');
        bytes += etl_cell_integer(table, size);
        last = etl_cell_type(table, time) == ETL_CELL_TIME ? etl_cell_integer(table, time) : last;
    }
    if (quiet)
        printf("%lld bytes, the last at %lld ns, status %d %s\n", bytes, last, etl_table_status(table),
               etl_table_gap(table, 0) ? etl_table_gap(table, 0) : "whole");
    etl_table_close(table);
    return 0;
}
