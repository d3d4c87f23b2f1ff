/* Scores, predictions and error counts. */

typedef struct {
    dual_space dual;
    panel estimates;
    double *buffers;    /* for TILE rows */
    double *low, *high; /* PANEL x vectors, and vectors */
} score_parts;

static score_parts take_score_parts(arena *from, const pr_rows *rows, const pr_model *model) {
    const int64_t vectors = model->weights.vectors;
    score_parts parts = {0};
    if (model->kernel) {
        parts.dual = take_dual_space(from, rows, model->kernel);
        parts.estimates = take_panel(from, rows, vectors);
    } else {
        parts.buffers = take_rows(from, rows, TILE);
    }
    parts.low = TAKE(from, double, PANEL *vectors + VD);
    parts.high = TAKE(from, double, vectors);
    return parts;
}

static int64_t score_space(const pr_rows *rows, const pr_model *model) {
    arena measure = arena_at(NULL);
    take_score_parts(&measure, rows, model);
    return arena_size(&measure);
}

/* Canonical scores of PANEL rows that are stored by columns, side by side in the lanes. */
INLINE void score_columns(const pr_rows *rows, int64_t start, const pr_weights *weights,
                          double *out) {
    const int64_t vectors = weights->vectors;
    for (int64_t c = 0; c < vectors; c++) {
        for (int first = 0; first < PANEL; first += TILE * VD) {
            const double *column = (const double *)rows->values + start + first;
            vd total[TILE];
            UNROLLED_FOR (int k = 0; k < TILE; k++) total[k] = vd_set(0);
            for (int64_t j = 0; j < rows->width; j++, column += rows->column_length) {
                const vd weight = vd_set(weights->coef[j * vectors + c]);
                if (c == 0) prefetch_bytes(column + PANEL, 8 * TILE * VD);
                UNROLLED_FOR (int k = 0; k < TILE; k++)
                    total[k] = vd_add(total[k], vd_mul(weight, vd_load(column + k * VD)));
            }
            double sums[TILE * VD];
            UNROLLED_FOR (int k = 0; k < TILE; k++) vd_store(sums + k * VD, total[k]);
            for (int r = 0; r < TILE * VD; r++)
                out[(first + r) * vectors + c] = sums[r] + weights->intercept[c];
        }
    }
}

/* The same for short rows and one vector, where all else would take longer than the sums. */
INLINE void score_short_rows(const pr_rows *rows, int64_t start, const pr_weights *weights,
                             double *out) {
    const int64_t width = rows->width;
    for (int first = 0; first < PANEL; first += TILE) {
        const double *x = (const double *)rows->values + (start + first) * width;
        double total[TILE] = {0};
        prefetch_bytes(x + 512, 8 * TILE * width);
        for (int64_t j = 0; j < width; j++) {
            UNROLLED_FOR (int r = 0; r < TILE; r++) total[r] += weights->coef[j] * x[r * width + j];
        }
        UNROLLED_FOR (int r = 0; r < TILE; r++) out[first + r] = total[r] + weights->intercept[0];
    }
}

/* Scores the next PANEL rows in one of those two ways, if either fits. */
static int score_panel(SPAN, const pr_weights *weights, double *out) {
    if (stop - start < PANEL || rows->pick || rows->scale || rows->tails) return 0;
    if (rows->column_length)
        score_columns(rows, start, weights, out);
    else if (is_plain(rows) && weights->vectors == 1 && rows->width <= 32)
        score_short_rows(rows, start, weights, out);
    else
        return 0;
    return 1;
}

/* Canonical scores of up to TILE rows from `start` on, into parts->low. */
INLINE void score_tile(SPAN, const pr_weights *weights, const score_parts *parts) {
    const int64_t vectors = weights->vectors, count = MIN(TILE, stop - start);
    for (int64_t i = start + 2 * TILE; i < MIN(start + 3 * TILE, stop); i++)
        if (rows->starts || rows->column_length || stored_bytes(rows) < 2048) prefetch_row(rows, i);
    if (rows->stays_sparse || count < TILE) {
        for (int64_t r = 0; r < count; r++)
            canonical_scores(weights, any_row(rows, start + r, parts->buffers),
                             parts->low + r * vectors);
        return;
    }
    const int64_t room = is_plain(rows) ? 0 : row_room(rows);
    const double *x[TILE];
    for (int r = 0; r < TILE; r++) x[r] = dense_row(rows, start + r, parts->buffers + r * room);
    for (int64_t first = 0; first < vectors; first += VD) {
        double sums[TILE][VD];
        const int64_t used = MIN(VD, vectors - first);
        canonical_tile(0, x, rows->width, weights->coef + first, vectors, used, sums);
        for (int64_t c = 0; c < used; c++)
            for (int r = 0; r < TILE; r++)
                parts->low[r * vectors + first + c] = sums[r][c] + weights->intercept[first + c];
    }
}

static void scores(SPAN, const pr_model *model, double *out, void *space) {
    arena from = arena_at(space);
    const score_parts parts = take_score_parts(&from, rows, model);
    const int64_t vectors = model->weights.vectors;
    while (score_panel(rows, start, stop, &model->weights, out + start * vectors)) start += PANEL;
    for (int64_t i = start; i < stop; i += TILE) {
        score_tile(rows, i, stop, &model->weights, &parts);
        memcpy(out + i * vectors, parts.low, (size_t)(MIN(TILE, stop - i) * vectors) * sizeof *out);
    }
}

/* The classify functions write the classes of rows [start, stop) to out[0 ...], and -1 where a
 * score is not finite. */
INLINE void classify_filtered(SPAN, const pr_model *model, const score_parts *parts, int32_t *out) {
    const double *w = model->weights.coef, b = model->weights.intercept[0];
    const double tolerance = float64_tolerance(rows->width, model->bound_scale);
    const int64_t distance = fetch_distance(FLOAT64, rows);
    for (int64_t i = start; i < stop; i++) {
        const row_view x = any_row(rows, i, parts->buffers);
        const int64_t ahead = MIN(i + distance, rows->count - 1);
        if (!is_plain(rows)) prefetch_row(rows, ahead);
        const interval bracket =
            estimate_dense(w, b, x.values, x.count, tolerance,
                           is_plain(rows) ? dense_row(rows, ahead, NULL) : x.values);
        out[i - start] = bracket.low > 0;
        if (LIKELY(bracket.low * bracket.high > 0)) continue; /* one branch, whatever the class */
        const double score = canonical_dot(w, 1, x) + b;
        out[i - start] = class_of(&score, 1, model->tie_is_high);
    }
}

INLINE void classify_canonical(SPAN, const pr_model *model, const score_parts *parts,
                               int32_t *out) {
    const int64_t vectors = model->weights.vectors;
    for (int64_t i = start; i < stop; i += TILE) {
        score_tile(rows, i, MIN(stop - i < TILE ? stop : i + 3 * TILE, rows->count),
                   &model->weights, parts);
        for (int64_t r = 0; r < MIN(TILE, stop - i); r++)
            out[i - start + r] = class_of(parts->low + r * vectors, vectors, model->tie_is_high);
    }
}

static void classify_dual(SPAN, const pr_model *model, const score_parts *parts, int32_t *out) {
    const int64_t vectors = model->weights.vectors;
    double *low = parts->low, *high = parts->high;
    fill_panel(rows, start, stop, NULL, model->kernel, &model->weights, &parts->estimates,
               &parts->dual);
    for (int64_t r = 0; r < stop - start; r++) {
        for (int64_t c = 0; c < vectors; c++) {
            const interval bracket = panel_interval(
                &parts->estimates, r, c, model->weights.intercept[c], model->bound_scale);
            low[c] = bracket.low;
            high[c] = bracket.high;
        }
        int clear;
        const double to_beat = low[likely_best(low, high, vectors, -1, &clear)];
        if (vectors == 1) clear = low[0] > 0 || high[0] < 0;
        for (int64_t c = 0; !clear && c < vectors; c++)
            if (high[c] >= to_beat)
                low[c] =
                    canonical_dual(model->kernel, model->kernel->support.count, &model->weights, c,
                                   any_row(rows, start + r, parts->dual.row), parts->dual.support);
        out[r] = class_of(low, vectors, model->tie_is_high);
    }
}

/* At most PANEL rows. */
static void classify(SPAN, const pr_model *model, const score_parts *parts, int32_t *out) {
    const int64_t vectors = model->weights.vectors;
    if (model->kernel)
        classify_dual(rows, start, stop, model, parts, out);
    else if (score_panel(rows, start, stop, &model->weights, parts->low))
        for (int r = 0; r < PANEL; r++)
            out[r] = class_of(parts->low + r * vectors, vectors, model->tie_is_high);
    else if (vectors == 1 && !rows->stays_sparse)
        classify_filtered(rows, start, stop, model, parts, out);
    else
        classify_canonical(rows, start, stop, model, parts, out);
}

static int64_t predict(SPAN, const pr_model *model, int32_t *out, void *space) {
    arena from = arena_at(space);
    const score_parts parts = take_score_parts(&from, rows, model);
    for (int64_t first = start; first < stop; first += PANEL) {
        const int64_t last = MIN(first + PANEL, stop);
        classify(rows, first, last, model, &parts, out + first);
        for (int64_t i = first; i < last; i++)
            if (out[i] < 0) return i;
    }
    return PR_FINE;
}

/* The weight of row i if this is not its class, and else 0. */
INLINE double error_of(const pr_run *run, int64_t i, int32_t predicted) {
    const int is_own = run->rule.argmax | (run->targets[i] == run->rule.first_class);
    const double weight = weight_of(run, i, is_own);
    return predicted != (run->rule.argmax ? run->targets[i] : is_own) ? weight : 0;
}

/* Adds the weights of the misclassified rows to *errors, until that reaches the limit. */
static int64_t count_errors(const pr_run *run, int64_t start, int64_t stop, const pr_model *model,
                            double limit, double *errors, void *space) {
    arena from = arena_at(space);
    const score_parts parts = take_score_parts(&from, &run->rows, model);
    double total = *errors;
    for (int64_t first = start; first < stop && total < limit; first += PANEL) {
        int32_t classes[PANEL];
        const int64_t last = MIN(first + PANEL, stop);
        classify(&run->rows, first, last, model, &parts, classes);
        for (int64_t i = first; i < last && total < limit; i++) {
            if (classes[i - first] < 0) return i;
            total += error_of(run, i, classes[i - first]);
        }
    }
    *errors = total;
    return PR_FINE;
}

/* Of the suspects from `first` on: a bit for each of up to 32 that are surely misclassified. With
 * 16-bit rows, `work` has the float32 weights that training has just left. */
INLINE unsigned surely_wrong(const pr_run *run, const pr_pocket *pocket, const workspace *work,
                             const score_parts *parts, int64_t first) {
    const int64_t count = MIN(32, run->rows.count - first);
    unsigned wrong = 0;
    if (run->narrow && run->weights.vectors == 1) {
        const narrow_rows from = {run->narrow, pocket->suspects, run->rows.width,
                                  narrow_stride(run->rows.width), 0};
        for (int r = 0; r + VD <= count; r += VD) {
            unsigned some;
            screen_batch(run, work, from, 0, first + r, first + count, &some);
            wrong |= some << r;
        }
        return wrong;
    }
    int32_t stored[32], classes[32];
    pr_rows some = run->rows;
    some.pick = stored;
    some.count = count;
    for (int r = 0; r < count; r++)
        stored[r] = (int32_t)stored_index(&run->rows, pocket->suspects[first + r]);
    classify(&some, 0, count, pocket->model, parts, classes);
    for (int r = 0; r < count; r++)
        wrong |= (unsigned)(error_of(run, pocket->suspects[first + r], classes[r]) > 0) << r;
    return wrong;
}

/* Whether the errors reach the limit. A row that is wrong moves halfway to the front of the
 * suspects, so the usual ones soon come first and most rows are never looked at. */
static int reaches_limit(const pr_run *run, const pr_pocket *pocket, const workspace *work,
                         const score_parts *parts) {
    int32_t *suspects = pocket->suspects;
    double total = 0;
    for (int64_t first = 0; first < run->rows.count && total < pocket->limit; first += 32) {
        for (unsigned wrong = surely_wrong(run, pocket, work, parts, first); wrong;
             wrong &= wrong - 1) {
            const int64_t at = first + lowest_bit(wrong);
            const int32_t row = suspects[at];
            total += error_of(run, row, -1);
            suspects[at] = suspects[at / 2];
            suspects[at / 2] = row;
        }
    }
    return total >= pocket->limit;
}

static int64_t contend(pr_run *run, int64_t max_visits, int64_t max_updates, pr_pocket *pocket,
                       void *space) {
    arena from = arena_at(pocket->space);
    const score_parts parts = take_score_parts(&from, &run->rows, pocket->model);
    from = arena_at(space);
    const workspace work = take_workspace(&from, run);
    const int64_t last_visit = run->visits + max_visits;
    for (pocket->found = 0; max_updates > 0 && !pocket->found; max_updates--) {
        const int64_t before = run->updates;
        const int64_t fault = advance(run, last_visit - run->visits, 1, space);
        if (fault != PR_FINE || run->updates == before) return fault;
        pocket->found = !reaches_limit(run, pocket, &work, &parts);
    }
    return PR_FINE;
}

static void count_pairs(const int32_t *first, const int32_t *second, int64_t count, int64_t size,
                        int64_t *counts) {
    for (int64_t i = 0; i < count; i++) counts[(first[i] + 1) * (size + 1) + second[i] + 1]++;
}
