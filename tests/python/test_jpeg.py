import numpy as np
import pytest
import shadekiln
from PIL import Image

KINDS = {
    "grey": ("L", {}),
    "subsampled": ("RGB", {"subsampling": 2}),
    "progressive": ("RGB", {"progressive": True}),
    "cmyk": ("CMYK", {}),
}


def albedo_of(texture):
    job = {
        "image": {"width": 64, "height": 64},
        "objects": [{"shape": "cube", "material": {"albedo": texture}}],
        "cameras": [{"position": [0, 0, 3]}],
        "outputs": {"albedo": "npy"},
    }
    return next(shadekiln.render(job, "cpu"))["albedo"].numpy()


@pytest.fixture(params=KINDS)
def jpeg(request, work):
    mode, options = KINDS[request.param]
    Image.frombytes(mode, (21, 19), np.random.default_rng(0).bytes(21 * 19 * 4)).save(
        work / "a.jpg", **options
    )
    return work / "a.jpg"


def test_a_texture_has_the_texels_that_pillow_reads(jpeg):
    expected = albedo_of(np.asarray(Image.open(jpeg).convert("RGB")))
    assert expected.std() > 0.05
    assert np.array_equal(albedo_of(jpeg), expected)


def test_one_that_ends_early_is_refused(jpeg):
    jpeg.write_bytes(jpeg.read_bytes()[:-20] + b"\xff\xd9")
    with pytest.raises(shadekiln.InputError, match="cannot decode .*a.jpg"):
        albedo_of(jpeg)
