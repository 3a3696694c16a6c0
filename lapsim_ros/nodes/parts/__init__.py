"""Each node's wiring, written once against `Ports` for both schedulers."""
