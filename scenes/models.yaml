# Our own shapes under every shading model: one picture for each. Direct light only, so it is quick on a CPU.
image: {width: 256, height: 256, background: [0.02, 0.022, 0.028]}
render: {samples: 4}
objects:
  - shape: knot
    translate: [0, 0.25, -0.3]
    material: &swept
      model: {each: all, axis: model}
      albedo: [0.8, 0.36, 0.16]
      roughness: 0.4
      scattering: 3  # Short walks
      steps: 2
  - {shape: sphere, scale: 0.42, translate: [0.75, -0.5, 0.6], material: *swept}
  - {shape: cube, scale: 0.28, rotate: [0, 35, 0], translate: [-0.8, -0.64, 0.55], material: *swept}
lights:
  - {type: directional, from: [-0.6, 0.8, 0.9], irradiance: [2.6, 2.5, 2.3]}
  - {type: point, position: [3, 1.5, -1], intensity: [10, 12, 16]}
cameras:
  - {azimuth: 0, elevation: 12, distance: 5, fov_y: 34}
