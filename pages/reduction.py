from mllab.ui import shell

shell.show("reduction")
