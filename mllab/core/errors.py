"""The one error that users are meant to see."""


class InputError(ValueError):
    """Input that cannot be used. The message is one line that names the cause and the remedy.

    Examples
    --------
    >>> try:
    ...     mllab.compare_regressors(mllab.sample_file("penguins"), "body_mass")
    ... except mllab.InputError as error:
    ...     print(error)
    The table has no column “body_mass”. Did you mean “body_mass_g”?
    """
