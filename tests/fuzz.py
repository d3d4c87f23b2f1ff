"""Seeded text to try the C twin with. FUZZ_SEEDS=500 makes a long run of the tests that use it."""

import math
import os
import struct
from fractions import Fraction

SEEDS = range(int(os.environ.get("FUZZ_SEEDS", "1")))
EDGES = [
    *("0", "-0", "-0.0", "+0e99999999", "1e22", "1e23", "1e-22", "1e-23", "9007199254740993"),
    *("1.7976931348623157e308", "1.7976931348623159e308", "1e309", "1e-400", "1e000000001"),
    *("2.2250738585072014e-308", "2.2250738585072011e-308", "4.9e-324", "2.4703282292062327e-324"),
    *("18446744073709551615", "18446744073709551616", "9999999999999999999", "1e4294967297"),
    *("0." + "0" * 400 + "1e401", "1" + "0" * 400 + "e-400", "1" * 2000, "0" * 30, "1.", ".5"),
    *("9.9999999999999999999", "0.9999999999999999999", "0.99999999999999999999", "-.5E+1"),
]
NO_NUMBERS = [
    *(
        "",
        "-",
        "+",
        ".",
        "-.",
        "e5",
        "1e",
        "1e+",
        "--1",
        "-+1",
        "+-1",
        "1..2",
        "1.2.3",
        "1-2",
        "1/2",
    ),
    *("0x10", "1_0", "inf", "nan", "NA", "?", "1 2", "$5", "5%", "\u0661", "\u22121", "1.5f"),
]
WORDS = ["a", "b", "no", "yes", "12345678", "123456789", "12345678x", "caf\xe9", "two words", "x "]
BYTES = b'0123456789.,,;|-+eE  \t\n\n\r""#:qid_a\0\x0b\x1a\x1c\x7f\x80\x85\xa0\xc2\xff'


def any_double(rng):
    number = struct.unpack("d", rng.randbytes(8))[0]
    return number if math.isfinite(number) else 1.0


def digits(rng, most):
    return "".join(rng.choices(rng.choice(["0123456789"] * 3 + ["09"]), k=rng.randint(0, most)))


def near_halfway(rng):
    """The point between two doubles, in full or cut short, and perhaps moved by a last digit."""
    low = abs(
        rng.choice([any_double(rng) / 2, rng.gauss(0, 1), rng.random() * 2 ** rng.randrange(70)])
    )
    middle = (Fraction(low) + Fraction(math.nextafter(low, math.inf))) / 2
    decimals = middle.denominator.bit_length() - 1
    full = str(middle.numerator * 5**decimals)
    kept = min(rng.choice([16, 17, 18, 19, 20, 25, 2000]), len(full))
    text, power = str(int(full[:kept]) + rng.randint(-1, 1)), len(full) - kept - decimals
    if -30 < power < 0:
        text = text.zfill(1 - power)
        return f"{text[:power]}.{text[power:]}"
    return f"{text}e{power}"


def everyday_number(rng):
    value = rng.gauss(0, 10 ** rng.randint(-2, 5))
    return rng.choice(["{:.0f}", "{:.1f}", "{:.4f}", "{:f}", "{!r}", "{:.18e}", "{:g}"]).format(
        value
    )


def hard_number(rng):
    kind = rng.randrange(20)
    if kind == 0:
        return rng.choice(EDGES)
    if kind < 7:
        return near_halfway(rng)
    if kind < 10:
        return repr(any_double(rng))
    whole = rng.choice(["", "", "-", "+"]) + digits(rng, rng.choice([1, 3, 9, 22]))
    exponent = f"e{rng.randint(-340, 320)}" if kind == 10 else ""
    return whole + "." * (kind != 11) + digits(rng, 22) + exponent


def damaged(rng, data):
    """The bytes with a few put in, changed or cut out."""
    data = bytearray(data)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 5])):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 0, 1, 1, 7])] = rng.choices(BYTES, k=rng.randrange(3))
    return bytes(data)


def csv_rows(rng, kinds, count, delimiter=",", decimal=".", oddness=0.0):
    """Lines with a number for each "n" of `kinds`, and a word for any other letter."""

    def cell(kind):
        text = everyday_number(rng) if kind == "n" else rng.choice(WORDS[:8])
        if rng.random() < oddness:
            others = [hard_number(rng), rng.choice(NO_NUMBERS)] if kind == "n" else [*WORDS, ""]
            text = rng.choice(others)
        text = text.replace(".", decimal)
        if rng.random() < oddness:
            inner = rng.choice([text, text, text + delimiter, f'""{text}""', f" {text}"])
            text = rng.choice([f'"{inner}"', f' "{inner}"', f" {text}", f"{text}  "])
        return text

    ending = rng.choice(["\n", "\n", "\r\n", delimiter + "\n"])
    return "".join(delimiter.join(map(cell, kinds)) + ending for _ in range(count))


def svmlight_rows(rng, count, oddness=0.0):
    def line():
        indices = sorted(rng.sample(range(rng.choice([9, 10**6])), rng.randrange(7)))
        number = hard_number if rng.random() < oddness else everyday_number
        fields = [rng.choice(["+1", "-1", "1", "2.0"]), *["qid:7"] * (rng.random() < 0.1)]
        fields += [f"{index}:{number(rng)}" for index in indices]
        return rng.choice([" ", " ", "\t", "  "]).join(fields) + rng.choice(endings)

    endings = ["\n"] * 5 + [" \n", "\r\n", " # 1:2 caf\xe9\n", "#\n", "\n\n", "\n # note\n"]
    return "".join(line() for _ in range(count))
