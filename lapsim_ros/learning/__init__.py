"""What a learning policy sees and does, in the Gymnasium environments and on the real graph."""
