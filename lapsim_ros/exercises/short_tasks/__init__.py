"""Single skills that take a second or two, for robot learning."""
