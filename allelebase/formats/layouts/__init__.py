"""Each module recognises one layout from its content, and reads it. reading.py lists them."""
