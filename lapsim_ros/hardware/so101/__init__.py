"""SO-101 arms, whose grippers follow the tools' ends."""
