"""The commands for language models, and the HTTP server. docs/serving.md describes them."""
