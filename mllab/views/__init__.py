"""One file for each view, with its charts inside. Each task's package lists the views of its page."""
