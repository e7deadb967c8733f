#include "api/serialize.h"
#include "cv/result.h"

/* Lower bounds on serialized sizes in bytes, which limit what a corrupt count can allocate. */
enum { MIN_CURVE_SIZE = 8, MIN_CANDIDATE_SIZE = 80 };

static void serialize_candidate_path(pr_codec *codec, void *object)
{
    penreg_cv *cv = object;
    pr_serialize_path(codec, &cv->path);
}

static pr_curve serialize_curve(pr_codec *codec, penreg_cv *cv, int64_t target)
{
    const pr_target_path *target_path = &cv->path->target_paths[target];
    const int64_t length = target_path->length;
    pr_curve curve = cv->curves[target];
    curve.mean = pr_serialize_array(codec, &cv->arena, curve.mean, length);
    curve.se = pr_serialize_array(codec, &cv->arena, curve.se, length);
    if (pr_serialize_flag(codec, curve.fold_errors != NULL))
        curve.fold_errors =
            pr_serialize_array(codec, &cv->arena, curve.fold_errors, cv->folds * length);
    if (cv->fold_of_row)
        curve.predictions =
            pr_serialize_array(codec, &cv->arena, curve.predictions, cv->rows * length);
    if (!codec->status)
        pr_validate(codec, pr_find_min_error(target_path, &curve, length) >= 0, "errors");
    return curve;
}

static void serialize_errors(pr_codec *codec, void *object)
{
    penreg_cv *cv = object;
    penreg_cv copy = *cv;
    const bool has_predictions = pr_serialize_flag(codec, copy.fold_of_row != NULL);
    copy.rows = pr_serialize_integer(codec, copy.rows, 1, has_predictions ? PR_MAX_SIZE : INT64_MAX,
                                     "rows");
    copy.folds = pr_serialize_integer(codec, copy.folds, 1, PR_MAX_SIZE, "folds");
    copy.metric =
        (penreg_metric)pr_serialize_integer(codec, copy.metric, 0, PENREG_METRIC_AUC, "metric");
    if (has_predictions)
        copy.fold_of_row = pr_serialize_indices(
            codec, &copy.arena, (pr_index_list){.data = copy.fold_of_row, .count = copy.rows}, -1,
            copy.folds);
    copy.curves = pr_allocate_if_reading(codec, &copy.arena, copy.curves, copy.path->targets,
                                         sizeof *copy.curves, MIN_CURVE_SIZE);
    if (codec->is_reading) *cv = copy;
    for (int64_t t = 0; t < cv->path->targets && !codec->status; t++) {
        const pr_curve curve = serialize_curve(codec, cv, t);
        if (codec->is_reading) cv->curves[t] = curve;
    }
}

/* A presence flag and then, unless *member is NULL, `count` flags. */
static void serialize_optional_flags(pr_codec *codec, pr_arena *arena, bool **member, int64_t count)
{
    if (!pr_serialize_flag(codec, *member != NULL)) return;
    bool *flags =
        pr_allocate_if_reading(codec, arena, *member, count, sizeof *flags, sizeof(int64_t));
    if (codec->is_reading) *member = flags;
    for (int64_t k = 0; k < count && !codec->status; k++) {
        const bool flag = pr_serialize_flag(codec, flags[k]);
        if (codec->is_reading) flags[k] = flag;
    }
}

static void serialize_convergence(pr_codec *codec, void *object)
{
    penreg_cv *cv = object;
    for (int64_t t = 0; t < cv->path->targets; t++)
        serialize_optional_flags(codec, &cv->arena, &cv->curves[t].converged,
                                 cv->path->target_paths[t].length);
}

static void serialize_excluded_folds(pr_codec *codec, void *object)
{
    penreg_cv *cv = object;
    for (int64_t t = 0; t < cv->path->targets; t++)
        serialize_optional_flags(codec, &cv->arena, &cv->curves[t].is_excluded, cv->folds);
}

static char *copy_text(pr_codec *codec, pr_arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = PR_ALLOC(arena, char, (int64_t)size);
    codec->status = arena->status;
    return copy ? memcpy(copy, text, size) : NULL;
}

static void serialize_warnings(pr_codec *codec, void *object)
{
    penreg_cv *cv = object;
    for (int64_t t = 0; t < cv->path->targets; t++) {
        pr_curve *curve = &cv->curves[t];
        if (!pr_serialize_flag(codec, curve->warning != NULL)) continue;
        const char *warning = pr_serialize_text(codec, curve->warning);
        if (codec->is_reading && warning) curve->warning = copy_text(codec, &cv->arena, warning);
    }
}

/* The result for one L1 ratio. */
static void serialize_candidate(pr_codec *codec, penreg_cv *candidate)
{
    static const pr_section SECTIONS[] = {
        {.tag = "PATH", .role = PR_SECTION_CORE, .serialize = serialize_candidate_path},
        {.tag = "ERRS", .role = PR_SECTION_CORE, .serialize = serialize_errors},
        {.tag = "CONV", .role = PR_SECTION_ANCILLARY, .serialize = serialize_convergence},
        {.tag = "EXCL", .role = PR_SECTION_ANCILLARY, .serialize = serialize_excluded_folds},
        {.tag = "WARN", .role = PR_SECTION_ANCILLARY, .serialize = serialize_warnings},
        {0}};
    pr_serialize_sections(codec, SECTIONS, candidate);
}

static bool are_compatible(const penreg_path *a, const penreg_path *b)
{
    return a->cols == b->cols && a->targets == b->targets && a->family == b->family;
}

static void serialize_search(pr_codec *codec, penreg_cv *cv, int64_t count)
{
    if (codec->is_reading) {
        cv->candidates = pr_allocate_if_reading(codec, &cv->arena, NULL, count, sizeof(penreg_cv *),
                                                MIN_CANDIDATE_SIZE);
        cv->candidate_count = cv->candidates ? count : 0;
    }
    for (int64_t k = 0; k < cv->candidate_count && !codec->status; k++) {
        if (codec->is_reading) codec->status = pr_cv_create(&cv->candidates[k]);
        if (!codec->status) serialize_candidate(codec, cv->candidates[k]);
        if (!codec->status)
            pr_validate(codec, are_compatible(cv->candidates[k]->path, cv->candidates[0]->path),
                        "candidate");
    }
}

static void serialize_candidates(pr_codec *codec, void *object)
{
    penreg_cv **handle = object;
    if (codec->is_reading) codec->status = pr_cv_create(handle);
    if (codec->status) return;
    const int64_t count =
        pr_serialize_integer(codec, (*handle)->candidate_count, 0, PR_MAX_SIZE, "candidates");
    if (count == 0)
        serialize_candidate(codec, *handle);
    else
        serialize_search(codec, *handle, count);
}

void pr_serialize_cv(pr_codec *codec, void *handle)
{
    static const pr_section SECTIONS[] = {
        {.tag = "CAND", .role = PR_SECTION_CORE, .serialize = serialize_candidates}, {0}};
    pr_serialize_sections(codec, SECTIONS, handle);
}
