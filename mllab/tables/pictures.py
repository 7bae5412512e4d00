"""Pictures, decoded where that can be stopped."""

from PIL import Image

from mllab.tables.isolation import isolated

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
MOST_PIXELS = 50_000_000


def read_picture(file: bytes, within: tuple[int, int] | None = None) -> Image.Image:
    """The picture upright, in red, green, blue and opacity; shrunk to fit `within` a width and height."""
    damaged = f"This is no picture that can be read. Give one of: {', '.join(FORMATS)}."
    size, pixels = isolated("picture", file, within, damaged=damaged)
    return Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1)
