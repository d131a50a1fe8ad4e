"""Text that people copy from web pages."""
