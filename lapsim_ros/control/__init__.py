"""From hands, keys or a gamepad to 0..1 commands."""
