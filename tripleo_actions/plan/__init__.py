"""What a plan is made of. Pure code: no service client and no Mistral."""
