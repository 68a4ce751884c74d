"""The only code that writes files. It knows encodings and locks, and no format."""
