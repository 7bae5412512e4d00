"""One decoder for each format that a library reads. They run in `isolation`, and import only that library."""
