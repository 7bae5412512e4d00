"""The home page, and the page of each task with its parts."""
