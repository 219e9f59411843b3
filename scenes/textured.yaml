# A floor with a colour map and a normal map, beside a wall that it lights.
image: {background: 0}
render: {samples: 256, bounces: 3}
objects:
  - {shape: plane, material: {albedo: textures/tiles.png, normal_map: textures/dents.png}}
  - {shape: plane, rotate: [90, 0, 0], translate: [0, 1, -1], material: {albedo: 0.7}}
  - {shape: cube, scale: 0.2, rotate: [0, 30, 0], translate: [0.3, 0.2, -0.2], material: {albedo: [0.2, 0.3, 0.7]}}
lights:
  - {type: area, position: [-1.2, 2, 1], look_at: [0, 0, 0], size: [0.8, 0.8], radiance: 25}
cameras:
  - {position: [0, 2.6, 1.3], look_at: [0, 0, -0.15], fov_y: 36}
