"""The meaning of the notation by enumeration, which every method is tested against."""
