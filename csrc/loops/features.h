/* From stored rows to float64 features. The twin of backends/python/features.py. */

typedef struct {
    const double *values;
    const int32_t *columns; /* NULL if dense */
    int64_t count;
} row_view;

/* Doubles in a buffer for one row, with room for vector stores past its end. */
INLINE int64_t row_room(const pr_rows *rows) { return ROUND_UP(rows->width, 8) + 8; }

INLINE int64_t stored_index(const pr_rows *rows, int64_t i) {
    return rows->pick ? rows->pick[i] : i;
}

INLINE int64_t stored_bytes(const pr_rows *rows) {
    return rows->inputs * (rows->type == PR_FLOAT64 ? 8 : rows->type == PR_FLOAT32 ? 4 : 1);
}

INLINE const void *stored_row(const pr_rows *rows, int64_t i) {
    return (const char *)rows->values + stored_index(rows, i) * stored_bytes(rows);
}

INLINE int is_plain(const pr_rows *rows) {
    return rows->type == PR_FLOAT64 && !rows->starts && !rows->column_length && !rows->scale &&
           !rows->tails;
}

INLINE row_view sparse_row(const pr_rows *rows, int64_t i) {
    const int64_t *start = rows->starts + stored_index(rows, i);
    row_view row = {(const double *)rows->values + *start, rows->columns + *start,
                    start[1] - *start};
    return row;
}

INLINE void prefetch_bytes(const void *address, int64_t bytes) {
    for (int64_t offset = 0; offset < bytes; offset += LINE)
        PREFETCH((const char *)address + offset);
}

/* Also the line that an unaligned end reaches into, which no neighbour will bring. A load of
 * some lanes waits for the lines of all of them, so callers round up to whole vectors. */
INLINE void prefetch_alone(const void *address, int64_t bytes) {
    prefetch_bytes(address, bytes);
    PREFETCH((const char *)address + bytes - 1);
}

INLINE void prefetch_row(const pr_rows *rows, int64_t i) {
    if (rows->starts) {
        row_view row = sparse_row(rows, i);
        /* Mostly the same number of turns, so that the end of the loop is foreseen. */
        for (int64_t j = 0; j < MAX(row.count, rows->mean_length + 8); j += 16) {
            PREFETCH(row.values + j);
            PREFETCH(row.values + j + 8);
            PREFETCH(row.columns + j);
        }
    } else if (rows->column_length) { /* each of eight neighbours fetches for some of the columns */
        const double *first = (const double *)rows->values + stored_index(rows, i);
        for (int64_t j = i % 8; j < rows->inputs; j += 8)
            PREFETCH(first + j * rows->column_length + 16);
    } else {
        prefetch_alone(stored_row(rows, i), ROUND_UP(stored_bytes(rows), 8 * VD));
    }
}

/* A whole last vector is stored, because loads cannot be forwarded from smaller stores. */
INLINE void widen(const float *from, int64_t count, double *out) {
    int64_t j = 0;
    for (; j + VD <= count; j += VD) vd_store(out + j, vd_load_f32(from + j));
    vd_store(out + j, vd_load_some_f32(from + j, first_lanes(count - j)));
}

INLINE void rescale(const pr_rows *rows, const double *x, double *out) {
    const double *shift = rows->shift, *scale = rows->scale;
    for (int64_t j = 0; j < rows->inputs; j += VD) {
        lanes some = first_lanes(MIN(VD, rows->inputs - j));
        vd value = vd_load_some(x + j, some);
        if (shift) value = vd_sub(value, vd_load_some(shift + j, some));
        vd_store(out + j, vd_div(value, vd_load_some(scale + j, some)));
    }
}

/* Each term in turn is multiplied by the inputs from its last factor on. */
INLINE void expand(const pr_rows *rows, double *terms) {
    int64_t end = rows->inputs;
    for (int64_t term = 0; end < rows->width; term++) {
        int64_t tail = rows->tails[term], count = rows->inputs - tail;
        vd factor = vd_set(terms[term]);
        for (int64_t j = 0; j < count; j += VD) {
            vd inputs = vd_load_some(terms + tail + j, first_lanes(MIN(VD, count - j)));
            vd_store(terms + end + j, vd_mul(factor, inputs));
        }
        end += count;
    }
}

OUTLINE const double *build_row(const pr_rows *rows, int64_t i, double *RESTRICT out) {
    const double *x = out;
    const int64_t inputs = rows->inputs;
    if (rows->starts) {
        row_view row = sparse_row(rows, i);
        memset(out, 0, (size_t)inputs * sizeof *out);
        for (int64_t j = 0; j < row.count; j++) out[row.columns[j]] = row.values[j];
    } else if (rows->column_length) {
        const double *first = (const double *)rows->values + stored_index(rows, i);
        for (int64_t j = 0; j < inputs; j++) out[j] = first[j * rows->column_length];
    } else if (rows->type == PR_FLOAT32) {
        widen(stored_row(rows, i), inputs, out);
    } else if (rows->type == PR_UINT8) {
        const uint8_t *bytes = stored_row(rows, i);
        for (int64_t j = 0; j < inputs; j++) out[j] = bytes[j];
    } else if (rows->scale) {
        x = stored_row(rows, i);
    } else {
        memcpy(out, stored_row(rows, i), (size_t)inputs * sizeof *out);
    }
    if (rows->scale) rescale(rows, x, out);
    if (rows->tails) expand(rows, out);
    return out;
}

/* The features of row i: in place if they are stored that way, else built in `buffer`. */
INLINE const double *dense_row(const pr_rows *rows, int64_t i, double *buffer) {
    if (!is_plain(rows)) return build_row(rows, i, buffer);
    return (const double *)rows->values + stored_index(rows, i) * rows->inputs;
}

INLINE row_view any_row(const pr_rows *rows, int64_t i, double *buffer) {
    if (rows->stays_sparse) return sparse_row(rows, i);
    row_view row = {dense_row(rows, i, buffer), NULL, rows->width};
    return row;
}

INLINE double *take_rows(arena *from, const pr_rows *rows, int64_t count) {
    return TAKE(from, double, rows->stays_sparse || is_plain(rows) ? 0 : count * row_room(rows));
}

INLINE double *row_buffer(void *space, const pr_rows *rows) {
    arena from = arena_at(space);
    return take_rows(&from, rows, 1);
}

static int64_t rows_space(const pr_rows *rows) {
    arena measure = arena_at(NULL);
    take_rows(&measure, rows, 1);
    return arena_size(&measure);
}

static void transform(SPAN, double *out, void *space) {
    double *buffer = row_buffer(space, rows);
    for (int64_t i = start; i < stop; i++) {
        if (rows->column_length) prefetch_row(rows, i);
        memcpy(out + i * rows->width, dense_row(rows, i, buffer),
               (size_t)rows->width * sizeof *out);
    }
}

static void scale_sparse(SPAN, double *out) {
    const double *values = rows->values;
    for (int64_t j = rows->starts[start]; j < rows->starts[stop]; j++)
        out[j] = values[j] / rows->scale[rows->columns[j]];
}

INLINE void summarize_row(row_view row, double *RESTRICT low, double *RESTRICT high,
                          double *RESTRICT sum, double *RESTRICT squares) {
    for (int64_t at = 0; at < row.count; at++) {
        const int64_t j = row.columns ? row.columns[at] : at;
        const double value = row.values[at];
        low[j] = MIN(value, low[j]);
        high[j] = MAX(value, high[j]);
        sum[j] += value;
        squares[j] += value * value;
    }
}

static void summarize(SPAN, double *summary, void *space) {
    double *buffer = row_buffer(space, rows);
    const int64_t width = rows->width;
    for (int64_t i = start; i < stop; i++) {
        if (i + 4 < stop) prefetch_row(rows, i + 4);
        summarize_row(any_row(rows, i, buffer), summary, summary + width, summary + 2 * width,
                      summary + 3 * width);
    }
}

static int64_t first_nonfinite(const void *values, int type, int64_t count) {
    const double *doubles = values;
    const float *floats = values;
    if (type == PR_UINT8) return PR_FINE;
    for (int64_t start = 0; start < count; start += 512) {
        const int64_t stop = MIN(start + 512, count);
        /* Without an early exit these two loops vectorise. */
        int64_t finite = 1;
        if (type == PR_FLOAT64)
            for (int64_t j = start; j < stop; j++) finite &= fabs(doubles[j]) <= DBL_MAX;
        else
            for (int64_t j = start; j < stop; j++) finite &= fabsf(floats[j]) <= FLT_MAX;
        for (int64_t j = start; !finite; j++)
            if (!isfinite(type == PR_FLOAT64 ? doubles[j] : floats[j])) return j;
    }
    return PR_FINE;
}
