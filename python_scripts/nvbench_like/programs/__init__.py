"""Starting the executables that users name."""
