"""The drill `beans`, in which small objects go into a cup."""
