"""Files on a server, fetched by range and kept on disk."""
