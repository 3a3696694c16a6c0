"""Cut a marked circle out of clipped gauze."""
