"""Previewing a plan, deploying it through Heat, configuring its servers, and telling how that went."""
