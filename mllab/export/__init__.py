"""Things to take home: tables, reports, scripts and saved models."""
