"""Writes pictures to files, whole or not at all."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator
from typing import Any

from PIL import Image

from ..support.errors import InputError
from ..support.output import replacing
from .animations import Animation

STILL_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
GIF_DPI = 80


def _format(path: str | os.PathLike[str]) -> str:
    format = os.path.splitext(path)[1][1:].lower()
    if format not in (*STILL_FORMATS, "gif"):
        raise InputError(f"The name {path} must end in .gif, .{', .'.join(STILL_FORMATS)}.")
    return format


def is_animation(path: str | os.PathLike[str]) -> bool:
    """Whether this name is that of a moving picture."""
    return _format(path) == "gif"


def save(picture: Any, path: str | os.PathLike[str]) -> None:
    """Write axes as PNG, SVG, PDF or JPEG, or an animation as GIF."""
    if isinstance(picture, Animation) != is_animation(path):
        raise InputError(f"Cannot write {path}: animations, and they alone, are saved as .gif.")
    with replacing(path) as file:
        if isinstance(picture, Animation):
            frames = _frames(picture)
            next(frames).save(
                file, "GIF", save_all=True, append_images=frames, duration=picture.durations, loop=0
            )
        else:
            picture.figure.savefig(file, format=_format(path), dpi=120)


def _frames(animation: Animation) -> Iterator[Image.Image]:
    for index in range(len(animation.durations)):
        animation.draw_frame(index)
        raw = io.BytesIO()
        animation.figure.savefig(raw, format="rgba", dpi=GIF_DPI)
        width = int(animation.figure.get_figwidth() * GIF_DPI)
        image = Image.frombytes("RGBA", (width, raw.tell() // 4 // width), raw.getvalue())
        yield image.convert("RGB").quantize(
            96, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE
        )
