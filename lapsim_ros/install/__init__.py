"""What an installation consists of: its folders, the hand model and the checks of the machine."""
