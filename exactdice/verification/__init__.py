"""Other people's figures held against the exact answer."""
