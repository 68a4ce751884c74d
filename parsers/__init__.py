"""Text to syntax tree: the line lexer, and the tokens that it hands to the grammars."""
