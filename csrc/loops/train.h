/* The training loop, the twin of advance() in reference.py.
 *
 * A visit brackets each score, tightens the brackets until they settle the rule, and updates.
 * The loop is written once. `method`, a constant in each copy, says where brackets come from. */

enum {
    CANONICAL, /* the scores themselves, on the weights in place */
    FLOAT64,   /* estimate_dense, on aligned copies of the weight vectors */
    NARROW,    /* narrow_sums, and then as FLOAT64 */
    DUAL       /* a panel of kernel estimates */
};

/* An update that the float32 weights have, and the real ones will get once its row is fetched. */
typedef struct {
    int64_t row, vector;
    double step, earlier_visits;
} pending_update;

typedef struct {
    double *low, *high;  /* the brackets of the visited row */
    double *buffer;      /* for its features */
    int64_t stride;      /* between the copied vectors in w, lag and w32 */
    double *w, *lag;
    float *w32, *sums;
    double *norms; /* narrow_norm of each vector */
    double tolerance, narrow_tolerance;
    pending_update pending[MOST_PENDING];
    int64_t pending_count, pending_limit;
    dual_space dual;
} workspace;

typedef struct {
    int64_t row, position, earlier_visits;
    row_view x; /* x.values is NULL until the features are needed */
} visit;

static int method_for(const pr_run *run) {
    if (run->kernel) return DUAL;
    if (run->narrow) return NARROW;
    /* Adding up the lanes of an estimate costs more than it saves on short rows. */
    const int64_t vectors = run->weights.vectors;
    const int64_t longest_short_row = vectors == 1 ? 4 : vectors < VD ? 8 * vectors : 16 * VD;
    return run->rows.stays_sparse || run->rows.width <= longest_short_row ? CANONICAL : FLOAT64;
}

static workspace take_workspace(arena *from, const pr_run *run) {
    const int64_t vectors = run->weights.vectors, width = run->rows.width;
    workspace work = {0};
    if (run->kernel) work.dual = take_dual_space(from, &run->rows, run->kernel);
    work.low = TAKE(from, double, vectors);
    work.high = TAKE(from, double, vectors);
    work.buffer = take_rows(from, &run->rows, 1);
    if (run->kernel || run->rows.stays_sparse) return work;
    work.stride = ROUND_UP(width, 2 * VF);
    work.w = TAKE(from, double, vectors * work.stride);
    work.lag = TAKE(from, double, run->lag.coef ? vectors * work.stride : 0);
    work.w32 = TAKE(from, float, vectors * work.stride);
    work.sums = TAKE(from, float, vectors);
    work.norms = TAKE(from, double, vectors);
    work.tolerance = float64_tolerance(width, run->bound_scale);
    work.narrow_tolerance = narrow_tolerance(width, run->bound_scale);
    /* Each pending update loosens the bound, and long rows leave more time for fetching. */
    work.pending_limit = MIN(1 + 1024 * vectors / (width + 1), MOST_PENDING);
    return work;
}

static int64_t advance_space(const pr_run *run) {
    arena measure = arena_at(NULL);
    take_workspace(&measure, run);
    return arena_size(&measure);
}

/* SplitMix64 and Fisher-Yates, as in core/rng.py. */
static uint64_t shuffle(int32_t *order, int64_t length, uint64_t random) {
    for (int64_t i = 0; i < length; i++) order[i] = (int32_t)i;
    for (int64_t last = length - 1; last > 0; last--) {
        uint64_t bits = random += 0x9E3779B97F4A7C15u;
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
        bits ^= bits >> 31;
        const uint64_t choices = (uint64_t)last + 1;
        const uint64_t other = ((bits >> 32) * choices + ((bits & 0xFFFFFFFFu) * choices >> 32)) >> 32;
        const int32_t moved = order[other];
        order[other] = order[last];
        order[last] = moved;
    }
    return random;
}

INLINE row_view features_of(const pr_run *run, workspace *work, visit *now) {
    if (!now->x.values) now->x = any_row(&run->rows, now->row, work->buffer);
    return now->x;
}

INLINE void set_bracket(workspace *work, int64_t c, interval bracket) {
    work->low[c] = bracket.low;
    work->high[c] = bracket.high;
}

/* Sparse rows reach all over the weights, where the processor cannot foresee it. */
INLINE void prefetch_weights(const pr_run *run, const int64_t vectors, int64_t position) {
    if (position >= run->length || run->rows.width * vectors < 1 << 16) return;
    const row_view x = sparse_row(&run->rows, run->order ? run->order[position] : position);
    for (int64_t j = 0; j < x.count; j++) prefetch_alone(run->weights.coef + x.columns[j] * vectors, 8 * MAX(vectors, VD));
}

/* Brackets every score of the visited row, and starts to fetch the row `ahead`. */
INLINE void bracket_all(const int method, const int64_t vectors, pr_run *run, workspace *work,
                        visit *now, int64_t ahead) {
    const pr_rows *rows = &run->rows;
    const double *b = run->weights.intercept;
    if (method == CANONICAL) {
        if (ahead != now->row) prefetch_row(rows, ahead);
        if (rows->stays_sparse && vectors > 1) prefetch_weights(run, vectors, now->position + 2);
        canonical_scores(&run->weights, features_of(run, work, now), work->low);
    } else if (method == FLOAT64) {
        const double *x = features_of(run, work, now).values;
        const double *next = is_plain(rows) ? dense_row(rows, ahead, NULL) : x;
        if (!is_plain(rows)) prefetch_row(rows, ahead);
        set_bracket(work, 0, estimate_dense(work->w, b[0], x, rows->width, work->tolerance, next));
        for (int64_t c = 1; c < vectors; c++)
            set_bracket(work, c, estimate_dense(work->w + c * work->stride, b[c], x, rows->width, work->tolerance, NULL));
    } else if (method == NARROW) {
        const float *row = narrow_at(run, now->row);
        const double unit = fabsf(*row);
        narrow_sums(integers_of(row), work->w32, work->stride, rows->width, vectors, (const char *)narrow_at(run, ahead), work->sums);
        for (int64_t c = 0; c < vectors; c++) {
            const double size = unit * work->norms[c];
            set_bracket(work, c, interval_around(unit * (double)work->sums[c], size * work->narrow_tolerance, size, b[c]));
        }
    } else {
        if (now->position >= run->ahead_stop) {
            run->ahead_start = now->position;
            run->ahead_stop = MIN(now->position + PANEL, run->length);
            const panel first = panel_of(run, 0);
            fill_panel(rows, run->ahead_start, run->ahead_stop, run->order, run->kernel, &run->weights, &first, &work->dual);
        }
        const int64_t offset = now->position - run->ahead_start;
        const panel own = panel_of(run, offset / PANEL);
        for (int64_t c = 0; c < vectors; c++)
            set_bracket(work, c, panel_interval(&own, offset % PANEL, c, b[c], run->bound_scale));
    }
}

/* Adds step*x to a copied vector. The lanes past the row stay zero. With `narrowed` the
 * float32 copy is made afresh. */
INLINE void update_copy(const int narrowed, const int averaged, workspace *work, int64_t c,
                        double step, double earlier_visits, row_view x) {
    double *w = work->w + c * work->stride, *lag = work->lag + c * work->stride;
    float *w32 = work->w32 + c * work->stride;
    vd norm = vd_set(0);
    for (int64_t j = 0; j < x.count; j += VD) {
        const vd value = LIKELY(j + VD <= x.count) ? vd_load(x.values + j)
                                                   : vd_load_some(x.values + j, first_lanes(x.count - j));
        const vd change = vd_mul(vd_set(step), value), updated = vd_add(vd_load(w + j), change);
        vd_store(w + j, updated);
        if (averaged) vd_store(lag + j, vd_add(vd_load(lag + j), vd_mul(vd_set(earlier_visits), change)));
        if (narrowed) {
            vd_store_f32(w32 + j, updated);
            norm = vd_add(norm, vd_abs(updated));
        }
    }
    if (narrowed) {
        double sum, unused;
        vd_sum_both(norm, norm, &sum, &unused);
        work->norms[c] = narrow_norm(sum);
    }
}

INLINE void update_narrow(const pr_run *run, workspace *work, const pending_update *next) {
    const int64_t c = next->vector;
    work->norms[c] = narrow_update(work->w32 + c * work->stride, work->norms[c], next->step,
                                   narrow_at(run, next->row), run->rows.width);
}

INLINE int changes_vector(const pending_update *updates, int64_t count, int64_t vector) {
    for (int64_t i = 0; i < count; i++)
        if (updates[i].vector == vector) return 1;
    return 0;
}

/* Gives the oldest `count` pending updates to the real weights, and renews their float32 copies. */
OUTLINE void apply_pending(const pr_run *run, workspace *work, int64_t count) {
    pending_update *pending = work->pending;
    const int averaged = run->lag.coef != NULL;
    row_view x = {NULL, NULL, 0};
    for (int64_t i = 0; i < count; i++) {
        const pending_update *next = pending + i;
        if (i == 0 || next->row != next[-1].row) x = any_row(&run->rows, next->row, work->buffer);
        if (changes_vector(next + 1, count - i - 1, next->vector))
            update_copy(0, averaged, work, next->vector, next->step, next->earlier_visits, x);
        else
            update_copy(1, averaged, work, next->vector, next->step, next->earlier_visits, x);
    }
    for (int64_t i = count; i < work->pending_count; i++)
        if (changes_vector(pending, count, pending[i].vector)) update_narrow(run, work, pending + i);
    work->pending_count -= count;
    for (int64_t i = 0; i < work->pending_count; i++) pending[i] = pending[count + i];
}

/* The real row is in slow memory, so training goes on with the narrow one while it is fetched. */
INLINE void defer_update(const pr_run *run, workspace *work, visit *now, int64_t c, double step) {
    const int64_t count = work->pending_count;
    const int is_new_row = count == 0 || work->pending[count - 1].row != now->row;
    if (count == MOST_PENDING || (is_new_row && count >= work->pending_limit)) {
        /* Short rows come so fast that the newest would still have to be waited for. */
        apply_pending(run, work, run->rows.width < 128 ? count - count / 3 : count);
        now->x.values = NULL; /* its buffer was used */
    }
    const pending_update next = {now->row, c, step, (double)now->earlier_visits};
    work->pending[work->pending_count++] = next;
    update_narrow(run, work, &next);
    if (is_new_row) prefetch_row(&run->rows, now->row);
}

/* Tightens a bracket to the float64 estimate, or with `exactly` to the canonical score.
 * Returns 0 if that score is not finite. */
OUTLINE int tighten(pr_run *run, workspace *work, visit *now, int64_t c, int exactly) {
    if (work->pending_count) {
        apply_pending(run, work, work->pending_count);
        now->x.values = NULL; /* its buffer was used */
    }
    const row_view x = features_of(run, work, now);
    const double b = run->weights.intercept[c];
    if (!exactly) {
        run->close_calls++;
        set_bracket(work, c, estimate_dense(work->w + c * work->stride, b, x.values, x.count, work->tolerance, NULL));
        return 1;
    }
    work->low[c] = work->high[c] = run->kernel
        ? canonical_dual(run->kernel, &run->weights, c, x.values, work->dual.support)
        : canonical_dot(work->w + c * work->stride, 1, x) + b;
    return all_finite(work->low + c, 1);
}

static void update_dual(pr_run *run, workspace *work, const visit *now, int64_t c, double step) {
    pr_kernel *kernel = run->kernel;
    if (!run->slots[now->row]) {
        const int64_t fresh = kernel->support.count++;
        ((int32_t *)kernel->support.pick)[fresh] = (int32_t)stored_index(&run->rows, now->row);
        run->slots[now->row] = (int32_t)fresh + 1;
        run->joined[fresh] = (int32_t)now->row;
        pack_support(kernel, fresh, fresh + 1, work->dual.support);
    }
    const int32_t slot = run->slots[now->row] - 1;
    const double one = 1;
    const row_view unit_row = {&one, &slot, 1};
    canonical_update(&run->weights, run->lag.coef, c, step, (double)now->earlier_visits, unit_row);
    const int64_t estimated = run->ahead_stop - run->ahead_start;
    for (int64_t index = (now->position + 1 - run->ahead_start) / PANEL; index * PANEL < estimated; index++) {
        const panel later = panel_of(run, index);
        adjust_panel(kernel, &later, slot, c, step);
    }
}

INLINE void update(const int method, pr_run *run, workspace *work, visit *now, int64_t c, double step) {
    const double earlier = (double)now->earlier_visits;
    if (method == DUAL) update_dual(run, work, now, c, step);
    else if (method == CANONICAL) canonical_update(&run->weights, run->lag.coef, c, step, earlier, now->x);
    else if (method == NARROW) defer_update(run, work, now, c, step);
    else update_copy(0, run->lag.coef != NULL, work, c, step, earlier, features_of(run, work, now));
    const double change = step * run->rule.intercept_step;
    run->weights.intercept[c] += change;
    if (run->lag.coef) run->lag.intercept[c] += earlier * change;
    pr_log *log = &run->log;
    if (log->visit) {
        log->visit[log->count] = now->earlier_visits;
        log->row[log->count] = (int32_t)now->row;
        log->vector[log->count] = (int32_t)c;
        log->step[log->count++] = step;
    }
}

INLINE double weight_of(const pr_run *run, int64_t row, int is_own) {
    const double weight = run->sample_weight ? run->sample_weight[row] : 1;
    if (!run->own_weight) return weight;
    const double *const by_class[2] = {run->rest_weight, run->own_weight};
    return by_class[is_own][run->targets[row]] * weight;
}

INLINE int is_mistake(const pr_rule *rule, double lead, int is_higher_class) {
    if (LIKELY(lead != rule->margin)) return lead < rule->margin;
    return rule->tie != (is_higher_class ? PR_TIE_POSITIVE : PR_TIE_NEGATIVE);
}

/* Each vector on its own against the rest. Returns the updates, or -1 on overflow. */
INLINE int64_t correct_each(const int method, const int64_t vectors, pr_run *run,
                            workspace *work, visit *now) {
    const pr_rule *rule = &run->rule;
    const int64_t own = run->targets[now->row] - rule->first_class;
    int64_t updates = 0;
    for (int64_t c = 0; c < vectors; c++) {
        const double t = sign_of(c == own);
        for (int exactly = method != NARROW; method != CANONICAL; exactly = 1) {
            const double one_end = t * work->low[c], other_end = t * work->high[c];
            if (LIKELY(MIN(one_end, other_end) > rule->margin)) goto next_vector;
            if (LIKELY(MAX(one_end, other_end) < rule->margin)) break;
            if (!tighten(run, work, now, c, exactly)) return -1;
            if (exactly) break;
        }
        if (is_mistake(rule, t * work->low[c], c == own)) {
            update(method, run, work, now, c, rule->eta0 * t * weight_of(run, now->row, c == own));
            updates++;
        }
    next_vector:;
    }
    return updates;
}

/* The true class against its best rival. Returns as correct_each does. */
INLINE int64_t correct_rivals(const int method, const int64_t vectors, pr_run *run,
                              workspace *work, visit *now) {
    const pr_rule *rule = &run->rule;
    const int64_t own = run->targets[now->row];
    const double *low = work->low, *high = method == CANONICAL ? low : work->high;
    int beats_all = 1;
    for (int64_t c = 0; c < vectors; c++) beats_all &= (c == own) | (low[own] - high[c] > rule->margin);
    if (LIKELY(beats_all)) return 0;
    for (int exactly = method != NARROW; method != CANONICAL; exactly = 1) {
        int clear;
        const int64_t likely = likely_best(low, high, vectors, own, &clear);
        const double to_beat = low[likely];
        if (clear && (high[own] - to_beat < rule->margin || low[own] - high[likely] > rule->margin)) break;
        for (int64_t c = 0; c < vectors; c++)
            if ((c == own || high[c] >= to_beat) && !tighten(run, work, now, c, exactly))
                return -1;
        if (exactly) break;
    }
    /* By now the lower ends lead to the decisions that the canonical scores would. */
    const int64_t rival = best_of(low, vectors, own, rule->tie == PR_TIE_POSITIVE);
    if (!is_mistake(rule, low[own] - low[rival], own > rival)) return 0;
    const double step = rule->eta0 * weight_of(run, now->row, 1);
    update(method, run, work, now, own, step);
    update(method, run, work, now, rival, -step);
    return 1;
}

INLINE int64_t correct(const int method, const int64_t vectors, pr_run *run, workspace *work, visit *now) {
    if (method == CANONICAL && !all_finite(work->low, vectors)) return -1;
    return vectors > 1 && run->rule.argmax ? correct_rivals(method, vectors, run, work, now)
                                           : correct_each(method, vectors, run, work, now);
}

static void end_pass(pr_run *run) {
    run->mistakes[run->passes_ended++] = run->pass_updates;
    run->passes_left = run->pass_updates ? run->passes_left - 1 : 0;
    run->position = run->pass_updates = run->ahead_start = run->ahead_stop = 0;
    if (run->shuffle && run->passes_left) run->random = shuffle(run->order, run->length, run->random);
}

INLINE int has_room(const pr_run *run) {
    return (!run->log.visit || run->log.room - run->log.count >= run->weights.vectors) &&
           (!run->kernel || run->kernel->support.count < run->support_room);
}

/* How many visits ahead to fetch: far enough to hide the latency of memory. */
INLINE int64_t fetch_distance(const int method, const pr_rows *rows) {
    if (rows->starts) return 8;
    const int64_t bytes = method == NARROW ? narrow_stride(rows->width) : stored_bytes(rows);
    return MIN(64, 1 + 4096 / MAX(bytes, 1));
}

/* What screening needs of a run, in locals, which no store can be thought to change. */
typedef struct {
    const char *rows;
    const int32_t *order;
    int64_t width, stride;
} narrow_rows;

INLINE const float *screened_at(narrow_rows from, int64_t position) {
    return (const float *)(from.rows + (from.order ? from.order[position] : position) * from.stride);
}

INLINE void fetch_batch(const pr_run *run, narrow_rows from, int64_t position) {
    if (!from.order) prefetch_bytes(screened_at(from, position), VD * from.stride);
    for (int r = 0; from.order && r < VD; r++) {
        prefetch_alone(screened_at(from, position + r), 4 + 2 * ROUND_UP(from.width, VF));
        PREFETCH(run->targets + from.order[position + r]);
    }
}

/* With one weight vector: of the VD rows from `position` on, those that are not surely right and
 * those that are surely wrong, a bit for each. Rows from `stop` on repeat the one before. */
INLINE unsigned screen_batch(const pr_run *run, const workspace *work, narrow_rows from,
                             int64_t position, int64_t stop, unsigned *wrong) {
    const float *rows[VD];
    if (LIKELY(position + VD <= stop)) {
        UNROLL for (int r = 0; r < VD; r++) rows[r] = screened_at(from, position + r);
    } else {
        UNROLL for (int r = 0; r < VD; r++) rows[r] = screened_at(from, MIN(position + r, stop - 1));
    }
    vd low, high;
    const double error = work->norms[0] * work->narrow_tolerance;
    narrow_leads(rows, work->w32, from.width, error, run->weights.intercept[0], &low, &high);
    *wrong = vd_greater(vd_set(run->rule.margin), high);
    return ~vd_greater(low, vd_set(run->rule.margin)) & ((1u << VD) - 1);
}

INLINE int64_t run_visits(const int method, const int64_t vectors, const int32_t *order, pr_run *run,
                          workspace *work, int64_t visits_left, int64_t updates_left) {
    const int64_t distance = fetch_distance(method, &run->rows);
    const int is_screened = method == NARROW && vectors == 1;
    const narrow_rows narrow = {run->narrow, order, run->rows.width, narrow_stride(run->rows.width)};
    while (visits_left > 0 && updates_left > 0 && run->passes_left > 0 &&
           run->passes_ended < run->passes_room && has_room(run)) {
        const int64_t start = run->position, last = run->length - 1, base = run->visits - start;
        int64_t position = start, stop = start + MIN(run->length - start, visits_left);
        int64_t fetched = start + distance;
        while (position < stop) {
            unsigned wrong = 0;
            if (is_screened) {
                if (fetched < position + distance + VD && fetched + VD <= last) {
                    fetch_batch(run, narrow, fetched);
                    fetched += VD;
                }
                const unsigned unsure = screen_batch(run, work, narrow, position, stop, &wrong);
                if (!unsure) {
                    position = MIN(position + VD, stop);
                    continue;
                }
                position += lowest_bit(unsure);
                wrong &= unsure & -unsure;
            }
            visit now = {order ? order[position] : position, position, base + position, {NULL, NULL, 0}};
            int64_t updates = 1;
            if (is_screened && LIKELY(wrong)) {
                const int is_own = *screened_at(narrow, position) > 0;
                update(method, run, work, &now, 0, copysign(run->rule.eta0, *screened_at(narrow, position)) * weight_of(run, now.row, is_own));
            } else {
                if (is_screened) {
                    set_bracket(work, 0, (interval){-HUGE_VAL, HUGE_VAL});
                } else {
                    int64_t ahead = MIN(position + distance, last);
                    if (order) {
                        ahead = order[ahead];
                        PREFETCH(run->targets + ahead);
                        if (run->rows.starts) PREFETCH(run->rows.starts + order[MIN(position + 3 * distance, last)]);
                    }
                    bracket_all(method, vectors, run, work, &now, ahead);
                }
                updates = correct(method, vectors, run, work, &now);
            }
            position++;
            if (LIKELY(updates == 0)) continue;
            if (updates < 0) return now.row;
            run->pass_updates += updates;
            if (--updates_left == 0 || run->restart || !has_room(run)) break;
        }
        run->position = position;
        run->visits = base + position;
        visits_left -= position - start;
        if (position == run->length || (run->restart && run->pass_updates)) end_pass(run);
    }
    return PR_FINE;
}

static void transpose(const pr_weights *from, int64_t width, double *copies, int64_t stride, int back) {
    for (int64_t c = 0; c < from->vectors; c++) {
        double *copy = copies + c * stride;
        if (back) for (int64_t j = 0; j < width; j++) from->coef[j * from->vectors + c] = copy[j];
        else for (int64_t j = 0; j < stride; j++) copy[j] = j < width ? from->coef[j * from->vectors + c] : 0;
    }
}

static void copy_weights(const pr_run *run, workspace *work, int back) {
    transpose(&run->weights, run->rows.width, work->w, work->stride, back);
    if (run->lag.coef) transpose(&run->lag, run->rows.width, work->lag, work->stride, back);
}

static void narrow_weights(const pr_run *run, workspace *work) {
    for (int64_t c = 0; c < run->weights.vectors; c++) {
        double sum = 0;
        for (int64_t j = c * work->stride; j < (c + 1) * work->stride; j++) {
            work->w32[j] = (float)work->w[j];
            sum += fabs(work->w[j]);
        }
        work->norms[c] = narrow_norm(sum);
    }
}

#define DEFINE_LOOP(name, method, vectors)                                                        \
    OUTLINE int64_t name(pr_run *run, workspace *work, int64_t visits, int64_t updates) {   \
        return run_visits(method, vectors, run->order, run, work, visits, updates);                           \
    }
DEFINE_LOOP(canonical_one, CANONICAL, 1)
DEFINE_LOOP(canonical_many, CANONICAL, run->weights.vectors)
DEFINE_LOOP(float64_one, FLOAT64, 1)
DEFINE_LOOP(float64_many, FLOAT64, run->weights.vectors)
OUTLINE int64_t narrow_one(pr_run *run, workspace *work, int64_t visits, int64_t updates) {
    if (run->order) return run_visits(NARROW, 1, run->order, run, work, visits, updates);
    return run_visits(NARROW, 1, NULL, run, work, visits, updates);
}
DEFINE_LOOP(narrow_many, NARROW, run->weights.vectors)
DEFINE_LOOP(dual_many, DUAL, run->weights.vectors)

static int64_t advance(pr_run *run, int64_t max_visits, int64_t max_updates, void *space) {
    arena from = arena_at(space);
    workspace work = take_workspace(&from, run);
    const int method = method_for(run), one = run->weights.vectors == 1;
    if (method == DUAL) return dual_many(run, &work, max_visits, max_updates);
    if (method == CANONICAL) return (one ? canonical_one : canonical_many)(run, &work, max_visits, max_updates);
    copy_weights(run, &work, 0);
    if (method == NARROW) narrow_weights(run, &work);
    const int64_t fault = method == NARROW ? (one ? narrow_one : narrow_many)(run, &work, max_visits, max_updates)
                                           : (one ? float64_one : float64_many)(run, &work, max_visits, max_updates);
    apply_pending(run, &work, work.pending_count);
    copy_weights(run, &work, 1);
    return fault;
}

/* One pass over one row. Changes below 1e250 cannot take a finite weight to infinity, so there
 * is never anything to undo. */
static int learn_row(pr_run *run, int64_t *visits, const char *row, int32_t target) {
    double buffer[PR_SINGLE_WIDTH + 16], scores[PR_SINGLE_VECTORS];
    run->rows.values = row;
    run->targets = &target;
    visit now = {0, 0, *visits, any_row(&run->rows, 0, buffer)};
    int tame = run->rule.eta0 * MAX(weight_of(run, 0, 0), weight_of(run, 0, 1)) < 1e100 && fabs(run->rule.intercept_step) < 1e100;
    for (int64_t j = 0; j < now.x.count; j++) tame &= fabs(now.x.values[j]) < 1e100;
    workspace work = {0};
    work.low = scores;
    canonical_scores(&run->weights, now.x, scores);
    const int64_t updates = tame ? correct(CANONICAL, run->weights.vectors, run, &work, &now) : -1;
    run->targets = NULL;
    if (updates >= 0) {
        ++*visits;
        run->mistakes[0] = updates;
    }
    return (int)updates;
}
