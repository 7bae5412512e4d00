"""Views that regression and classification share."""
