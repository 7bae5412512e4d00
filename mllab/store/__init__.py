"""Where shared studies are kept: JSON and Parquet files, on any file system that fsspec knows."""
