image: {width: 8, height: 8}
objects: [{shape: {each: [cube, sphere]}}]
lights: [{type: directional, from: [1, 1, 1]}]
cameras: [{azimuth: 20}]
outputs: {rgb: png, depth: png16, normal: npy}
