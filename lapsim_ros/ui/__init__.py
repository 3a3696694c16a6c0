"""What the trainee sees and hears, decided once for the window and the terminal."""
