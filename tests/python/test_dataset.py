import pickle

import numpy as np
import pytest
import shadekiln

JOB = {
    "image": {"width": 12, "height": 8},
    "objects": [{"shape": "knot"}],
    "lights": [{"type": "directional", "from": [0, 1, 1]}],
    "cameras": [{"sphere": 10}],
    "outputs": {"rgb": "png", "position": "exr"},
    "split": {"train": 0.8, "val": 0.2},
}


@pytest.mark.parametrize(
    "layout", ["webdataset", "nerf", "nerfstudio", "colmap", "coco", "diligent"]
)
def test_every_format_reads_in_the_jobs_order(work, layout):
    for shard in ("1/2", "0/2"):
        work.render(JOB, "--format", layout, "--shard", shard)
    dataset = pickle.loads(pickle.dumps(shadekiln.Dataset(work / "out")))
    (expected,) = shadekiln.render(JOB, batch=10)
    assert [frame["key"] for frame in dataset] == expected["key"]
    assert np.array_equal([frame["position"] for frame in dataset], expected["position"].numpy())
    if layout == "diligent":
        assert dataset[0]["image"].dtype == np.uint16 and dataset[0]["object_mask"].shape == (8, 12)
    else:
        assert np.array_equal(dataset[-1]["rgb"], expected["rgb"].numpy()[-1])
    assert dataset.description["layout"] == layout


def test_lossy_files_have_their_own_channels(work):
    work.render(JOB | {"outputs": {"rgb": "jpg", "radiance": "hdr"}})
    frame = shadekiln.Dataset(work / "out")[0]
    assert frame["rgb"].shape == frame["radiance"].shape == (8, 12, 3)


def test_choices_and_damage(work):
    work.render(JOB)
    val = shadekiln.Dataset(work / "out", "val", ["position"])
    assert [(frame["split"], "rgb" in frame) for frame in val] == [("val", False)] * 2
    with pytest.raises(IndexError):
        val[2]
    with pytest.raises(shadekiln.InputError, match="did you mean 'val'"):
        shadekiln.Dataset(work / "out", "valid")
    with pytest.raises(shadekiln.InputError, match="no output 'depth'"):
        shadekiln.Dataset(work / "out", outputs=["depth"])[0]
    with pytest.raises(shadekiln.InputError, match="dataset.json"):
        shadekiln.Dataset(work.folder)
    work.write("out/" + val[0]["files"]["position"], "damaged")
    with pytest.raises(shadekiln.InputError, match="cut short or altered"):
        val[0]
