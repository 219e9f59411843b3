# The workload "views". The benchmark and the peer's script fill in the mesh, the size and the views.
render: {samples: 1, shadows: false}
objects:
  - normalize: true
    normals: smooth
    material: {model: pbr, albedo: [0.8, 0.5, 0.3], roughness: 0.4, metallic: 0}
lights:
  - {type: directional, from: [1, 1, 1], irradiance: 3}
cameras:
  - {sphere: 24, distance: 3, fov_y: 40}
