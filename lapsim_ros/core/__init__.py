"""What every other package builds on: types, topics, geometry, parameters and errors."""
