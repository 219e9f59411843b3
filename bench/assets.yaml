# The workload "assets". The script fills in the meshes.
render: {samples: 4, shadows: true}
objects:
  - normalize: true
lights:
  - {type: directional, from: [-0.55, 0.75, 0.6], irradiance: 2}
  - {type: directional, from: [0.8, 0.2, 0.5], irradiance: 1}
  - {type: directional, from: [0.1, -0.3, -0.9], irradiance: 1.5}
cameras:
  - {sphere: 24, distance: 3, fov_y: 40}
outputs: {rgb: png, depth: png16, normal: png}
