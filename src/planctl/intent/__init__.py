"""What an edit asks for, and where in the text. The writers and the proof both start from this."""
