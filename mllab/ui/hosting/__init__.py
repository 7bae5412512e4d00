"""What it takes to serve many visitors: secrets, sign-in, and keeping their workspaces in memory."""
