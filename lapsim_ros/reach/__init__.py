"""`lapsim reach`: map a surface, pick points on it, and visit them with the tools."""
