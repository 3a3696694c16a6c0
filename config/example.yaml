# `lapsim run --config config/example.yaml`. docs/reference/parameters.md lists every name.

# Options, as on the command line. A flag wins over the file.
run:
  task: fls
  dominant_hand: right
  condition: no-aids
  trials: 3

# Then a section for each node whose parameters you change.
camera:
  width: 1280
  height: 720

command_mapper:
  gains:
    lateral: 0.03  # m of tip travel for one palm size; less is finer

simulator:
  max_rates:
    insertion: 0.08  # m/s
  box:
    board:
      peg_height: 0.010  # m

viewer:
  aids: false
