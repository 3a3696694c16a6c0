"""The frozen values that components exchange. Each mirrors the message of the same name."""
