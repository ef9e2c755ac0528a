"""The Textual app: its screen, its actions and its panes."""
