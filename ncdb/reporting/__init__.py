"""The HTML report and its tables for papers."""
