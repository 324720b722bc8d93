"""What is shown of an episode, whether on a page, in a notebook, in a file or in a clip."""
