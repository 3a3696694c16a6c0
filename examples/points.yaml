# Four points for each tool, just above the pegs, for `lapsim run --points`. Positions are in m.
points:
  - {tool: left, position: [-0.033, 0.02, -0.1]}
  - {tool: left, position: [-0.033, 0.064, -0.1]}
  - {tool: left, position: [0.0, 0.02, -0.1]}
  - {tool: left, position: [0.0, 0.064, -0.1]}
  - {tool: right, position: [0.033, 0.02, -0.1]}
  - {tool: right, position: [0.033, 0.064, -0.1]}
  - {tool: right, position: [0.0, 0.02, -0.1]}
  - {tool: right, position: [0.0, 0.064, -0.1]}
