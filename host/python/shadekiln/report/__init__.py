"""One page on every shading model: its cost, accuracy and physical validity."""
