"""Murano execution plans, and calls to murano-agent over RabbitMQ."""
