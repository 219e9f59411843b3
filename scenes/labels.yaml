# A small labelled dataset: three roughnesses from eight views, with every kind of output.
image: {width: 256, height: 256}
objects:
  - shape: torus
    rotate: [60, 0, 0]
    material: {model: pbr, albedo: [0.9, 0.7, 0.3], metallic: 1, roughness: {each: [0.3, 0.5, 0.8]}}
  - {shape: cone, scale: [0.3, 0.8, 0.3], id: 200, material: {model: oren_nayar, albedo: [0.2, 0.4, 0.8]}}
cameras:
  - {hemisphere: 8, elevation: [10, 60], distance: 3.2}
outputs: {rgb: png, radiance: exr, depth: png16, normal: png, instance: png16, mask: png}
