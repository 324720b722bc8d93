"""The requests that show reviews, change them and hand them on. Both pages make them."""
