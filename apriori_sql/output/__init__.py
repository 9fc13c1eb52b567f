"""Result rows and their sorting, formatting and export, and the summary of a run."""
