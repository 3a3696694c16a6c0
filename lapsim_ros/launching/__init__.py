"""What copies of the first release's launch files import."""
