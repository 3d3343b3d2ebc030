#include "filter/diff/blame.h"

#include <stdlib.h>

#include "base/text.h"
#include "table/operations.h"

struct file_sums {
    struct changed_source source;
    fixed sizes[2], counts[2];
    bool is_written, is_read_by_riser;
};

static size_t metric_of(const struct diff *diff, enum column_id id)
{
    for (size_t i = 0; i < diff->runs.measures.metrics.count; i++)
        if (diff->runs.measures.metrics.items[i].id == id)
            return i;
    return NOT_FOUND;
}

static fixed value_of(const struct diff *diff, size_t side, size_t key, size_t metric)
{
    return metric == NOT_FOUND
               ? 0
               : MAX(diff->sides[side]->sums.items[key * diff->runs.measures.metrics.count + metric], 0);
}

static bool matches_any(struct str path, const char *globs)
{
    for (struct str rest = str_of(globs); rest.len;)
        if (str_glob(str_cut(&rest, '|'), path))
            return true;
    return false;
}

/* More readers raise a file's Size and Count by the same factor. So the file itself has grown only if Size per Count
 * has changed. */
static bool has_grown(const struct file_sums *file)
{
    if (file->sizes[NEW] <= file->sizes[OLD])
        return false;
    double ratio = fixed_double(file->sizes[NEW]) * fixed_double(file->counts[OLD]) /
                   (fixed_double(file->sizes[OLD]) * fixed_double(file->counts[NEW]));
    return !file->counts[NEW] || ratio > 1 + 1e-12 || ratio < 1 - 1e-12;
}

/* Files of the project come before those of the system, and files that grew before new ones: when someone adds an
 * #include, the edited file is the one that grew. */
static int by_likelihood(const void *left, const void *right, void *context)
{
    (void)context;
    const struct changed_source *a = left, *b = right;
    if (a->is_of_system != b->is_of_system)
        return COMPARE(a->is_of_system, b->is_of_system);
    return a->is_new != b->is_new ? COMPARE(a->is_new, b->is_new) : COMPARE(b->new - b->old, a->new - a->old);
}

changed_sources blame_find(const struct diff *diff, size_t metric)
{
    const struct measures *measures = &diff->runs.measures;
    const size_t name = measures_key(measures, COL_FILE_NAME), type = measures_key(measures, COL_TYPE),
                 image = measures_key(measures, COL_IMAGE_NAME), job = measures_key(measures, COL_JOB),
                 size = metric_of(diff, COL_SIZE), count = metric_of(diff, COL_COUNT);
    changed_sources found = {0};
    bool has_columns = name != NOT_FOUND && type != NOT_FOUND && size != NOT_FOUND;
    bool is_of_io = metric == size || metric == count;
    if (!has_columns || !is_of_io || change_delta(&diff->totals[metric]) <= 0)
        return found;

    struct cell *cells = mem_zeroed(measures->keys.count, sizeof *cells);
    struct map by_program = {0}, by_path = {0};
    VEC(fixed) rises = {0};
    VEC(struct file_sums) files = {0};
    for (size_t key = 0; key < diff->runs.keys.keys.count; key++) {
        diff_key_cells(diff, key, cells);
        *MAP_ENTRY(&by_program, rises, hash_text(text_at(cells, image))) +=
            value_of(diff, NEW, key, metric) - value_of(diff, OLD, key, metric);
    }
    for (size_t key = 0; key < diff->runs.keys.keys.count; key++) {
        diff_key_cells(diff, key, cells);
        struct file_sums *file = MAP_ENTRY(&by_path, files, hash_text(text_at(cells, name)));
        file->is_written |= str_is(text_at(cells, type), "Write");
        if (!str_is(text_at(cells, type), "Read"))
            continue;
        file->source.path = text_at(cells, name);
        file->source.old += value_of(diff, OLD, key, metric);
        file->source.new += value_of(diff, NEW, key, metric);
        file->source.jobs += job != NOT_FOUND && diff->sides[NEW]->rows.items[key];
        for (size_t side = OLD; side <= NEW; side++) {
            file->sizes[side] += value_of(diff, side, key, size);
            file->counts[side] += value_of(diff, side, key, count);
        }
        /* When a compiler reads more, so do its assembler and linker. A program is therefore counted as a cause if it
         * has a quarter of the total rise. */
        file->is_read_by_riser |= 4 * rises.items[map_get(&by_program, hash_text(text_at(cells, image)))] >=
                                  change_delta(&diff->totals[metric]);
    }
    for (size_t i = 0; i < files.count; i++) {
        struct file_sums *file = &files.items[i];
        struct str path = file->source.path;
        file->source.is_new = !file->sizes[OLD] && !file->counts[OLD];
        if (!path.len || file->is_written || !file->is_read_by_riser ||
            !(file->source.is_new ? file->sizes[NEW] > 0 : has_grown(file)) ||
            matches_any(path, "/proc/*|/sys/*|/dev/*|*<temporary>*|*<random>*"))
            continue;
        file->source.is_of_system =
            matches_any(path, "/usr/*|/lib*|/etc/*|/opt/*|/nix/*|*\\program files*|*\\windows\\*");
        VEC_PUSH(found, file->source);
    }
    VEC_SORT(found, by_likelihood, NULL);
    map_free(&by_program);
    map_free(&by_path);
    free(rises.items);
    free(files.items);
    free(cells);
    return found;
}

static void describe_source(const struct changed_source *source, struct buf *sentence)
{
    buf_add(sentence, source->path);
    buf_puts(sentence, source->is_new ? " is newly read" : " grew");
    if (source->jobs)
        buf_printf(sentence, ", in %zu job%s", source->jobs, plural_s(source->jobs));
}

void blame_describe(const struct diff *diff, size_t metric, struct buf *sentence)
{
    changed_sources found = blame_find(diff, metric);
    const struct changed_source *largest = NULL;
    for (size_t i = 1; i < found.count; i++)
        if (found.items[i].new - found.items[i].old >
            (largest ? largest->new - largest->old : found.items[0].new - found.items[0].old))
            largest = &found.items[i];
    if (found.count) {
        buf_puts(sentence, ": ");
        describe_source(&found.items[0], sentence);
    }
    if (largest) {
        buf_puts(sentence, ", and ");
        describe_source(largest, sentence);
    }
    size_t others = found.count - MIN(found.count, largest ? 2 : 1);
    if (others)
        buf_printf(sentence, "; %zu more source%s new or larger", others, others == 1 ? " is" : "s are");
    free(found.items);
}
