# Smooth and frosted glass.
image: {background: environment, tonemap: neutral}
render: {samples: 1024, bounces: 12}
objects:
  - {shape: sphere, scale: 0.6, translate: [-0.7, 0.61, 0], material: {model: glass}}
  - {shape: sphere, scale: 0.6, translate: [0.7, 0.61, 0], material: {model: glass, roughness: 0.25}}
  - {shape: cube, scale: [1.4, 0.25, 0.1], translate: [0, 0.25, -1.3], material: {albedo: [0.7, 0.15, 0.1]}}
  - {shape: plane, scale: 4, material: {albedo: [0.35, 0.45, 0.6]}}
  - {shape: plane, scale: 1.5, rotate: [180, 0, 0], translate: [-2, 4, -1], material: {albedo: 0, emission: 7}}
lights:
  - {type: environment, radiance: 0.4}
cameras:
  - {position: [0, 1.8, 3.8], look_at: [0, 0.5, 0], fov_y: 40}
