# A ball of wax under an area light: a random walk inside a smooth boundary.
image: {background: 0}
render: {samples: 1024, bounces: 5}
objects:
  - shape: sphere
    material: {model: random_walk, scattering: [3, 3.5, 4], absorption: [0.05, 0.3, 1], ior: 1.4, g: 0.3}
lights:
  - {type: area, position: [-3, 2.5, 1.5], size: [4, 4], radiance: 4}
cameras:
  - {distance: 3.2}
