# The pictures that pin the renderer's look: four materials at five qualities.
# N.npy holds them, where N is the look.
image: {width: 16, height: 16, tonemap: {each: [none, agx, none, none, none], axis: quality}}
render:
  each:
    - {samples: 1, shadows: false}
    - {samples: 4, shadows: false}
    - {samples: 16}
    - {samples: 16, bounces: 4}
    - {samples: 32, bounces: 4, estimator: fast}
  axis: quality
objects:
  - shape: knot
    material:
      each:
        - {model: lambert}
        - {model: pbr, roughness: 0.3, metallic: 0.5, emission: 0.1, albedo: texture.png, normal_map: texture.png}
        - {model: glass}
        - {model: random_walk}
  - {shape: disc, scale: 2, translate: [0, -1, 0]}
lights:
  each:
    - [{type: directional, from: [1, 2, 2]}]
    - [{type: directional, from: [1, 2, 2]}]
    - [{type: environment, radiance: 0.3}, {type: area, position: [1, 3, 2], radiance: 20}]
    - [{type: environment, radiance: 0.3}, {type: directional, from: [1, 2, 2], angular_size: 25}]
    - [{type: environment, radiance: 0.3}, {type: directional, from: [1, 2, 2], angular_size: 25}]
  axis: quality
cameras: [{azimuth: 20, elevation: 25}]
outputs: {rgb: png, radiance: npy}
