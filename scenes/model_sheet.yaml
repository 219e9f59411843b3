# Our own shapes under every shading model, in an even environment with a soft sun: one picture for each.
image: {width: 384, height: 384, background: environment, tonemap: neutral}
render: {samples: 1024, bounces: 6}
objects:
  - shape: knot
    translate: [0, 0.1, -0.3]
    material: &swept
      model: {each: all, axis: model}
      albedo: [0.8, 0.36, 0.16]
      roughness: 0.35
  - {shape: sphere, scale: 0.42, translate: [0.7, -0.38, 0.75], material: *swept}
  - {shape: plane, scale: 8, translate: [0, -0.8, 0], shadow_catcher: true, material: {albedo: 0.4}}
lights:
  - {type: environment, radiance: [0.3, 0.33, 0.4]}
  - {type: directional, from: [-0.6, 0.9, 0.7], irradiance: [2.5, 2.3, 2], angular_size: 15}
cameras:
  - {azimuth: 0, elevation: 15, distance: 4.8, fov_y: 32}
