"""What differs in a slower state, and how far a state is from its limits. It judges nothing."""
