"""Results as the files of a share or the text of a link, and back."""
