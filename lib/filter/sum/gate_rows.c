/* A build's file operations as the rows of a gate's summary: the sink that iosum --gate puts ahead of its sums. */
#include "filter/sum/private.h"
#include "table/packed.h"

/* The operations on one file that have the same program, Type and other keys. */
struct file_total {
    uint32_t keys, file, program;
    uint32_t readers;
    fixed count, length, mapped;
    bool is_bookkeeping, is_of_source;
};

struct gate_rows {
    struct relay relay; /* to the sums */
    struct row_sink *out;
    const struct summary_request *request;
    struct summary_request of_sums;
    struct rules *rules;
    struct diag *diag;
    struct heading input, output; /* the second has the columns of the first, and then the gate's */
    column_choice other_keys, amounts;
    bool has_offsets, counts_readers; /* the offsets of disk I/O are not in the file */

    struct selection selection;
    struct file_histories histories;
    struct job_rows jobs;
    struct readers readers;
    struct transfer_sizes sizes;
    struct dict keys;         /* a program, a Type and the other keys */
    VEC(uint32_t) usual_keys; /* by program, of its reads and of its writes, plus 1 */
    VEC(uint8_t) sources;     /* by name; see has_source_name */
    column_choice used;       /* the columns that a fork keeps */
    struct cell *unpacked;
    struct map places;
    VEC(struct file_total) totals;
    VEC(fixed) sums_of_amounts; /* by total and amount */
    bool has_overflowed;
    struct cell *cells;
    struct buf text;
    struct arena arena;
};

static void add_column(struct gate_rows *gate, struct column *columns, enum column_id id)
{
    gate->output.at[id] = gate->output.count;
    columns[gate->output.count++] = gate_summary_column(id);
}

static void make_output_heading(struct gate_rows *gate)
{
    static const struct table_kind kind = {.id = TABLE_OF_GATE_OPERATIONS};
    struct column *columns = arena_zeroed(&gate->arena, gate->input.count + 1 + GATE_COLUMN_COUNT, sizeof *columns);
    memcpy(columns, gate->input.columns, gate->input.count * sizeof *columns);
    gate->output = gate->input;
    gate->output.columns = columns;
    gate->output.kind = &kind;
    gate->output.at[COL_COMBINED] = NOT_FOUND;
    if (!heading_has(&gate->input, COL_COUNT))
        add_column(gate, columns, COL_COUNT);
    for (size_t i = 0; i < GATE_COLUMN_COUNT; i++) {
        enum column_id id = gate_columns[i];
        gate->output.at[id] = NOT_FOUND;
        if (gate->request->processes || (id != COL_CPU_TIME && id != COL_PEAK_MEMORY))
            add_column(gate, columns, id);
    }
}

/* Finds the input's columns that the sums use, other than those that this sink works out itself. */
static void follow_plan(struct gate_rows *gate, const struct plan *plan, struct reading reading)
{
    const size_t *at = gate->input.at;
    for (size_t i = 0; i < plan->keys.count; i++) {
        size_t source = plan->keys.items[i].source;
        bool is_own = source == at[COL_IMAGE_NAME] || source == at[COL_TYPE] || source == at[COL_FILE_NAME];
        if (source < gate->input.count && !is_own) {
            VEC_PUSH(gate->other_keys, source);
            read_column(reading, source);
        }
    }
    for (size_t i = 0; i < plan->sums.count; i++) {
        size_t source = plan->sums.items[i].source;
        if (source < gate->input.count && source != at[COL_COUNT]) {
            VEC_PUSH(gate->amounts, source);
            read_number(reading, source);
        }
    }
}

static bool put(struct row_sink *sink, const struct cell *cells);

/* Files are followed in the order of the rows, on one thread. The others read the text for it. */
static void pack_row(const struct row_sink *sink, struct buf *bytes, const struct cell *cells)
{
    const struct gate_rows *gate = (const struct gate_rows *)sink;
    pack_cells(bytes, cells, gate->used.items, gate->used.count);
}

static struct row_sink *fork_gate(const struct row_sink *sink)
{
    return encoding_fork_new(sink, pack_row);
}

static bool merge(struct row_sink *sink, struct row_sink *fork)
{
    struct gate_rows *gate = (struct gate_rows *)sink;
    struct buf *bytes = &((struct encoding_fork *)fork)->bytes;
    bool more = true;
    for (size_t at = 0; more && at < bytes->len;) {
        const char *next = bytes->ptr + at;
        for (size_t i = 0; i < gate->used.count; i++)
            next = unpack_cell(next, &gate->unpacked[gate->used.items[i]]);
        at = (size_t)(next - bytes->ptr);
        more = put(sink, gate->unpacked);
    }
    bytes->len = 0;
    return more;
}

static bool begin(struct row_sink *sink, const struct heading *heading)
{
    struct gate_rows *gate = (struct gate_rows *)sink;
    const struct summary_request *request = gate->request;
    bool lists_files =
        !heading_is_of_sums(heading) && heading_has(heading, COL_TYPE) && heading_has(heading, COL_FILE_NAME);
    bool is_of_disk = HEADING_FIRST(heading, COL_SERVICE_DURATION, COL_DISK) != NOT_FOUND;
    gate->of_sums = *request;
    gate->relay.next = sums_new(&gate->of_sums, gate->rules, gate->out, gate->diag);
    if (!lists_files)
        return relay_begin(&gate->relay, heading);

    if (plan_needs_units(heading, request) && !heading_settle_units(heading))
        return false;
    heading_copy(&gate->input, heading, &gate->arena);
    struct reading reading = sink_reads(sink, heading, &gate->arena);
    make_output_heading(gate);
    gate->of_sums.where = (os_paths){0};
    gate->of_sums.own = false;
    gate->of_sums.all = true;
    if (!selection_make(&gate->selection, &gate->input, request, sink, reading, &gate->arena, gate->diag) ||
        !gate->relay.next->begin(gate->relay.next, &gate->output))
        return false;
    follow_plan(gate, sums_plan(gate->relay.next), reading);
    file_histories_begin(&gate->histories, heading, reading);
    job_rows_begin(&gate->jobs, heading, reading);
    transfer_sizes_begin(&gate->sizes, heading, reading);
    read_number(reading, heading->at[COL_OFFSET]);
    read_number(reading, heading->at[COL_LENGTH]);
    gate->has_offsets = !is_of_disk && sink_uses(gate->relay.next, gate->output.at[COL_LENGTH]);
    gate->counts_readers = gate->has_offsets && gate->jobs.knows_processes;
    gate->jobs.is_wanted =
        !is_of_disk && gate->jobs.knows_processes && sink_uses(gate->relay.next, gate->output.at[COL_JOB_SIZE]);
    gate->cells = arena_zeroed(&gate->arena, gate->output.count, sizeof *gate->cells);
    for (size_t i = 0; i < heading->count; i++)
        if (reading.used[i])
            VEC_PUSH(gate->used, i);
    gate->unpacked = arena_zeroed(&gate->arena, heading->count, sizeof *gate->unpacked);
    sink->put = put;
    sink->fork = heading->origin->reader ? fork_gate : NULL;
    sink->merge = merge;
    return true;
}

/* One row, as the gate counts it. */
struct operation_seen {
    struct file_event event;
    uint32_t process;
    bool counts;
    enum file_type type;
    fixed size;  /* what it adds to Size */
    fixed reach; /* what it read or mapped; FIXED_NONE if it did neither */
};

/* A mapping is no read, since few of its pages may be touched. But a compiler reads its text to the end, and a file is
 * mapped for writing in order to be written. */
static void classify_mapping(const struct gate_rows *gate, struct operation_seen *seen, struct str path)
{
    unsigned traits = gate->jobs.jobs.processes.items[seen->process].traits;
    if (seen->size == FIXED_NONE) {
        seen->type = TYPE_MAP;
    } else if (seen->size <= 0) {
        seen->counts = gate->request->all;
    } else if (seen->event.action == FILE_MAPPED_TO_WRITE) {
        seen->type = TYPE_WRITE;
    } else if (traits & C_COMPILER && is_mapped_as_text(path)) {
        seen->type = TYPE_READ;
        seen->reach = seen->size;
    } else {
        seen->type = TYPE_MAP;
        seen->reach = seen->size;
        seen->size = FIXED_NONE;
    }
}

static struct operation_seen classify(struct gate_rows *gate, const struct cell *cells)
{
    const size_t *at = gate->input.at;
    struct operation_seen seen = {.event = file_histories_take(&gate->histories, cells),
                                  .counts = true,
                                  .size = number_at(cells, at[COL_SIZE]),
                                  .reach = FIXED_NONE};
    seen.type = seen.event.type;
    seen.process = job_rows_process(&gate->jobs, cells, seen.event);
    enum file_action action = seen.event.action;
    if (action == FILE_MISSED)
        seen.type = TYPE_MISS;
    else if (action == FILE_MAPPED || action == FILE_MAPPED_TO_WRITE)
        classify_mapping(gate, &seen, text_at(cells, at[COL_FILE_NAME]));
    else if (action == FILE_READ)
        seen.reach = seen.size;
    else if (seen.type != TYPE_WRITE && seen.type != TYPE_UNFAMILIAR)
        seen.counts = gate->request->all;
    return seen;
}

static uint32_t make_keys(struct gate_rows *gate, uint32_t program, const struct cell *cells)
{
    gate->text.len = 0;
    buf_add(&gate->text, BYTES_OF(program));
    key_add_cell(&gate->text, &cells[gate->input.at[COL_TYPE]]);
    for (size_t i = 0; i < gate->other_keys.count; i++) {
        size_t source = gate->other_keys.items[i];
        if (gate->request->bucket_ns && source == gate->input.at[COL_TIME])
            key_add_number(&gate->text, bucket_start(number_at(cells, source), gate->request->bucket_ns));
        else
            key_add_cell(&gate->text, &cells[source]);
    }
    return (uint32_t)dict_add(&gate->keys, buf_str(&gate->text));
}

static inline uint32_t keys_of(struct gate_rows *gate, uint32_t program, enum file_type type, const struct cell *cells)
{
    if (gate->other_keys.count || type > TYPE_WRITE)
        return make_keys(gate, program, cells);
    size_t place = 2 * (size_t)program + type;
    while (gate->usual_keys.count <= place)
        VEC_PUSH(gate->usual_keys, 0);
    if (!gate->usual_keys.items[place])
        gate->usual_keys.items[place] = make_keys(gate, program, cells) + 1;
    return gate->usual_keys.items[place] - 1;
}

/* That takes a search in a list of extensions, so it is done once for each name. */
static inline bool has_source_name(struct gate_rows *gate, uint32_t file)
{
    enum { NOT_ASKED, IS_SOURCE, IS_NO_SOURCE };
    uint32_t name = gate->histories.files.items[file].name;
    while (gate->sources.count <= name)
        VEC_PUSH(gate->sources, NOT_ASKED);
    if (gate->sources.items[name] == NOT_ASKED)
        gate->sources.items[name] =
            is_source_file(file_histories_path(&gate->histories, file)) ? IS_SOURCE : IS_NO_SOURCE;
    return gate->sources.items[name] == IS_SOURCE;
}

static size_t place_of_total(struct gate_rows *gate, const struct operation_seen *seen, const struct cell *cells)
{
    uint32_t program = gate->jobs.jobs.processes.items[seen->process].program,
             keys = keys_of(gate, program, seen->type, cells);
    size_t place = map_number(&gate->places, (uint64_t)keys << 32 | seen->event.file);
    if (place < gate->totals.count)
        return place;
    struct str path = text_at(cells, gate->input.at[COL_FILE_NAME]), image = job_rows_image(&gate->jobs, program);
    VEC_PUSH(gate->totals,
             (struct file_total){.keys = keys,
                                 .file = seen->event.file,
                                 .program = program,
                                 .count = FIXED_NONE,
                                 .length = FIXED_NONE,
                                 .mapped = FIXED_NONE,
                                 .is_bookkeeping = is_pseudo_file(path) || is_bookkeeping_file(image, path),
                                 .is_of_source = is_source_file(path)});
    for (size_t i = 0; i < gate->amounts.count; i++)
        VEC_PUSH(gate->sums_of_amounts, FIXED_NONE);
    return place;
}

/* A read with no Offset goes on from where the process's last read of the file ended, unless that found the end. */
static void note_reach(struct gate_rows *gate, size_t place, const struct operation_seen *seen,
                       const struct cell *cells)
{
    struct file_total *total = &gate->totals.items[place];
    fixed offset = number_at(cells, gate->input.at[COL_OFFSET]);
    /* Partial sums tell how far they reach. They may cover a part of the file several times. */
    fixed length = heading_has(&gate->input, COL_COMBINED) ? number_at(cells, gate->input.at[COL_LENGTH]) : FIXED_NONE;
    fixed reach = length == FIXED_NONE ? seen->reach : length;
    if (length != FIXED_NONE)
        offset = 0;
    else if (heading_has(&gate->input, COL_COMBINED) && !reach)
        reach = FIXED_NONE;
    if (gate->counts_readers) {
        struct map *positions = readers_files(&gate->readers, seen->process, gate->diag);
        uint64_t position = map_get(positions, place);
        if (position == MAP_ABSENT)
            total->readers++;
        if (offset == FIXED_NONE)
            offset = position == MAP_ABSENT || seen->event.action != FILE_READ ? 0 : (fixed)position * FIXED_ONE;
        fixed end = reach > 0 && offset >= 0 ? (offset + reach) / FIXED_ONE : 0;
        map_put(positions, place, (uint64_t)MIN(end, INT64_MAX));
    }
    /* A read past the end moves nothing, and tells the length only of an empty file. */
    if (offset >= 0 && (reach > 0 || (reach == 0 && offset == 0)))
        total->length = MAX(total->length, offset + reach);
}

static void add_to_total(struct gate_rows *gate, size_t place, const struct operation_seen *seen,
                         const struct cell *cells)
{
    const size_t *at = gate->input.at;
    struct file_total *total = &gate->totals.items[place];
    bool fits = fixed_add(&total->count, at[COL_COUNT] == NOT_FOUND ? FIXED_ONE : number_at(cells, at[COL_COUNT]));
    for (size_t i = 0; i < gate->amounts.count; i++)
        fits &= fixed_add(&gate->sums_of_amounts.items[place * gate->amounts.count + i],
                          number_at(cells, gate->amounts.items[i]));
    bool is_mapping = seen->type == TYPE_MAP, is_read = seen->type == TYPE_READ;
    if (is_mapping)
        fits &= fixed_add(&total->mapped, seen->reach);
    if (gate->has_offsets && (is_mapping || is_read))
        note_reach(gate, place, seen, cells);
    gate->has_overflowed |= !fits;

    enum file_action action = FILE_UNTOUCHED;
    if (is_read || is_mapping)
        action = FILE_READ;
    else if (seen->type == TYPE_WRITE)
        action = FILE_WRITTEN;
    if (gate->jobs.is_wanted && fits)
        jobs_see(&gate->jobs.jobs, &gate->histories,
                 (struct job_operation){.process = seen->process,
                                        .file = seen->event.file,
                                        .action = action,
                                        .size = MAX(seen->size, 0),
                                        .is_of_source = total->is_of_source && action == FILE_READ});
}

static void see_open(struct gate_rows *gate, const struct operation_seen *seen)
{
    bool is_batch = gate->jobs.jobs.processes.items[seen->process].traits & BATCH_COMPILER;
    if (gate->jobs.is_wanted && is_batch && has_source_name(gate, seen->event.file))
        jobs_see(&gate->jobs.jobs, &gate->histories,
                 (struct job_operation){
                     .process = seen->process, .file = seen->event.file, .action = FILE_OPENED, .is_of_source = true});
}

static enum reason take(struct gate_rows *gate, const struct cell *given)
{
    const size_t *at = gate->input.at;
    struct operation_seen seen = classify(gate, given);
    if (seen.event.action == FILE_OPENED)
        see_open(gate, &seen);
    if (!seen.counts)
        return REASON_NO_TRANSFER;

    struct cell *cells = memcpy(gate->cells, given, gate->input.count * sizeof *given);
    static const struct str names[] = {
        [TYPE_READ] = {"Read", 4}, [TYPE_WRITE] = {"Write", 5}, [TYPE_MAP] = {"Map", 3}, [TYPE_MISS] = {"Miss", 4}};
    if (seen.type < COUNT(names) && names[seen.type].len)
        cells[at[COL_TYPE]] = cell_text(names[seen.type]);
    if (at[COL_SIZE] != NOT_FOUND && seen.size == FIXED_NONE)
        cells[at[COL_SIZE]] = NO_CELL;
    bool is_transfer;
    enum reason fate = selection_fate(&gate->selection, cells, &is_transfer);
    if (fate != REASON_USED)
        return fate;
    size_t place = place_of_total(gate, &seen, cells);
    if (gate->totals.items[place].is_bookkeeping)
        return REASON_NOT_OF_BUILD;
    if (is_transfer)
        transfer_sizes_see(&gate->sizes, cells);
    add_to_total(gate, place, &seen, cells);
    return REASON_USED;
}

static bool put(struct row_sink *sink, const struct cell *cells)
{
    struct gate_rows *gate = (struct gate_rows *)sink;
    enum reason fate = take(gate, cells);
    if (fate != REASON_USED)
        ledger_drop(&gate->diag->ledger, fate, 1);
    if (gate->has_overflowed)
        diag_fail(gate->diag, SUM_TOO_LARGE, gate->input.origin->name);
    return !gate->diag->failed;
}

static void set_cell(struct gate_rows *gate, enum column_id id, struct cell cell)
{
    if (heading_has(&gate->output, id))
        gate->cells[gate->output.at[id]] = cell;
}

static struct str final_path(struct gate_rows *gate, const struct file_total *total)
{
    struct str path = file_histories_stable_path(&gate->histories, total->file, &gate->text);
    bool is_of_cache = gate->jobs.programs.items[total->program].traits & COMPILER_CACHE;
    return is_of_cache ? name_cache_entry(path, &gate->text) : path;
}

static bool send_total(struct gate_rows *gate, size_t place)
{
    const struct file_total *total = &gate->totals.items[place];
    struct str keys = str_skip(gate->keys.keys.items[total->keys], sizeof total->program);
    memset(gate->cells, 0, gate->output.count * sizeof *gate->cells);
    set_cell(gate, COL_IMAGE_NAME, cell_text(job_rows_final_image(&gate->jobs, total->program, &gate->histories)));
    set_cell(gate, COL_TYPE, key_next(&keys, UNIT_TEXT));
    set_cell(gate, COL_FILE_NAME, cell_text(final_path(gate, total)));
    for (size_t i = 0; i < gate->other_keys.count; i++) {
        size_t source = gate->other_keys.items[i];
        gate->cells[source] = key_next(&keys, gate->input.columns[source].unit);
    }
    for (size_t i = 0; i < gate->amounts.count; i++)
        gate->cells[gate->amounts.items[i]] =
            cell_typed(gate->sums_of_amounts.items[place * gate->amounts.count + i], UNIT_NUMBER);
    set_cell(gate, COL_COUNT, cell_typed(total->count, UNIT_WHOLE));
    set_cell(gate, COL_LENGTH, cell_typed(total->length, UNIT_BYTES));
    set_cell(gate, COL_READERS, total->readers ? cell_uint(total->readers) : NO_CELL);
    set_cell(gate, COL_MAPPED, cell_typed(total->mapped, UNIT_BYTES));
    return gate->relay.next->put(gate->relay.next, gate->cells);
}

static void send_all(struct gate_rows *gate)
{
    bool more = true;
    for (size_t i = 0; more && i < gate->totals.count; i++)
        more = gate->totals.items[i].is_bookkeeping || send_total(gate, i);
    if (more && gate->jobs.is_wanted && gate->totals.count)
        job_rows_send(&gate->jobs, &gate->histories, gate->request, gate->rules, &gate->output, gate->relay.next,
                      gate->diag);
    transfer_sizes_remark(&gate->sizes, gate->input.origin->name, gate->diag);
    selection_remark(&gate->selection, gate->diag);
    row_order_remark(&gate->histories.order, gate->input.origin->name, gate->diag);
}

static void end(struct row_sink *sink)
{
    struct gate_rows *gate = (struct gate_rows *)sink;
    if (gate->cells && !gate->diag->failed)
        send_all(gate);
    free(gate->other_keys.items);
    free(gate->amounts.items);
    selection_free(&gate->selection);
    file_histories_free(&gate->histories);
    job_rows_free(&gate->jobs);
    readers_free(&gate->readers);
    dict_free(&gate->keys);
    map_free(&gate->places);
    free(gate->usual_keys.items);
    free(gate->sources.items);
    free(gate->used.items);
    free(gate->totals.items);
    free(gate->sums_of_amounts.items);
    buf_free(&gate->text);
    sink_end(gate->relay.next ? gate->relay.next : gate->out);
    arena_free(&gate->arena);
    if (!gate->relay.next)
        rules_free(gate->rules);
    free(gate);
}

struct row_sink *gate_rows_new(const struct summary_request *request, struct rules *rules, struct row_sink *out,
                               struct diag *diag)
{
    struct gate_rows *gate = NEW(struct gate_rows);
    *gate = (struct gate_rows){
        .relay.sink = {.begin = begin, .end = end}, .out = out, .request = request, .rules = rules, .diag = diag};
    return &gate->relay.sink;
}
