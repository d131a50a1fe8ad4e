"""What a literature review reports."""
