"""The page of a study: learning curves of groups and conditions, and an index of its runs."""
