# A Cornell box, lit by an emissive square on its ceiling.
image: {background: 0, tonemap: neutral}
render: {samples: 256, bounces: 5}
objects:
  - {shape: plane, translate: [0, -1, 0], material: &white {albedo: [0.75, 0.73, 0.7]}}
  - {shape: plane, rotate: [180, 0, 0], translate: [0, 1, 0], material: *white}
  - {shape: plane, rotate: [90, 0, 0], translate: [0, 0, -1], material: *white}
  - {shape: plane, rotate: [0, 0, -90], translate: [-1, 0, 0], material: {albedo: [0.65, 0.06, 0.05]}}
  - {shape: plane, rotate: [0, 0, 90], translate: [1, 0, 0], material: {albedo: [0.12, 0.45, 0.1]}}
  - {shape: cube, scale: [0.3, 0.6, 0.3], rotate: [0, 20, 0], translate: [-0.35, -0.4, -0.3], material: *white}
  - {shape: cube, scale: 0.3, rotate: [0, -18, 0], translate: [0.35, -0.7, 0.35], material: *white}
  - {shape: plane, scale: 0.25, rotate: [180, 0, 0], translate: [0, 0.9999, 0], material: {albedo: 0, emission: [17, 14, 10]}}
lights: []
cameras:
  - {position: [0, 0, 3.8], fov_y: 39}
