"""Language models, from their files to the engine that runs them."""
