"""Models of Hugging Face's transformers: fetching one, telling its inputs and their sizes, and making check inputs."""
