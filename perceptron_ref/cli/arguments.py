"""The commands and their options."""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, RawDescriptionHelpFormatter
from typing import Any, NoReturn

from .. import PRESETS, InputError, __version__
from .messages import flag

PROGRAM = "perceptron-ref"
DEMOS = ("iris", "separable", "noisy", "circles")


def number(text: str) -> Any:
    """A float, or a Fraction for a ratio such as 1/3."""
    if "/" not in text:
        return float(text)
    from fractions import Fraction

    try:
        return Fraction(text)
    except ZeroDivisionError:
        raise ValueError(text) from None


def number_or_word(text: str) -> Any:
    return text if text.isalpha() else number(text)


def word_or_none(text: str) -> str | None:
    return None if text.lower() == "none" else text


def number_list(text: str) -> list[Any]:
    return [number(cell) for cell in text.strip(" []()").replace(",", " ").split()]


def order(text: str) -> Any:
    if not text.strip(" []")[:1].isdigit():
        return text
    passes = text.replace("],", ";").replace("[", " ").replace("]", " ").split(";")
    return [[int(row) for row in rows.replace(",", " ").split()] for rows in passes]


# Each option's type, or bool for a switch; what to show for its value; its help.
MODEL_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "max_iter": (int, "N", "the most passes over the rows"),
    "eta0": (number, "RATE", "the learning rate"),
    "fit_intercept": (bool, "", "learn the intercept, or keep it at its start"),
    "intercept_step": (number, "X", "the intercept moves by this times the step"),
    "margin": (number_or_word, "X|auto", "how far a row must be on its own side"),
    "train_tie": (str, "mistake|positive|negative", "what a score of 0 is in training"),
    "predict_tie": (word_or_none, "positive|negative", "what a score of 0 is in prediction"),
    "order": (order, "ORDER", "cyclic, shuffle, shuffle-once, restart, or rows: '2,0,1;1,2,0'"),
    "init": (str, "zeros|uniform", "the starting weights"),
    "keep": (str, "last|average|vote|pocket", "which weights predict"),
    "multiclass": (str, "argmax|ovr", "the rule for three or more classes"),
    "class_weight": (word_or_none, "WEIGHTS", "balanced, or such as cat=2,dog=1"),
    "scale": (word_or_none, "standard|maxabs|none", "how to scale the features"),
    "degree": (int, "N", "use products of up to N features; the degree of --kernel poly"),
    "exact": (bool, "", "compute with fractions"),
    "random_state": (int, "SEED", "the seed for shuffles, splits and starting weights"),
    "kernel": (str, "linear|poly|rbf", "use the kernel perceptron"),
    "gamma": (number_or_word, "X|scale|auto", "of the kernel"),
    "coef0": (number, "X", "of --kernel poly"),
}
START_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "coef_init": (number_list, "W1,W2,...", "the weights to start from, class after class"),
    "intercept_init": (number_list, "B", "the intercept to start from"),
}
MACHINE_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "backend": (str, "auto|python|c", "all give the same bits"),
    "n_jobs": (int, "N", "the most threads"),
    "verbose": (bool, "", "show progress (default: on a terminal)"),
}
COLUMN_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "features": (list, "A,B,...", "the columns to use (default: all but row names and ids)"),
    "ignore": (list, "A,B,...", "columns to leave out"),
    "text": (list, "A,B,...", "columns to read as categories, whatever they hold"),
}
LABEL_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "label": (str, "COLUMN", "a name, or a number from 1 (default: the last column)"),
    "classes": (str, "A,B,...", "keep only the rows with these labels"),
}
FILE_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "missing": (str, "error|drop|mean", "what to do about a missing value"),
    "header": (bool, "", "whether the first row names the columns"),
    "delimiter": (str, "MARK", "one character, tab or space"),
    "decimal": (str, ".|,", "the decimal mark"),
    "encoding": (str, "NAME", "such as cp1252 (default: utf-8)"),
    "file_format": (str, "csv|svmlight", "default: what the first lines show"),
    "zero_based": (bool, "", "whether svmlight indices start at 0"),
}
READER_OPTIONS = {**LABEL_OPTIONS, **COLUMN_OPTIONS, **FILE_OPTIONS}


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")

    def add_options(self, title: str, options: dict[str, tuple[Any, str, str]]) -> None:
        """An option that is not given is absent from the result, so that a preset can set it."""
        group = self.add_argument_group(title)
        for name, (kind, shown, text) in options.items():
            details: dict[str, Any] = {"action": BooleanOptionalAction}
            if kind is not bool:
                details = {"action": "append"} if kind is list else {"type": kind}
                details["metavar"] = shown
            flags = [flag(name), *["--seed"] * (name == "random_state")]
            group.add_argument(*flags, default=SUPPRESS, help=text, **details)

    def add_training(self, preset: str | None) -> None:
        self.add_argument(
            "file", metavar="FILE", help="a CSV or svmlight file; - is standard input"
        )
        names = ", ".join(PRESETS)
        self.add_argument(
            "--preset", default=preset, metavar="NAME", help=f"{names} (default: {preset})"
        )
        self.add_options("the file", READER_OPTIONS)
        self.add_options(
            "the model (these override the preset)", {**MODEL_OPTIONS, **START_OPTIONS}
        )
        self.add_options("the machine", MACHINE_OPTIONS)

    def add_model_and_file(self, options: dict[str, tuple[Any, str, str]]) -> None:
        self.add_argument("model", metavar="MODEL", help="a file that train -o wrote")
        self.add_argument("file", metavar="FILE", help="the rows; - is standard input")
        self.add_options("the file", options)
        self.add_options("the machine", MACHINE_OPTIONS)


def build_parser() -> Parser:
    parser = Parser(
        prog=PROGRAM,
        description="The reference perceptron. Each command has its own --help.",
        epilog=f"examples:\n  {PROGRAM} demo iris\n  {PROGRAM} train seeds.csv -o seeds.json",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=Parser)

    def command(
        handler: str, usage: str, text: str, *examples: str, reports: bool = True
    ) -> Parser:
        name = handler.split(".")[1]
        own = commands.add_parser(
            name,
            usage=f"%(prog)s {usage} [options]",
            help=text,
            description=f"{text[0].upper()}{text[1:]}.",
            epilog="\n".join(
                ["examples:", *(f"  {PROGRAM} {name} {line}".rstrip() for line in examples)]
            ),
            formatter_class=RawDescriptionHelpFormatter,
        )
        own.set_defaults(handler=handler)
        if reports:
            own.add_argument("--json", action="store_true", help="report as JSON, for programs")
        return own

    train = command(
        "training.train",
        "FILE",
        "train a model on a file",
        "seeds.csv -o seeds.json",
        "penguins.csv --label species --missing drop --cv 5",
        "rings.csv --kernel rbf --test-size 0.25",
    )
    train.add_argument("-o", "--output", metavar="MODEL", help="save the model here")
    train.add_argument(
        "--test-size", type=float, metavar="SIZE", help="hold out a share or number of rows"
    )
    train.add_argument("--cv", type=int, metavar="K", help="also cross-validate in K folds")
    train.add_argument(
        "--stream", action="store_true", help="use constant memory, and a temporary file"
    )
    train.add_training("practical")

    predict = command(
        "applying.predict",
        "MODEL FILE",
        "write a prediction for each row, as CSV",
        "seeds.json new.csv",
        "seeds.json new.csv --scores -o predictions.csv",
        reports=False,
    )
    predict.add_argument("-o", "--output", metavar="CSV", help="default: standard output")
    predict.add_argument("--scores", action="store_true", help="add the scores")
    predict.add_argument("--json", action="store_true", help="write one JSON array, for programs")
    predict.add_model_and_file(FILE_OPTIONS)

    command(
        "applying.evaluate",
        "MODEL FILE",
        "report accuracy, confusion, precision and recall",
        "seeds.json test.csv",
        "seeds.json test.csv --json",
    ).add_model_and_file({**LABEL_OPTIONS, **FILE_OPTIONS})

    trace = command(
        "lessons.trace",
        "FILE",
        "print each step of training",
        "and.csv",
        "and.csv --preset li-hang --updates-only --format latex",
        "and.csv --exact --eta0 0.1 --coef-init 0.3,-0.1",
    )
    styles = ("text", "markdown", "latex", "csv", "html")
    trace.add_argument("--format", choices=styles, default="text", help="default: text")
    trace.add_argument(
        "--updates-only", action="store_true", help="leave out visits without an update"
    )
    trace.add_argument(
        "--table", choices=("steps", "passes"), help="default: both, or for CSV the steps"
    )
    trace.add_argument(
        "--digits", type=int, default=6, metavar="N", help="significant digits (default: 6)"
    )
    trace.add_training("textbook")

    check = command(
        "lessons.check",
        "FILE (--coef ... | --steps FILE)",
        "find the conventions that give claimed weights (exit status 0 if any do, else 1)",
        "and.csv --coef 2,1 --intercept -3",
        "and.csv --steps answer.txt --preset textbook --positive 1",
    )
    check.add_argument(
        "--coef", nargs="+", metavar="W", help="the weights, with the digits printed"
    )
    check.add_argument("--intercept", nargs="+", metavar="B", help="if --coef does not hold it")
    check.add_argument(
        "--steps", metavar="FILE", help="the weights after each update, one per line"
    )
    check.add_argument(
        "--digits", type=int, metavar="N", help="the decimals that they were rounded to"
    )
    check.add_argument(
        "--positive", metavar="LABEL", help="the class that is +1 (default: try both)"
    )
    check.add_argument(
        "--doubled", action=BooleanOptionalAction, help="whether the step is twice --eta0"
    )
    check.add_training(None)

    separable = command(
        "lessons.separable",
        "FILE",
        "prove that two classes can, or cannot, be parted by a hyperplane",
        "and.csv",
        "iris.csv --classes versicolor,virginica",
    )
    separable.add_argument(
        "file", metavar="FILE", help="a CSV or svmlight file; - is standard input"
    )
    separable.add_argument(
        "--timeout", type=float, default=60, metavar="SECONDS", help="default: 60"
    )
    separable.add_options("the model", {"fit_intercept": MODEL_OPTIONS["fit_intercept"]})
    separable.add_options("the file", READER_OPTIONS)
    separable.add_options("the machine", MACHINE_OPTIONS)

    plot = command(
        "pictures.plot",
        "FILE -o PICTURE",
        "draw a model or its training (needs matplotlib)",
        "iris.csv --features petal_length,petal_width --preset practical -o regions.png",
        "and.csv --frames visit -o steps.gif",
        "iris.csv --kind passes -o passes.svg",
        reports=False,
    )
    plot.add_argument(
        "-o", "--output", metavar="PICTURE", required=True, help=".png, .svg or .pdf; .gif animates"
    )
    plot.add_argument(
        "--kind", choices=("boundary", "passes"), default="boundary", help="default: boundary"
    )
    plot.add_argument(
        "--frames", choices=("visit", "update", "pass"), default="update", help="default: update"
    )
    plot.add_argument(
        "--test-size", type=float, metavar="SIZE", help="rows to show beside the animation"
    )
    plot.add_argument("--model", metavar="MODEL", help="draw this saved model, and do not train")
    plot.add_training("textbook")

    demo = command(
        "demos.demo", "NAME", "train on built-in data", "iris", "circles --plot circles.gif"
    )
    demo.add_argument("name", choices=DEMOS, metavar="NAME", help=", ".join(DEMOS))
    demo.add_argument("--plot", metavar="PICTURE", help=".png, .svg or .pdf; .gif animates")
    demo.add_options("the machine", {"backend": MACHINE_OPTIONS["backend"]})

    command("demos.info", "", "show which backends work, and why not", "", "--json")
    return parser
