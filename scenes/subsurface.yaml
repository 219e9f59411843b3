# A skin-coloured knot and a marble ball, lit from behind, under each subsurface technique.
image: {background: 0.01, tonemap: neutral}
render: {samples: 64, bounces: 2}
objects:
  - shape: knot
    translate: [-0.35, 0, 0]
    material:
      each:
        - {model: translucent, albedo: [0.8, 0.5, 0.35], preset: skin1, mm_per_unit: 12}
        - {model: translucent, albedo: [0.8, 0.5, 0.35], preset: skin1, mm_per_unit: 12, thickness: depth_map}
        - {model: single_scatter, preset: skin1, mm_per_unit: 12}
        - {model: texture_diffusion, albedo: [0.8, 0.5, 0.35], preset: skin1, mm_per_unit: 12}
        - {model: random_walk, preset: skin1, mm_per_unit: 12}
  - {shape: sphere, scale: 0.35, translate: [0.85, -0.6, 0.4], material: {model: translucent, preset: marble, mm_per_unit: 30}}
  - {shape: plane, scale: 20, translate: [0, -0.95, 0], material: {albedo: 0.1}}
lights:
  - {type: directional, from: [0.5, 0.5, -1], irradiance: 6, angular_size: 5}
  - {type: directional, from: [-1, 0.6, 0.5], irradiance: 1.2, angular_size: 20}
cameras:
  - {elevation: 12, distance: 3.8}
