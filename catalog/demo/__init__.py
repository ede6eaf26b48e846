"""The example that `headwater demo` loads. Its people and its clinic are made up."""
