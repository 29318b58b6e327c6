"""Git repositories, through git's own commands."""
