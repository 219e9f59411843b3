# Rough metal under an area light.
image: {background: 0, tonemap: neutral}
render: {samples: 1024, bounces: 4}
objects:
  - {shape: sphere, scale: 0.6, translate: [-0.7, 0.6, 0], material: {model: ggx, roughness: 0.3}}
  - {shape: sphere, scale: 0.6, translate: [0.7, 0.6, 0], material: {model: ggx, roughness: 0.45}}
  - {shape: plane, scale: 6, material: {albedo: [0.6, 0.45, 0.3]}}
lights:
  - {type: area, position: [-1.5, 4, 2], look_at: [0, 0, 0], size: [2, 1.5], radiance: [22, 21, 19]}
cameras:
  - {position: [0, 2.2, 3.8], look_at: [0, 0.5, 0], fov_y: 40}
