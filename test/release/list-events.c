/* Lists a trace's events through libetl. Build it with: cc list-events.c $(pkg-config --cflags --libs libetl) */
#include <etl.h>
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: list-events TRACE\n", stderr);
        return 2;
    }
    char error[1024];
    etl_reader *reader = etl_open(argv[1], error, sizeof error);
    if (!reader) {
        fprintf(stderr, "%s\n", error);
        return 2;
    }
    for (const etl_event *event; (event = etl_next(reader));) {
        const char *file = etl_event_field(event, "FileName");
        printf("%" PRId64 " ns %s %s/%s %s\n", etl_event_time_ns(event), etl_event_image_name(event),
               etl_event_provider(event), etl_event_name(event), file ? file : "");
    }
    /* The end of the events is not proof that all were read. */
    int status = etl_status(reader);
    if (status != ETL_OK)
        fprintf(stderr, "%s\n", etl_message(reader));
    etl_close(reader);
    return status == ETL_FAILED ? 2 : status == ETL_DAMAGED ? 3 : 0;
}
