"""The form in which MIGraphX prints a program: one instruction a line."""
