"""The Python interface. The command line and the app are built on it too."""
