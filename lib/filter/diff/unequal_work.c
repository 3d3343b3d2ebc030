/* Why a limit on a rise cannot pass, though the numbers keep it: the two builds did not do the same work. */
#include "filter/diff/diff.h"

#include <math.h>

#define PARTIAL_ADVICE "or give --partial (PARTIAL=yes) if they are as in the baseline"

static bool is_notable(const struct work_check *check, fixed part, fixed whole)
{
    return part > 0 && !diag_tolerates(check->diag, fixed_double(part), fixed_double(whole));
}

bool work_was_skipped(const struct work_check *check)
{
    const struct same_work *work = &check->diff->work;
    return is_notable(check, work->skipped.size, work->sizes[OLD]);
}

struct carried_over work_carried_over(const struct work_check *check)
{
    const struct diff *diff = check->diff;
    if (!diff->builds.has_jobs)
        return (struct carried_over){.is_known = true};
    /* A job's cost is of all its rows, and --where may have kept only some. */
    enum job_cost cost = job_cost_of(diff->runs.measures.metrics.items[check->metric].id);
    if (cost != COST_COUNT && !diff->request->reading.rows.where.count) {
        struct carried_over carried = same_work_carry(&diff->work, &diff->builds, cost);
        if (carried.is_known)
            return carried;
    }
    /* Nothing can then be proven. But the jobs' share of the bytes tells whether they could matter. */
    double share = fixed_double(same_work_carry(&diff->work, &diff->builds, COST_SIZE).all) /
                   fmax(fixed_double(diff->work.sizes[OLD]), 1);
    return (struct carried_over){
        .all = (fixed)(fmax(fmin(share, 2), 0) * (double)MAX(diff->totals[check->metric].old, 0))};
}

fixed work_carried_in_row(const struct work_check *check, const struct cell *key, fixed old)
{
    const struct measures *measures = &check->diff->runs.measures;
    const size_t image = measures_key(measures, COL_IMAGE_NAME), type = measures_key(measures, COL_TYPE),
                 path = measures_key(measures, COL_FILE_NAME);
    if (old <= 0 || str_is(text_at(key, type), "Job"))
        return 0;
    if (image == NOT_FOUND || type == NOT_FOUND || path == NOT_FOUND)
        return old;
    const struct file_traffic *traffic =
        builds_find_traffic(&check->diff->builds, text_at(key, image), text_at(key, type), text_at(key, path));
    /* Rounded down to a whole unit, so that the parts of an unchanged row make no more than the row. */
    double part = traffic ? same_work_unrun_part(&check->diff->builds, traffic) : 0;
    return (fixed)floor(fixed_double(old) * part) * FIXED_ONE;
}

static void add_jobs(const struct work_check *check, size_t count, const char *verb, enum job_fate fate,
                     enum job_fate other, struct buf *sentence)
{
    buf_printf(sentence, "%zu job%s%s (", MAX(count, 1), plural_s(MAX(count, 1)), verb);
    same_work_list_jobs(&check->diff->builds, fate, other, sentence);
    buf_char(sentence, ')');
}

bool work_lacks_in_baseline(const struct work_check *check, struct buf *sentence)
{
    const struct same_work *work = &check->diff->work;
    if (work->is_baseline_idle) {
        buf_puts(sentence, ", but the baseline's build had nothing to do; make the baseline from a clean build");
        return true;
    }
    if (is_notable(check, work->skipped_before.size, work->sizes[NEW])) {
        buf_puts(sentence, ", but the baseline was cached or incremental: it skipped ");
        add_jobs(check, work->skipped_before.count, " that this build ran", JOB_SKIPPED_BEFORE, JOB_SKIPPED_BEFORE,
                 sentence);
    } else if (work->unlinked_program.len) {
        buf_printf(sentence, ", but the baseline linked nothing, and ran a program named %.*s, which this build links",
                   STR_ARG(work->unlinked_program));
    } else {
        return false;
    }
    buf_puts(sentence, "; make the baseline from a clean build, with an empty cache");
    return true;
}

/* Without jobs, little can be told. A build that stopped early or skipped work looks like an improvement. */
static bool lacks_without_jobs(const struct work_check *check, struct buf *sentence)
{
    const struct diff *diff = check->diff;
    size_t size = measures_metric_of(&diff->runs.measures, COL_SIZE);
    const struct change *total = &diff->totals[size == NOT_FOUND ? check->metric : size];
    bool has_halved = total->old > 0 && total->new != FIXED_NONE && total->new <= total->old / 2 && !check->has_floor;
    if (is_notable(check, diff->work.reused_objects, diff->work.objects))
        buf_puts(sentence, ", but this build used objects that it did not compile");
    else if (has_halved)
        buf_puts(sentence, ", but this build did half of the baseline's I/O or less");
    else
        return false;
    buf_printf(sentence, ", and %s no jobs to show what it left out; build from clean, or make a new baseline",
               diff->is_old_release ? "a baseline from before etwpipe 0.2.0 has" : "these summaries have");
    return true;
}

bool work_lacks_in_new_build(const struct work_check *check, bool has_all_costs, struct buf *sentence)
{
    const struct diff *diff = check->diff;
    const struct same_work *work = &diff->work;
    if (!diff->builds.has_jobs)
        return diff->is_of_builds && lacks_without_jobs(check, sentence);
    bool was_skipped = work_was_skipped(check);
    bool is_mostly_missing = 2 * (work->missing.size + work->skipped.size) > work->sizes[OLD];
    if (work->foreign_hit != NO_PLACE) {
        buf_puts(sentence, ", but ");
        buf_add(sentence, builds_file_name(&diff->builds, work->foreign_hit));
        buf_puts(sentence, " is not read as in the baseline, so the cache had objects from an earlier try; start from "
                           "the baseline's cache, or from an empty one");
        return true;
    }
    if ((was_skipped || is_mostly_missing) && !has_all_costs) {
        buf_puts(sentence, was_skipped ? ", but this build skipped " : ", but this build did not run ");
        add_jobs(check, was_skipped ? work->skipped.count : work->missing.count, "",
                 was_skipped ? JOB_SKIPPED : JOB_MISSING, JOB_PARTLY_SKIPPED, sentence);
        buf_puts(sentence, ", whose part of that total is not known; build from clean, or limit Size with no --where");
        return true;
    }
    if (check->is_partial || !(was_skipped || is_mostly_missing))
        return false;
    if (was_skipped) {
        buf_puts(sentence, ", but this build was cached or incremental: it skipped ");
        add_jobs(check, work->skipped.count, "", JOB_SKIPPED, JOB_PARTLY_SKIPPED, sentence);
        buf_puts(sentence, "; build from clean, " PARTIAL_ADVICE);
    } else {
        buf_puts(sentence, ", but over half of the baseline's work is missing, in ");
        add_jobs(check, work->missing.count, "", JOB_MISSING, JOB_MISSING, sentence);
        buf_puts(sentence,
                 "; if they were removed, accept a new baseline, and otherwise build from clean " PARTIAL_ADVICE);
    }
    return true;
}
