"""Tighten a pre-tied loop on an appendage."""
