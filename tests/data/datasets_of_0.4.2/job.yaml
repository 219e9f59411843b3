image: {width: 6, height: 6}
render: {samples: 1}
objects: [{mesh: {each: "assets/**/*.obj"}, normalize: true}, {mesh: floor.obj}]
lights: [{type: directional, space: camera, from: {each: {file: lights.txt}}}]
cameras: [{orbit: 2, elevation: 20}]
split: {train: 0.5, test: 0.5}
