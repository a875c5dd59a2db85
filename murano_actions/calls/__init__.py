"""Calls to agents: sending plans, and hearing the replies."""
