"""From hands, keys, a gamepad or a leader arm to 0..1 commands."""
