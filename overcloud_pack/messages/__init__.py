"""Zaqar messages about the pack's workflows, sent by a plug-in of Mistral's notifier."""
