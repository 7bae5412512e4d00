"""What regression and classification share."""
