"""Errors and notes on standard error, in the words of the command line."""

from __future__ import annotations

import re
import shlex

from ..support.errors import Message, Option
from ..support.progress import tell
from ..support.tables import printable

FLAG_NAMES = (
    "max_iter|eta0|fit_intercept|intercept_step|train_tie|predict_tie|class_weight|random_state"
    "|n_jobs|coef_init|intercept_init|test_size|zero_based|file_format"
)
WORD_NAMES = (
    "margin|order|init|keep|multiclass|scale|degree|exact|backend|kernel|gamma|coef0|label|ignore"
    "|features|text|classes|missing|header|delimiter|decimal|encoding|cv|digits|frames|timeout"
)


def say(text: str) -> None:
    tell(printable(text) + "\n")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flag(option: Option) -> str:
    """An option as one would type it in a shell."""
    if option.values and isinstance(option.values[0], bool):
        return flag(option.name if option.values[0] else f"no_{option.name}")
    return shlex.join([flag(option.name), *map(str, option.values)])


def in_flags(message: object) -> str:
    return _from_prose(message.worded(as_flag) if isinstance(message, Message) else str(message))


def _from_prose(message: str) -> str:
    """The library's advice, such as missing="drop", as one would type it in a shell."""

    def with_value(match: re.Match[str]) -> str:
        name, value = match[1], match[2]
        if value in ("True", "False"):
            return flag(name if value == "True" else f"no_{name}")
        return flag(name) + " " + re.sub(r'^"([-.,\w]+)"$', r"\1", value)

    message = re.sub(r"KernelPerceptron\((kernel=\S+), (degree=\d+)\)", r"\1 \2", message)
    start = r"(?<![^\s(])"
    message = re.sub(
        rf'{start}({FLAG_NAMES}|{WORD_NAMES})=("[^"]*"|\w+(?:,\w+)*)', with_value, message
    )
    bare = rf"{start}({FLAG_NAMES})(?=[ ,]|\.(?!\S))|^({WORD_NAMES})(?= must )"
    return re.sub(bare, lambda match: flag(match[0]), message)
