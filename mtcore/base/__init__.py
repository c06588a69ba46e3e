"""What every layer of both packages stands on: errors, progress, files, kernels and threads."""
