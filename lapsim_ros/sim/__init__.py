"""From commands to a scene, in MuJoCo."""
