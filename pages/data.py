from mllab.ui import shell

shell.show("data")
