"""The agents' RabbitMQ broker."""
