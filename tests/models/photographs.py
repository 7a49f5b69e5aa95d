"""Writes photographs that scikit-image ships to stdout, as RGB bytes: HEIGHT WIDTH FILE..."""

import sys
from importlib.metadata import distribution

from PIL import Image, ImageOps

height, width, *names = sys.argv[1:]
for name in names:
    path = distribution("scikit-image").locate_file(f"skimage/data/{name}")
    photograph = Image.open(str(path)).convert("RGB")
    sys.stdout.buffer.write(ImageOps.fit(photograph, (int(width), int(height))).tobytes())
