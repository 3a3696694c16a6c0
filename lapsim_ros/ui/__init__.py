"""What the trainee sees and hears, decided once for the window, the page and the terminal."""
