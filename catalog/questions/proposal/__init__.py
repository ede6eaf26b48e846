"""The impact of proposed sources: what they change, and what that reaches."""
