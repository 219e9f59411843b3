# A scene of the workload "paths". The benchmark and the peer's script fill in the mesh and the map.
image: {background: environment}
render: {samples: 256, bounces: 5}
objects:
  - {normalize: true, normals: smooth, material: {model: lambert, albedo: [0.8, 0.5, 0.3]}}
  - {shape: plane, scale: 3, translate: [0, -0.735, 0], material: {albedo: 0.5}}
lights:
  - {type: environment}
cameras:
  - {azimuth: 20, elevation: 20, distance: 3.2, fov_y: 40}
