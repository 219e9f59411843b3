"""Writes the reference values of the further models. Needs NumPy and Mitsuba 3.

paper_values.json holds each paper's formula as printed, in float64 and with none of the rearranging
that the kernels do. mitsuba_values.json holds what Mitsuba computes where one of its materials
means the same as ours.
"""

import json
from pathlib import Path

import mitsuba as mi
import numpy as np
from numpy import arccos, exp, pi, sqrt


def unit(v):
    return v / np.linalg.norm(v)


def schlick(f0, cosine):
    return f0 + (1 - f0) * (1 - cosine) ** 5


def alphas(roughness, anisotropy):
    return roughness**2 * (1 + anisotropy), roughness**2 * (1 - anisotropy)


def ward(wi, wo, albedo, specular, roughness, anisotropy):
    ax, ay = alphas(roughness, anisotropy)
    h = wi + wo
    lobe = exp(-((h[0] / ax) ** 2 + (h[1] / ay) ** 2) / h[2] ** 2) * (h @ h) / h[2] ** 4
    return albedo / pi + specular * lobe / (pi * ax * ay)


def ashikhmin_shirley(wi, wo, albedo, specular, shininess, anisotropy):
    nu, nv = shininess * (1 - anisotropy), shininess * (1 + anisotropy)
    h = unit(wi + wo)
    lobe = h[2] ** ((nu * h[0] ** 2 + nv * h[1] ** 2) / (1 - h[2] ** 2))
    lobe *= sqrt((nu + 1) * (nv + 1)) / (8 * pi * (h @ wi) * max(wi[2], wo[2]))
    base = 28 / (23 * pi) * (1 - (1 - wi[2] / 2) ** 5) * (1 - (1 - wo[2] / 2) ** 5)
    return lobe * schlick(specular, h @ wi) + base * albedo * (1 - specular)


def ggx_aniso(wi, wo, specular, roughness, anisotropy):
    ax, ay = alphas(roughness, anisotropy)
    h = unit(wi + wo)
    d = 1 / (pi * ax * ay * ((h[0] / ax) ** 2 + (h[1] / ay) ** 2 + h[2] ** 2) ** 2)
    lambdas = [
        (sqrt(1 + ((ax * w[0]) ** 2 + (ay * w[1]) ** 2) / w[2] ** 2) - 1) / 2 for w in (wi, wo)
    ]
    return schlick(specular, h @ wi) * d / ((1 + sum(lambdas)) * 4 * wi[2] * wo[2])


def beckmann(wi, wo, specular, roughness):
    m, h = roughness**2, unit(wi + wo)
    c = h @ wi
    d = exp(-((np.tan(arccos(h[2])) / m) ** 2)) / (pi * m**2 * h[2] ** 4)
    g = sqrt(((1 + sqrt(specular)) / (1 - sqrt(specular))) ** 2 + c**2 - 1)
    f = 0.5 * ((g - c) / (g + c)) ** 2 * (1 + ((c * (g + c) - 1) / (c * (g - c) + 1)) ** 2)
    return f * d * min(1, 2 * h[2] * wi[2] / c, 2 * h[2] * wo[2] / c) / (4 * wi[2] * wo[2])


def burley(wi, wo, albedo, roughness):
    f90 = 0.5 + 2 * roughness * (unit(wi + wo) @ wi) ** 2
    return albedo / pi * (1 + (f90 - 1) * (1 - wi[2]) ** 5) * (1 + (f90 - 1) * (1 - wo[2]) ** 5)


def eon(wi, wo, albedo, roughness):
    a = 1 / (1 + (0.5 - 2 / (3 * pi)) * roughness)

    def missing(mu):
        sine = sqrt(1 - mu**2)
        g = sine * (arccos(mu) - sine * mu) + 2 / 3 * (sine / mu * (1 - sine**3) - sine)
        return 1 - a * (1 + roughness * g / pi)

    s = wi @ wo - wi[2] * wo[2]
    single = albedo * a * (1 + roughness * (s / max(wi[2], wo[2]) if s > 0 else s))
    mean = a * (1 + (2 / 3 - 28 / (15 * pi)) * roughness)
    color = albedo**2 * mean / (1 - albedo * (1 - mean))
    return (single + color * missing(wi[2]) * missing(wo[2]) / (1 - mean)) / pi


def sheen(wi, wo, specular, roughness):
    r = roughness**2
    smooth = np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967])
    rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])
    a, b, c, d, e = (1 - r) ** 2 * smooth + (1 - (1 - r) ** 2) * rough

    def fit(x):
        return a / (1 + b * x**c) + d * x + e

    lambdas = [exp(fit(mu) if mu < 0.5 else 2 * fit(0.5) - fit(1 - mu)) for mu in (wi[2], wo[2])]
    normals = (2 + 1 / r) * np.sin(arccos(unit(wi + wo)[2])) ** (1 / r) / (2 * pi)
    return specular * normals / ((1 + sum(lambdas)) * 4 * wi[2] * wo[2])


def unlit(wi, wo, albedo):
    return 0 * albedo


def translucent(wi, wo, albedo, translucency, extinction, wrap, path_length):
    wrapped = max((wi[2] + wrap) / (1 + wrap), 0)
    shade = albedo * ((1 - translucency) * wrapped + translucency * exp(-extinction * path_length))
    return shade / pi / wi[2]


def texture_diffusion(wi, wo, albedo):
    return albedo / pi


def refract(w, ior):
    """The direction inside, and the share that gets through."""
    inner = np.append(w[:2] / ior, sqrt(1 - (1 - w[2] ** 2) / ior**2))
    s = (w[2] - ior * inner[2]) / (w[2] + ior * inner[2])
    p = (ior * w[2] - inner[2]) / (ior * w[2] + inner[2])
    return inner, 1 - (s * s + p * p) / 2


def single_scatter(wi, wo, albedo, scattering, absorption, ior, g):
    (li, ti), (lo, to) = refract(wi, ior), refract(wo, ior)
    phase = (1 - g * g) / (4 * pi * (1 + g * g - 2 * g * -(li @ lo)) ** 1.5)
    once = scattering / (scattering + absorption) * phase / (li[2] + lo[2])
    return albedo * once * ti * to / ior**2


def random_walk(wi, wo, albedo, scattering, absorption, ior, g):
    reduced = scattering * (1 - g) / (scattering * (1 - g) + absorption)
    fdr = -1.440 / ior**2 + 0.710 / ior + 0.668 + 0.0636 * ior
    root = sqrt(3 * (1 - reduced))
    rd = reduced / 2 * (1 + exp(-4 / 3 * (1 + fdr) / (1 - fdr) * root)) * exp(-root)
    diffuse = albedo * refract(wi, ior)[1] * refract(wo, ior)[1] * rd / pi
    return single_scatter(wi, wo, albedo, scattering, absorption, ior, g) + diffuse


ALBEDO, SPECULAR = [0.7, 0.4, 0.2], [0.04, 0.3, 0.9]
MEDIUM = {"albedo": ALBEDO, "scattering": [2, 3, 5], "absorption": [0.02, 0.5, 4]}
PAPERS = [
    (ward, {"albedo": ALBEDO, "specular": SPECULAR, "roughness": 0.55, "anisotropy": 0.6}),
    (
        ashikhmin_shirley,
        {"albedo": ALBEDO, "specular": SPECULAR, "shininess": 20, "anisotropy": -0.7},
    ),
    (ggx_aniso, {"specular": SPECULAR, "roughness": 0.45, "anisotropy": 0.8}),
    (beckmann, {"specular": SPECULAR, "roughness": 0.7}),
    (burley, {"albedo": ALBEDO, "roughness": 0.8}),
    (eon, {"albedo": ALBEDO, "roughness": 0.7}),
    (sheen, {"specular": SPECULAR, "roughness": 0.6}),
    (unlit, {"albedo": ALBEDO}),
    (
        translucent,
        {
            "albedo": ALBEDO,
            "translucency": 0.3,
            "extinction": [1, 2, 5],
            "wrap": 0.2,
            "path_length": 0.4,
        },
    ),
    (texture_diffusion, {"albedo": ALBEDO}),
    (single_scatter, MEDIUM | {"ior": 1.4, "g": 0.6}),
    (random_walk, MEDIUM | {"ior": 1.3, "g": -0.3}),
]
GLASS = {
    "type": "roughdielectric",
    "distribution": "ggx",
    "alpha": 0.36,
    "int_ior": 1.4,
    "ext_ior": 1.0,
}
# Mitsuba's masking is separable, which equals ours when the viewer is on the normal.
MITSUBA = [
    (
        "ggx_aniso",
        {"roughness": 0.5, "anisotropy": 0.6},
        {"type": "roughconductor", "distribution": "ggx", "alpha_u": 0.4, "alpha_v": 0.1},
        np.array([0, 0, 1.0]),
    ),
    *(
        ("glass", {"ior": 1.4, "roughness": 0.6}, GLASS, np.array([0, 0, side]))
        for side in (1.0, -1.0)
    ),
    (
        "burley",
        {"albedo": 0.6, "roughness": 0.7},
        {"type": "principled", "base_color": 0.6, "roughness": 0.7, "eta": 1.000001},
        unit(np.array([0.8, 0.3, 0.3])),
    ),
]


def direction(random):
    return unit(np.append(random.normal(size=2), 0.05 + abs(random.normal())))


def write(name, about, precision, cases):
    text = json.dumps({"about": about, "precision": precision, "cases": cases})
    (Path(__file__).parent / name).write_text(text + "\n")


def main():
    random = np.random.default_rng(0)
    cases = []
    for brdf, parameters in PAPERS:
        arrays = {name: np.array(value) for name, value in parameters.items()}
        pairs = [(direction(random), direction(random)) for _ in range(10)]
        rows = [[*wi, *wo, *(brdf(wi, wo, **arrays) * wi[2])] for wi, wo in pairs]
        cases.append({"model": brdf.__name__, "params": parameters, "rows": rows})
    write("paper_values.json", "The papers' formulas; see make_values.py.", "f64", cases)

    mi.set_variant("scalar_rgb")
    cases = []
    for model, parameters, material, wo in MITSUBA:
        bsdf, point = mi.load_dict(material), mi.SurfaceInteraction3f()
        point.wi = mi.Vector3f(*wo)
        lights = [direction(random) for _ in range(10)]
        if model == "glass":
            lights += [unit(wi * [0.3, 0.3, 1]) * [1, 1, -1] for wi in lights]

        rows = [[*wi, *wo, *bsdf.eval(mi.BSDFContext(), point, mi.Vector3f(*wi))] for wi in lights]
        cases.append({"model": model, "params": parameters, "rows": rows})
    write("mitsuba_values.json", f"Computed by Mitsuba {mi.__version__}.", "f32", cases)


if __name__ == "__main__":
    main()
