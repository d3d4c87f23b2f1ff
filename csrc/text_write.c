/* Writes predictions, and scores with the digits of repr(). The search for the shortest digits
 * follows R. Giulietti, "The Schubfach way to render doubles". */
#include "text_words.h"

#define MOST_EXACT_POWER 55 /* 5^55 fits in 128 bits */

/* floor(log10(2^exponent)), or of three quarters of that power. The offset keeps it positive. */
INLINE int decimal_exponent(int exponent, int three_quarters) {
    const int64_t one = 1 << 22, log_2 = 1262611, log_4_3 = 524031;
    return (int)((exponent * log_2 - three_quarters * log_4_3 + 400 * one) / one) - 400;
}

/* The product's whole part, made odd if it has a fraction: it then compares with an even number
 * just as the exact product does. */
INLINE uint64_t odd_if_inexact(uint64_t factor, const pr_power *ten, int is_exact, int *in_doubt) {
    product value = times_power(factor, ten);
    *in_doubt |= !is_exact && may_carry_into_high(value);
    return value.high | (!is_exact || value.middle || value.low);
}

/* The fewest digits that read back as this normal double, and among those the nearest.
 * They are to be multiplied by 10^power. Returns 0 if in doubt. */
static uint64_t shortest_digits(uint64_t fraction, int biased, const pr_power *powers, int *power) {
    int exponent = biased - EXPONENT_BIAS - FRACTION_BITS;
    int is_lopsided = !fraction && biased > 1; /* the double below is half as far away */
    *power = decimal_exponent(exponent, is_lopsided);
    const pr_power *ten = powers + (PR_MOST_POWER - *power);
    int is_exact = *power <= 0 && -*power <= MOST_EXACT_POWER, in_doubt = 0;
    int shift = exponent + (int)ten->exponent + 1;
    /* The number, and the ends of what rounds to it, in quarters of 10^power. The ends are from
     * 1 to 10 of that power apart, and belong to it only if it is even. */
    uint64_t quarters = 4 * (fraction + FRACTION_MASK + 1), is_odd = fraction & 1;
    uint64_t below = quarters - 2 + (uint64_t)is_lopsided, above = quarters + 2;
    uint64_t value = odd_if_inexact(quarters << shift, ten, is_exact, &in_doubt);
    uint64_t least = odd_if_inexact(below << shift, ten, is_exact, &in_doubt) + is_odd;
    uint64_t most = odd_if_inexact(above << shift, ten, is_exact, &in_doubt) - is_odd;
    if (in_doubt) return 0;
    uint64_t down = value / 4, tens = down / 10 * 10;
    if (4 * tens >= least) return tens;
    if (4 * (tens + 10) <= most) return tens + 10;
    if (4 * down < least) return down + 1;
    if (4 * (down + 1) > most) return down;
    return down + (value % 4 + down % 2 > 2); /* the nearer one, or in a tie the even one */
}

INLINE uint8_t *put(uint8_t *out, const void *bytes, int64_t count) {
    memcpy(out, bytes, (size_t)count);
    return out + count;
}

INLINE void put_digits(uint8_t *out, uint32_t value, int count) {
    for (; count--; value /= 10) out[count] = (uint8_t)('0' + value % 10);
}

/* Returns the end of the text, or NULL. */
static uint8_t *put_repr(uint8_t *out, double number, const pr_power *powers) {
    static const char zeros[] = "0000000000000000";
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    *out = '-';
    out += bits >> 63;
    if (!(bits << 1)) return put(out, "0.0", 3);
    int biased = (int)(bits << 1 >> (FRACTION_BITS + 1)), power;
    if (!biased || biased > 2 * EXPONENT_BIAS) return NULL;
    uint64_t value = shortest_digits(bits & FRACTION_MASK, biased, powers, &power);
    if (!value) return NULL;

    uint8_t padded[18], *digits = padded, *stop = padded + 18;
    put_digits(padded, (uint32_t)(value / 1000000000), 9);
    put_digits(padded + 9, (uint32_t)(value % 1000000000), 9);
    while (*digits == '0') digits++;
    int whole = (int)(stop - digits) + power; /* digits before the point */
    while (stop[-1] == '0') stop--;
    int count = (int)(stop - digits);

    if (whole < -3 || whole > 16) {
        *out++ = *digits;
        if (count > 1) out = put(put(out, ".", 1), digits + 1, count - 1);
        int exponent = whole > 0 ? whole - 1 : 1 - whole, length = exponent < 100 ? 2 : 3;
        out = put(out, whole > 0 ? "e+" : "e-", 2);
        put_digits(out, (uint32_t)exponent, length);
        return out + length;
    }
    if (whole <= 0) return put(put(put(out, "0.", 2), zeros, -whole), digits, count);
    if (whole >= count) return put(put(put(out, digits, count), zeros, whole - count), ".0", 2);
    return put(put(put(out, digits, whole), ".", 1), digits + whole, count - whole);
}

INLINE uint8_t *put_word(uint8_t *out, const pr_line_form *form, int64_t word) {
    return put(out, form->words + form->starts[word], form->starts[word + 1] - form->starts[word]);
}

int64_t pr_write_lines(const pr_line_form *form, const int32_t *codes, const double *scores,
                       int64_t rows, uint8_t *out) {
    enum { BETWEEN, CLOSING, OPENINGS };
    uint8_t *p = out;
    for (int64_t row = 0; row < rows; row++) {
        if (codes[row] < 0 || codes[row] >= form->classes) return PR_UNUSUAL;
        p = put_word(p, form, OPENINGS + codes[row]);
        for (int64_t k = 0; k < form->scores_per_row; k++) {
            if (k) p = put_word(p, form, BETWEEN);
            if (!(p = put_repr(p, *scores++, form->powers))) return PR_UNUSUAL;
        }
        p = put_word(p, form, CLOSING);
    }
    return p - out;
}
