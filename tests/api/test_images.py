import base64
import io
import random
import struct

import bpy
import PIL.Image
import pytest

from coreai_addon import UsageError
from coreai_addon.api.images import MAX_SIDE, load_image

ORIENTATION = 0x112


def sent(path):
    image = load_image(path)
    data = base64.b64decode(image.base64)
    picture = PIL.Image.open(io.BytesIO(data))
    assert image.media_type == f"image/{picture.format.lower()}"
    return picture, data


def halves(width, height, mode="RGB"):
    picture = PIL.Image.new(mode, (width, height), "blue")
    picture.paste("red", (0, 0, width // 2, height))
    return picture


FORMATS = [
    ("jpeg", "RGB", {}),
    ("jpeg", "RGB", {"progressive": True}),
    ("png", "RGBA", {}),
    ("webp", "RGB", {}),
    ("webp", "RGB", {"lossless": True}),
    ("webp", "RGB", {"xmp": b"<x/>"}),
]


@pytest.mark.parametrize(("kind", "mode", "options"), FORMATS)
def test_a_large_picture_is_scaled_and_a_small_one_is_sent_as_it_is(tmp_path, kind, mode, options):
    path, images = tmp_path / "reference", len(bpy.data.images)
    halves(9000, 90, mode).save(path, kind, **options)
    picture, _ = sent(path)
    assert picture.size == (MAX_SIDE, 20)
    assert picture.convert("RGB").getpixel((500, 10)) == pytest.approx((255, 0, 0), abs=8)
    assert picture.convert("RGB").getpixel((1500, 10)) == pytest.approx((0, 0, 255), abs=8)
    assert len(bpy.data.images) == images
    halves(20, MAX_SIDE, mode).save(path, kind, **options)
    assert sent(path)[1] == path.read_bytes()


def test_a_heavy_picture_is_scaled_until_it_is_light_enough(tmp_path, monkeypatch):
    monkeypatch.setattr("coreai_addon.api.images.MAX_BYTES", 10**6)
    noise = PIL.Image.frombytes("RGB", (1400, 1400), random.Random(1).randbytes(1400 * 1400 * 3))
    noise.save(tmp_path / "noise.png", compress_level=0)
    picture, data = sent(tmp_path / "noise.png")
    assert len(data) <= 10**6
    assert 600 < picture.width == picture.height < 1400


def test_a_sixteen_bit_picture_keeps_its_brightness(tmp_path):
    PIL.Image.new("I;16", (3000, 30), 0x8080).save(tmp_path / "deep.png")
    picture, _ = sent(tmp_path / "deep.png")
    assert picture.getpixel((9, 9)) == pytest.approx((128, 128, 128), abs=2)


def test_what_is_transparent_becomes_white(tmp_path):
    PIL.Image.new("RGBA", (3000, 30), (0, 0, 0, 0)).save(tmp_path / "logo.png")
    assert sent(tmp_path / "logo.png")[0].getpixel((9, 9)) == (255, 255, 255)


def test_a_photo_keeps_which_way_is_up(tmp_path):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = 6
    halves(4000, 40).save(tmp_path / "photo.jpg", exif=exif)
    picture, _ = sent(tmp_path / "photo.jpg")
    assert (picture.size, picture.getexif()[ORIENTATION]) == ((MAX_SIDE, 20), 6)


@pytest.mark.parametrize(("side", "message"), [(30_000, "200 megapixels"), (3000, "cannot read it")])
def test_a_picture_that_cannot_be_scaled_is_refused_by_name(tmp_path, side, message):
    path = tmp_path / "broken.png"
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", side, side))
    with pytest.raises(UsageError, match=f"broken.png.*{message}"):
        load_image(path)
