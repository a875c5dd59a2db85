"""The steps that configure a plan's servers. Pure code: workbooks hand them to the agents."""
