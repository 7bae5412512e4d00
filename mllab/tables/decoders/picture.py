"""A picture's size and pixels."""

import io

from PIL import Image, ImageMath, ImageOps

from mllab.core.errors import InputError
from mllab.tables import limits
from mllab.tables.pictures import FORMATS, MOST_PIXELS

BYTES_PER_PIXEL = 12  # decoded, converted and handed over, at four bytes each


def decode(file: bytes, within: tuple[int, int] | None) -> tuple[tuple[int, int], bytes]:
    Image.MAX_IMAGE_PIXELS = None  # this process has a lower limit of its own
    picture: Image.Image = Image.open(io.BytesIO(file), formats=FORMATS)
    if picture.width * picture.height > MOST_PIXELS:
        raise InputError(f"The picture has more than {MOST_PIXELS:,} pixels. Shrink it first.")
    if within:
        picture.draft(None, within)  # a JPEG can be decoded at a smaller size
    limits.check_memory(picture.width * picture.height * BYTES_PER_PIXEL)
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I"):  # sixteen bits of grey, which converting would clip
        picture = ImageMath.lambda_eval(lambda given: given["grey"] >> 8, grey=picture.convert("I"))
    picture = picture.convert("RGBA")
    if within:
        picture.thumbnail(within)
    return picture.size, picture.tobytes()
