"""The five tasks: each has its models and metrics, and knows how to plan and judge a study."""
