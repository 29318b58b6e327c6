"""The kernels inside built files, and how those of two builds differ. No GPU is needed."""
