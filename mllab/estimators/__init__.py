"""scikit-learn-style classes that scikit-learn lacks. They import nothing from the rest of mllab."""
