# A scene with many lights, which bench/equal_error.py adds.
image: {background: 0}
render: {samples: 16, bounces: 2}
objects:
  - {shape: knot, material: {model: pbr, albedo: [0.8, 0.5, 0.3], roughness: 0.4}}
  - {shape: plane, scale: 4, translate: [0, -1, 0], material: {albedo: 0.5}}
cameras:
  - {azimuth: 20, elevation: 25, distance: 3.5}
