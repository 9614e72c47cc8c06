"""HTTP: the webhooks, the REST API and the console."""
