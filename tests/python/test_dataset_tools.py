"""inspect, diff, the gallery and the contact sheet."""

import html.parser
import urllib.parse
import urllib.request

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity


def test_inspect(work):
    work.write("a.obj", "v -1 0 0\nv 2 0 0\nv 2 3 0\nv -1 3 4\nv 9 9 9\nf 1 2 3 4\n")
    facts = work.json("inspect", "a.obj")
    assert (facts["triangles"], facts["bbox_min"], facts["bbox_max"]) == (2, [-1, 0, 0], [2, 3, 4])
    assert "gone.glb" in work.run("inspect", "gone.glb", status=2)


def test_diff_of_images_agrees_with_scikit_image(work):
    random = np.random.default_rng(0)
    a = random.integers(0, 200, (20, 30, 3), dtype=np.uint8)
    b = a + random.integers(0, 40, a.shape, dtype=np.uint8)
    b[3, 7] = a[3, 7] + 55
    Image.fromarray(a).save(work / "a.png")
    Image.fromarray(b).save(work / "b.png")
    figures = work.json("diff", "a.png", "b.png", "-o", "heat.png")["outputs"]["image"]
    assert figures["max_error"] == pytest.approx(55 / 255)
    assert figures["psnr"] == pytest.approx(peak_signal_noise_ratio(a, b))
    assert figures["ssim"] == pytest.approx(structural_similarity(a, b, channel_axis=2))
    assert np.argwhere(np.asarray(Image.open(work / "heat.png"))[..., 2] == 255).tolist() == [
        [3, 7]
    ]

    assert "exists" in work.run("diff", "a.png", "b.png", "-o", "a.png", status=2)
    work.run("diff", "a.png", "b.png", "--max-error=0.1", status=1)
    Image.fromarray(a[1:]).save(work / "b.png")
    assert "30 x 19" in work.run("diff", "a.png", "b.png", status=2)


def test_diff_of_datasets_matches_frames_by_key(work):
    job = {"image": {"width": 8, "height": 8}, "outputs": {"rgb": "png", "depth": "png16"}}
    job |= {"objects": [{"shape": "cube", "scale": 0.5}], "cameras": [{"ortho_height": 1}]}
    work.render(job, out="a")
    work.render(job, "--format=webdataset", out="b")
    work.render(job, "--set=cameras.0.distance=7.5", out="farther")
    work.render(job, "--views=2", out="more")
    assert work.json("diff", "a", "b", "--max-error=0")["only_in_one"] == 0
    assert work.json("diff", "a", "farther")["max_error"] == pytest.approx(4.5)
    assert work.json("diff", "a", "more", status=1)["only_in_one"] == 1


class Page(html.parser.HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name == "src"]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("layout", ["folder", "webdataset"])
def test_names_stay_text_in_the_gallery(work, layout):
    work.write_assets("assets/=1+1<b>.obj")
    work.write("assets/<script>.glb", "broken")
    work.run(
        "render", "assets", "-o", "my #1", "--size=8", "--views=3", "--format", layout, status=3
    )
    work.run("gallery", "my #1", "-o", "page.html", "--limit=2")
    page = Page(work / "page.html")
    assert not page.tags & {"b", "script"}
    assert "=1+1<b>.obj" in page.text and "<script>.glb" in page.text
    assert len(page.sources) == 2
    for source in page.sources:
        with urllib.request.urlopen(
            urllib.parse.urljoin((work / "page.html").as_uri(), source)
        ) as file:
            assert Image.open(file).size == (8, 8)
    work.run("gallery", "my #1", "-o", "page.html")
    assert "not an earlier gallery" in work.run(
        "gallery", "my #1", "-o", "assets/<script>.glb", status=2
    )


def test_a_sheet_has_one_sweep_down_and_one_across(work):
    albedo = [{"each": [0, 1]}, {"each": [0, 0.2158, 1], "axis": "green"}, 1]
    job = {"objects": [{"shape": "cube", "material": {"model": "unlit", "albedo": albedo}}]}
    job |= {"cameras": [{"ortho_height": 1}], "image": {"width": 40, "height": 40}}
    work.render(job | {"sheet": {"rows": "objects.0.material.albedo.0", "columns": "green"}})
    sheet = np.asarray(Image.open(work / "out/sheet.png"))

    def center(color):
        places = np.argwhere((sheet == color).all(axis=2))
        assert len(places) == 40 * 40
        return places.mean(axis=0)

    corner = center([0, 0, 255])
    assert np.sign(center([255, 0, 255]) - corner).tolist() == [1, 0]
    assert corner[1] < center([0, 128, 255])[1] < center([0, 255, 255])[1]
    assert (sheet[:24] > 200).any() and (sheet[:, :16] > 200).any()
    assert "did you mean" in work.render(
        job | {"sheet": {"rows": "objects.0.material.albedo.9"}}, status=2
    )
